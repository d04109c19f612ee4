//! Carries what a connection learns into the bot's session, and what the body asks for out of it.

use azalea::{
    PhysicsState, Vec3,
    ecs::{entity::Entity, world::World},
    entity::{
        ActiveEffects, Attributes, HasClientLoaded, InLoadedChunk, Jumping, LookDirection, Physics, Position,
        attributes::sprinting_modifier, metadata::Sprinting,
    },
    local_player::WorldHolder,
    protocol::packets::game::{ClientboundGamePacket, ServerboundGamePacket},
    registry::builtin::MobEffect,
};

use super::{decode::Unreadable, ecs, effects, riding, wire};
use crate::{Bot, chat::RawLine, world::Terrain};

pub(super) fn begin(bot: &Bot, name: &str) {
    bot.0.avatar.session.write().name = name.into();
}

pub(super) fn end(bot: &Bot, reason: String) {
    bot.0.avatar.session.write().disconnect(reason);
    *bot.0.avatar.controls.lock() = Default::default();
}

/// Packets name things by the registries of the world that they came with, so this comes before them.
pub(super) fn note_terrain(bot: &Bot, world: &World, entity: Entity) {
    if let Some(holder) = world.get::<WorldHolder>(entity) {
        bot.0.avatar.session.write().terrain = Terrain::new(holder.shared.clone());
    }
}

/// Returns the chat that the packet held.
pub(super) fn receive(bot: &Bot, packet: Result<ClientboundGamePacket, Unreadable>) -> Vec<RawLine> {
    let mut session = bot.0.avatar.session.write();
    let effects = match packet {
        Ok(packet) => session.receive(&packet),
        Err(unreadable) => {
            session.inventory.is_unreadable |= unreadable.is_about_inventory;
            Vec::new()
        }
    };
    drop(session);
    effects::apply(bot, effects)
}

/// Copies out what azalea's physics knows.
pub(super) fn sense(bot: &Bot, world: &World, entity: Entity) {
    let Ok(entity) = world.get_entity(entity) else { return };
    let parts = (entity.get::<Position>(), entity.get::<Physics>(), entity.get::<LookDirection>());
    let (Some(position), Some(physics), Some(look)) = parts else { return };
    let mut session = bot.0.avatar.session.write();
    session.loaded = entity.contains::<HasClientLoaded>() && entity.contains::<InLoadedChunk>();
    let me = &mut session.me;
    me.position = **position;
    me.velocity = physics.velocity;
    me.yaw = look.y_rot();
    me.pitch = look.x_rot();
    me.on_ground = physics.on_ground();
    me.in_water = physics.is_in_water();
    me.in_lava = physics.is_in_lava();
    me.blocked = physics.horizontal_collision;
    me.fallen = physics.fall_distance;
    if let Some(riding::Seated(seat)) = entity.get() {
        (me.position, me.velocity, me.on_ground, me.in_water) = (*seat, Vec3::ZERO, true, false);
    }
    me.sneaking = entity.get::<PhysicsState>().is_some_and(|state| state.trying_to_crouch);
    if let Some(attributes) = entity.get::<Attributes>() {
        let mut speed = attributes.movement_speed.clone();
        speed.remove(&sprinting_modifier().id);
        me.walk_speed = speed.calculate();
    }
    let level = |effect| entity.get::<ActiveEffects>().and_then(|effects| effects.get_level(effect));
    [me.haste, me.fatigue] = [MobEffect::Haste, MobEffect::MiningFatigue]
        .map(|effect| level(effect).map_or(0, |level| level.clamp(0, 254) as u8 + 1));
}

/// A bot that is joining need not wait for its next tick.
pub(super) fn notice_spawn(bot: &Bot) {
    let spawn = bot.0.avatar.session.write().spawn_if_ready();
    effects::apply(bot, spawn.into_iter().collect());
}

/// Sends what the body asked for, and sets its keys for the physics.
pub(super) fn tick(bot: &Bot, world: &mut World, entity: Entity) {
    let avatar = &bot.0.avatar;
    let effects = avatar.session.write().tick();
    avatar.registry.events().set_tick(avatar.session.read().game_time());
    effects::apply(bot, effects);
    let mut packets = std::mem::take(&mut avatar.controls.lock().packets);
    packets.extend(wire::acknowledge_chat(&mut avatar.session.write().unacknowledged_chat));
    for packet in packets {
        note_sent(bot, &packet);
        ecs::send(world, entity, packet);
    }
    riding::tick(bot, world, entity);
    steer(bot, world, entity);
}

/// The server does not echo these two.
fn note_sent(bot: &Bot, packet: &ServerboundGamePacket) {
    let inventory = &mut bot.0.avatar.session.write().inventory;
    match packet {
        ServerboundGamePacket::SetCarriedItem(carried) => inventory.selected = carried.slot as u8,
        ServerboundGamePacket::ContainerClose(_) => inventory.close(),
        _ => {}
    }
}

fn steer(bot: &Bot, world: &mut World, entity: Entity) {
    let mut controls = bot.0.avatar.controls.lock();
    let keys = controls.keys;
    let mut entity = world.entity_mut(entity);
    if let Some(mut look) = entity.get_mut::<LookDirection>()
        && let Some(wanted) = controls.look.take()
    {
        look.update(wanted);
        *look = look.clamped();
    }
    if let Some(mut state) = entity.get_mut::<PhysicsState>() {
        state.move_direction = keys.walk;
        state.trying_to_sprint = keys.sprint;
        state.trying_to_crouch = keys.sneak;
    }
    if let Some(mut jumping) = entity.get_mut::<Jumping>() {
        jumping.0 = keys.jump;
    }
    // azalea starts the sprint again on this tick if it may. So a late echo from the server cannot leave it half on.
    entity.get_mut::<Sprinting>().into_iter().for_each(|mut sprinting| sprinting.0 = false);
    if let Some(mut attributes) = entity.get_mut::<Attributes>() {
        attributes.movement_speed.remove(&sprinting_modifier().id);
    }
    // azalea would let the bot fall through ground that has not arrived yet.
    if !bot.world().can_move()
        && let Some(mut physics) = entity.get_mut::<Physics>()
    {
        physics.velocity = Vec3::ZERO;
    }
}

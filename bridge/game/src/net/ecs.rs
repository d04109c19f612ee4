//! One bot's entity in azalea's ECS, which keeps the chunks and runs the physics.
//!
//! azalea has no socket here. It is handed each packet, and what it would send is collected.

use std::sync::Arc;

use azalea::{
    ClientInformation, DefaultPlugins, InConfigState, InGameState, LocalPlayerBundle,
    accept_resource_packs::AcceptResourcePacksPlugin,
    app::{App, First, MainScheduleOrder, PluginGroup, PostUpdate, PreUpdate, Update},
    attack::AttackPlugin,
    auth::game_profile::GameProfile,
    buf::AzBuf,
    chat_signing::ChatSigningPlugin,
    connection::{ConnectionPlugin, RawConnection},
    cookies::CookiesPlugin,
    core::{attribute_modifier_operation::AttributeModifierOperation as Operation, entity_id::MinecraftEntityId},
    disconnect::{DisconnectEvent, DisconnectPlugin},
    ecs::{
        component::Component,
        entity::Entity,
        message::{MessageRegistry, ShouldUpdateMessages},
        observer::On,
        query::{Has, With},
        schedule::{ExecutorKind, LogLevel, ScheduleBuildSettings, ScheduleLabel, Schedules},
        system::Query,
        world::World,
    },
    entity::{
        Attributes, HasClientLoaded, InLoadedChunk, LoadedBy, LocalEntity,
        attributes::sprinting_modifier,
        indexing::{EntityIdIndex, EntityUuidIndex},
    },
    interact::InteractPlugin,
    inventory::InventoryPlugin,
    join::JoinPlugin,
    local_player::WorldHolder,
    login::LoginPlugin,
    mining::MiningPlugin,
    packet::{self, config::SendConfigPacketEvent, game::SendGamePacketEvent},
    player::GameProfileComponent,
    protocol::{
        packets::{
            ConnectionProtocol, Packet,
            config::{ServerboundClientInformation, ServerboundConfigPacket, ServerboundCustomPayload},
            game::{
                ClientboundGamePacket, ClientboundRespawn, ServerboundGamePacket,
                c_update_attributes::AttributeSnapshot,
            },
        },
        write::serialize_packet,
    },
    registry::builtin::EntityKind,
    task_pool::{TaskPoolOptions, TaskPoolPlugin},
    world::{WorldName, Worlds},
};

// The derive of `Component` looks for the crate under this name.
use azalea::ecs as bevy_ecs;

use super::{riding::Seated, water, wire};
use crate::world::is_boat;

/// The bit of a respawn packet that keeps the player's attributes.
const KEEP_ATTRIBUTES: u8 = 1;
/// Far above any speed or step height in play. The physics looks at every block that a step could cross.
const LARGEST_ATTRIBUTE: f64 = 10.0;

/// Each packet that waits to be sent, as its id and body, in the order in which it was made.
#[derive(Component, Default)]
struct Outgoing(Vec<Box<[u8]>>);

pub(super) fn new_app() -> App {
    // The bot connects, digs, clicks, fights and leaves by its own code, which checks each result.
    let plugins = DefaultPlugins
        .build()
        .disable::<JoinPlugin>()
        .disable::<LoginPlugin>()
        .disable::<ConnectionPlugin>()
        .disable::<CookiesPlugin>()
        .disable::<ChatSigningPlugin>()
        .disable::<MiningPlugin>()
        .disable::<InteractPlugin>()
        .disable::<AttackPlugin>()
        .disable::<InventoryPlugin>()
        .disable::<DisconnectPlugin>()
        // The pools would take a thread for each core, and wake them all on every tick.
        .set(TaskPoolPlugin { task_pool_options: TaskPoolOptions { max_total_threads: 1, ..Default::default() } });
    let mut app = App::new();
    app.add_plugins((plugins, AcceptResourcePacksPlugin)).add_message::<DisconnectEvent>();
    app.add_observer(collect_game_packet).add_observer(collect_config_packet);
    water::add_to(&mut app);
    app.finish();
    app.cleanup();
    // Bevy's other schedules hold nothing that the bot needs. One of them paces the clearing of messages.
    app.world_mut().resource_mut::<MainScheduleOrder>().labels =
        vec![First.intern(), PreUpdate.intern(), Update.intern(), PostUpdate.intern()];
    app.world_mut().resource_mut::<MessageRegistry>().should_update = ShouldUpdateMessages::Always;
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        // The systems are tiny, so waking other threads costs more than running them.
        schedule.set_executor_kind(ExecutorKind::SingleThreaded);
        schedule.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Ignore,
            hierarchy_detection: LogLevel::Ignore,
            ..Default::default()
        });
    }
    app
}

fn collect_game_packet(
    sent: On<SendGamePacketEvent>,
    mut bots: Query<(&mut Outgoing, Has<Seated>), With<InGameState>>,
) {
    use ServerboundGamePacket::{MovePlayerPos, MovePlayerPosRot, MovePlayerRot, MovePlayerStatusOnly};
    let is_step =
        matches!(sent.packet, MovePlayerPos(_) | MovePlayerPosRot(_) | MovePlayerRot(_) | MovePlayerStatusOnly(_));
    if let Ok((mut outgoing, is_seated)) = bots.get_mut(sent.sent_by)
        && !(is_seated && is_step)
    {
        outgoing.0.extend(wire::encode(&sent.packet));
    }
}

fn collect_config_packet(sent: On<SendConfigPacketEvent>, mut bots: Query<&mut Outgoing, With<InConfigState>>) {
    if let Ok(mut outgoing) = bots.get_mut(sent.sent_by) {
        outgoing.0.extend(serialize_packet(&sent.packet));
    }
}

/// An entity that has just logged in, and has introduced itself as the vanilla client does.
pub(super) fn spawn(world: &mut World, profile: GameProfile, view_distance: u8) -> Entity {
    let entity = world.spawn_empty().id();
    world.resource_mut::<EntityUuidIndex>().insert(profile.uuid, entity);
    let information = ClientInformation { view_distance, ..Default::default() };
    let player = LocalPlayerBundle {
        raw_connection: RawConnection::new_networkless(ConnectionProtocol::Configuration),
        world_holder: WorldHolder::new(entity, Arc::default()),
        metadata: Default::default(),
    };
    let parts = (LocalEntity, InConfigState, GameProfileComponent(profile), information.clone(), Outgoing::default());
    world.entity_mut(entity).insert((player, parts));
    let mut brand = Vec::new();
    let _ = "vanilla".to_owned().azalea_write(&mut brand);
    send_config(world, entity, ServerboundCustomPayload { identifier: "brand".into(), data: brand.into() });
    send_config(world, entity, ServerboundClientInformation { information });
    entity
}

/// Leaves no index that names the entity: azalea unwraps what they hold.
pub(super) fn despawn(world: &mut World, entity: Entity) {
    for mut loaded_by in world.query::<&mut LoadedBy>().iter_mut(world) {
        loaded_by.remove(&entity);
    }
    for mut index in world.query::<&mut EntityIdIndex>().iter_mut(world) {
        index.remove_by_ecs_entity(entity);
    }
    for shared in world.resource::<Worlds>().map.values().filter_map(|shared| shared.upgrade()) {
        let mut shared = shared.write();
        shared.entity_by_id.retain(|_, known| *known != entity);
        shared.entities_by_chunk.values_mut().for_each(|entities| _ = entities.remove(&entity));
    }
    world.despawn(entity);
}

/// Whether the connection is past configuration.
pub(super) fn is_playing(world: &World, entity: Entity) -> bool {
    world.get::<InGameState>(entity).is_some()
}

/// Dropped during configuration, when the server would not understand it.
pub(super) fn send(world: &mut World, entity: Entity, packet: impl Packet<ServerboundGamePacket>) {
    // Going around azalea's events also keeps a password out of its trace log.
    if is_playing(world, entity) {
        send_bytes(world, entity, wire::encode(&packet.into_variant()));
    }
}

pub(super) fn send_config(world: &mut World, entity: Entity, packet: impl Packet<ServerboundConfigPacket>) {
    send_bytes(world, entity, serialize_packet(&packet.into_variant()).ok());
}

pub(super) fn send_bytes(world: &mut World, entity: Entity, packet: Option<Box<[u8]>>) {
    if let Some(mut outgoing) = world.get_mut::<Outgoing>(entity) {
        outgoing.0.extend(packet);
    }
}

pub(super) fn take_outgoing(world: &mut World, entity: Entity) -> Vec<Box<[u8]>> {
    world.get_mut::<Outgoing>(entity).map(|mut outgoing| std::mem::take(&mut outgoing.0)).unwrap_or_default()
}

/// azalea adds a new server's registries to the last one's, so that every id would keep its old meaning.
pub(super) fn forget_registries(world: &World, entity: Entity) {
    if let Some(holder) = world.get::<WorldHolder>(entity) {
        holder.shared.write().registries = Default::default();
    }
}

/// Hands a packet to azalea, and makes up for what azalea leaves undone.
pub(super) fn apply(world: &mut World, entity: Entity, packet: &ClientboundGamePacket) {
    match packet {
        ClientboundGamePacket::Respawn(respawn) => return apply_respawn(world, entity, respawn),
        // The next server waits to hear that the player has loaded its world.
        ClientboundGamePacket::StartConfiguration(_) | ClientboundGamePacket::Login(_) => {
            world.entity_mut(entity).remove::<(HasClientLoaded, InLoadedChunk)>();
        }
        ClientboundGamePacket::UpdateAttributes(update)
            if world.get::<MinecraftEntityId>(entity) == Some(&update.entity_id) =>
        {
            update.values.iter().for_each(|snapshot| apply_attribute(world, entity, snapshot));
        }
        // The session keeps every creature. azalea needs only those that the bot can bump into.
        ClientboundGamePacket::AddEntity(added) if !is_solid(added.entity_type) => return,
        _ if moved_entity(packet).is_some_and(|id| !is_indexed(world, entity, id)) => return,
        _ => {}
    }
    packet::game::process_packet(world, entity, packet);
}

fn is_solid(kind: EntityKind) -> bool {
    kind == EntityKind::Shulker || is_boat(kind.to_str())
}

/// Whom one of the most frequent packets is about.
fn moved_entity(packet: &ClientboundGamePacket) -> Option<MinecraftEntityId> {
    match packet {
        ClientboundGamePacket::MoveEntityPos(moved) => Some(moved.entity_id),
        ClientboundGamePacket::MoveEntityPosRot(moved) => Some(moved.entity_id),
        ClientboundGamePacket::MoveEntityRot(turned) => Some(turned.entity_id),
        ClientboundGamePacket::EntityPositionSync(sync) => Some(sync.id),
        ClientboundGamePacket::SetEntityMotion(motion) => Some(motion.id),
        _ => None,
    }
}

fn is_indexed(world: &World, entity: Entity, id: MinecraftEntityId) -> bool {
    world.get::<EntityIdIndex>(entity).is_some_and(|index| index.contains_minecraft_entity(id))
}

/// The vanilla client keeps its chunks unless the dimension changes, and Paper counts on that.
fn apply_respawn(world: &mut World, entity: Entity, respawn: &ClientboundRespawn) {
    let stays = world.get::<WorldName>(entity).is_some_and(|name| name.0 == respawn.common.dimension);
    let partial = world.get::<WorldHolder>(entity).filter(|_| stays).map(|holder| holder.partial.clone());
    let chunks = partial.as_ref().map(|partial| std::mem::take(&mut partial.write().chunks));
    let attributes = world.get::<Attributes>(entity).filter(|_| respawn.data_to_keep & KEEP_ATTRIBUTES != 0).cloned();
    packet::game::process_packet(world, entity, &respawn.clone().into_variant());
    if let Some((partial, chunks)) = partial.zip(chunks) {
        partial.write().chunks = chunks;
    }
    if let Some(attributes) = attributes {
        world.entity_mut(entity).insert(attributes);
    }
}

/// The whole value becomes the base, because azalea applies modifiers in no fixed order. It adds sprinting itself.
fn apply_attribute(world: &mut World, entity: Entity, snapshot: &AttributeSnapshot) {
    let sprinting = sprinting_modifier().id;
    let amounts = |operation| {
        let modifiers = snapshot.modifiers.iter().filter(|modifier| modifier.id != sprinting);
        modifiers.filter(move |modifier| modifier.operation == operation).map(|modifier| modifier.amount)
    };
    let added = snapshot.base + amounts(Operation::AddValue).sum::<f64>();
    let scaled = added * (1.0 + amounts(Operation::AddMultipliedBase).sum::<f64>());
    let value = amounts(Operation::AddMultipliedTotal).fold(scaled, |value, amount| value * (1.0 + amount));
    if let Some(mut attributes) = world.get_mut::<Attributes>(entity)
        && let Some(attribute) = attributes.get_mut(snapshot.attribute)
        && value.is_finite()
    {
        attribute.base = value.clamp(0.0, LARGEST_ATTRIBUTE);
    }
}

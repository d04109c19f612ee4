//! azalea's ECS, shared by every bot, and the only code that touches it.

use std::time::{Duration, Instant};

use azalea::{
    ClientInformation, DefaultPlugins, InGameState, PhysicsState, Vec3,
    accept_resource_packs::AcceptResourcePacksPlugin,
    account::Account,
    app::{App, First, MainScheduleOrder, PluginGroup, PostUpdate, PreUpdate, Update},
    attack::AttackPlugin,
    chat::SendChatEvent,
    connection::RawConnection,
    core::tick::GameTick,
    disconnect::{DisconnectEvent, DisconnectPlugin},
    ecs::{
        entity::Entity,
        message::{Message, MessageRegistry, Messages, ShouldUpdateMessages},
        schedule::{ExecutorKind, LogLevel, ScheduleBuildSettings, ScheduleLabel, Schedules},
        world::World,
    },
    entity::{
        ActiveEffects, Attributes, HasClientLoaded, InLoadedChunk, Jumping, LoadedBy, LookDirection, Physics, Position,
        attributes::sprinting_modifier,
        indexing::{EntityIdIndex, EntityUuidIndex},
        metadata::Sprinting,
    },
    interact::InteractPlugin,
    inventory::InventoryPlugin,
    join::{ConnectOpts, ConnectionFailedEvent, StartJoinServerEvent},
    local_player::WorldHolder,
    mining::MiningPlugin,
    packet::{config::ReceiveConfigPacketEvent, game::ReceiveGamePacketEvent, login::ReceiveLoginPacketEvent},
    pong::PongPlugin,
    protocol::{
        address::ResolvedAddr,
        packets::{
            Packet,
            config::{ClientboundConfigPacket, ServerboundPong},
            game::{ServerboundChatCommand, ServerboundGamePacket},
        },
    },
    registry::builtin::MobEffect,
    task_pool::{TaskPoolOptions, TaskPoolPlugin},
    world::Worlds,
};
use echo_tools::Event;
use tokio::sync::oneshot;

use super::{
    effects::{self, LoginTries},
    kick::Ending,
    water, wire,
};
use crate::{Bot, world::Terrain};

/// How long a server that keeps talking may take to put the bot into a world.
const JOIN_LIMIT: Duration = Duration::from_secs(300);
/// How long a handshake is polled quickly.
const HANDSHAKE: Duration = Duration::from_secs(5);

pub(super) struct Join {
    pub(super) bot: Bot,
    pub(super) account: Account,
    pub(super) address: ResolvedAddr,
    pub(super) ended: oneshot::Sender<Ending>,
}

struct Link {
    bot: Bot,
    entity: Entity,
    ended: oneshot::Sender<Ending>,
    began: Instant,
    last_heard: Instant,
    ending: Option<Ending>,
    login_tries: LoginTries,
}

pub(super) struct Engine {
    app: App,
    links: Vec<Link>,
}

impl Engine {
    pub(super) fn new() -> Self {
        // The bot digs, clicks, fights and leaves by its own code, which checks each result.
        let plugins = DefaultPlugins
            .build()
            .disable::<MiningPlugin>()
            .disable::<InteractPlugin>()
            .disable::<AttackPlugin>()
            .disable::<InventoryPlugin>()
            .disable::<DisconnectPlugin>()
            .disable::<PongPlugin>()
            // The pools would take a thread for each core, and wake them all on every tick.
            .set(TaskPoolPlugin { task_pool_options: TaskPoolOptions { max_total_threads: 1, ..Default::default() } });
        let mut app = App::new();
        app.add_plugins((plugins, AcceptResourcePacksPlugin)).add_message::<DisconnectEvent>();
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
        Self { app, links: Vec::new() }
    }

    pub(super) fn is_shaking_hands(&self) -> bool {
        self.links.iter().any(|link| link.began.elapsed() < HANDSHAKE && !link.bot.is_online())
    }

    pub(super) fn join(&mut self, Join { bot, account, address, ended }: Join) {
        let world = self.app.world_mut();
        // azalea takes the entity that its index names, and a fresh one carries nothing stale.
        let entity = world.spawn_empty().id();
        world.resource_mut::<EntityUuidIndex>().insert(account.uuid(), entity);
        bot.0.avatar.session.write().name = account.username().into();
        let connect_opts = ConnectOpts { address, server_proxy: None, sessionserver_proxy: None };
        world.write_message(StartJoinServerEvent { account, connect_opts, start_join_callback_tx: None });
        let now = Instant::now();
        self.links.push(Link {
            bot,
            entity,
            ended,
            began: now,
            last_heard: now,
            ending: None,
            login_tries: LoginTries::default(),
        });
    }

    /// Sends chat, reads the network, and brings each session up to date.
    pub(super) fn receive(&mut self) {
        if self.links.is_empty() {
            return;
        }
        self.links.iter().for_each(|link| link.speak(self.app.world_mut()));
        self.app.update();
        let (world, links) = (self.app.world_mut(), &mut self.links);
        // Packets name things by the registries of the world that they came with.
        for link in links.iter() {
            if let Some(holder) = world.get::<WorldHolder>(link.entity) {
                link.bot.0.avatar.session.write().terrain = Terrain::new(holder.shared.clone());
            }
        }
        for event in drain::<ReceiveLoginPacketEvent>(world) {
            heard_from(links, event.entity);
        }
        for event in drain::<ReceiveConfigPacketEvent>(world) {
            heard_from(links, event.entity);
            let Some(mut connection) = world.get_mut::<RawConnection>(event.entity) else { continue };
            match &*event.packet {
                ClientboundConfigPacket::CodeOfConduct(_) => wire::accept_code_of_conduct(&mut connection),
                ClientboundConfigPacket::Ping(ping) => _ = connection.write(ServerboundPong { id: ping.id }),
                _ => {}
            }
        }
        for event in drain::<ReceiveGamePacketEvent>(world) {
            if let Some(link) = heard_from(links, event.entity) {
                let effects = link.bot.0.avatar.session.write().receive(&event.packet);
                effects::apply(&link.bot, effects, &mut link.login_tries);
            }
        }
        for event in drain::<ConnectionFailedEvent>(world) {
            if let Some(link) = heard_from(links, event.entity) {
                link.ending = Some(Ending::passing(format!("Cannot reach the server: {}.", event.error)));
            }
        }
        for event in drain::<DisconnectEvent>(world) {
            if let (Some(link), Some(reason)) = (heard_from(links, event.entity), event.reason) {
                let ending = Ending::kicked(&reason, &link.bot.world().name);
                link.ending = Some(Ending { reason: link.bot.redact(&ending.reason), ..ending });
            }
        }
        for link in links.iter_mut() {
            link.ending = link.ending.take().or_else(|| link.fault(world));
            link.sense(world);
        }
        for link in links.extract_if(.., |link| link.ending.is_some()) {
            despawn(world, link.entity);
            link.end("");
        }
    }

    /// Sends what the actions asked for, and moves every bot by one tick.
    pub(super) fn tick(&mut self) {
        if self.links.is_empty() {
            return;
        }
        let world = self.app.world_mut();
        for link in &mut self.links {
            if world.get::<InGameState>(link.entity).is_some() {
                let effects = link.bot.0.avatar.session.write().tick();
                effects::apply(&link.bot, effects, &mut link.login_tries);
                link.send(world);
                link.steer(world);
            }
        }
        world.run_schedule(GameTick);
    }

    pub(super) fn end_all(&mut self, reason: &str) {
        self.links.drain(..).for_each(|link| link.end(reason));
    }
}

impl Link {
    fn fault(&self, world: &World) -> Option<Ending> {
        let seconds = self.bot.0.team.config().watchdog_seconds;
        let reason = if world.get::<RawConnection>(self.entity).is_some_and(|connection| !connection.is_alive()) {
            "The server closed the connection. The bot will rejoin when it is back.".into()
        } else if self.last_heard.elapsed() > Duration::from_secs(seconds) {
            format!("The server was silent for {seconds} s, so the bot left. It will rejoin.")
        } else if self.began.elapsed() > JOIN_LIMIT && !self.bot.world().has_spawned {
            "The server never put the bot into a world. It will try again.".into()
        } else {
            return None;
        };
        Some(Ending::passing(reason))
    }

    /// Copies out what azalea's physics knows.
    fn sense(&self, world: &mut World) {
        let view_distance = self.bot.0.team.config().view_distance;
        if let Some(mut information) = world.get_mut::<ClientInformation>(self.entity)
            && !self.bot.world().has_spawned
        {
            information.view_distance = view_distance;
        }
        let Ok(entity) = world.get_entity(self.entity) else { return };
        let parts = (entity.get::<Position>(), entity.get::<Physics>(), entity.get::<LookDirection>());
        let (Some(position), Some(physics), Some(look)) = parts else { return };
        let mut session = self.bot.0.avatar.session.write();
        session.loaded = entity.contains::<HasClientLoaded>() && entity.contains::<InLoadedChunk>();
        let me = &mut session.me;
        (me.position, me.velocity, me.yaw, me.pitch) = (**position, physics.velocity, look.y_rot(), look.x_rot());
        (me.on_ground, me.in_water, me.in_lava) = (physics.on_ground(), physics.is_in_water(), physics.is_in_lava());
        me.blocked = physics.horizontal_collision;
        me.fallen = physics.fall_distance;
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

    fn speak(&self, world: &mut World) {
        let line = self.bot.is_online().then(|| self.bot.0.chat.lock().next_line(Instant::now())).flatten();
        let Some(line) = line else { return };
        match line.wire.strip_prefix('/') {
            Some(command) => self.write(world, &[ServerboundChatCommand { command: command.into() }.into_variant()]),
            // azalea signs the line where the account can.
            None => drop(world.write_message(SendChatEvent { entity: self.entity, content: line.wire })),
        }
        self.bot.report(Event::Said { text: line.text, to: line.to });
    }

    fn send(&self, world: &mut World) {
        let mut packets = std::mem::take(&mut self.bot.0.avatar.controls.lock().packets);
        packets.extend(wire::acknowledge_chat(&mut self.bot.0.avatar.session.write().unacknowledged_chat));
        self.write(world, &packets);
    }

    fn write(&self, world: &mut World, packets: &[ServerboundGamePacket]) {
        let Some(mut connection) = world.get_mut::<RawConnection>(self.entity) else { return };
        for packet in packets {
            self.note_sent(packet);
            // Raw bytes also keep a password out of azalea's trace log.
            if let (Some(network), Some(bytes)) = (connection.net_conn(), wire::encode(packet)) {
                let _ = network.write_raw(&bytes);
            }
        }
    }

    /// The server does not echo these two.
    fn note_sent(&self, packet: &ServerboundGamePacket) {
        let inventory = &mut self.bot.0.avatar.session.write().inventory;
        match packet {
            ServerboundGamePacket::SetCarriedItem(carried) => inventory.selected = carried.slot as u8,
            ServerboundGamePacket::ContainerClose(_) => inventory.close(),
            _ => {}
        }
    }

    fn steer(&self, world: &mut World) {
        let mut controls = self.bot.0.avatar.controls.lock();
        let (keys, mut entity) = (controls.keys, world.entity_mut(self.entity));
        if let Some(mut look) = entity.get_mut::<LookDirection>()
            && let Some(wanted) = controls.look.take()
        {
            look.update(wanted);
            *look = look.clamped();
        }
        if let Some(mut state) = entity.get_mut::<PhysicsState>() {
            (state.move_direction, state.trying_to_sprint, state.trying_to_crouch) =
                (keys.walk, keys.sprint, keys.sneak);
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
        if !self.bot.world().can_move()
            && let Some(mut physics) = entity.get_mut::<Physics>()
        {
            physics.velocity = Vec3::ZERO;
        }
    }

    fn end(self, otherwise: &str) {
        let ending = self.ending.unwrap_or_else(|| Ending::passing(otherwise));
        self.bot.0.avatar.session.write().disconnect(ending.reason.clone());
        *self.bot.0.avatar.controls.lock() = Default::default();
        let _ = self.ended.send(ending);
    }
}

fn drain<M: Message>(world: &mut World) -> Vec<M> {
    world.resource_mut::<Messages<M>>().drain().collect()
}

fn heard_from(links: &mut [Link], entity: Entity) -> Option<&mut Link> {
    let link = links.iter_mut().find(|link| link.entity == entity)?;
    link.last_heard = Instant::now();
    Some(link)
}

/// Closes the socket, and leaves no index that names the entity: azalea unwraps what they hold.
fn despawn(world: &mut World, entity: Entity) {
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

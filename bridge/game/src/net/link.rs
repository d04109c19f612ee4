//! One bot's connection, from configuration to its end. Packets are answered in the order in which they came.

use std::{
    io::ErrorKind,
    time::{Duration, Instant},
};

use azalea::{
    auth::certs::Certificates,
    ecs::{entity::Entity, world::World},
    protocol::packets::{
        config::{self, ClientboundConfigPacket, s_accept_code_of_conduct::ServerboundAcceptCodeOfConduct},
        game::{self, ClientboundGamePacket},
    },
    registry::Holder,
};
use tokio::sync::{oneshot, watch};

use super::{
    conversation::Conversation,
    cookies::Cookies,
    decode::{self, Unreadable},
    ecs,
    kick::Ending,
    login::LoggedIn,
    session,
    socket::Socket,
};
use crate::Bot;

/// How long a server that keeps talking may take to put the bot into a world.
pub(super) const JOIN_LIMIT: Duration = Duration::from_secs(300);
/// How long a new connection is polled quickly.
const HANDSHAKE: Duration = Duration::from_secs(5);

pub(super) struct Join {
    pub(super) bot: Bot,
    pub(super) logged_in: LoggedIn,
    pub(super) password: Option<String>,
    /// Present where chat is signed. The key may still be on its way.
    pub(super) chat_key: Option<watch::Receiver<Option<Certificates>>>,
    pub(super) ended: oneshot::Sender<Ending>,
}

pub(super) struct Link {
    bot: Bot,
    entity: Entity,
    name: String,
    socket: Socket,
    cookies: Cookies,
    conversation: Conversation,
    /// Packets that azalea has had, and the session has not.
    received: Vec<Result<ClientboundGamePacket, Unreadable>>,
    /// Whether the registries are still those of the server before a proxy's switch.
    has_old_registries: bool,
    /// When the bot began to wait for a world, if it is waiting.
    waiting_since: Option<Instant>,
    last_heard: Instant,
    ending: Option<Ending>,
    ended: oneshot::Sender<Ending>,
}

impl Link {
    pub(super) fn new(world: &mut World, Join { bot, logged_in, password, chat_key, ended }: Join) -> Self {
        let LoggedIn { socket, profile, cookies, .. } = logged_in;
        let (name, uuid) = (profile.name.clone(), profile.uuid);
        let entity = ecs::spawn(world, profile, bot.0.team.config().view_distance);
        session::begin(&bot, &name);
        Self {
            conversation: Conversation::new(bot.clone(), entity, uuid, password, chat_key),
            bot,
            entity,
            name,
            socket,
            cookies,
            received: Vec::new(),
            has_old_registries: false,
            waiting_since: Some(Instant::now()),
            last_heard: Instant::now(),
            ending: None,
            ended,
        }
    }

    pub(super) fn entity(&self) -> Entity {
        self.entity
    }

    pub(super) fn is_shaking_hands(&self) -> bool {
        self.waiting_since.is_some_and(|since| since.elapsed() < HANDSHAKE)
    }

    pub(super) fn has_lines_waiting(&self) -> bool {
        self.bot.is_online() && self.bot.0.chat.lock().has_lines_waiting()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    /// Hands azalea each packet that has arrived.
    pub(super) fn read(&mut self, world: &mut World) {
        self.socket.fill();
        while self.ending.is_none() {
            let bytes = match self.socket.read() {
                Ok(Some(bytes)) => bytes,
                Ok(None) => return,
                Err(_) => return self.ending = Some(Ending::closed()),
            };
            self.last_heard = Instant::now();
            if ecs::is_playing(world, self.entity) {
                let packet = decode::game(&bytes);
                packet.iter().for_each(|packet| self.read_game(world, packet));
                self.received.push(packet);
            } else if let Some(packet) = decode::config(&bytes) {
                self.read_config(world, &packet);
            }
        }
    }

    fn read_config(&mut self, world: &mut World, packet: &ClientboundConfigPacket) {
        use ClientboundConfigPacket as Packet;
        match packet {
            Packet::Disconnect(kick) => self.ending = Some(Ending::kicked(&kick.reason, &self.name)),
            Packet::Transfer(to) => self.ending = Some(Ending::transfer(&to.host, to.port, self.cookies.clone())),
            Packet::StoreCookie(cookie) => self.cookies.store(&cookie.key, &cookie.payload),
            Packet::CookieRequest(request) => {
                let payload = self.cookies.get(&request.key);
                ecs::send_config(
                    world,
                    self.entity,
                    config::ServerboundCookieResponse { key: request.key.clone(), payload },
                );
            }
            Packet::CodeOfConduct(_) => ecs::send_config(world, self.entity, ServerboundAcceptCodeOfConduct),
            Packet::ShowDialog(shown) => self.conversation.face_dialog(world, &shown.dialog),
            Packet::RegistryData(_) if std::mem::take(&mut self.has_old_registries) => {
                ecs::forget_registries(world, self.entity);
                azalea::packet::config::process_packet(world, self.entity, packet);
            }
            _ => azalea::packet::config::process_packet(world, self.entity, packet),
        }
    }

    fn read_game(&mut self, world: &mut World, packet: &ClientboundGamePacket) {
        use ClientboundGamePacket as Packet;
        match packet {
            Packet::Disconnect(kick) => self.ending = Some(Ending::kicked(&kick.reason, &self.name)),
            Packet::Transfer(to) => self.ending = Some(Ending::transfer(&to.host, to.port, self.cookies.clone())),
            Packet::StoreCookie(cookie) => self.cookies.store(&cookie.key, &cookie.payload),
            Packet::CookieRequest(request) => {
                let payload = self.cookies.get(&request.key);
                ecs::send(world, self.entity, game::ServerboundCookieResponse { key: request.key.clone(), payload });
            }
            Packet::Commands(commands) => self.conversation.learn_grammar(commands),
            Packet::ShowDialog(shown) => match &shown.dialog {
                Holder::Direct(dialog) => self.conversation.face_dialog(world, dialog),
                Holder::Reference(id) => self.conversation.face_listed_dialog(world, *id),
            },
            Packet::StartConfiguration(_) => {
                self.has_old_registries = true;
                self.waiting_since = Some(Instant::now());
                ecs::apply(world, self.entity, packet);
            }
            Packet::Login(_) => {
                ecs::apply(world, self.entity, packet);
                self.conversation.start_again();
            }
            _ => ecs::apply(world, self.entity, packet),
        }
    }

    /// Brings the session up to what azalea has applied, and says the next line.
    pub(super) fn catch_up(&mut self, world: &mut World) {
        session::note_terrain(&self.bot, world, self.entity);
        for packet in std::mem::take(&mut self.received) {
            for line in session::receive(&self.bot, packet) {
                self.conversation.hear(world, line);
            }
        }
        session::sense(&self.bot, world, self.entity);
        if self.waiting_since.is_some() {
            session::notice_spawn(&self.bot);
        }
        self.conversation.speak(world, self.last_heard);
        if self.bot.is_online() {
            self.waiting_since = None;
        }
        self.ending = self.ending.take().or_else(|| self.timed_out());
    }

    pub(super) fn tick(&mut self, world: &mut World) {
        if ecs::is_playing(world, self.entity) {
            session::tick(&self.bot, world, self.entity);
        }
    }

    /// A pong leaves only here, so it tells the server that all before its ping has been applied.
    pub(super) fn flush(&mut self, world: &mut World) {
        // Any other failure shows when the socket is next read, after the reason for a kick.
        let written = self.socket.write(ecs::take_outgoing(world, self.entity));
        if written.is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
            self.ending = Some(Ending::passing("The server has stopped reading what the bot sends. It will rejoin."));
        }
    }

    pub(super) fn end(self, otherwise: Ending) {
        let ending = self.ending.unwrap_or(otherwise);
        session::end(&self.bot, self.bot.redact(&ending.reason()));
        self.bot.0.chat.lock().disconnect();
        let _ = self.ended.send(ending);
    }

    fn timed_out(&self) -> Option<Ending> {
        let longest_silence = Duration::from_secs(self.bot.0.team.config().watchdog_seconds);
        if self.last_heard.elapsed() > longest_silence {
            return Some(Ending::silence(longest_silence));
        }
        let is_overdue = self.waiting_since.is_some_and(|since| since.elapsed() > JOIN_LIMIT);
        is_overdue.then(|| Ending::passing("The server never put the bot into a world. It will try again."))
    }
}

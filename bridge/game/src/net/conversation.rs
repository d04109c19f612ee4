//! The words of one connection: what the bot hears and says, and its answers to a login plugin.

use std::time::{Duration, Instant};

use azalea::{
    Identifier,
    auth::certs::Certificates,
    ecs::{entity::Entity, world::World},
    local_player::WorldHolder,
    protocol::packets::game::{ClientboundCommands, ServerboundChatCommand},
    registry::{DataRegistry, data},
};
use echo_tools::Event;
use simdnbt::owned::{Nbt, NbtCompound};
use tokio::sync::watch;
use uuid::Uuid;

use super::{
    commands::Grammar,
    dialog::{Dialog, Submission},
    ecs,
    password::{Password, Reply},
    signing::Signer,
    wire,
};
use crate::{
    Bot,
    chat::{Heard, RawLine},
};

const NO_PASSWORD: &str = "The server asks for a password, and the bot has none for it. Set ECHO_LOOP_SERVER_PASSWORD.";
/// How long lines wait for the key that signs them. A server may drop one that is unsigned.
const CHAT_KEY_WAIT: Duration = Duration::from_secs(10);

pub(super) struct Conversation {
    bot: Bot,
    entity: Entity,
    uuid: Uuid,
    began: Instant,
    password: Password,
    signer: Signer,
    chat_key: Option<watch::Receiver<Option<Certificates>>>,
    /// Whether a dialog was answered during configuration, so that being let in shows that it was taken.
    has_answered_dialog: bool,
    has_reported_dialog: bool,
}

impl Conversation {
    pub(super) fn new(
        bot: Bot,
        entity: Entity,
        uuid: Uuid,
        password: Option<String>,
        chat_key: Option<watch::Receiver<Option<Certificates>>>,
    ) -> Self {
        let began = Instant::now();
        Self {
            bot,
            entity,
            uuid,
            began,
            password: Password::new(password, began),
            signer: Signer::default(),
            chat_key,
            has_answered_dialog: false,
            has_reported_dialog: false,
        }
    }

    /// Each server behind a proxy needs the chat key anew.
    pub(super) fn start_again(&mut self) {
        self.signer = Signer::default();
        self.chat_key.iter_mut().for_each(watch::Receiver::mark_changed);
        self.password.note_join(Instant::now());
        self.has_reported_dialog = false;
        if std::mem::take(&mut self.has_answered_dialog) {
            self.bot.0.standing.lock().has_login_plugin = true;
        }
    }

    pub(super) fn learn_grammar(&mut self, commands: &ClientboundCommands) {
        self.signer.grammar = Grammar::new(commands);
    }

    pub(super) fn hear(&mut self, world: &mut World, line: RawLine) {
        let bot = &self.bot;
        let line = RawLine {
            text: bot.redact(&line.text),
            content: line.content.as_deref().map(|text| bot.redact(text)),
            ..line
        };
        let mut session = bot.0.avatar.session.write();
        let heard = bot.0.chat.lock().hear(&line, &session.name, &session.players);
        match heard {
            Heard::Player(mut said) => {
                said.pointing = session.pointing(&said.sender).map(Box::new);
                session.speaker = Some((said.sender.clone(), session.ticks));
                bot.report(Event::Chat(said));
            }
            Heard::Server(text) => {
                let others = session.players.iter().filter(|player| player.name != session.name);
                let reply = self.password.hear(&text, others, Instant::now());
                drop(session);
                match reply {
                    Reply::Command(command) => ecs::send(world, self.entity, ServerboundChatCommand { command }),
                    Reply::ReportMissing => bot.report(Event::notice(NO_PASSWORD)),
                    Reply::NotePlugin => bot.0.standing.lock().has_login_plugin = true,
                    Reply::Nothing => {}
                }
                bot.report(Event::ServerMessage { text });
            }
            Heard::Nothing => {}
        }
    }

    /// Settles the last line, and sends the next. `last_heard` is when the server last sent anything.
    pub(super) fn speak(&mut self, world: &mut World, last_heard: Instant) {
        let now = Instant::now();
        let settled = self.bot.0.chat.lock().settle(now, last_heard);
        if let Some(settled) = settled {
            if settled.outcome.is_ok() {
                self.bot.report(Event::Said { text: settled.line.text.clone(), to: settled.line.to.clone() });
            }
            settled.finish();
        }
        if !self.bot.is_online() {
            return;
        }
        if let Some(keys) = &mut self.chat_key
            && keys.has_changed().unwrap_or(false)
            && let Some(key) = keys.borrow_and_update().clone()
        {
            ecs::send(world, self.entity, self.signer.start(key, self.uuid));
        }
        let awaits_key = self.chat_key.as_ref().is_some_and(|keys| keys.borrow().is_none());
        if awaits_key && now - self.began < CHAT_KEY_WAIT {
            return;
        }
        if let Some(line) = self.bot.0.chat.lock().next_line(now) {
            ecs::send(world, self.entity, self.signer.packet_for(&line));
        }
    }

    pub(super) fn face_dialog(&mut self, world: &mut World, dialog: &Nbt) {
        if let Nbt::Some(dialog) = dialog {
            self.answer_or_report(world, dialog);
        }
    }

    /// A dialog that the server sent in its registries.
    pub(super) fn face_listed_dialog(&mut self, world: &mut World, id: data::Dialog) {
        let listed = |holder: &WorldHolder| -> Option<NbtCompound> {
            let shared = holder.shared.read();
            let dialogs = shared.registries.extra.get(&Identifier::new("dialog"))?;
            Some(dialogs.map.get_index(id.protocol_id() as usize)?.1.clone())
        };
        if let Some(dialog) = world.get::<WorldHolder>(self.entity).and_then(listed) {
            self.answer_or_report(world, &dialog);
        }
    }

    fn answer_or_report(&mut self, world: &mut World, dialog: &NbtCompound) {
        let dialog = Dialog(dialog);
        let is_playing = ecs::is_playing(world, self.entity);
        let wants_password = dialog.asks_only_for_a_password();
        let password = wants_password.then(|| self.password.take(Instant::now())).flatten();
        match password.and_then(|password| dialog.filled_with(password)) {
            Some(Submission::Click { id, payload }) => {
                self.has_answered_dialog = !is_playing;
                ecs::send_bytes(world, self.entity, wire::click_action(&id, payload, is_playing));
            }
            Some(Submission::Command(command)) if is_playing => {
                self.password.await_verdict();
                ecs::send(world, self.entity, ServerboundChatCommand { command });
            }
            _ => self.report_dialog(&dialog.title(), wants_password && self.password.is_missing(), is_playing),
        }
    }

    fn report_dialog(&mut self, title: &str, lacks_password: bool, is_playing: bool) {
        let remedy = if lacks_password {
            NO_PASSWORD
        } else {
            "The bot cannot answer it. If it stands in the way, join once by hand under the bot's name, or ask an operator."
        };
        let text = self.bot.redact(&format!("The server shows a dialog, \"{title}\". {remedy}"));
        if !is_playing {
            self.bot.0.avatar.session.write().offline = Some(text.clone());
        }
        if !std::mem::replace(&mut self.has_reported_dialog, true) {
            tracing::warn!("The server shows {} a dialog. {remedy}", self.bot.name());
            self.bot.report(Event::notice(text));
        }
    }
}

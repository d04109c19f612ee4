//! Chat packets become events, and a login plugin gets its answer.

use azalea::protocol::packets::game::{
    ClientboundGamePacket as Packet, ServerboundChatCommand, c_player_chat::ChatTypeBound,
};
use echo_tools::Event;

use super::Session;
use crate::{
    Bot,
    chat::{Channel, Heard, RawLine},
};

/// Login plugins ban after a few wrong passwords.
const MOST_TRIES: u8 = 3;
/// A prompt repeated within this many ticks is the same prompt.
const SAME_PROMPT: u64 = 60;

#[derive(Default)]
pub(super) struct LoginTries {
    count: u8,
    last: Option<(u64, bool)>,
}

impl Session {
    pub(super) fn hear(&mut self, packet: &Packet, bot: &Bot) {
        let text = |text: &dyn ToString| bot.redact(&text.to_string());
        let line = match packet {
            Packet::PlayerChat(chat) => {
                self.unacknowledged_chat += u32::from(chat.signature.is_some());
                RawLine {
                    text: text(&chat.message()),
                    sender_uuid: Some(chat.sender),
                    sender_name: Some(chat.chat_type.name.to_string()),
                    content: Some(text(&chat.body.content)),
                    channel: self.channel(&chat.chat_type),
                }
            }
            Packet::DisguisedChat(chat) => RawLine {
                text: text(&chat.message()),
                sender_uuid: None,
                sender_name: Some(chat.chat_type.name.to_string()),
                content: Some(text(&chat.message)),
                channel: self.channel(&chat.chat_type),
            },
            Packet::SystemChat(chat) if chat.overlay => {
                self.remark = Some((text(&chat.content), self.ticks));
                return;
            }
            Packet::SystemChat(chat) => RawLine { text: text(&chat.content), ..RawLine::default() },
            _ => return,
        };
        let heard = bot.0.chat.lock().hear(&line, &self.name, &self.players);
        match heard {
            Heard::Player(said) => {
                self.speaker = Some((said.sender.clone(), self.ticks));
                bot.report(Event::Chat(said));
            }
            Heard::Server(text) => {
                self.answer_login_prompt(&text, bot);
                bot.report(Event::ServerMessage { text });
            }
            Heard::Nothing => {}
        }
    }

    fn channel(&self, bound: &ChatTypeBound) -> Channel {
        match self.terrain.with_registries(|registries| bound.translation_key(registries).to_owned()).as_str() {
            "commands.message.display.incoming" => Channel::WhisperIn,
            "commands.message.display.outgoing" => Channel::WhisperOut,
            _ => Channel::Public,
        }
    }

    fn answer_login_prompt(&mut self, text: &str, bot: &Bot) {
        let names = |command: &str| text.split(|c: char| !c.is_alphanumeric() && c != '/').any(|word| word == command);
        let (login, tries) = (names("/login"), &mut self.login_tries);
        let repeated =
            tries.last.is_some_and(|(tick, was_login)| was_login == login && self.ticks - tick < SAME_PROMPT);
        if !(login || names("/register")) || repeated || tries.count >= MOST_TRIES {
            return;
        }
        *tries = LoginTries { count: tries.count + 1, last: Some((self.ticks, login)) };
        let Some(password) = &bot.0.setup.login_password else {
            tries.count = MOST_TRIES;
            let text = "The server asks for a password. Set login_password in the config.".into();
            return bot.report(Event::Notice { text });
        };
        let command = if login { format!("login {password}") } else { format!("register {password} {password}") };
        bot.0.controls.lock().send(ServerboundChatCommand { command });
    }
}

impl Bot {
    /// Some plugins repeat the password, and what the server says may reach a model or a log.
    pub(crate) fn redact(&self, text: &str) -> String {
        match self.0.setup.login_password.as_deref() {
            Some(password) if !password.is_empty() => text.replace(password, "***"),
            _ => text.into(),
        }
    }
}

//! Chat packets become lines, before anyone decides who said them.

use azalea::protocol::packets::game::{ClientboundGamePacket as Packet, c_player_chat::ChatTypeBound};

use super::{Effect, Session};
use crate::chat::{Channel, RawLine};

impl Session {
    pub(super) fn hear(&mut self, packet: &Packet) {
        let effect = match packet {
            Packet::PlayerChat(chat) => {
                self.unacknowledged_chat += u32::from(chat.signature.is_some());
                Effect::Line(RawLine {
                    text: chat.message().to_string(),
                    sender_uuid: Some(chat.sender),
                    sender_name: Some(chat.chat_type.name.to_string()),
                    content: Some(chat.body.content.clone()),
                    channel: self.channel(&chat.chat_type),
                })
            }
            Packet::DisguisedChat(chat) => Effect::Line(RawLine {
                text: chat.message().to_string(),
                sender_uuid: None,
                sender_name: Some(chat.chat_type.name.to_string()),
                content: Some(chat.message.to_string()),
                channel: self.channel(&chat.chat_type),
            }),
            Packet::SystemChat(chat) if chat.overlay => Effect::Remark(chat.content.to_string()),
            Packet::SystemChat(chat) => Effect::Line(RawLine { text: chat.content.to_string(), ..RawLine::default() }),
            _ => return,
        };
        self.effects.push(effect);
    }

    fn channel(&self, bound: &ChatTypeBound) -> Channel {
        match self.terrain.with_registries(|registries| bound.translation_key(registries).to_owned()).as_str() {
            "commands.message.display.incoming" => Channel::WhisperIn,
            "commands.message.display.outgoing" => Channel::WhisperOut,
            _ => Channel::Public,
        }
    }
}

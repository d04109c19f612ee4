//! Turns lines and commands into packets, signed where the account has a key. Both are links of one chain.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use azalea::{
    auth::certs::Certificates,
    protocol::packets::{
        Packet,
        game::{
            ServerboundChat, ServerboundChatCommand, ServerboundChatCommandSigned, ServerboundChatSessionUpdate,
            ServerboundGamePacket,
            s_chat_command_signed::ArgumentSignature,
            s_chat_session_update::{ProfilePublicKeyData, RemoteChatSessionData},
        },
    },
};
use azalea_crypto::signing::{MessageSignature, SignChatMessageOptions, make_salt, sign_chat_message};
use uuid::Uuid;

use super::commands::Grammar;

#[derive(Default)]
pub(super) struct Signer {
    pub(super) grammar: Grammar,
    chain: Option<Chain>,
    /// In milliseconds since 1970. The server breaks the chain at a line that is older than the one before it.
    last_timestamp: u64,
}

struct Chain {
    key: Certificates,
    account: Uuid,
    session: Uuid,
    length: u32,
}

impl Signer {
    /// Starts a new chain, and returns the packet that tells the server of it.
    pub(super) fn start(&mut self, key: Certificates, account: Uuid) -> ServerboundGamePacket {
        let session = Uuid::new_v4();
        let profile_public_key = ProfilePublicKeyData {
            expires_at: key.expires_at.timestamp_millis() as u64,
            key: key.public_key_der.clone(),
            key_signature: key.signature_v2.clone(),
        };
        self.chain = Some(Chain { key, account, session, length: 0 });
        let chat_session = RemoteChatSessionData { session_id: session, profile_public_key };
        ServerboundChatSessionUpdate { chat_session }.into_variant()
    }

    /// `line` is a command if it starts with a slash.
    pub(super) fn packet_for(&mut self, line: &str) -> ServerboundGamePacket {
        let timestamp = self.last_timestamp.max(chrono::Utc::now().timestamp_millis().max(0) as u64);
        self.last_timestamp = timestamp;
        let salt = make_salt();
        let mut sign =
            |text: &str| Some(self.chain.as_mut()?.sign(text, salt, UNIX_EPOCH + Duration::from_millis(timestamp)));
        // The bot vouches for no line that it has seen, which the server allows.
        let last_seen_messages = Default::default();
        let Some(command) = line.strip_prefix('/') else {
            let signature = sign(line);
            return ServerboundChat { message: line.into(), timestamp, salt, signature, last_seen_messages }
                .into_variant();
        };
        let signed = self
            .grammar
            .message_in(command)
            .and_then(|message| Some(ArgumentSignature { name: message.name.into(), signature: sign(message.text)? }));
        let command = command.to_owned();
        match signed {
            Some(signed) => {
                let argument_signatures = vec![signed];
                ServerboundChatCommandSigned { command, timestamp, salt, argument_signatures, last_seen_messages }
                    .into_variant()
            }
            None => ServerboundChatCommand { command }.into_variant(),
        }
    }
}

impl Chain {
    fn sign(&mut self, text: &str, salt: u64, timestamp: SystemTime) -> MessageSignature {
        let signature = sign_chat_message(&SignChatMessageOptions {
            account_uuid: self.account,
            chat_session_uuid: self.session,
            message_index: self.length,
            salt,
            timestamp,
            message: text.into(),
            private_key: self.key.private_key.clone(),
        });
        self.length += 1;
        signature
    }
}

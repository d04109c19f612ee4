//! Turns a packet's bytes into a packet, and logs each kind that cannot be read once.

use std::io::Cursor;

use azalea::{
    buf::AzBufVar,
    protocol::{
        packets::{ProtocolPacket, config::ClientboundConfigPacket, game::ClientboundGamePacket},
        read::ReadPacketError,
    },
};
use parking_lot::Mutex;

use super::items;

/// The bot has no use for these, and azalea fails on them with an ordinary server.
const UNUSED: [&str; 3] = ["update_advancements", "update_recipes", "recipe_book_add"];
/// Above every packet id of the game.
const MOST_LOGGED: usize = 512;

/// A packet that was dropped.
pub(super) struct Unreadable {
    pub(super) is_about_inventory: bool,
}

pub(super) fn game(bytes: &[u8]) -> Result<ClientboundGamePacket, Unreadable> {
    let mut bytes = Cursor::new(bytes);
    let id = u32::azalea_read_var(&mut bytes).unwrap_or(u32::MAX);
    let body = &bytes.get_ref()[bytes.position() as usize..];
    let read = match items::read_packet(id, &mut bytes) {
        // Bytes left over mean that some item was misread.
        Some(read) => read.ok().filter(|_| bytes.position() == bytes.get_ref().len() as u64).ok_or("items".into()),
        None => ClientboundGamePacket::read(id, &mut bytes).map_err(|error| name_in(&error)),
    };
    read.map_err(|name| {
        log_once("play", id, &name);
        Unreadable { is_about_inventory: items::is_about_inventory(id, body) }
    })
}

pub(super) fn config(bytes: &[u8]) -> Option<ClientboundConfigPacket> {
    let mut bytes = Cursor::new(bytes);
    let id = u32::azalea_read_var(&mut bytes).unwrap_or(u32::MAX);
    ClientboundConfigPacket::read(id, &mut bytes).map_err(|error| log_once("configuration", id, &name_in(&error))).ok()
}

/// The error's own text is left out, as it can quote what the packet held.
fn name_in(error: &ReadPacketError) -> String {
    match error {
        ReadPacketError::Parse { packet_name, .. } | ReadPacketError::LeftoverData { packet_name, .. } => {
            packet_name.clone()
        }
        _ => "unknown".into(),
    }
}

fn log_once(phase: &'static str, id: u32, name: &str) {
    static LOGGED: Mutex<Vec<(&str, u32)>> = Mutex::new(Vec::new());
    let mut logged = LOGGED.lock();
    if UNUSED.contains(&name) || logged.contains(&(phase, id)) || logged.len() >= MOST_LOGGED {
        return;
    }
    logged.push((phase, id));
    tracing::warn!(
        "The server sent a packet that cannot be read ({phase} {id}, {name}). Such packets are skipped. \
         Please report this, with the server's version and mods."
    );
}

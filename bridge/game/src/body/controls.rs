//! What the body asks of the engine on the next tick.

use azalea::{
    BlockPos, WalkDirection,
    entity::LookDirection,
    protocol::packets::{
        Packet,
        game::{ServerboundContainerClose, ServerboundGamePacket},
    },
};

use super::packets;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Keys {
    pub(crate) walk: WalkDirection,
    pub(crate) sprint: bool,
    pub(crate) jump: bool,
    pub(crate) sneak: bool,
}

/// It lasts for one connection, as the ticks that it counts in do.
#[derive(Default)]
pub(crate) struct Controls {
    pub(crate) keys: Keys,
    pub(crate) look: Option<LookDirection>,
    pub(crate) packets: Vec<ServerboundGamePacket>,
    /// The boat that the bot rows. The engine moves it by the keys.
    pub(crate) boat: Option<crate::rules::boating::Boat>,
    /// The number of the last dig or click.
    pub(super) sequence: u32,
    /// The tick of the last blow, or of the last change of weapon.
    pub(super) last_swing: u64,
    /// The tick of the last click on a block.
    pub(super) clicked_at: u64,
    /// The first tick on which another dig may start.
    pub(super) rested_at: u64,
    /// The block that the server thinks is being dug.
    pub(super) digging: Option<BlockPos>,
    /// The use key is down for a meal, a shield or a bow, and is let go with the body.
    pub(super) is_using: bool,
    /// Since which tick a script holds the use key.
    pub(super) using_since: Option<u64>,
}

impl Controls {
    pub(crate) fn send(&mut self, packet: impl Packet<ServerboundGamePacket>) {
        self.packets.push(packet.into_variant());
    }

    pub(super) fn let_go(&mut self, window: Option<i32>) {
        self.keys = Keys::default();
        if let Some(cell) = self.digging.take() {
            self.send(packets::abort_dig(cell));
        }
        if std::mem::take(&mut self.is_using) {
            self.send(packets::release_item());
        }
        if let Some(container_id) = window {
            self.send(ServerboundContainerClose { container_id });
        }
    }
}

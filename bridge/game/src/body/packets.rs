//! The packets that take more than their fields to get right.

use azalea::{
    BlockPos,
    core::direction::Direction,
    inventory::operations::ClickType,
    protocol::packets::{
        Packet,
        game::{
            ServerboundContainerClick, ServerboundGamePacket, ServerboundPlayerAction, ServerboundUseItemOn,
            s_container_click::HashedStack, s_interact::InteractionHand, s_player_action::Action,
            s_use_item_on::BlockHit,
        },
    },
};

use super::Body;
use crate::world::Hit;

/// A right click on a real point of a real face. azalea would claim the top face.
pub(crate) fn use_on(hit: Hit, seq: u32) -> ServerboundGamePacket {
    let block_hit =
        BlockHit { block_pos: hit.block, direction: hit.face, location: hit.point, inside: false, world_border: false };
    ServerboundUseItemOn { hand: InteractionHand::MainHand, block_hit, seq }.into_variant()
}

/// A click that predicts nothing. Its state id is never current, so the server answers with the
/// whole window, which confirms the click.
pub(crate) fn click(container_id: i32, slot: i16, button: u8, click_type: ClickType) -> ServerboundGamePacket {
    ServerboundContainerClick {
        container_id,
        state_id: u32::MAX,
        slot_num: slot,
        button_num: button,
        click_type,
        changed_slots: Default::default(),
        carried_item: HashedStack(None),
    }
    .into_variant()
}

pub(super) fn abort_dig(pos: BlockPos) -> ServerboundPlayerAction {
    ServerboundPlayerAction { action: Action::AbortDestroyBlock, pos, direction: Direction::Down, seq: 0 }
}

pub(super) fn release_item() -> ServerboundPlayerAction {
    let pos = BlockPos::default();
    ServerboundPlayerAction { action: Action::ReleaseUseItem, pos, direction: Direction::Down, seq: 0 }
}

impl Body {
    pub(super) fn send(&self, packet: impl Packet<ServerboundGamePacket>) {
        self.control(|controls| controls.send(packet));
    }

    pub(super) fn next_sequence(&self) -> u32 {
        let mut controls = self.avatar().controls.lock();
        controls.sequence += 1;
        controls.sequence
    }
}

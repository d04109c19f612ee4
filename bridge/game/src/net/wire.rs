//! The packets that azalea 0.16 writes wrongly or not at all.
//!
//! It also drops two inventory packets, so `world::inventory` follows them all itself.

use azalea::{
    Identifier,
    buf::{AzBuf, AzBufVar},
    protocol::{
        packets::{
            Packet, ProtocolPacket, config,
            game::{self, ServerboundChatAck, ServerboundGamePacket},
        },
        write::serialize_packet,
    },
};
use simdnbt::owned::{Nbt, NbtCompound, NbtTag};

/// The vanilla client acknowledges signed chat once this many lines are pending.
const ACKNOWLEDGE_AFTER: u32 = 64;

/// A packet's id and body.
pub(super) fn encode(packet: &ServerboundGamePacket) -> Option<Box<[u8]>> {
    if matches!(packet, ServerboundGamePacket::MoveVehicle(_)) {
        // azalea leaves out the last field, which says whether the vehicle is on the ground.
        return Some([&serialize_packet(packet).ok()?[..], &[0]].concat().into());
    }
    let ServerboundGamePacket::Attack(attack) = packet else { return serialize_packet(packet).ok() };
    // azalea writes the entity's id as four bytes, and servers read a VarInt.
    let mut bytes = Vec::new();
    packet.id().azalea_write_var(&mut bytes).ok()?;
    attack.entity_id.0.azalea_write_var(&mut bytes).ok()?;
    Some(bytes.into())
}

/// azalea never acknowledges signed chat, and a server kicks at 4,096 pending lines.
pub(super) fn acknowledge_chat(pending: &mut u32) -> Option<ServerboundGamePacket> {
    (*pending > ACKNOWLEDGE_AFTER).then(|| ServerboundChatAck { messages: std::mem::take(pending) }.into_variant())
}

/// The answer to a dialog. azalea leaves out the length before the payload.
pub(super) fn click_action(id: &str, payload: NbtCompound, is_playing: bool) -> Option<Box<[u8]>> {
    let (id, mut bytes) = (Identifier::new(id), Vec::new());
    let packet_id = if is_playing {
        game::ServerboundCustomClickAction { id: id.clone(), payload: Nbt::None }.into_variant().id()
    } else {
        config::ServerboundCustomClickAction { id: id.clone(), payload: Nbt::None }.into_variant().id()
    };
    let mut tag = Vec::new();
    NbtTag::Compound(payload).write(&mut tag);
    packet_id.azalea_write_var(&mut bytes).ok()?;
    id.azalea_write(&mut bytes).ok()?;
    tag.azalea_write(&mut bytes).ok()?;
    Some(bytes.into())
}

#[cfg(test)]
mod tests {
    use azalea::{
        BlockPos, Vec3, core::direction::Direction, inventory::operations::ClickType,
        protocol::packets::game::ServerboundAttack,
    };

    use super::*;
    use crate::{
        body::packets::{click, use_on},
        world::Hit,
    };

    fn attack(entity: i32) -> ServerboundGamePacket {
        ServerboundAttack { entity_id: entity.into() }.into_variant()
    }

    fn body(packet: &ServerboundGamePacket) -> Vec<u8> {
        encode(packet).unwrap()[1..].to_vec()
    }

    #[test]
    fn an_attack_names_its_target_with_a_varint() {
        assert_eq!(*encode(&attack(5)).unwrap(), [0x01, 5]);
        assert_eq!(*encode(&attack(300)).unwrap(), [0x01, 0xac, 0x02]);
    }

    #[test]
    fn a_placement_carries_the_clicked_face_and_point() {
        let packet =
            use_on(Hit { block: BlockPos::new(0, 1, 0), face: Direction::East, point: Vec3::new(1.0, 1.5, 0.25) }, 7);
        let cursor = [1.0f32, 0.5, 0.25].map(f32::to_be_bytes).concat();
        assert_eq!(body(&packet), [&[0][..], &1u64.to_be_bytes(), &[5], &cursor, &[0, 0, 7]].concat());
    }

    #[test]
    fn a_click_asks_for_the_whole_window() {
        assert_eq!(body(&click(3, 10, 1, ClickType::Pickup)), [3, 0xff, 0xff, 0xff, 0xff, 0x0f, 0, 10, 1, 0, 0, 0]);
    }

    #[test]
    fn signed_chat_is_acknowledged_in_batches() {
        assert!(acknowledge_chat(&mut 64).is_none());
        let mut pending = 65;
        assert_eq!(body(&acknowledge_chat(&mut pending).unwrap()), [65]);
        assert_eq!(pending, 0);
    }
}

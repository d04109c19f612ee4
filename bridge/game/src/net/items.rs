//! Reads the packets that carry items. azalea 0.16 misreads several item components, and then loses the whole packet.

use std::io::Cursor;

use azalea::{
    Identifier,
    buf::{AzBuf, AzBufVar, BufReadError},
    core::{entity_id::MinecraftEntityId, sound::CustomSound},
    entity::{EntityDataItem, EntityDataValue, EntityMetadataItems},
    inventory::{
        ItemStack, ItemStackData,
        components::{BundleContents, ChargedProjectiles, Container, DataComponentUnion, EquipmentSlot, UseRemainder},
    },
    protocol::packets::{
        Packet,
        game::{
            ClientboundContainerSetContent, ClientboundContainerSetSlot, ClientboundGamePacket,
            ClientboundSetCursorItem, ClientboundSetEntityData, ClientboundSetEquipment, ClientboundSetPlayerInventory,
            c_set_equipment::EquipmentSlots,
        },
    },
    registry::{
        Holder, HolderSet,
        builtin::{BlockKind, DataComponentKind, EntityKind, ItemKind, SoundEvent},
    },
};
use simdnbt::owned::NbtTag;

/// The ids of the packets that are read here.
const CONTAINER_SET_CONTENT: u32 = 18;
const CONTAINER_SET_SLOT: u32 = 20;
const SET_CURSOR_ITEM: u32 = 96;
const SET_ENTITY_DATA: u32 = 99;
const SET_EQUIPMENT: u32 = 102;
const SET_PLAYER_INVENTORY: u32 = 108;
/// The type of an entity's data that holds an item.
const ITEM_DATA_TYPE: u8 = 7;
const END_OF_ENTITY_DATA: u8 = 0xff;
/// Set in an equipment slot's number when another slot follows.
const MORE_EQUIPMENT: u8 = 0x80;
/// The game lets bundles nest 16 deep.
const DEEPEST_NESTING: u32 = 32;

type Bytes<'a> = Cursor<&'a [u8]>;
type Read<T> = Result<T, BufReadError>;

/// `None` for a packet that is left to azalea. `bytes` stands after the id.
pub(super) fn read_packet(id: u32, bytes: &mut Bytes) -> Option<Read<ClientboundGamePacket>> {
    let read = match id {
        CONTAINER_SET_CONTENT => window_contents,
        CONTAINER_SET_SLOT => window_slot,
        SET_CURSOR_ITEM => cursor,
        SET_ENTITY_DATA => entity_data,
        SET_EQUIPMENT => equipment,
        SET_PLAYER_INVENTORY => player_slot,
        _ => return None,
    };
    Some(read(bytes))
}

/// Whether the loss of this packet leaves the bot unsure of what it carries. The player's own window is number 0.
pub(super) fn is_about_inventory(id: u32, body: &[u8]) -> bool {
    id == SET_PLAYER_INVENTORY || (matches!(id, CONTAINER_SET_CONTENT | CONTAINER_SET_SLOT) && body.first() == Some(&0))
}

fn window_contents(bytes: &mut Bytes) -> Read<ClientboundGamePacket> {
    let container_id = i32::azalea_read_var(bytes)?;
    let state_id = u32::azalea_read_var(bytes)?;
    let items = list(bytes, stack)?;
    Ok(ClientboundContainerSetContent { container_id, state_id, items, carried_item: stack(bytes)? }.into_variant())
}

fn window_slot(bytes: &mut Bytes) -> Read<ClientboundGamePacket> {
    let container_id = i32::azalea_read_var(bytes)?;
    let state_id = u32::azalea_read_var(bytes)?;
    let slot = u16::azalea_read(bytes)?;
    Ok(ClientboundContainerSetSlot { container_id, state_id, slot, item_stack: stack(bytes)? }.into_variant())
}

fn cursor(bytes: &mut Bytes) -> Read<ClientboundGamePacket> {
    Ok(ClientboundSetCursorItem { contents: stack(bytes)? }.into_variant())
}

fn player_slot(bytes: &mut Bytes) -> Read<ClientboundGamePacket> {
    let slot = u32::azalea_read_var(bytes)?;
    Ok(ClientboundSetPlayerInventory { slot, contents: stack(bytes)? }.into_variant())
}

fn entity_data(bytes: &mut Bytes) -> Read<ClientboundGamePacket> {
    let id = MinecraftEntityId::azalea_read_var(bytes)?;
    let mut items = Vec::new();
    loop {
        let index = u8::azalea_read(bytes)?;
        if index == END_OF_ENTITY_DATA {
            return Ok(ClientboundSetEntityData { id, packed_items: EntityMetadataItems(items) }.into_variant());
        }
        let value = if u8::azalea_read(bytes)? == ITEM_DATA_TYPE {
            EntityDataValue::ItemStack(stack(bytes)?)
        } else {
            bytes.set_position(bytes.position() - 1);
            EntityDataValue::azalea_read(bytes)?
        };
        items.push(EntityDataItem { index, value });
    }
}

fn equipment(bytes: &mut Bytes) -> Read<ClientboundGamePacket> {
    let entity_id = MinecraftEntityId::azalea_read_var(bytes)?;
    let mut slots = Vec::new();
    loop {
        let number = u8::azalea_read(bytes)?;
        let item = stack(bytes)?;
        slots.extend(EquipmentSlot::from_byte(number & !MORE_EQUIPMENT).map(|slot| (slot, item)));
        if number & MORE_EQUIPMENT == 0 {
            return Ok(ClientboundSetEquipment { entity_id, slots: EquipmentSlots { slots } }.into_variant());
        }
    }
}

/// Grows as entries arrive, so a false length costs nothing.
fn list<T>(bytes: &mut Bytes, mut entry: impl FnMut(&mut Bytes) -> Read<T>) -> Read<Vec<T>> {
    let mut entries = Vec::new();
    for _ in 0..u32::azalea_read_var(bytes)? {
        entries.push(entry(bytes)?);
    }
    Ok(entries)
}

fn stack(bytes: &mut Bytes) -> Read<ItemStack> {
    let count = i32::azalea_read_var(bytes)?;
    if count <= 0 {
        return Ok(ItemStack::Empty);
    }
    with_components(ItemStackData::new(ItemKind::azalea_read(bytes)?, count), bytes, 0)
}

/// An item within another. Since 26.1 its kind comes before its count.
fn template(bytes: &mut Bytes, depth: u32) -> Read<ItemStack> {
    let kind = ItemKind::azalea_read(bytes)?;
    with_components(ItemStackData::new(kind, i32::azalea_read_var(bytes)?), bytes, depth + 1)
}

fn with_components(mut item: ItemStackData, bytes: &mut Bytes, depth: u32) -> Read<ItemStack> {
    let added = u32::azalea_read_var(bytes)?;
    let removed = u32::azalea_read_var(bytes)?;
    for _ in 0..added {
        add_component(&mut item, bytes, depth)?;
    }
    for _ in 0..removed {
        let kind = DataComponentKind::azalea_read(bytes)?;
        // SAFETY: there is no value that could be of another kind.
        unsafe { item.component_patch.unchecked_insert_component(kind, None) };
    }
    Ok(item.into())
}

fn add_component(item: &mut ItemStackData, bytes: &mut Bytes, depth: u32) -> Read<()> {
    use DataComponentKind as Kind;
    if depth > DEEPEST_NESTING {
        return Err(BufReadError::Custom("items are nested too deeply".into()));
    }
    let inner = |bytes: &mut Bytes| template(bytes, depth);
    let inner_or_gap = |bytes: &mut Bytes| if bool::azalea_read(bytes)? { inner(bytes) } else { Ok(ItemStack::Empty) };
    let kind = Kind::azalea_read(bytes)?;
    let value: DataComponentUnion = match kind {
        Kind::Container => Container { items: list(bytes, inner_or_gap)? }.into(),
        Kind::BundleContents => BundleContents { items: list(bytes, inner)? }.into(),
        Kind::ChargedProjectiles => ChargedProjectiles { items: list(bytes, inner)? }.into(),
        Kind::UseRemainder => UseRemainder { convert_into: inner(bytes)? }.into(),
        // azalea misreads these too. The bot has no use for them, so they are only stepped over.
        Kind::IntangibleProjectile | Kind::Recipes | Kind::Lock => return NbtTag::azalea_read(bytes).map(drop),
        Kind::DamageType => return u32::azalea_read_var(bytes).map(drop),
        Kind::Bees => return list(bytes, skip_bee).map(drop),
        Kind::Equippable => return skip_equippable(bytes),
        Kind::CanPlaceOn | Kind::CanBreak => return list(bytes, |bytes| skip_block_test(bytes, depth)).map(drop),
        _ => DataComponentUnion::azalea_read_as(kind, bytes)?,
    };
    // SAFETY: each arm above makes the component that `kind` names.
    unsafe { item.component_patch.unchecked_insert_component(kind, Some(value)) };
    Ok(())
}

/// The kind of bee, its data, and two counts of ticks.
fn skip_bee(bytes: &mut Bytes) -> Read<()> {
    u32::azalea_read_var(bytes)?;
    NbtTag::azalea_read(bytes)?;
    u32::azalea_read_var(bytes)?;
    u32::azalea_read_var(bytes).map(drop)
}

/// The slot, a sound, two optional names, who may wear it, five flags and another sound.
fn skip_equippable(bytes: &mut Bytes) -> Read<()> {
    u32::azalea_read_var(bytes)?;
    Holder::<SoundEvent, CustomSound>::azalea_read(bytes)?;
    <[Option<Identifier>; 2]>::azalea_read(bytes)?;
    Option::<HolderSet<EntityKind, Identifier>>::azalea_read(bytes)?;
    <[bool; 5]>::azalea_read(bytes)?;
    Holder::<SoundEvent, CustomSound>::azalea_read(bytes).map(drop)
}

/// Tests of a block's kind, properties and data, then of whole components and of parts of them.
fn skip_block_test(bytes: &mut Bytes, depth: u32) -> Read<()> {
    Option::<HolderSet<BlockKind, Identifier>>::azalea_read(bytes)?;
    if bool::azalea_read(bytes)? {
        list(bytes, skip_property_test)?;
    }
    Option::<NbtTag>::azalea_read(bytes)?;
    let mut scratch = ItemStackData::new(ItemKind::Stone, 1);
    list(bytes, |bytes| add_component(&mut scratch, bytes, depth + 1))?;
    list(bytes, |bytes| Ok((bool::azalea_read(bytes)?, u32::azalea_read_var(bytes)?, NbtTag::azalea_read(bytes)?)))?;
    Ok(())
}

/// A property's name, and either its value or a range.
fn skip_property_test(bytes: &mut Bytes) -> Read<()> {
    String::azalea_read(bytes)?;
    if bool::azalea_read(bytes)? {
        return String::azalea_read(bytes).map(drop);
    }
    <[Option<String>; 2]>::azalea_read(bytes).map(drop)
}

#[cfg(test)]
mod tests {
    use azalea::{protocol::packets::ProtocolPacket, registry::Registry};

    use super::*;

    fn varints(numbers: &[u32]) -> Vec<u8> {
        let mut bytes = Vec::new();
        numbers.iter().for_each(|number| number.azalea_write_var(&mut bytes).unwrap());
        bytes
    }

    /// One stone with one component, which the reader must take to its last byte.
    fn stone_with(kind: DataComponentKind, value: &[u8]) -> Read<ItemStack> {
        let bytes = [&varints(&[1, ItemKind::Stone.to_u32(), 1, 0, kind.to_u32()]), value].concat();
        let mut cursor = Cursor::new(&bytes[..]);
        let item = stack(&mut cursor)?;
        assert_eq!(cursor.position(), bytes.len() as u64, "{kind}");
        Ok(item)
    }

    #[test]
    fn each_id_names_the_packet_that_is_made_of_it() {
        let bodies: [(u32, &[u8]); 6] = [
            (CONTAINER_SET_CONTENT, &[0, 0, 0, 0]),
            (CONTAINER_SET_SLOT, &[0, 0, 0, 0, 0]),
            (SET_CURSOR_ITEM, &[0]),
            (SET_ENTITY_DATA, &[1, 8, ITEM_DATA_TYPE, 0, 0, 0, 1, END_OF_ENTITY_DATA]),
            (SET_EQUIPMENT, &[1, MORE_EQUIPMENT, 0, 5, 0]),
            (SET_PLAYER_INVENTORY, &[0, 0]),
        ];
        for (id, body) in bodies {
            let ours = read_packet(id, &mut Cursor::new(body)).unwrap().unwrap();
            assert_eq!(ours, ClientboundGamePacket::read(id, &mut Cursor::new(body)).unwrap());
        }
    }

    #[test]
    fn a_box_lists_its_items_with_the_gaps_between_them() {
        let contents = varints(&[2, 0, 1, ItemKind::Diamond.to_u32(), 3, 0, 0]);
        let item = stone_with(DataComponentKind::Container, &contents).unwrap();
        let held = item.get_component::<Container>().unwrap();
        assert_eq!(held.items, [ItemStack::Empty, ItemStack::new(ItemKind::Diamond, 3)]);
    }

    #[test]
    fn components_that_azalea_misreads_are_stepped_over() {
        let empty_compound = [10, 0];
        let arrow = varints(&[ItemKind::Arrow.to_u32(), 1, 0, 0]);
        for (kind, value) in [
            (DataComponentKind::ChargedProjectiles, [&[1][..], &arrow].concat()),
            (DataComponentKind::UseRemainder, arrow),
            (DataComponentKind::IntangibleProjectile, empty_compound.to_vec()),
            (DataComponentKind::DamageType, vec![0]),
            (DataComponentKind::Bees, [&[1, 11][..], &empty_compound, &[5, 6]].concat()),
            (DataComponentKind::Equippable, vec![4, 1, 0, 0, 0, 1, 1, 1, 0, 0, 1]),
            (DataComponentKind::CanBreak, vec![1, 1, 2, 1, 0, 0, 0, 0]),
        ] {
            assert_eq!(stone_with(kind, &value).unwrap().kind(), ItemKind::Stone, "{kind}");
        }
    }

    #[test]
    fn endless_nesting_is_refused() {
        let bundle = varints(&[1, ItemKind::Bundle.to_u32(), 1, 1, 0, DataComponentKind::BundleContents.to_u32()]);
        assert!(stone_with(DataComponentKind::BundleContents, &bundle.repeat(100_000)).is_err());
    }

    #[test]
    fn a_stack_that_is_cut_short_is_an_error() {
        let bytes = varints(&[1, 1, 1, 0, DataComponentKind::Container.to_u32(), 1, 1, 1, 1, 0, 0]);
        assert!((0..bytes.len()).all(|cut| stack(&mut Cursor::new(&bytes[..cut])).is_err()));
    }
}

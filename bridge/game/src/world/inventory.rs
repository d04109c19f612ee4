//! The bot's items and its open window, exactly as the server last stated them. Nothing is predicted.

use std::{hash::BuildHasher as _, ops::Range, sync::Arc};

use azalea::{
    Identifier,
    inventory::{
        ItemStack,
        components::{CustomName, Damage, Enchantments, StoredEnchantments},
    },
    protocol::packets::game::ClientboundGamePacket as Packet,
    registry::{DataRegistry, builtin::ItemKind},
};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Offer, Terrain, Window, details, plain};
use crate::data::{self, Stock};

const SLOTS: usize = 46;
/// Past this many descriptions, those of items that have gone are forgotten.
const MOST_DESCRIPTIONS: usize = 512;
const MOST_OFFERS: usize = 256;
/// The main slots and the hotbar, which every window repeats at its end.
const POCKETS: Range<usize> = 9..45;
pub(crate) const HOTBAR: u16 = 36;
pub(crate) const OFF_HAND: u16 = 45;
/// From the head down.
pub(crate) const ARMOUR: Range<u16> = 5..9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stack {
    pub(crate) kind: ItemKind,
    pub(crate) name: &'static str,
    pub(crate) count: u32,
    /// Durability used.
    pub(crate) damage: u32,
    /// Enchanted, or named on an anvil.
    pub(crate) is_special: bool,
    pub(crate) spells: Spells,
    /// Tells apart two of a kind that differ in name, enchantments or potion. It is 0 for a plain one.
    pub(crate) variant: u64,
}

/// The levels of the enchantments that change how the bot works, with 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spells {
    pub(crate) efficiency: u8,
    pub(crate) silk_touch: u8,
    pub(crate) fortune: u8,
    pub(crate) sharpness: u8,
    pub(crate) aqua_affinity: u8,
}

#[derive(Clone)]
pub(crate) struct Inventory {
    slots: [Option<Stack>; SLOTS],
    pub(crate) cursor: Option<Stack>,
    /// The hotbar slot in hand, 0 to 8.
    pub(crate) selected: u8,
    pub(crate) window: Option<Window>,
    /// How many whole windows the server has sent. Each click brings one.
    pub(crate) refreshes: u64,
    /// Set from when a packet about it could not be read until the whole of it comes again.
    pub(crate) is_unreadable: bool,
    /// By variant.
    descriptions: FxHashMap<u64, Arc<str>>,
}

impl Default for Inventory {
    fn default() -> Self {
        Self {
            slots: [None; SLOTS],
            cursor: None,
            selected: 0,
            window: None,
            refreshes: 0,
            is_unreadable: false,
            descriptions: FxHashMap::default(),
        }
    }
}

impl Spells {
    /// The server numbers its enchantments, so their names come from its registry.
    fn read(stack: &ItemStack, terrain: &Terrain) -> Self {
        let mut spells = Self::default();
        let enchantments = stack.as_present().and_then(|stack| stack.component_patch.get::<Enchantments>());
        for (enchantment, level) in enchantments.iter().flat_map(|enchantments| &enchantments.levels) {
            let level = (*level).clamp(0, 255) as u8;
            match terrain.registry_name(Identifier::new("enchantment"), enchantment.protocol_id()).as_deref() {
                Some("efficiency") => spells.efficiency = level,
                Some("silk_touch") => spells.silk_touch = level,
                Some("fortune") => spells.fortune = level,
                Some("sharpness") => spells.sharpness = level,
                Some("aqua_affinity") => spells.aqua_affinity = level,
                _ => {}
            }
        }
        spells
    }
}

impl Stack {
    pub(crate) fn new(kind: ItemKind, count: u32) -> Self {
        Self {
            kind,
            name: plain(kind.to_str()),
            count,
            damage: 0,
            is_special: false,
            spells: Spells::default(),
            variant: 0,
        }
    }

    /// Leaves out the spells, which matter only for the bot's own items.
    pub(super) fn read(stack: &ItemStack) -> Option<Self> {
        let stack = stack.as_present().filter(|stack| !stack.is_empty())?;
        let components = &stack.component_patch;
        let damage = components.get::<Damage>().map_or(0, |damage| damage.amount.max(0) as u32);
        let is_special = components.get::<Enchantments>().is_some_and(|spells| !spells.levels.is_empty())
            || components.has::<StoredEnchantments>()
            || components.has::<CustomName>();
        Some(Self { damage, is_special, ..Self::new(stack.kind, stack.count.min(9999) as u32) })
    }

    /// How many there are of each item.
    pub(crate) fn total(stacks: impl Iterator<Item = Self>) -> Stock {
        let mut stock = Stock::new();
        stacks.for_each(|stack| *stock.entry(stack.name.into()).or_default() += stack.count);
        stock
    }

    /// `None` for what does not wear out.
    pub(crate) fn uses_left(&self) -> Option<u32> {
        Some(self.facts()?.durability?.saturating_sub(self.damage))
    }

    pub(crate) fn facts(&self) -> Option<&'static data::Item> {
        data::item(self.name)
    }

    /// How many more would fit on it.
    pub(crate) fn room(&self) -> u32 {
        self.facts().map_or(64, |item| item.stack_size).saturating_sub(self.count)
    }
}

impl Inventory {
    /// Fails while the bot does not know what it carries.
    pub(crate) fn require_known(&self) -> Result<(), echo_tools::ToolError> {
        if self.is_unreadable {
            return Err(echo_tools::ToolError::failed(
                "My inventory cannot be read: the server sent an item in a form that I do not know. An operator can \
                 take it from me with /clear, and then have me rejoin. Please report it.",
            ));
        }
        Ok(())
    }

    /// By the slot numbers of the player's own window.
    pub(crate) fn slot(&self, slot: u16) -> Option<Stack> {
        self.slots.get(usize::from(slot)).copied().flatten()
    }

    /// Its name, potion, enchantments and lore. Empty for a plain item.
    pub(crate) fn describe(&self, stack: &Stack) -> &str {
        self.descriptions.get(&stack.variant).map_or("", |description| description)
    }

    pub(crate) fn held(&self) -> Option<Stack> {
        self.slot(HOTBAR + u16::from(self.selected))
    }

    /// Everything carried or worn.
    pub(crate) fn stacks(&self) -> impl Iterator<Item = (u16, Stack)> {
        (5..SLOTS as u16).filter_map(|slot| Some((slot, self.slot(slot)?)))
    }

    /// What is in the main slots and the hotbar.
    pub(crate) fn pockets(&self) -> impl Iterator<Item = (u16, Stack)> {
        self.stacks().filter(|(slot, _)| POCKETS.contains(&usize::from(*slot)))
    }

    /// Armour, and what the off hand holds.
    pub(crate) fn worn(&self) -> impl Iterator<Item = (u16, Stack)> {
        self.stacks().filter(|(slot, _)| !POCKETS.contains(&usize::from(*slot)))
    }

    pub(crate) fn empty_slots(&self) -> impl DoubleEndedIterator<Item = u16> {
        POCKETS.filter(|slot| self.slots[*slot].is_none()).map(|slot| slot as u16)
    }

    pub(crate) fn has_room_for(&self, name: &str) -> bool {
        self.empty_slots().next().is_some() || self.pockets().any(|(_, stack)| stack.name == name && stack.room() > 0)
    }

    /// Counts the pockets only: what is worn is in use.
    pub(crate) fn count(&self, names: &[&str]) -> u32 {
        self.pockets().filter(|(_, stack)| names.contains(&stack.name)).map(|(_, stack)| stack.count).sum()
    }

    /// Counts what is worn and in the off hand too.
    pub(crate) fn count_all(&self, names: &[&str]) -> u32 {
        self.stacks().filter(|(_, stack)| names.contains(&stack.name)).map(|(_, stack)| stack.count).sum()
    }

    pub(crate) fn stock(&self) -> Stock {
        Stack::total(self.pockets().map(|(_, stack)| stack))
    }

    /// Where a pocket's slot is in the open window.
    pub(crate) fn in_window(&self, slot: u16) -> u16 {
        self.window.as_ref().map_or(slot, |window| window.slots.len() as u16 + slot - POCKETS.start as u16)
    }

    /// By the slot numbers of the open window, or of the player's own when none is open.
    pub(crate) fn window_slot(&self, slot: u16) -> Option<Stack> {
        let Some(window) = &self.window else { return self.slot(slot) };
        let own = window.slots.get(usize::from(slot)).copied();
        own.unwrap_or_else(|| self.slot(slot - window.slots.len() as u16 + POCKETS.start as u16))
    }

    /// Whether a window is open, or something is on the cursor or in the crafting grid.
    pub(crate) fn is_in_use(&self) -> bool {
        self.window.is_some() || self.cursor.is_some() || self.slots[..5].iter().any(Option::is_some)
    }

    /// The server returns what the cursor and the crafting grid held to the pockets.
    pub(crate) fn close(&mut self) {
        (self.window, self.cursor) = (None, None);
        self.slots[..5].fill(None);
    }

    pub(super) fn receive(&mut self, packet: &Packet, terrain: &Terrain) {
        match packet {
            Packet::OpenScreen(screen) => {
                self.window = Some(Window {
                    id: screen.container_id,
                    kind: screen.menu_type,
                    title: details::one_line(&screen.title.to_string()),
                    slots: Vec::new(),
                    gauges: Default::default(),
                    offers: Vec::new(),
                });
            }
            Packet::ContainerSetData(data) => {
                let window = self.window.as_mut().filter(|window| window.id == data.container_id);
                if let Some(gauge) = window.and_then(|window| window.gauges.get_mut(usize::from(data.id))) {
                    *gauge = data.value as i16;
                }
            }
            Packet::MerchantOffers(list) => {
                if let Some(window) = self.window.as_mut().filter(|window| window.id == list.container_id) {
                    // An offer is chosen by its place in the list, so none may be left out.
                    let offers = list.offers.iter().take(MOST_OFFERS).map(|offer| {
                        let goods = Stack::read(&offer.result).unwrap_or(Stack::new(ItemKind::Air, 1));
                        Offer::read(offer, goods, details::describe(&offer.result, terrain))
                    });
                    window.offers = offers.collect();
                }
            }
            Packet::ContainerClose(_) => self.close(),
            Packet::ContainerSetContent(content) => {
                if let Some(window) = self.window.as_mut().filter(|window| window.id == content.container_id) {
                    window.slots = vec![None; content.items.len().saturating_sub(POCKETS.len()).min(256)];
                }
                for (slot, stack) in content.items.iter().enumerate() {
                    self.set(content.container_id, slot, stack, terrain);
                }
                self.cursor = Stack::read(&content.carried_item);
                self.refreshes += 1;
                self.is_unreadable &= content.container_id != 0;
            }
            Packet::ContainerSetSlot(set) => self.set(set.container_id, set.slot.into(), &set.item_stack, terrain),
            Packet::SetCursorItem(set) => self.cursor = Stack::read(&set.contents),
            Packet::SetPlayerInventory(set) => {
                // This packet numbers the hotbar first, and the armour from the feet up.
                let slot = match set.slot {
                    slot @ 0..=8 => slot + 36,
                    slot @ 9..=35 => slot,
                    slot @ 36..=39 => 44 - slot,
                    40 => 45,
                    _ => return,
                };
                self.set(0, slot as usize, &set.contents, terrain);
            }
            Packet::SetHeldSlot(held) if held.slot < 9 => self.selected = held.slot as u8,
            _ => {}
        }
    }

    fn set(&mut self, window_id: i32, slot: usize, stack: &ItemStack, terrain: &Terrain) {
        let variant = self.note_description(details::describe(stack, terrain));
        let place = match &mut self.window {
            _ if window_id == 0 => self.slots.get_mut(slot),
            Some(window) if window.id == window_id => match slot.checked_sub(window.slots.len()) {
                Some(pocket) if !window.slots.is_empty() => self.slots[POCKETS].get_mut(pocket),
                _ => window.slots.get_mut(slot),
            },
            _ => None,
        };
        if let Some(place) = place {
            *place = Stack::read(stack).map(|read| Stack { spells: Spells::read(stack, terrain), variant, ..read });
        }
    }

    /// Returns the variant that it describes.
    fn note_description(&mut self, description: String) -> u64 {
        if description.is_empty() {
            return 0;
        }
        if self.descriptions.len() >= MOST_DESCRIPTIONS {
            let shown = self.window.iter().flat_map(|window| &window.slots);
            let present: Vec<_> = self.slots.iter().chain(shown).flatten().map(|stack| stack.variant).collect();
            self.descriptions.retain(|variant, _| present.contains(variant));
        }
        let variant = FxBuildHasher.hash_one(&description).max(1);
        self.descriptions.insert(variant, description.into());
        variant
    }
}

#[cfg(test)]
mod tests {
    use azalea::protocol::packets::game::{ClientboundSetCursorItem, ClientboundSetPlayerInventory};

    use super::*;

    #[test]
    fn the_two_packets_that_azalea_drops_are_applied() {
        let mut inventory = Inventory::default();
        let bread = ItemStack::new(ItemKind::Bread, 2);
        for slot in [0, 20, 36, 39, 40, 41] {
            inventory.receive(
                &Packet::SetPlayerInventory(ClientboundSetPlayerInventory { slot, contents: bread.clone() }),
                &Terrain::default(),
            );
        }
        inventory.receive(&Packet::SetCursorItem(ClientboundSetCursorItem { contents: bread }), &Terrain::default());
        assert_eq!(inventory.stacks().map(|(slot, _)| slot).collect::<Vec<_>>(), [5, 8, 20, 36, 45]);
        assert_eq!(inventory.cursor.map(|stack| (stack.name, stack.count)), Some(("bread", 2)));
    }
}

//! What sets one item apart from others of its kind, in words.

use azalea::{
    Identifier,
    inventory::{
        ItemStack,
        components::{CustomName, Enchantments, ItemName, Lore, PotionContents, StoredEnchantments},
    },
    registry::DataRegistry,
};

use super::{Terrain, plain};

/// Longer text is cut. A menu's button has room to explain itself.
const LONGEST: usize = 240;

/// Such as `"Old Faithful", efficiency 5, mending 1`. Empty for a plain item.
pub(super) fn describe(stack: &ItemStack, terrain: &Terrain) -> String {
    let Some(components) = stack.as_present().map(|stack| &stack.component_patch) else { return String::new() };
    let mut parts = Vec::new();

    let custom_name = components.get::<CustomName>().map(|named| &named.name);
    let name = custom_name.or(components.get::<ItemName>().map(|named| &named.name));
    parts.extend(name.map(|name| format!("\"{name}\"")));

    let potion = components.get::<PotionContents>().and_then(|contents| contents.potion);
    parts.extend(potion.map(|potion| plain(potion.to_str()).to_owned()));

    let applied = components.get::<Enchantments>().into_iter().flat_map(|spells| &spells.levels);
    let stored = components.get::<StoredEnchantments>().into_iter().flat_map(|spells| &spells.enchantments);
    let mut spells = Vec::new();
    for (spell, level) in applied.chain(stored) {
        let name = terrain.registry_name(Identifier::new("enchantment"), spell.protocol_id());
        spells.push(format!("{} {level}", name.as_deref().unwrap_or("enchantment")));
    }
    spells.sort();
    parts.extend(spells);

    parts.extend(components.get::<Lore>().into_iter().flat_map(|lore| &lore.lines).map(ToString::to_string));
    one_line(&parts.join(", "))
}

/// A server's or a player's text, short and with no control characters.
pub(super) fn one_line(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(LONGEST).collect()
}

/// Whether a description has these words, whatever their letter case and spacing.
pub(crate) fn mentions(description: &str, words: &str) -> bool {
    let simple = |text: &str| text.trim().to_lowercase().replace('_', " ");
    simple(description).contains(&simple(words))
}

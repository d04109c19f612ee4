//! Which tool, weapon and armour to use, and what is too precious to use up or give away.

use azalea::registry::{builtin::ItemKind, tags::items as tags};

use crate::{
    data::{self, ArmourSlot, Digging, ToolKind},
    world::{OFF_HAND, Stack},
};

/// A treasured tool is put away with this many uses left, so that it can still be mended.
const LAST_USES: u32 = 20;

/// Where an item is equipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Wear {
    Hand,
    OffHand,
    Head,
    Torso,
    Legs,
    Feet,
}

impl Wear {
    pub(crate) fn usual(item: &str) -> Self {
        match data::item(item).and_then(|item| item.armour.as_ref()).map(|armour| armour.slot) {
            Some(ArmourSlot::Head) => Self::Head,
            Some(ArmourSlot::Torso) => Self::Torso,
            Some(ArmourSlot::Legs) => Self::Legs,
            Some(ArmourSlot::Feet) => Self::Feet,
            None if item == "elytra" => Self::Torso,
            None if matches!(item, "shield" | "totem_of_undying") => Self::OffHand,
            None => Self::Hand,
        }
    }

    /// Its slot in the player's own window. The hand's slot varies.
    pub(crate) fn slot(self) -> Option<u16> {
        match self {
            Self::Hand => None,
            Self::OffHand => Some(OFF_HAND),
            Self::Head => Some(5),
            Self::Torso => Some(6),
            Self::Legs => Some(7),
            Self::Feet => Some(8),
        }
    }
}

/// The words of an item's name. The game has no tag for what things are made of.
fn is_made_of(stack: &Stack, materials: &[&str]) -> bool {
    stack.name.split('_').any(|word| materials.contains(&word))
}

/// Whether an owner would want a say before the bot parts with it.
pub(crate) fn is_valuable(stack: &Stack) -> bool {
    use ItemKind::*;
    let is_rare = matches!(
        stack.kind,
        AncientDebris
            | Elytra
            | TotemOfUndying
            | Trident
            | Mace
            | HeavyCore
            | Beacon
            | Conduit
            | NetherStar
            | DragonEgg
    );
    let is_precious = is_made_of(stack, &["diamond", "netherite", "emerald", "gold", "golden", "iron"]);
    let is_prize = is_made_of(stack, &["shulker", "enchanted", "template", "dragon"]);
    stack.is_special || is_rare || is_precious || is_prize
}

/// An enchanted, named, diamond or netherite tool that is about to break.
pub(crate) fn is_spared(stack: &Stack) -> bool {
    let is_treasured = stack.is_special
        || is_made_of(stack, &["diamond", "netherite"])
        || matches!(stack.kind, ItemKind::Trident | ItemKind::Mace);
    is_treasured && stack.uses_left().is_some_and(|uses| uses <= LAST_USES)
}

/// The ticks that a dig takes with this tool, or with a bare hand.
pub(crate) fn dig_ticks(block: &data::Block, tool: Option<&Stack>, digging: Digging) -> Option<u32> {
    let efficiency = tool.map_or(0, |tool| tool.spells.efficiency);
    block.dig_ticks(tool.map(|tool| tool.name), Digging { efficiency, ..digging })
}

/// The tool for a dig, or `None` if a hand is as good.
///
/// With `wants_drops`, Silk Touch is avoided where it would change the drop, and Fortune is used where it adds to it.
pub(crate) fn best_tool(block: &data::Block, carried: &[Stack], wants_drops: bool) -> Option<Stack> {
    let drops_itself = block.drops.iter().all(|loot| loot.item == block.name);
    let rank = |tool: Option<&Stack>| {
        let spells = tool.map(|tool| tool.spells).unwrap_or_default();
        let changes_drop = wants_drops && !drops_itself;
        let fortune = if changes_drop && block.name.ends_with("_ore") { spells.fortune } else { 0 };
        (
            !block.can_harvest(tool.map(|tool| tool.name)),
            changes_drop && (spells.silk_touch > 0 || (block.cutting.is_some() && tool.is_some_and(is_shears))),
            std::cmp::Reverse(fortune),
            dig_ticks(block, tool, Digging::default()),
            // Of two equals, the humbler one wears.
            tool.map(|tool| (tool.is_special, tool.facts().and_then(|item| item.durability))),
        )
    };
    let is_usable = |stack: &&Stack| {
        let kind = stack.facts().and_then(|item| item.tool).map(|tool| tool.kind);
        // Digging wears a sword twice as fast, so one is used only where nothing else will do.
        let suits = kind.is_some_and(|kind| kind != ToolKind::Sword) || block.harvest_tools.contains(&stack.name);
        suits && !is_spared(stack)
    };
    let best = carried.iter().filter(is_usable).min_by_key(|tool| rank(Some(tool)))?;
    (rank(Some(best)) < rank(None)).then_some(*best)
}

fn is_shears(stack: &Stack) -> bool {
    stack.kind == ItemKind::Shears
}

pub(crate) fn is_sword(stack: &Stack) -> bool {
    tags::SWORDS.contains(&stack.kind)
}

/// The weapon that does the most harm in a second.
pub(crate) fn best_weapon(carried: impl Iterator<Item = Stack>) -> Option<Stack> {
    let harm = |stack: &Stack| {
        let item = stack.facts().filter(|item| item.attack_damage > 1.0)?;
        let sharpness = if stack.spells.sharpness > 0 { 0.5 + 0.5 * f32::from(stack.spells.sharpness) } else { 0.0 };
        // A body is immune for half a second after each blow.
        Some(((item.attack_damage + sharpness) * item.attack_speed.min(2.0) * 10.0) as u32)
    };
    carried.filter(|stack| !is_spared(stack) && harm(stack).is_some()).max_by_key(harm)
}

/// How well it protects, or `None` if it is no armour.
pub(crate) fn protection(stack: &Stack) -> Option<u32> {
    let armour = stack.facts()?.armour.as_ref()?;
    Some(armour.points * 10 + armour.toughness as u32 + u32::from(stack.is_special))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(name: &str) -> Stack {
        Stack::new(name.parse().unwrap(), 1)
    }

    fn enchanted(name: &str, cast: impl FnOnce(&mut Stack)) -> Stack {
        let mut stack = Stack { is_special: true, ..plain(name) };
        cast(&mut stack);
        stack
    }

    fn chosen(block: &str, carried: &[Stack], wants_drops: bool) -> Option<&'static str> {
        best_tool(data::block(block).unwrap(), carried, wants_drops).map(|tool| tool.name)
    }

    #[test]
    fn the_best_tool_harvests_before_it_hurries() {
        let carried = ["golden_pickaxe", "stone_pickaxe", "iron_sword", "bread"].map(plain);
        for (block, best) in [
            ("stone", Some("golden_pickaxe")),
            ("iron_ore", Some("stone_pickaxe")),
            ("cobweb", Some("iron_sword")),
            ("oak_leaves", None),
            ("dirt", None),
        ] {
            assert_eq!(chosen(block, &carried, true), best, "{block}");
        }
    }

    #[test]
    fn enchantments_decide_between_tools() {
        let silk = enchanted("diamond_pickaxe", |tool| tool.spells.silk_touch = 1);
        let lucky = enchanted("stone_pickaxe", |tool| tool.spells.fortune = 3);
        let quick = enchanted("wooden_pickaxe", |tool| tool.spells.efficiency = 5);
        let iron = plain("iron_pickaxe");
        assert_eq!(chosen("stone", &[silk, iron], true), Some("iron_pickaxe"));
        assert_eq!(chosen("stone", &[silk, iron], false), Some("diamond_pickaxe"));
        assert_eq!(chosen("coal_ore", &[silk, iron, lucky], true), Some("stone_pickaxe"));
        assert_eq!(chosen("stone", &[iron, quick], true), Some("wooden_pickaxe"));
    }

    #[test]
    fn a_treasured_tool_near_its_end_is_never_chosen_and_a_common_one_is_used_up() {
        let treasured = Stack { damage: 1550, ..plain("diamond_pickaxe") };
        let common = Stack { damage: 130, ..plain("stone_pickaxe") };
        assert_eq!(chosen("stone", &[treasured], true), None);
        assert_eq!(chosen("stone", &[treasured, common], true), Some("stone_pickaxe"));
        let sword = enchanted("iron_sword", |sword| sword.damage = 245);
        assert_eq!(best_weapon([sword, common].into_iter()), Some(common));
    }
}

//! Which of the things that it carries the bot may use up unasked: food, fuel and scaffolding.

use azalea::registry::{builtin::ItemKind, tags::items as tags};

use crate::{
    data::{SMELT_TICKS, Stock},
    world::Stack,
};

/// With this little food left, even what may poison is eaten.
const STARVING: u32 = 4;
const MEALS_KEPT: u32 = 8;

/// The most filling food that is safe and ordinary.
pub(crate) fn best_food(carried: &[Stack], food_level: u32) -> Option<&'static str> {
    let worth = |stack: &Stack| {
        let food = stack.facts()?.food?;
        let is_kept = matches!(stack.kind, ItemKind::GoldenApple | ItemKind::EnchantedGoldenApple);
        let is_last_resort = food_level <= STARVING && matches!(stack.kind, ItemKind::RottenFlesh | ItemKind::Chicken);
        ((food.safe && !is_kept) || is_last_resort).then_some((food.safe, food.points + food.saturation as u32))
    };
    carried.iter().filter_map(|stack| Some((worth(stack)?, stack.name))).max().map(|(_, name)| name)
}

/// The plainest fuel carried that smelts `count` of `input`, and how much of it.
pub(crate) fn best_fuel(carried: &[Stack], input: &str, count: u32) -> Option<(&'static str, u32)> {
    let rank = |kind: ItemKind| match kind {
        _ if tags::COALS.contains(&kind) => Some(0),
        _ if tags::PLANKS.contains(&kind) => Some(1),
        _ if tags::LOGS.contains(&kind) => Some(2),
        ItemKind::Stick => Some(3),
        _ if tags::WOODEN_SLABS.contains(&kind) => Some(4),
        ItemKind::DriedKelpBlock | ItemKind::CoalBlock | ItemKind::Bamboo => Some(5),
        _ => None,
    };
    let stock = Stack::total(carried.iter().copied());
    let fuels = carried.iter().filter_map(|stack| {
        let item = stack.facts().filter(|item| item.fuel_ticks > 0)?;
        let needed = (count * SMELT_TICKS).div_ceil(item.fuel_ticks);
        let spare = stock[item.name].saturating_sub(if item.name == input { count } else { 0 });
        (needed <= spare.min(item.stack_size)).then_some((rank(stack.kind)?, item.name, needed))
    });
    fuels.min().map(|(_, fuel, needed)| (fuel, needed))
}

/// The cheap blocks carried beyond what is `reserved`, with their counts, quickest to remove first.
pub(crate) fn spare_blocks(carried: &[Stack], reserved: &Stock, with_planks: bool) -> Vec<(&'static str, u32)> {
    use ItemKind::*;
    let rank = |kind: ItemKind| match kind {
        Dirt => Some(0),
        Netherrack => Some(1),
        _ if with_planks && tags::PLANKS.contains(&kind) => Some(2),
        Andesite | Diorite | Granite | Tuff => Some(3),
        _ if tags::STONE_TOOL_MATERIALS.contains(&kind) => Some(4),
        _ => None,
    };
    let stock = Stack::total(carried.iter().copied());
    let mut kinds: Vec<_> = carried.iter().filter_map(|stack| Some((rank(stack.kind)?, stack.name))).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let spare = |name: &str| stock[name].saturating_sub(reserved.get(name).copied().unwrap_or(0));
    kinds.into_iter().map(|(_, name)| (name, spare(name))).filter(|(_, count)| *count > 0).collect()
}

/// All but its kit: tools, armour, arrows, torches, buckets and some food.
pub(crate) fn surplus(carried: &[Stack]) -> Stock {
    let is_kit = |stack: &Stack| {
        stack.uses_left().is_some()
            || tags::ARROWS.contains(&stack.kind)
            || matches!(stack.kind, ItemKind::Torch | ItemKind::Bucket | ItemKind::WaterBucket)
    };
    let mut surplus = Stack::total(carried.iter().copied().filter(|stack| !is_kit(stack)));
    if let Some(count) = best_food(carried, 20).and_then(|food| surplus.get_mut(food)) {
        *count = count.saturating_sub(MEALS_KEPT);
    }
    surplus.retain(|_, count| *count > 0);
    surplus
}

/// The rubble that a job has dug up and has no use for, least useful first. What the bot `had` before is never junk.
pub(crate) fn junk(carried: &[Stack], had: &Stock, reserved: &Stock) -> Option<(&'static str, u32)> {
    let stock = Stack::total(carried.iter().copied());
    let count = |stock: &Stock, name: &str| stock.get(name).copied().unwrap_or(0);
    let rubble =
        ["tuff", "diorite", "granite", "andesite", "gravel", "netherrack", "dirt", "cobbled_deepslate", "cobblestone"];
    rubble.into_iter().find_map(|name| {
        // A stack of the commonest stays, to climb out on.
        let footholds = if matches!(name, "cobblestone" | "cobbled_deepslate" | "netherrack") { 64 } else { 0 };
        let kept = count(had, name).max(count(reserved, name)).max(footholds);
        let stacks_kept = kept.div_ceil(64).saturating_mul(64);
        Some((name, count(&stock, name).saturating_sub(stacks_kept))).filter(|(_, spare)| *spare > 0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn carrying(items: &[(&str, u32)]) -> Vec<Stack> {
        items.iter().map(|(name, count)| Stack::new(name.parse().unwrap(), *count)).collect()
    }

    #[test]
    fn golden_apples_are_kept_and_rotten_flesh_is_a_last_resort() {
        let carried = carrying(&[("golden_apple", 1), ("rotten_flesh", 1)]);
        assert_eq!([10, 4].map(|food| best_food(&carried, food)), [None, Some("rotten_flesh")]);
    }

    #[test]
    fn logs_that_are_to_be_smelted_are_not_also_burnt() {
        assert_eq!(best_fuel(&carrying(&[("oak_log", 3)]), "oak_log", 3), None);
        assert_eq!(best_fuel(&carrying(&[("oak_log", 5)]), "oak_log", 3), Some(("oak_log", 2)));
    }

    #[test]
    fn scaffolding_leaves_what_the_job_needs() {
        let carried = carrying(&[("cobblestone", 10), ("oak_planks", 5), ("dirt", 2), ("diamond_block", 1)]);
        let reserved = Stock::from([("cobblestone".into(), 8)]);
        assert_eq!(spare_blocks(&carried, &reserved, false), [("dirt", 2), ("cobblestone", 2)]);
    }
}

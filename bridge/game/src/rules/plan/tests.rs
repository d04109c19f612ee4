use super::*;
use crate::data::{SMELT_TICKS, resolve_item};

fn stock(items: &[(&str, u32)]) -> Stock {
    items.iter().map(|(name, count)| (name.to_string(), *count)).collect()
}

fn seeing(blocks: &[(&str, f32)]) -> Surroundings {
    let blocks = blocks.iter().map(|(name, distance)| (name.to_string(), *distance)).collect();
    Surroundings { blocks, ..Surroundings::default() }
}

fn told(item: &str, count: u32, stock: &Stock, near: &Surroundings) -> Vec<String> {
    plan(&resolve_item(item).unwrap(), count, stock, near).unwrap().iter().map(Step::to_string).collect()
}

fn refusal(item: Name, stock: &Stock, near: &Surroundings) -> String {
    plan(&[item], 1, stock, near).unwrap_err().message
}

/// Carries a step out by the game's rules, which it reads from the data and not from the planner.
fn replay(step: &Step, stock: &mut Stock, near: &Surroundings) -> Result<(), String> {
    let ensure = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(format!("{step}: {rule}")) };
    let has = |name: &str| stock.get(name).is_some_and(|count| *count > 0);
    let (spent, made): (Vec<(Name, u32)>, _) = match step {
        Step::Mine { blocks, items, count, in_sight } => {
            for block in blocks.iter().map(|name| data::block(name).unwrap()) {
                let is_at_hand_or_wild = near.blocks.contains_key(block.name) || block.search_seconds.is_some();
                ensure(block.natural || block.crop && is_at_hand_or_wild, "not natural")?;
                ensure(!near.unavailable.contains(block.name), "unavailable")?;
                ensure(block.drops.iter().any(|loot| items.contains(&loot.item)), "no such drop")?;
                ensure(block.can_harvest(None) || block.harvest_tools.iter().any(|tool| has(tool)), "no tool")?;
                // A portal is replayed as an item of air.
                let is_open = near.portal || has("air") || near.blocks.contains_key(blocks[0]);
                ensure(block.dimension.is_none() || is_open, "no portal")?;
            }
            ensure(*in_sight == near.blocks.contains_key(blocks[0]), "wrong about sight")?;
            (vec![], (items[0], *count))
        }
        Step::Hunt { mobs, item, count, .. } => {
            let drops = |name: &Name| data::mob(name).unwrap().drops.iter().any(|loot| loot.item == *item);
            ensure(mobs.iter().all(drops), "no such drop")?;
            let is_open = near.portal || has("air") || near.mobs.contains_key(mobs[0]);
            ensure(data::mob(mobs[0]).unwrap().dimension.is_none() || is_open, "no portal")?;
            (vec![], (*item, *count))
        }
        Step::Craft { item, times, count, grid, needs_table } => {
            let cells = grid.as_flattened();
            let fits = |recipe: &&data::Recipe| {
                let wanted = recipe.ingredients.iter().flat_map(|part| part.cells.iter().map(move |cell| (cell, part)));
                wanted.clone().count() == cells.iter().flatten().count()
                    && wanted
                        .into_iter()
                        .all(|(cell, part)| cells[*cell].is_some_and(|name| part.options.contains(&name)))
            };
            let recipe = data::recipes(item).iter().find(fits).ok_or(format!("{step}: no such recipe"))?;
            ensure(*count == times * recipe.count && *needs_table == recipe.needs_table(), "misread recipe")?;
            ensure(!needs_table || near.stations.contains("crafting_table") || has("crafting_table"), "no table")?;
            (cells.iter().flatten().map(|name| (*name, *times)).collect(), (*item, *count))
        }
        Step::Smelt { input, output, count, fuel, fuel_count } => {
            ensure(data::item(input).unwrap().smelts_to == Some(output), "does not smelt")?;
            ensure(data::item(fuel).unwrap().fuel_ticks * fuel_count >= count * SMELT_TICKS, "too little fuel")?;
            ensure(*count <= 64 && (near.stations.contains("furnace") || has("furnace")), "no room or no furnace")?;
            (vec![(*input, *count), (*fuel, *fuel_count)], (*output, *count))
        }
        Step::Work(chore) => {
            ensure(chore.tools.iter().all(|options| options.iter().any(|tool| has(tool))), "no tool")?;
            ensure(step.station().is_none_or(|name| near.stations.contains(name) || has(name)), "no station")?;
            ensure(step.sources().iter().all(|source| !near.unavailable.contains(*source)), "unavailable")?;
            let made = if chore.work == Work::Portal { ("air", 1) } else { (chore.item, chore.count) };
            (chore.inputs.clone(), made)
        }
    };
    for (name, count) in spent {
        let held = stock.entry(name.into()).or_default();
        *held = held.checked_sub(count).ok_or(format!("{step}: too few {name}"))?;
    }
    *stock.entry(made.0.into()).or_default() += made.1;
    ensure(made.1 > 0, "makes nothing")
}

/// An inventory and surroundings made of things that bear on `item`.
fn scene(item: Name, random: &mut fastrand::Rng) -> (Stock, Surroundings) {
    let involved = Rules::default().involved(&rule::ids(&[item]));
    let held =
        (0..random.usize(..7)).map(|_| (rule::name(involved[random.usize(..involved.len())]).into(), random.u32(1..9)));
    let stock = held.collect();
    let (blocks, mobs) = sources(&[item]);
    let stations = ["crafting_table", "furnace"].into_iter().filter(|_| random.bool()).collect();
    let mut near = Surroundings { stations, ..Surroundings::default() };
    for (names, seen) in [(blocks, &mut near.blocks), (mobs, &mut near.mobs)] {
        for name in names {
            match random.u8(..12) {
                0 => drop(near.unavailable.insert(name.into())),
                1..5 => drop(seen.insert(name.into(), random.f32() * 48.0)),
                _ => {}
            }
        }
    }
    (stock, near)
}

#[test]
fn the_plan_of_every_obtainable_item_replays() {
    let mut random = fastrand::Rng::with_seed(26);
    let mut from_nothing = 0;
    for item in data::items()[1..].iter().map(|item| item.name) {
        let (held, near) = scene(item, &mut random);
        let count = [1, 2, 5, 17, 70][random.usize(..5)];
        let scenes = [(Stock::new(), Surroundings::default(), 1), (held, near, count)];
        for (index, (mut stock, near, count)) in scenes.into_iter().enumerate() {
            let context = format!("{count} {item} from {stock:?} in {near:?}");
            let Ok(steps) = plan(&[item], count, &stock, &near) else {
                // The estimate tries every source, so it knows whether the search missed a way.
                let ids = rule::ids(&[item]);
                let afresh = estimate::Estimate::new(
                    &Rules::default(),
                    &Rules::default().involved(&ids),
                    |_| false,
                    &near,
                    true,
                );
                assert!(afresh.of_any(&ids).is_infinite(), "no plan for {context}");
                continue;
            };
            for step in &steps {
                replay(step, &mut stock, &near).unwrap_or_else(|fault| panic!("{fault}, for {context}"));
            }
            assert!(stock[item] >= count, "{context}");
            from_nothing += usize::from(index == 0);
        }
    }
    println!("{from_nothing} items can be obtained from nothing");
    assert!(from_nothing >= 1000, "{from_nothing}");
}

#[test]
fn planning_again_after_each_step_arrives_without_detours() {
    let mut random = fastrand::Rng::with_seed(3);
    for item in ["iron_pickaxe", "diamond_pickaxe", "torch", "red_bed", "cooked_beef", "smoker", "glass_pane", "shield"]
    {
        for _ in 0..4 {
            let ((mut stock, near), count) = (scene(item, &mut random), random.u32(1..4));
            let context = format!("{count} {item} from {stock:?} in {near:?}");
            let Ok(mut steps) = plan(&[item], count, &stock, &near) else { continue };
            let mut allowance = steps.len() + 4;
            while let Some(step) = steps.first() {
                allowance = allowance.checked_sub(1).unwrap_or_else(|| panic!("no end to {context}"));
                replay(step, &mut stock, &near).unwrap();
                steps = plan(&[item], count, &stock, &near).unwrap_or_else(|error| panic!("{error} for {context}"));
            }
        }
    }
}

#[test]
fn empty_hands_reach_iron_and_leave_the_furnaces_stone_to_the_tunnel() {
    let near = seeing(&[("birch_log", 6.0), ("stone", 4.0), ("iron_ore", 12.0)]);
    assert_eq!(
        told("iron_pickaxe", 1, &Stock::new(), &near),
        [
            "mine 4 birch_log",
            "craft 16 birch_planks",
            "craft 8 stick",
            "craft 1 crafting_table",
            "craft 1 wooden_pickaxe at a table",
            "mine stone for 3 cobblestone",
            "craft 1 stone_pickaxe at a table",
            "mine iron_ore for 3 raw_iron",
            "mine stone for 8 cobblestone",
            "craft 1 furnace at a table",
            "smelt 3 raw_iron into iron_ingot with 2 birch_planks",
            "craft 1 iron_pickaxe at a table",
        ]
    );
}

#[test]
fn what_is_held_is_used_before_anything_is_gathered() {
    let near = seeing(&[("oak_log", 3.0)]);
    assert_eq!(told("stick", 4, &stock(&[("stick", 9)]), &near), [""; 0]);
    assert_eq!(told("iron_ingot", 5, &stock(&[("iron_block", 1)]), &near), ["craft 9 iron_ingot"]);
    assert_eq!(told("stick", 1, &stock(&[("oak_planks", 1), ("birch_planks", 1)]), &near), ["craft 4 stick"]);
    assert_eq!(
        told("planks", 8, &stock(&[("birch_log", 1)]), &near),
        ["craft 4 birch_planks", "mine 1 oak_log", "craft 4 oak_planks"]
    );
}

#[test]
fn the_nearer_source_wins_and_diamonds_are_not_spent_on_stone() {
    assert_eq!(
        told("log", 2, &Stock::new(), &seeing(&[("oak_log", 40.0), ("cherry_log", 5.0)])),
        ["mine 2 cherry_log"]
    );
    let rich = stock(&[("diamond", 3), ("stick", 2), ("crafting_table", 1)]);
    let steps = told("cobblestone", 1, &rich, &seeing(&[("oak_log", 5.0), ("stone", 2.0)]));
    assert!(steps.contains(&"craft 1 wooden_pickaxe at a table".into()), "{steps:?}");
}

#[test]
fn a_search_takes_any_tree_unless_the_wood_matters() {
    let nothing = Surroundings::default();
    assert_eq!(told("crafting_table", 1, &Stock::new(), &nothing)[0], "find and mine 1 log");
    assert_eq!(told("spruce_door", 1, &stock(&[("crafting_table", 1)]), &nothing)[0], "find and mine 2 spruce_log");
}

#[test]
fn a_nearby_table_serves_unless_the_plan_leaves_it_behind() {
    let held = stock(&[("wooden_pickaxe", 1), ("stick", 2), ("oak_planks", 4)]);
    for (distance, makes_table) in [(3.0, false), (40.0, true)] {
        let near = Surroundings { stations: ["crafting_table"].into(), ..seeing(&[("stone", distance)]) };
        let steps = told("stone_pickaxe", 1, &held, &near);
        assert_eq!(steps.contains(&"craft 1 crafting_table".into()), makes_table, "{steps:?}");
    }
}

#[test]
fn a_refusal_names_what_is_missing() {
    let (empty, nothing) = (Stock::new(), Surroundings::default());
    let no_iron =
        Surroundings { unavailable: ["iron_ore".into(), "deepslate_iron_ore".into()].into(), ..nothing.clone() };
    for (item, near, words) in [
        ("shulker_box", &nothing, "it takes shulker_shell; have 0 of 2. It comes from shulker"),
        ("end_stone_bricks", &nothing, "end_stone in the_end"),
        ("tnt", &nothing, "it takes gunpowder; have 0 of 5"),
        ("elytra", &nothing, "I cannot mine, hunt, craft or smelt that"),
        ("iron_ore", &nothing, "Ask for raw_iron"),
        ("iron_pickaxe", &no_iron, "I searched for iron_ore and found none"),
    ] {
        let message = refusal(item, &empty, near);
        assert!(message.contains(words), "{message}");
    }
    assert!(plan(&["dirt"], u32::MAX, &empty, &nothing).unwrap_err().message.contains("2304 at most"));
}

#[test]
fn crafting_alone_makes_parts_and_counts_what_is_short() {
    let craft = |item, count, held: &[(&str, u32)], table| plan_craft(&[item], count, &stock(held), table);
    assert_eq!(craft("wooden_pickaxe", 1, &[("oak_log", 3)], false).unwrap().len(), 4);
    assert_eq!(craft("stick", 4, &[("stick", 9), ("oak_planks", 2)], false).unwrap()[0].to_string(), "craft 4 stick");
    for (item, held, words) in [
        ("stone_pickaxe", &[("cobblestone", 2), ("stick", 2)][..], "have 2 of 3 cobblestone"),
        ("stone_pickaxe", &[("cobblestone", 3), ("stick", 2)], "need a crafting_table"),
        ("diamond_ore", &[], "no crafting recipe"),
    ] {
        let message = craft(item, 1, held, false).unwrap_err().message;
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_chest_gives_only_what_the_plan_uses() {
    let stored = stock(&[("iron_ingot", 14), ("diamond", 3), ("crafting_table", 1)]);
    let near = Surroundings { stored, stations: ["crafting_table"].into(), ..Surroundings::default() };
    let steps = told("iron_helmet", 1, &stock(&[("iron_ingot", 2)]), &near);
    assert_eq!(steps, ["take 3 iron_ingot from a chest", "craft 1 iron_helmet at a table"]);
}

#[test]
fn the_nether_takes_a_portal_unless_one_is_known() {
    let builds =
        |near: &Surroundings| told("quartz", 1, &Stock::new(), near).iter().any(|step| step.contains("portal"));
    assert!(builds(&Surroundings::default()));
    assert!(!builds(&Surroundings { portal: true, ..Surroundings::default() }));
}

#[test]
fn a_trade_is_taken_no_more_often_than_it_is_offered() {
    let of = |name: &str, count| crate::world::Stack::new(name.parse().unwrap(), count);
    let offer = Offer { price: vec![of("emerald", 1)], goods: of("glass", 4), details: String::new(), left: 2 };
    let near = Surroundings { offers: vec![(7, 0, offer)], ..Surroundings::default() };
    let steps = told("glass", 9, &stock(&[("emerald", 9)]), &near);
    assert_eq!(steps[0], "trade for 8 glass");
    assert!(steps.last().unwrap().starts_with("smelt 1 sand"), "{steps:?}");
}

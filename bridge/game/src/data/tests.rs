use super::*;

#[test]
fn every_item_block_and_mob_has_a_name_in_each_language_that_finds_it_again() {
    let ids = items()
        .iter()
        .map(|it| it.name)
        .chain(blocks().iter().map(|it| it.name))
        .chain(mobs().iter().map(|it| it.name));
    let chinese = |id| echo_tools::Language::Chinese.name_of(id);
    assert_eq!(ids.filter(|id| chinese(id).is_none()).collect::<Vec<_>>(), [""; 0]);
    for item in items().iter().filter(|item| item.name != "air") {
        assert!(names_item(&chinese(item.name).unwrap()), "{}", item.name);
    }
    assert_eq!(resolve_item("去皮深色橡木原木").unwrap(), ["stripped_dark_oak_log"]);
}

#[test]
fn ids_are_positions_and_every_reference_names_something() {
    assert!(blocks().iter().enumerate().all(|(index, block)| block.id as usize == index));
    assert!(items().iter().enumerate().all(|(index, item)| item.id as usize == index));
    assert!(mobs().iter().enumerate().all(|(index, mob)| mob.id as usize == index));
    let loot = blocks().iter().flat_map(|block| &block.drops).chain(mobs().iter().flat_map(|mob| &mob.drops));
    let ingredients = TABLES.recipes.iter().flat_map(|recipe| &recipe.ingredients);
    let referenced = loot
        .map(|loot| loot.item)
        .chain(ingredients.flat_map(|ingredient| ingredient.options.clone()))
        .chain(items().iter().filter_map(|item| item.smelts_to));
    for name in referenced {
        assert!(item(name).is_some(), "{name}");
    }
    assert!(items().iter().filter_map(|item| item.places).all(|name| block(name).is_some()));
    assert_eq!(items().iter().map(|item| recipes(item.name).len()).sum::<usize>(), TABLES.recipes.len());
}

#[test]
fn dig_times_are_vanillas() {
    let dry = Digging::default();
    for (name, held, digging, ticks) in [
        ("oak_log", None, dry, Some(60)),
        ("oak_log", Some("stone_axe"), dry, Some(15)),
        ("dirt", None, dry, Some(15)),
        ("grass_block", Some("bread"), dry, Some(18)),
        ("stone", None, dry, Some(150)),
        ("stone", Some("wooden_pickaxe"), dry, Some(23)),
        ("iron_ore", Some("wooden_pickaxe"), dry, Some(150)),
        ("iron_ore", Some("stone_pickaxe"), dry, Some(23)),
        ("deepslate_diamond_ore", Some("iron_pickaxe"), dry, Some(23)),
        ("obsidian", Some("diamond_pickaxe"), dry, Some(188)),
        ("cobweb", Some("iron_sword"), dry, Some(8)),
        ("oak_leaves", Some("shears"), dry, Some(0)),
        ("torch", None, dry, Some(0)),
        ("bedrock", Some("diamond_pickaxe"), dry, None),
        ("water", None, dry, None),
        ("dirt", None, Digging { underwater: true, on_ground: false, ..dry }, Some(375)),
        ("stone", Some("diamond_pickaxe"), Digging { efficiency: 5, ..dry }, Some(2)),
        ("stone", Some("diamond_pickaxe"), Digging { efficiency: 5, haste: 2, ..dry }, Some(0)),
        ("dirt", None, Digging { fatigue: 1, ..dry }, Some(50)),
    ] {
        assert_eq!(block(name).unwrap().dig_ticks(held, digging), ticks, "{name} with {held:?}, {digging:?}");
    }
}

#[test]
fn the_gaps_of_minecraft_data_are_filled() {
    let get = |name| item(name).unwrap();
    assert_eq!(get("raw_iron").smelts_to, Some("iron_ingot"));
    assert_eq!(get("beef").smelts_to, Some("cooked_beef"));
    assert_eq!(get("light_blue_terracotta").smelts_to, Some("light_blue_glazed_terracotta"));
    assert_eq!(smelted_from("glass"), ["sand", "red_sand"]);
    assert_eq!(["coal", "oak_planks", "crimson_planks", "stick"].map(|name| get(name).fuel_ticks), [1600, 300, 0, 100]);
    assert_eq!((get("iron_sword").attack_damage, get("iron_sword").cooldown_ticks()), (6.0, 13));
    assert_eq!(get("iron_chestplate").armour, Some(Armour { slot: ArmourSlot::Torso, points: 6, toughness: 0.0 }));
    assert_eq!(get("bread").food, Some(Food { points: 5, saturation: 6.0, safe: true }));
    assert!(!get("rotten_flesh").food.unwrap().safe && get("cod_bucket").food.is_none());
    assert!(recipes("oak_planks")[0].ingredients[0].options.contains(&"stripped_oak_wood"));
    assert_eq!(recipes("crafting_table")[0].ingredients[0].options.len(), 12);
    assert!(!recipes("crafting_table")[0].needs_table() && recipes("bread")[0].needs_table());
    assert_eq!(blocks_dropping("cobblestone"), ["stone"]);
    assert_eq!(ore_depth("iron_ore"), Some(16));
    assert_eq!(
        ["slime", "cow", "villager"].map(|name| mob(name).unwrap().category.as_str()),
        ["hostile", "animal", "mob"]
    );
}

#[test]
fn names_are_forgiving() {
    for (typed, name) in [
        ("Oak Logs", "oak_log"),
        ("minecraft:oak_log", "oak_log"),
        ("oak plank", "oak_planks"),
        ("torches", "torch"),
        ("potatoes", "potato"),
        ("poppies", "poppy"),
        ("bookshelves", "bookshelf"),
        ("glass", "glass"),
        ("bricks", "bricks"),
        ("an iron pick", "iron_pickaxe"),
        ("wood pickaxe", "wooden_pickaxe"),
        ("gold swords", "golden_sword"),
        ("blocks of iron", "iron_block"),
        ("dirt blocks", "dirt"),
        ("steaks", "cooked_beef"),
        ("iron", "iron_ingot"),
        ("铁镐", "iron_pickaxe"),
    ] {
        assert_eq!(resolve_item(typed).unwrap(), [name], "{typed}");
    }
    for typed in ["log", "logs", "wood", "木头"] {
        let logs = resolve_block(typed).unwrap();
        assert!(logs.contains(&"oak_log") && logs.contains(&"cherry_log") && !logs.contains(&"stripped_oak_log"));
        assert_eq!(label(&logs), "log");
    }
    for typed in ["iron", "iron ore", "raw_iron"] {
        assert_eq!(resolve_block(typed).unwrap(), ["iron_ore", "deepslate_iron_ore"], "{typed}");
    }
    assert_eq!(resolve_block("diamonds").unwrap(), ["diamond_ore", "deepslate_diamond_ore"]);
    assert_eq!(resolve_block("seeds").unwrap(), ["wheat"]);
    assert_eq!(resolve_mob("Endermen").unwrap(), ["enderman"]);
    assert_eq!(resolve_mob("wolves").unwrap(), ["wolf"]);
    assert!(resolve_mob("monsters").unwrap().contains(&"zombie"));
    assert!(names_item("diamonds") && !names_item("me a story") && !names_item("") && !names_item("air"));
    assert!(names_mob("the zombies") && !names_mob("Sam") && !names_mob("item") && !names_mob("player"));
}

#[test]
fn every_name_means_itself_and_every_alias_means_something() {
    for item in &items()[1..] {
        assert_eq!(resolve_item(item.name).unwrap(), [item.name]);
    }
    for block in blocks() {
        assert_eq!(resolve_block(block.name).unwrap()[0], block.name);
    }
    for alias in include_str!("aliases.txt").lines().skip(1).flat_map(str::split_whitespace) {
        assert!(names_item(alias) || names_mob(alias) || resolve_block(alias).is_ok(), "{alias}");
    }
}

#[test]
fn an_unknown_name_gets_suggestions() {
    let error = resolve_item("iron pikaxe").unwrap_err().message;
    assert!(error.starts_with("There is no item named \"iron pikaxe\". Did you mean iron_pickaxe"), "{error}");
    assert!(resolve_mob("zombi").unwrap_err().message.contains("zombie"));
}

#[test]
fn the_catalog_speaks_minecraft_datas_language() {
    let catalog = catalog();
    let grass = catalog.blocks.iter().find(|block| block.name == "grass_block").unwrap();
    assert_eq!(grass.facts["hardness"], 0.6);
    assert_eq!(catalog.items[item("bread").unwrap().id as usize].facts["foodPoints"], 5);
    assert!(catalog.groups["log"].contains(&"birch_log".to_owned()));
}

#[test]
fn any_text_resolves_or_is_refused_briefly() {
    let pieces = ["log", "s", "ies", "_", " ", "the", "minecraft:", "#", "of", "iron", "铁", "İ", "\0", "🌲", "block"];
    let mut random = fastrand::Rng::with_seed(1);
    for length in (0..24).map(|case| case % 6).chain([500]) {
        let typed: String = (0..length).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for resolve in [resolve_item, resolve_block, resolve_mob] {
            match resolve(&typed) {
                Ok(names) => assert!(!names.is_empty(), "{typed}"),
                Err(error) => assert!(error.message.chars().count() < 250, "{typed}"),
            }
        }
    }
}

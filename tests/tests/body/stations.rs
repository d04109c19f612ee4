use serde_json::json;

use crate::{
    rig::{ECHO, Rig},
    scene::{carried, give_all, give_special},
};

#[tokio::test]
async fn it_lists_offers_trades_and_plans_with_them() {
    let (world, rig) = Rig::flat().await;
    let emeralds = |count: u32| json!({ "item": "emerald", "count": count });
    let offers = json!([
        { "price": [{ "item": "stick", "count": 32 }], "goods": emeralds(1), "uses": 2 },
        { "price": [emeralds(1)], "goods": { "item": "glass", "count": 4 } },
        { "price": [emeralds(1), { "item": "book" }], "goods": { "item": "enchanted_book", "enchantments": { "mending": 1 } } },
    ]);
    world
        .call::<i32>("summon", json!({ "kind": "villager", "at": [2.5, 64, 0.5], "still": true, "offers": offers }))
        .await;
    give_all(&world, &[("stick", 128), ("book", 1)]).await;
    assert_eq!(rig.ok("trade", json!({})).await["offers"][2]["details"], "mending 1");
    rig.fails("trade", json!({ "sell": "stick", "count": 128 }), "I traded 64 stick for 2 emerald").await;
    rig.needs_yes("trade", json!({ "buy": "glass" }), "1 emerald").await;
    rig.ok("trade", json!({ "buy": "enchanted_book", "with": "mending" })).await;
    rig.ok("obtain", json!({ "item": "glass", "count": 4 })).await;
    for (item, count) in [("stick", 64), ("emerald", 0), ("enchanted_book", 1), ("glass", 4)] {
        assert_eq!(world.count(ECHO, item).await, count, "{item}");
    }
}

#[tokio::test]
async fn it_cuts_smiths_enchants_and_mends() {
    let (world, rig) = Rig::flat().await;
    for (z, station) in (-2..).zip(["stonecutter", "smithing_table", "anvil", "enchanting_table"]) {
        world.set_block([2, 64, z], station).await;
    }
    let parts = ["netherite_upgrade_smithing_template", "netherite_ingot", "diamond_hoe", "iron_sword"];
    give_all(&world, &parts.map(|item| (item, 1))).await;
    give_all(&world, &[("stone", 3), ("lapis_lazuli", 3), ("iron_ingot", 5)]).await;
    rig.ok("obtain", json!({ "item": "stone_brick_stairs", "count": 3 })).await;
    rig.ok("obtain", json!({ "item": "netherite_hoe" })).await;
    assert_eq!((world.count(ECHO, "stone_brick_stairs").await, world.count(ECHO, "netherite_hoe").await), (3, 1));

    rig.fails("enchant", json!({ "item": "iron_sword" }), "I am at 0").await;
    world.call::<()>("set_level", json!({ "player": ECHO, "level": 30 })).await;
    rig.ok("enchant", json!({ "item": "iron_sword" })).await;
    assert!(carried(&world, "iron_sword").await[0]["enchantments"].is_object());

    give_special(&world, json!({ "item": "iron_pickaxe", "damage": 100, "name": "Old Faithful" })).await;
    give_special(&world, json!({ "item": "enchanted_book", "enchantments": { "efficiency": 3 } })).await;
    rig.ok("anvil", json!({ "item": "iron_pickaxe", "add": "iron_ingot" })).await;
    rig.ok("anvil", json!({ "item": "iron_pickaxe", "add": "enchanted_book" })).await;
    let pickaxe = carried(&world, "iron_pickaxe").await.remove(0);
    let facts = ["damage", "custom_name", "enchantments"].map(|key| pickaxe[key].clone());
    assert_eq!(facts, [json!(0), json!("Old Faithful"), json!({ "efficiency": 3 })]);
    assert_eq!((world.count(ECHO, "iron_ingot").await, world.refusals().await), (3, vec![]));
}

#[tokio::test]
async fn it_brews_and_smelts_in_several_furnaces_with_no_more_fuel() {
    let (world, rig) = Rig::flat().await;
    world.configure(json!({ "furnace_speed": 20 })).await;
    for (z, station) in (-2..).zip(["brewing_stand", "furnace", "furnace", "smoker"]) {
        world.set_block([2, 64, z], station).await;
    }
    world.fill([-3, 63, -1], [-2, 63, 1], "water").await;
    give_all(&world, &[("glass_bottle", 2), ("nether_wart", 1), ("sugar", 1), ("blaze_powder", 1), ("stick", 1)]).await;
    rig.ok("obtain", json!({ "item": "potion", "count": 2 })).await;
    rig.fails("brew", json!({ "ingredients": ["stick"] }), "do not brew").await;
    rig.ok("brew", json!({ "ingredients": ["nether_wart", "sugar"] })).await;
    let potions = carried(&world, "potion").await;
    assert!(potions.len() == 2 && potions.iter().all(|bottle| bottle["potion"] == "swiftness"), "{potions:?}");

    give_all(&world, &[("raw_iron", 16), ("beef", 1), ("coal", 3)]).await;
    let both_burn = echo_tests::world::until("both furnaces hold iron", async || {
        !world.container([2, 64, -1]).await.is_empty() && !world.container([2, 64, 0]).await.is_empty()
    });
    tokio::join!(both_burn, rig.ok("smelt", json!({ "item": "raw_iron", "count": 16 })));
    assert_eq!((world.count(ECHO, "iron_ingot").await, world.count(ECHO, "coal").await), (16, 1));
    world.fill([2, 64, -1], [2, 64, 0], "air").await;
    rig.ok("smelt", json!({ "item": "beef" })).await;
    assert_eq!(world.count(ECHO, "cooked_beef").await, 1);
}

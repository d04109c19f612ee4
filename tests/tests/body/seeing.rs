use base64::{Engine, prelude::BASE64_STANDARD};
use echo_tools::{BlockPos, World};
use serde_json::json;

use crate::rig::{ECHO, Rig};

#[tokio::test]
async fn it_reports_what_is_around_it() {
    let (world, rig) = Rig::flat().await;
    world.set_block([6, 64, 0], "oak_stairs[facing=east]").await;
    world.set_block([0, 40, 0], "iron_ore").await;
    world.tree([9, 64, 9], "birch", 5).await;
    world.add_puppet("Sam", [3.5, 64.0, 0.5]).await;
    world.call::<i32>("summon", json!({ "kind": "zombie", "at": [0.5, 64, 20.5], "still": true })).await;
    world.set_time(14_000).await;

    let status = rig.ok("status", json!({})).await;
    assert_eq!((&status["position"], &status["food"]), (&json!({ "x": 0.5, "y": 64.0, "z": 0.5 }), &json!(20)));
    let view = rig.ok("look_around", json!({})).await;
    assert_eq!((&view["time"], &view["standing_on"]), (&json!("night"), &json!("grass_block")), "{view}");
    assert_eq!((&view["players"][0]["name"], &view["threats"][0]["distance"]), (&json!("Sam"), &json!(20)));
    assert!(view["biome"].is_string() && view["blocks"].to_string().contains("iron_ore"), "{view}");
    for name in ["Birch Logs", "minecraft:birch_log", "log", "wood"] {
        let found = rig.ok("find_blocks", json!({ "block": name, "limit": 2 })).await;
        assert_eq!(found["blocks"][1], json!({ "x": 9, "y": 65, "z": 9, "name": "birch_log" }));
    }
    rig.fails("find_blocks", json!({ "block": "iorn_ore" }), "iron_ore").await;
    assert_eq!(rig.ok("block_at", json!({ "x": 6.7, "y": 64, "z": 0 })).await["properties"]["facing"], "east");
    rig.fails("block_at", json!({ "x": 5000, "y": 64, "z": 0 }), "beyond what I can see").await;
    rig.fails("block_at", json!({ "x": 1e300, "y": 64, "z": 0 }), "outside the world").await;

    let origin = BlockPos { x: 0, y: 64, z: 0 };
    let ore = rig.bot.states_near(origin, 32).unwrap().into_iter().find(|block| block.name == "iron_ore").unwrap();
    assert_eq!(rig.bot.find_states(&[ore.state_id], origin, 32, 9).unwrap(), [BlockPos { x: 0, y: 40, z: 0 }]);
    assert_eq!(rig.bot.snapshot().unwrap().entities.len(), 2);

    let map = rig.ok("map", json!({ "radius": 16 })).await;
    assert!(BASE64_STANDARD.decode(map["png_base64"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    assert_eq!((&map["left"], &map["scale"], &map["size"]), (&json!(-16), &json!(8), &json!(264)));
}

#[tokio::test]
async fn bread_is_listed_beside_a_player_head_and_a_written_book() {
    let (world, rig) = Rig::flat().await;
    let skin = json!([{ "name": "textures", "value": "e30=" }]);
    let profile = json!({ "type": "partial", "name": "Sam", "properties": skin, "skinPatch": {} });
    let pages = json!([{ "content": { "type": "string", "value": "Once upon a time" } }]);
    let book = json!({ "rawTitle": "Diary", "author": "Sam", "generation": 0, "pages": pages, "resolved": true });
    for (item, kind, data) in [("player_head", "profile", profile), ("written_book", "written_book_content", book)] {
        let components = json!([{ "type": kind, "data": data }]);
        world.call::<()>("give", json!({ "player": ECHO, "item": item, "components": components })).await;
    }
    world.give(ECHO, "bread", 3).await;
    // Rejoining sends all three in one packet.
    world.kick(ECHO, "Again").await;
    rig.wait_for("Again").await;
    echo_tests::world::until("the bot is back", async || rig.bot.is_online()).await;
    let expected = json!([{ "name": "bread", "count": 3 }, { "name": "player_head", "count": 1 }, { "name": "written_book", "count": 1 }]);
    assert_eq!(rig.ok("inventory", json!({})).await["items"], expected);
}

#[tokio::test]
async fn the_recipe_book_counts_what_is_carried() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "birch_planks", 2).await;
    let book = rig.ok("recipe_book", json!({ "item": "crafting table" })).await;
    assert_eq!(book["recipes"][0]["ingredients"], json!([{ "name": "birch_planks", "count": 4, "have": 2 }]));
    let craftable = rig.ok("recipe_book", json!({})).await["recipes"].to_string();
    assert!(craftable.contains(r#""item":"stick""#) && !craftable.contains("crafting_table"), "{craftable}");
}

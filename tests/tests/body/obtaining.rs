use echo_tests::world::PracticeWorld;
use serde_json::json;

use crate::rig::{ECHO, Rig};

#[tokio::test]
async fn from_empty_hands_to_an_iron_pickaxe_in_one_call() {
    let world = PracticeWorld::natural(1).await;
    world.configure(json!({ "furnace_speed": 10 })).await;
    let rig = Rig::join(&world).await;
    let plan = rig.ok("recipe", json!({ "item": "iron pickaxe" })).await;
    assert!(plan["steps"].as_array().unwrap().len() > 8 && world.broken(ECHO).await.is_empty(), "{plan}");
    rig.ok("obtain", json!({ "item": "iron pickaxe" })).await;
    let player = world.player(ECHO).await;
    assert_eq!((world.count(ECHO, "iron_pickaxe").await, player.deaths), (1, 0));
    assert!(player.position[1] > world.spawn_point()[1] - 3.0, "{player:?}");
    assert_eq!(world.refusals().await, []);
}

#[tokio::test]
async fn it_hunts_and_cooks_and_replaces_a_tool_that_breaks() {
    let (world, rig) = Rig::flat().await;
    world.configure(json!({ "furnace_speed": 10 })).await;
    world.fill([3, 64, 0], [4, 65, 2], "stone").await;
    world.set_block([0, 64, 3], "crafting_table").await;
    world.call::<()>("give", json!({ "player": ECHO, "item": "wooden_pickaxe", "damage": 56 })).await;
    world.give(ECHO, "oak_planks", 16).await;
    world.give(ECHO, "iron_sword", 1).await;
    world.summon("pig", [-6.5, 64.0, 0.5]).await;
    rig.ok("obtain", json!({ "item": "cooked porkchop" })).await;
    assert_eq!(world.count(ECHO, "cooked_porkchop").await, 1);
    assert_eq!(world.block_name([0, 64, 3]).await, "crafting_table");
    rig.fails("obtain", json!({ "item": "bedrock" }), "bedrock").await;
}

#[tokio::test]
async fn it_explores_when_nothing_is_in_sight() {
    let (world, rig) = Rig::flat().await;
    world.tree([104, 64, 0], "spruce", 5).await;
    assert_eq!(rig.ok("find_blocks", json!({ "block": "log", "radius": 200 })).await["blocks"], json!([]));
    rig.ok("obtain", json!({ "item": "stick" })).await;
    assert!(world.count(ECHO, "stick").await > 0);
}

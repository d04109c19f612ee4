use serde_json::json;

use crate::{
    rig::{ECHO, Rig},
    scene::give_all,
};

#[tokio::test]
async fn it_builds_a_portal_and_brings_quartz_and_blaze_powder_home() {
    let (world, rig) = Rig::flat().await;
    let ore = json!({ "from": [4, 63, 4], "to": [4, 63, 4], "block": "nether_quartz_ore", "dimension": "the_nether" });
    world.call::<()>("fill", ore).await;
    give_all(&world, &[("obsidian", 10), ("cobblestone", 10), ("flint_and_steel", 1), ("diamond_pickaxe", 1)]).await;
    rig.as_friend("obtain", json!({ "item": "quartz" })).await.unwrap();
    let player = world.player(ECHO).await;
    assert_eq!((world.count(ECHO, "quartz").await, player.dimension.as_str()), (1, "overworld"));
    assert_eq!(world.count_blocks([-8, 64, -8], [8, 70, 8], "nether_portal").await, 6);
    let position = echo_tools::Position { x: 4.0, y: 64.0, z: 6.0 };
    let dimension = "the_nether".into();
    let mine =
        echo_tools::Place { name: "quartz mine".into(), position, dimension, protected_radius: None, note: None };
    rig.notebook.0.lock().unwrap().push(mine);
    rig.ok("go_to", json!({ "target": "quartz mine" })).await;
    assert_eq!(world.player(ECHO).await.dimension, "the_nether");

    rig.ok("portal", json!({})).await;
    // Each drops a rod half of the time.
    for z in -6..6 {
        let at = [12.5, 64.0, f64::from(z) * 2.0];
        let blaze = json!({ "kind": "blaze", "at": at, "still": true, "health": 1, "dimension": "the_nether" });
        world.call::<i32>("summon", blaze).await;
    }
    world.give(ECHO, "iron_sword", 1).await;
    rig.ok("obtain", json!({ "item": "blaze_powder" })).await;
    assert_eq!((world.count(ECHO, "blaze_powder").await, &*world.player(ECHO).await.dimension), (2, "overworld"));
    assert_eq!(world.refusals().await, []);
}

#[tokio::test]
async fn obsidian_is_cast_from_buried_lava() {
    let (world, rig) = Rig::flat().await;
    world.fill([4, 62, 0], [5, 62, 1], "lava").await;
    give_all(&world, &[("water_bucket", 1), ("bucket", 1)]).await;
    world.give_enchanted(ECHO, "diamond_pickaxe", &[("efficiency", 5)]).await;
    rig.ok("obtain", json!({ "item": "obsidian", "count": 2 })).await;
    assert_eq!((world.count(ECHO, "obsidian").await, world.count(ECHO, "water_bucket").await), (2, 1));
    assert_eq!((world.player(ECHO).await.health, world.refusals().await), (20.0, vec![]));
}

#[tokio::test]
async fn it_rows_round_a_headland_and_keeps_its_boat() {
    let (world, rig) = Rig::flat().await;
    world.fill([2, 62, -8], [32, 63, 8], "water").await;
    world.fill([15, 62, -8], [17, 63, 2], "stone").await;
    rig.fails("sail", json!({ "x": 35, "z": 0 }), "I have no boat").await;
    world.give(ECHO, "birch_boat", 1).await;
    let voyage = rig.ok("sail", json!({ "x": 35, "z": 0 })).await;
    let rowed = voyage["summary"].as_str().unwrap().split(' ').nth(2).unwrap().parse().unwrap();
    assert!((25..=31).contains(&rowed), "{voyage}");
    assert!(world.position(ECHO).await[0] > 32.5);
    assert_eq!((world.count(ECHO, "birch_boat").await, world.refusals().await), (1, vec![]));
}

use echo_tests::world::{PracticeWorld, distance, until};
use echo_tools::{Call, Caller, ErrorKind, Place, Position, Role, Surface};
use serde_json::json;

use crate::rig::{ECHO, Rig};

#[tokio::test]
async fn a_dig_is_confirmed_and_what_is_built_needs_an_owner() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "wooden_pickaxe", 1).await;
    for (z, block) in [(0, "stone"), (2, "iron_ore"), (4, "oak_planks"), (6, "dirt"), (8, "bedrock")] {
        world.set_block([7, 64, z], block).await;
    }
    let at = |z: i32| json!({ "x": 7, "y": 64, "z": z });
    assert!(rig.ok("dig_block", at(0)).await["summary"].as_str().unwrap().contains("1 cobblestone"));
    assert_eq!((world.count(ECHO, "cobblestone").await, world.refusals().await), (1, vec![]));
    rig.fails("dig_block", at(0), "nothing to dig").await;
    rig.fails("dig_block", at(2), "need a stone_pickaxe").await;
    rig.fails("dig_block", at(8), "cannot be broken").await;
    let friend = Call::new(Caller::player("Sam", Role::Friend), Surface::Model);
    assert_eq!(rig.registry.call("dig_block", at(4), friend).await.unwrap_err().kind, ErrorKind::Denied);
    world.configure(json!({ "reject_digs": true })).await;
    rig.fails("dig_block", at(6), "did not let me").await;
    assert_eq!(world.broken(ECHO).await.len(), 1);
}

#[tokio::test]
async fn collecting_leaves_a_log_cabin_and_a_protected_tree_standing() {
    let (world, rig) = Rig::flat().await;
    world.fill([2, 64, -2], [6, 66, 2], "oak_log").await;
    world.fill([3, 64, -1], [5, 66, 1], "air").await;
    world.fill([2, 67, -2], [3, 67, 2], "oak_leaves[persistent=false]").await;
    world.tree([-4, 64, 0], "oak", 5).await;
    world.tree([0, 64, 12], "oak", 5).await;
    world.tree([6, 64, 14], "birch", 5).await;
    let position = Position { x: -4.0, y: 64.0, z: 0.0 };
    let garden =
        Place { name: "garden".into(), position, dimension: "overworld".into(), protected_radius: Some(6), note: None };
    rig.notebook.0.lock().unwrap().push(garden);
    world.give(ECHO, "iron_axe", 1).await;
    assert_eq!(rig.ok("collect", json!({ "block": "wood", "count": 8 })).await["count"], 8);
    assert_eq!(world.count(ECHO, "oak_log").await + world.count(ECHO, "birch_log").await, 8);
    let broken = world.broken(ECHO).await;
    assert!(broken.iter().all(|edit| edit.at[2] > 8), "{broken:?}");
    world.set_block([3, 64, 9], "spruce_log").await;
    tokio::join!(rig.fails("collect", json!({ "block": "spruce_log", "count": 1 }), "Stopped"), async {
        let job = async || rig.ok("status", json!({})).await["job"].to_string();
        until("the bot says why it explores", async || job().await.contains("(3, 64, 9) look built")).await;
        rig.ok("stop", json!({})).await;
    });
    rig.fails("collect", json!({ "block": "oak_planks", "count": 1 }), "not a natural block").await;
    rig.fails("collect", json!({ "block": "iron ore", "count": 1 }), "need a stone_pickaxe").await;
}

#[tokio::test]
async fn it_digs_down_past_lava_to_ore_and_comes_back() {
    let (world, rig) = Rig::flat().await;
    world.fill([3, 53, 3], [4, 53, 3], "iron_ore").await;
    world.fill([-1, 57, -1], [4, 57, 4], "lava").await;
    world.give(ECHO, "diamond_pickaxe", 1).await;
    world.give(ECHO, "diamond_shovel", 1).await;
    rig.ok("collect", json!({ "block": "iron_ore", "count": 2 })).await;
    let player = world.player(ECHO).await;
    assert_eq!((world.count(ECHO, "raw_iron").await, player.health), (2, 20.0));
    assert!(distance(player.position, [0.5, 64.0, 0.5]) < 3.0, "{player:?}");
}

#[tokio::test]
async fn it_crafts_and_smelts_and_says_what_is_missing() {
    let (world, rig) = Rig::flat().await;
    world.configure(json!({ "furnace_speed": 10 })).await;
    for (item, count) in [("oak_log", 3), ("cobblestone", 2), ("raw_iron", 3), ("iron_axe", 1)] {
        world.give(ECHO, item, count).await;
    }
    rig.fails("craft", json!({ "item": "stone pickaxe" }), "2 of 3 cobblestone").await;
    world.give(ECHO, "cobblestone", 9).await;
    rig.ok("craft", json!({ "item": "Stone Pickaxe" })).await;
    rig.fails("smelt", json!({ "item": "raw_iron", "count": 3 }), "need a furnace").await;
    rig.ok("craft", json!({ "item": "furnace" })).await;
    rig.fails("smelt", json!({ "item": "iron_ingot", "count": 4 }), "3 of 4 raw_iron").await;
    rig.ok("smelt", json!({ "item": "iron_ingot", "count": 3 })).await;
    for (item, count) in [("stone_pickaxe", 1), ("iron_ingot", 3), ("furnace", 1), ("crafting_table", 1)] {
        assert_eq!(world.count(ECHO, item).await, count, "{item}");
    }
    assert_eq!(world.refusals().await, []);
}

#[tokio::test]
async fn it_harvests_what_is_ripe_and_replants() {
    let (world, rig) = Rig::flat().await;
    world.fill([3, 63, 0], [6, 63, 0], "farmland").await;
    world.fill([3, 64, 0], [4, 64, 0], "wheat[age=7]").await;
    world.set_block([5, 64, 0], "wheat[age=3]").await;
    world.give(ECHO, "wheat_seeds", 3).await;
    assert_eq!(rig.ok("farm", json!({})).await["summary"], "Harvested 2 of 2 ripe crops, and planted 3.");
    assert_eq!(world.count_blocks([3, 64, 0], [6, 64, 0], "wheat").await, 4);
    assert_eq!((world.count(ECHO, "wheat").await, &*world.block([5, 64, 0]).await.properties["age"]), (2, "3"));
    rig.fails("farm", json!({}), "no ripe crop").await;
}

#[tokio::test]
async fn it_works_a_door_and_sleeps_only_at_night() {
    let world = PracticeWorld::flat().await;
    world.set_block([6, 64, 0], "oak_door[facing=east]").await;
    world.set_block([0, 64, 6], "red_bed[facing=south]").await;
    let rig = Rig::join(&world).await;
    world.give(ECHO, "dirt", 1).await;
    let used = rig.ok("use_block", json!({ "x": 6, "y": 64, "z": 0 })).await;
    assert!(used["summary"].as_str().unwrap().contains("open=true"), "{used}");
    rig.fails("use_block", json!({ "x": 1, "y": 63, "z": 3 }), "nothing change").await;
    rig.fails("sleep", json!({}), "It is day").await;
    world.set_time(15_000).await;
    assert_eq!(rig.ok("sleep", json!({})).await["summary"], "I slept until morning.");
    assert!(world.time().await % 24_000 < 1_000);
}

#[tokio::test]
async fn a_job_reports_progress_and_says_how_far_it_got_when_stopped_or_full() {
    let (world, rig) = Rig::flat().await;
    world.tree([3, 64, 0], "oak", 6).await;
    world.tree([3, 64, 6], "oak", 6).await;
    world.give(ECHO, "wooden_axe", 1).await;
    let (reports, mut reported) = tokio::sync::mpsc::unbounded_channel();
    let call = Call::new(Caller::console(), Surface::Order).with_progress(move |progress| drop(reports.send(progress)));
    let (job, ()) = tokio::join!(rig.registry.call("collect", json!({ "block": "log", "count": 12 }), call), async {
        while reported.recv().await.expect("the job reports").message.starts_with("Collected 0 of 12") {}
        rig.ok("stop", json!({})).await;
    });
    let error = job.unwrap_err();
    assert!(error.kind == ErrorKind::Cancelled && error.message.contains(" of 12 log"), "{error}");

    world.clear(ECHO).await;
    world.give(ECHO, "dirt", 36 * 64).await;
    rig.fails("collect", json!({ "block": "log", "count": 1 }), "My inventory is full").await;
}

#[tokio::test]
async fn ore_is_spared_when_the_pickaxe_for_it_breaks_on_the_way() {
    let (world, rig) = Rig::flat().await;
    world.fill([1, 64, -6], [12, 69, 6], "stone").await;
    world.set_block([4, 64, 0], "iron_ore").await;
    world.call::<()>("give", json!({ "player": ECHO, "item": "stone_pickaxe", "damage": 129 })).await;
    world.give(ECHO, "wooden_pickaxe", 1).await;
    rig.fails("collect", json!({ "block": "iron_ore", "count": 1 }), "need a stone_pickaxe").await;
    assert_eq!(world.block_name([4, 64, 0]).await, "iron_ore");
}

#[tokio::test]
async fn from_inside_a_hill_it_comes_back_to_whoever_asked() {
    let (world, rig) = Rig::flat().await;
    world.fill([4, 64, -8], [16, 72, 8], "stone").await;
    world.set_block([9, 65, 0], "emerald_ore").await;
    world.add_puppet("Fay", [-6.5, 64.0, 4.5]).await;
    world.give(ECHO, "diamond_pickaxe", 1).await;
    rig.as_friend("obtain", json!({ "item": "emerald" })).await.unwrap();
    assert!(distance(world.position(ECHO).await, [-6.5, 64.0, 4.5]) < 3.5);
}

#[tokio::test]
async fn a_shaft_has_a_lid_while_the_bot_is_down_it_and_is_filled_afterwards() {
    let (world, rig) = Rig::flat().await;
    world.fill([-9, 62, -9], [9, 62, 9], "orange_terracotta").await;
    world.set_block([1, 52, 0], "coal_ore").await;
    for (item, count) in [("diamond_pickaxe", 1), ("diamond_shovel", 1), ("dirt", 4)] {
        world.give(ECHO, item, count).await;
    }
    let open = async || world.count_blocks([-3, 59, -3], [3, 63, 3], "air").await;
    tokio::join!(rig.ok("collect", json!({ "block": "coal_ore", "count": 1 })), async {
        until("the bot is deep", async || world.position(ECHO).await[1] < 56.5).await;
        assert!(open().await <= 4);
    });
    // From the last block down it simply steps out.
    assert!(open().await <= 1 && world.position(ECHO).await[1] == 64.0);
}

//! What belongs to someone is not dug, hit, taken or burnt without an owner's yes.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use echo_tests::world::{PracticeWorld, until};
use echo_tools::{Approver, Caller, ToolError};
use serde_json::{Value, json};

use crate::rig::{ECHO, Rig};

fn at([x, y, z]: [i32; 3]) -> Value {
    json!({ "x": x, "y": y, "z": z })
}

#[tokio::test]
async fn what_a_player_placed_and_what_the_bot_built_stay_theirs_after_a_restart() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [0.5, 64.0, 4.5]).await;
    world.place("Sam", [2, 64, 4], "sand").await;
    world.set_block([9, 64, 0], "sand").await;
    world.give(ECHO, "sand", 1).await;
    rig.ok("place_block", json!({ "x": 2, "y": 64, "z": -2, "block": "sand" })).await;
    let rig = rig.restart(&world).await;
    for (cell, name) in [([2, 64, 4], "(2, 64, 4)"), ([2, 64, -2], "(2, 64, -2)")] {
        rig.needs_yes("dig_block", at(cell), &format!("break the sand at {name}")).await;
    }
    rig.ok("collect", json!({ "block": "sand", "count": 1 })).await;
    assert_eq!(world.broken(ECHO).await.iter().map(|edit| edit.at).collect::<Vec<_>>(), [[9, 64, 0]]);
}

/// An owner who says yes only after the block has been swapped for a chest.
struct SlowOwner {
    swapped: tokio::sync::Notify,
    questions: Mutex<Vec<String>>,
}

#[async_trait]
impl Approver for SlowOwner {
    async fn approve(&self, _: &Caller, act: &echo_tools::Words) -> Result<(), ToolError> {
        self.questions.lock().unwrap().push(act.to_string());
        self.swapped.notified().await;
        Ok(())
    }
}

#[tokio::test]
async fn a_yes_covers_only_the_block_that_was_named() {
    let (world, rig) = Rig::flat().await;
    let owner = Arc::new(SlowOwner { swapped: Default::default(), questions: Mutex::default() });
    rig.registry.set_approver(owner.clone());
    world.set_block([2, 64, 0], "oak_planks").await;
    let (dig, ()) = tokio::join!(rig.as_friend("dig_block", at([2, 64, 0])), async {
        until("the owner is asked", async || !owner.questions.lock().unwrap().is_empty()).await;
        world.set_block([2, 64, 0], "chest").await;
        owner.swapped.notify_one();
    });
    assert!(dig.unwrap_err().message.contains("became chest"));
    assert_eq!(*owner.questions.lock().unwrap(), ["break the oak_planks at (2, 64, 0)"]);
    assert_eq!(world.broken(ECHO).await, []);
}

#[tokio::test]
async fn it_hunts_wild_cows_and_asks_about_penned_ones() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "diamond_sword", 1).await;
    world.fill([2, 64, -2], [6, 64, 2], "oak_fence").await;
    world.fill([3, 64, -1], [5, 64, 1], "air").await;
    let cow =
        async |x: f64| world.call::<i32>("summon", json!({ "kind": "cow", "at": [x, 64, 0.5], "still": true })).await;
    let penned = cow(3.5).await;
    rig.needs_yes("attack", json!({ "target": "cow" }), "attack the cow").await;
    cow(-9.5).await;
    rig.ok("obtain", json!({ "item": "beef" })).await;
    assert_eq!(world.entity(penned).await.unwrap().health, 10.0);
}

#[tokio::test]
async fn no_sweep_hits_a_bystander() {
    let (world, _rig) = Rig::flat().await;
    world.give(ECHO, "iron_sword", 1).await;
    world.add_puppet("Sam", [2.5, 64.0, 1.5]).await;
    let zombie = world.call::<i32>("summon", json!({ "kind": "zombie", "at": [2.5, 64, 0.5], "still": true })).await;
    until("the zombie is dead", async || world.entity(zombie).await.is_none()).await;
    assert!(world.attacks(ECHO).await.iter().all(|attack| !attack.sweep));
    assert_eq!(world.player("Sam").await.health, 20.0);
}

#[tokio::test]
async fn a_furnace_in_use_is_left_as_it_is() {
    let (world, rig) = Rig::flat().await;
    world.set_block([2, 64, 0], "furnace").await;
    world.call::<()>("stock", json!({ "at": [2, 64, 0], "slot": 2, "item": "iron_ingot", "count": 9 })).await;
    world.give(ECHO, "raw_iron", 1).await;
    world.give(ECHO, "coal", 1).await;
    rig.fails("smelt", json!({ "item": "raw_iron" }), "someone's things").await;
    assert_eq!((world.count(ECHO, "iron_ingot").await, world.container([2, 64, 0]).await.len()), (0, 1));
}

#[tokio::test]
async fn a_friend_needs_a_yes_for_valuables_in_a_chest_or_a_wall_and_for_fire_near_a_building() {
    let (world, rig) = Rig::flat().await;
    world.set_block([2, 64, 0], "chest").await;
    for item in ["diamond", "diamond_block", "tnt", "flint_and_steel"] {
        world.give(ECHO, item, 1).await;
    }
    let put = json!({ "x": 2, "y": 64, "z": 0, "put": [{ "item": "diamond" }] });
    rig.needs_yes("chest", put, "leave 1 diamond at (2, 64, 0)").await;
    let place = |block: &str| json!({ "x": 0, "y": 64, "z": 3, "block": block });
    rig.needs_yes("place_block", place("diamond_block"), "build with 1 diamond_block").await;
    rig.needs_yes("place_block", place("tnt"), "place tnt at (0, 64, 3)").await;
    rig.ok("equip", json!({ "item": "flint_and_steel" })).await;
    rig.needs_yes("use_block", at([0, 63, 3]), "use flint_and_steel").await;
    assert_eq!((world.placed(ECHO).await, world.container([2, 64, 0]).await), (vec![], vec![]));
}

#[tokio::test]
async fn a_treasured_pickaxe_near_its_end_is_spared() {
    let (world, rig) = Rig::flat().await;
    world.fill([3, 64, 0], [4, 65, 2], "stone").await;
    world.call::<()>("give", json!({ "player": ECHO, "item": "diamond_pickaxe", "damage": 1559 })).await;
    let stone = json!({ "block": "stone", "count": 3 });
    rig.fails("collect", stone.clone(), "about to break").await;
    world.give(ECHO, "stone_pickaxe", 1).await;
    rig.ok("collect", stone).await;
    assert_eq!(rig.ok("inventory", json!({})).await["uses_left"]["diamond_pickaxe"], 2);
}

#[tokio::test]
async fn a_build_that_loses_the_server_counts_what_it_had_placed() {
    let world = PracticeWorld::flat().await;
    let rig = Rig::join(&world).await;
    world.give(ECHO, "stone", 30).await;
    let wall: Vec<_> = (0..30).map(|i| json!({ "x": 2, "y": 64 + i / 10, "z": i % 10, "block": "stone" })).collect();
    let (message, ()) = tokio::join!(rig.fails("build", json!({ "blocks": wall }), "I had placed "), async {
        until("a part stands", async || world.placed(ECHO).await.len() >= 4).await;
        world.kick(ECHO, "Out").await;
    });
    let placed = world.placed(ECHO).await.len();
    // The last block may have stood before the bot heard of it.
    assert!([placed - 1, placed].iter().any(|count| message.contains(&format!("placed {count} of 30"))), "{message}");
}

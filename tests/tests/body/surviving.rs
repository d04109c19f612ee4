//! Reflexes that must cut into any job, and dangers that are better left than fought.

use echo_tests::world::{PracticeWorld, distance, until};
use echo_tools::Event;
use serde_json::json;

use crate::rig::{ECHO, Rig};

async fn summon_still(world: &PracticeWorld, kind: &str, at: [f64; 3]) -> i32 {
    world.call("summon", json!({ "kind": kind, "at": at, "still": true, "health": 60 })).await
}

fn reflexes(rig: &Rig, words: &str) -> usize {
    rig.count(|event| matches!(event, Event::Reflex { action } if action.contains(words)))
}

#[tokio::test]
async fn buried_it_steps_out_or_else_digs() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "iron_shovel", 1).await;
    world.fill([0, 64, 0], [0, 65, 0], "sand").await;
    until("the bot is out", async || distance(world.position(ECHO).await, [0.5, 64.0, 0.5]) > 0.5).await;
    assert_eq!(world.broken(ECHO).await, []);

    world.fill([8, 64, -2], [12, 65, 2], "gravel").await;
    world.teleport(ECHO, [10.5, 64.0, 0.5]).await;
    until("its head is free", async || world.block_name([10, 65, 0]).await == "air").await;
    assert_eq!(rig.count(|event| matches!(event, Event::Death { .. })), 0);
}

#[tokio::test]
async fn it_leaves_fire_in_mid_fight_and_then_wins() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "diamond_sword", 1).await;
    summon_still(&world, "iron_golem", [2.5, 64.0, 0.5]).await;
    let (fight, ()) = tokio::join!(rig.ok("attack", json!({ "target": "iron_golem" })), async {
        until("the fight is on", async || !world.attacks(ECHO).await.is_empty()).await;
        world.set_block([0, 64, 0], "fire").await;
    });
    assert_eq!((&fight["summary"], reflexes(&rig, "lava or fire") > 0), (&json!("I killed the iron_golem."), true));
}

#[tokio::test]
async fn a_smelt_carries_on_after_a_fight_shut_its_window() {
    let (world, rig) = Rig::flat().await;
    world.configure(json!({ "furnace_speed": 4 })).await;
    for (item, count) in [("furnace", 1), ("raw_iron", 2), ("coal", 1), ("diamond_sword", 1)] {
        world.give(ECHO, item, count).await;
    }
    tokio::join!(rig.ok("smelt", json!({ "item": "raw_iron", "count": 2 })), async {
        until("the furnace is loaded", async || world.count(ECHO, "coal").await == 0).await;
        world.call::<i32>("summon", json!({ "kind": "zombie", "at": [0.5, 64, 4.2], "still": true })).await;
    });
    assert_eq!((world.count(ECHO, "iron_ingot").await, reflexes(&rig, "fighting a zombie")), (2, 1));
}

#[tokio::test]
async fn it_takes_cover_from_an_archer_that_it_cannot_reach() {
    let (world, rig) = Rig::flat().await;
    world.fill([8, 64, 0], [8, 69, 0], "bedrock").await;
    world.fill([-3, 64, 3], [2, 68, 3], "stone").await;
    world.call::<i32>("summon", json!({ "kind": "skeleton", "at": [8.5, 70, 0.5], "rooted": true })).await;
    rig.wait_for("taking cover from a skeleton").await;
    rig.ok("act_wait_ticks", json!({ "ticks": 1 })).await;
    let health = world.player(ECHO).await.health;
    // Longer than between two arrows.
    rig.ok("act_wait_ticks", json!({ "ticks": 80 })).await;
    assert_eq!(world.player(ECHO).await.health, health);
}

#[tokio::test]
async fn when_weak_it_runs_from_a_player_too() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Gus", [2.5, 64.0, 0.5]).await;
    world.set_health(ECHO, 6.0).await;
    world.call::<()>("damage", json!({ "player": ECHO, "amount": 1, "by": "Gus" })).await;
    rig.wait_for("fleeing from Gus").await;
    until("the bot is away", async || distance(world.position(ECHO).await, [2.5, 64.0, 0.5]) > 13.0).await;
}

#[tokio::test]
async fn it_leaves_wardens_creakings_and_end_crystals_alone() {
    let (world, rig) = Rig::flat().await;
    for (kind, z) in [("warden", 2.5), ("creaking", -1.5), ("end_crystal", 3.5)] {
        summon_still(&world, kind, [0.5, 64.0, z]).await;
    }
    rig.ok("act_wait_ticks", json!({ "ticks": 30 })).await;
    rig.fails("attack", json!({ "target": "monster" }), "attacked nothing").await;
    assert_eq!(world.attacks(ECHO).await, []);
}

#[tokio::test]
async fn after_fleeing_one_creeper_twice_it_works_elsewhere_or_says_why_not() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "diamond_axe", 1).await;
    world.tree([10, 64, 0], "oak", 5).await;
    summon_still(&world, "creeper", [11.5, 64.0, 1.5]).await;
    let logs = json!({ "block": "log", "count": 1 });
    rig.fails("collect", logs.clone(), "running 2 times from the creeper at (11, 64, 1)").await;
    world.tree([-14, 64, 0], "oak", 5).await;
    rig.ok("collect", logs).await;
    assert_eq!(reflexes(&rig, "fleeing"), 2);
}

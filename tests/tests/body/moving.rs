use std::time::Duration;

use echo_tests::world::{PracticeWorld, WorldOptions, distance, until};
use echo_tools::{Call, Caller, ErrorKind, Event, Surface};
use serde_json::json;

use crate::rig::{ECHO, Rig};

async fn assert_harmless(world: &PracticeWorld) {
    assert_eq!((world.broken(ECHO).await, world.placed(ECHO).await), (vec![], vec![]));
    assert_eq!((world.player(ECHO).await.health, world.refusals().await), (20.0, vec![]));
}

#[tokio::test]
async fn it_reaches_its_owner_in_a_hut_by_the_gate_and_the_door_and_shuts_both() {
    let (world, rig) = Rig::flat().await;
    world.fill([3, 64, -5], [13, 64, 5], "oak_fence").await;
    world.fill([4, 64, -4], [12, 64, 4], "air").await;
    world.set_block([3, 64, 3], "oak_fence_gate[facing=east]").await;
    world.fill([6, 64, -2], [10, 67, 2], "oak_planks").await;
    world.fill([7, 64, -1], [9, 66, 1], "air").await;
    world.set_block([10, 64, 0], "oak_door[facing=west]").await;
    world.add_puppet("Sam", [7.5, 64.0, 0.5]).await;
    world.walk("Sam", [7.3, 64.0, -0.7]).await;
    rig.ok("go_to", json!({ "target": "sam" })).await;
    let [x, _, z] = world.position(ECHO).await;
    assert!((7.0..10.0).contains(&x) && (-1.0..2.0).contains(&z), "the bot is at {x}, {z}");
    for door in [[3, 64, 3], [10, 64, 0]] {
        assert_eq!(world.block(door).await.properties["open"], "false", "{door:?}");
    }
    assert_harmless(&world).await;
}

#[tokio::test]
async fn it_climbs_a_ladder_through_a_trapdoor_and_comes_down_by_it() {
    let (world, rig) = Rig::flat().await;
    world.fill([4, 64, 0], [4, 70, 0], "stone").await;
    world.fill([2, 70, -2], [6, 70, 2], "stone").await;
    world.fill([3, 64, 0], [3, 69, 0], "ladder[facing=west]").await;
    for top in ["ladder[facing=west]", "oak_trapdoor[facing=west,half=top]"] {
        world.set_block([3, 70, 0], top).await;
        rig.ok("move_to", json!({ "x": 5.5, "y": 71, "z": 1.5 })).await;
        assert_eq!(world.position(ECHO).await[1], 71.0);
        rig.ok("move_to", json!({ "x": 0.5, "y": 64, "z": 0.5 })).await;
    }
    assert_harmless(&world).await;
}

#[tokio::test]
async fn it_crosses_steps_slabs_and_a_river_and_keeps_out_of_lava_and_a_pit() {
    let world = PracticeWorld::flat().await;
    world.fill([-2, 64, -5], [30, 68, 5], "bedrock").await;
    world.fill([-1, 64, -4], [29, 68, 4], "air").await;
    world.fill([3, 63, -4], [4, 63, 2], "lava").await;
    world.fill([7, 55, -2], [8, 63, 4], "air").await;
    world.fill([11, 64, -4], [11, 64, 4], "oak_slab").await;
    world.fill([12, 64, -4], [14, 64, 4], "stone").await;
    world.fill([13, 65, -4], [14, 65, 4], "stone").await;
    world.fill([14, 66, -4], [14, 66, 4], "oak_stairs[facing=east]").await;
    world.fill([16, 64, -4], [16, 64, 4], "red_carpet").await;
    world.fill([19, 61, -4], [23, 63, 4], "water").await;
    let rig = Rig::join(&world).await;
    rig.ok("move_to", json!({ "x": 27.5, "y": 64, "z": 0.5, "range": 0.3 })).await;
    assert!(distance(world.position(ECHO).await, [27.5, 64.0, 0.5]) < 0.75);
    assert_harmless(&world).await;
}

#[tokio::test]
async fn a_walk_after_a_teleport_reports_its_progress_and_ends_in_the_very_block() {
    let (world, rig) = Rig::flat().await;
    let (reports, mut reported) = tokio::sync::mpsc::unbounded_channel();
    let call = Call::new(Caller::console(), Surface::Order).with_progress(move |progress| drop(reports.send(progress)));
    world.teleport(ECHO, [200.5, 64.0, 0.5]).await;
    rig.registry.call("move_to", json!({ "x": 214.5, "y": 64, "z": 0.5 }), call).await.unwrap();
    let steps: Vec<_> = std::iter::from_fn(|| reported.try_recv().ok()).map(|step| (step.done, step.total)).collect();
    assert_eq!(steps, [0, 5, 10].map(|done| (done, Some(14))));
    let arrival = rig.ok("move_to", json!({ "x": 219, "y": 64, "z": 3 })).await;
    assert_eq!(arrival["summary"], "I am at (219, 64, 3).");
}

#[tokio::test]
async fn a_target_sealed_in_bedrock_is_an_error_with_the_distance_left() {
    let (world, rig) = Rig::flat().await;
    world.fill([8, 63, -2], [12, 67, 2], "bedrock").await;
    world.fill([10, 64, 0], [10, 65, 0], "air").await;
    let message = rig.fails("move_to", json!({ "x": 10.5, "y": 64, "z": 0.5 }), "blocks from (10, 64, 0)").await;
    let left = distance(world.position(ECHO).await, [10.5, 64.0, 0.5]);
    assert!(
        left < 4.0
            && [-0.2, -0.1, 0.0, 0.1, 0.2].iter().any(|by| message.contains(&format!(" {:.1} blocks", left + by))),
        "{left}: {message}"
    );
    assert_harmless(&world).await;
}

#[tokio::test]
async fn a_stuck_walk_is_noticed_or_stopped_and_the_bot_stays_online() {
    // The server puts back a player who has not logged in, as an unseen wall would.
    let settings = Some(json!({ "password": "unknown" }));
    let world = PracticeWorld::start(WorldOptions { settings, ..WorldOptions::default() }).await;
    let rig = Rig::join(&world).await;
    let far = json!({ "x": 20, "y": 64, "z": 0 });
    rig.fails("move_to", far.clone(), "I am stuck").await;

    let (walk, stop) = tokio::join!(rig.call("move_to", far), async {
        until("the bot walks", async || !rig.bot.current_path().is_empty()).await;
        rig.ok("stop", json!({})).await
    });
    assert_eq!((walk.unwrap_err().kind, &stop["summary"]), (ErrorKind::Cancelled, &json!("Stopped move_to.")));
    // Twenty ticks are the game's second.
    rig.ok("act_wait_ticks", json!({ "ticks": 20 })).await;
    let halted = rig.ok("status", json!({})).await["position"].take();
    rig.ok("act_wait_ticks", json!({ "ticks": 10 })).await;
    assert_eq!(rig.ok("status", json!({})).await["position"], halted);
    assert_eq!(rig.count(|event| matches!(event, Event::Offline { .. })), 0);
}

#[tokio::test]
async fn it_follows_two_to_three_blocks_behind_and_says_once_that_it_lost_sight() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [3.5, 64.0, 0.5]).await;
    rig.ok("follow", json!({ "player": "Sam" })).await;
    world.walk("Sam", [12.5, 64.0, 6.5]).await;
    let gap = async || distance(world.position(ECHO).await, world.position("Sam").await);
    until("the bot catches up", async || gap().await <= 3.0).await;
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert!((2.0..=3.0).contains(&gap().await), "{}", gap().await);

    // A player who crouches is not on the locator bar.
    world.call::<()>("sneak", json!({ "player": "Sam" })).await;
    world.teleport("Sam", [600.5, 64.0, 0.5]).await;
    rig.wait_for("I cannot see Sam").await;
    tokio::time::sleep(Duration::from_secs(3)).await;
    assert_eq!(rig.count(|event| matches!(event, Event::Notice { .. })), 1);
    assert_eq!(rig.ok("stop", json!({})).await["summary"], "Stopped follow.");
    rig.wait_for("job_ended").await;
    rig.fails("go_to", json!({ "target": "Sam" }), "I cannot see Sam").await;
    rig.fails("go_to", json!({ "target": "Atlantis" }), "No saved place").await;
    rig.fails("go_to", json!({ "target": "x 9, z -7" }), "For coordinates, use move_to").await;
}

use echo_tests::world::until;
use serde_json::json;

use crate::{
    rig::{ECHO, Rig},
    scene::{give_all, record},
};

#[tokio::test]
async fn a_bow_hits_a_walking_target_and_is_not_shot_past_a_player() {
    let (world, rig) = Rig::flat().await;
    give_all(&world, &[("bow", 1), ("arrow", 16)]).await;
    world.add_puppet("Sam", [20.5, 64.0, -10.5]).await;
    let walking = world.walk("Sam", [20.5, 64.0, 30.5]);
    let hit =
        until("an arrow hits", async || record(&world, "attacks").await.iter().any(|attack| attack["arrow"] == true));
    let shooting = async { tokio::join!(walking, rig.call("attack", json!({ "target": "Sam" }))) };
    tokio::select! { () = hit => {}, ended = shooting => panic!("{ended:?}") }
    rig.ok("stop", json!({})).await;

    world.add_puppet("Kim", [0.5, 64.0, -6.5]).await;
    let arrows = world.count(ECHO, "arrow").await;
    world.teleport(ECHO, [0.5, 64.0, 0.5]).await;
    world.call::<i32>("summon", json!({ "kind": "zombie", "at": [0.5, 64, -9.5], "still": true, "health": 1 })).await;
    rig.ok("attack", json!({ "target": "zombie" })).await;
    assert_eq!((world.count(ECHO, "arrow").await, world.player("Kim").await.health), (arrows, 20.0));
}

#[tokio::test]
async fn blows_are_critical_and_a_shield_stops_arrows() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "stone_sword", 1).await;
    world.call::<i32>("summon", json!({ "kind": "zombie", "at": [6.5, 64, 0.5], "still": true })).await;
    rig.ok("attack", json!({ "target": "zombie" })).await;
    assert!(record(&world, "attacks").await.iter().any(|attack| attack["critical"] == true));

    world.give(ECHO, "shield", 1).await;
    world.call::<i32>("summon", json!({ "kind": "skeleton", "at": [-1.5, 64, 0.5], "rooted": true })).await;
    rig.ok("attack", json!({ "target": "skeleton" })).await;
    assert!(!record(&world, "blocked").await.is_empty());
    assert_eq!(world.refusals().await, []);
}

#[tokio::test]
async fn alone_at_night_it_digs_in_and_comes_out_for_a_job() {
    let (world, rig) = Rig::flat().await;
    world.set_time(18_000).await;
    world.call::<i32>("summon", json!({ "kind": "zombie", "at": [40.5, 64, 0.5], "still": true })).await;
    until("it is shut in", async || {
        let feet = world.position(ECHO).await;
        feet[1] == 61.0 && world.blocks_above(feet).await == ["dirt"]
    })
    .await;
    world.set_block([4, 64, 0], "chest").await;
    rig.ok("chest", json!({ "x": 4, "y": 64, "z": 0 })).await;
    assert_eq!(world.count_blocks([-1, 61, -1], [1, 63, 1], "air").await, 0);
}

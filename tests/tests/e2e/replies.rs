//! An owner is heard and answered, whatever guests, readers and the connection do.

use echo_tests::{model::Reply, world::until};
use serde_json::json;

use crate::scene::Scene;

#[tokio::test]
async fn an_owners_reply_does_not_queue_behind_a_guests() {
    let scene = Scene::start("").await;
    for _ in 0..40 {
        scene.world.whisper("Gus", "Echo", "help").await;
    }
    let before = scene.bots_lines().await.len();
    scene.world.whisper("Sam", "Echo", "status").await;
    scene.world.wait_for_chat("Echo", "Health 20/20").await;
    let ahead = scene.bots_lines().await[before..].iter().position(|line| line.to.as_deref() == Some("Sam")).unwrap();
    assert!(ahead <= 6, "{ahead} lines went first");
}

#[tokio::test]
async fn the_read_only_token_has_slots_of_its_own() {
    let scene = Scene::start("[mcp]\nmax_calls = 1").await;
    let (reader, owner) = (scene.mcp(true).await, scene.mcp(false).await);
    let cursor = scene.app.tool("events", json!({})).await.unwrap()["cursor"].clone();
    let occupy = async {
        loop {
            reader.call("events", json!({ "after": cursor, "wait_ms": 50_000 })).await;
        }
    };
    let check = async {
        until("the reader's slot is taken", async || {
            reader.call("status", json!({})).await.contains("already running")
        })
        .await;
        assert!(owner.call("status", json!({})).await.contains("\"online\":true"));
    };
    tokio::select! { () = occupy => {}, () = check => {} }
}

#[tokio::test]
async fn a_report_that_could_not_be_said_is_said_after_the_rejoin() {
    let scene = Scene::start("").await;
    scene.model.push([Reply::call("move_to", json!({ "x": 50, "y": 64, "z": 0 }))]);
    scene.model.otherwise(|_| Reply::text("I did not get there."));
    scene.world.whisper("Sam", "Echo", "take a long walk").await;
    until("it walks", async || scene.state().await["bots"][0]["job"]["tool"] == "move_to").await;
    scene.world.kick("Echo", "Restarting").await;
    let report = scene.line_number(0).await;
    assert_eq!((&*report.text, report.to.as_deref()), ("I did not get there.", Some("Sam")));
}

#[tokio::test]
async fn stop_reaches_as_far_as_the_speakers_role() {
    let scene = Scene::start("").await;
    scene.model.push([Reply::hang()]);
    scene.world.whisper("Sam", "Echo", "think it over").await;
    scene.model.wait_for(1).await;
    assert!(scene.whisper("Fay", "stop").await.contains("I am busy for Sam"));
    assert_eq!(scene.whisper("Sam", "stop").await, "Stopped.");

    scene.whisper("Sam", "follow me").await;
    assert!(scene.whisper("Fay", "stop").await.contains("I am busy for Sam"));
    scene.model.push([Reply::hang()]);
    scene.world.whisper("Gus", "Echo", "tell me a story").await;
    scene.model.wait_for(2).await;
    assert_eq!(scene.ask("Gus", None, "Echo, stop").await.text, "Stopped.");
    until("his turn ends", async || scene.state().await["bots"][0]["mind"]["turns"] == json!([])).await;
    assert_eq!(scene.state().await["bots"][0]["job"]["tool"], "follow");
    assert!(scene.whisper("Gus", "remember that I like cake").await.contains("I will remember"));
}

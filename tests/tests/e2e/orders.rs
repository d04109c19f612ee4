use echo_tests::{
    app::Home,
    model::{Reply, ScriptedModel},
    world::{distance, until},
};
use serde_json::json;

use crate::{sams_bot, world_with_sam};

#[tokio::test]
async fn built_in_orders_cost_no_model_call() {
    let (home, world) = (Home::new(), world_with_sam().await);
    let model = ScriptedModel::start([]).await;
    let mut app = sams_bot(&home, &world, &model).await;
    world.tree([-4, 64, 3], "oak", 4).await;

    world.say("Sam", "collect 2 oak logs").await;
    until("the logs are collected", async || world.count("Echo", "oak_log").await >= 2).await;
    world.wait_for_chat("Echo", "oak").await;
    world.teleport("Sam", [12.5, 64.0, 0.5]).await;
    world.say("Sam", "Echo，过来").await;
    world.wait_for_chat("Echo", "我到 Sam 身边了").await;
    assert!(distance(world.position("Echo").await, world.position("Sam").await) < 4.0);
    assert!(home.stdout(&["chat", "call this place home"]).await.contains("home"));
    assert_eq!(home.stdout(&["chat", "remember that the well is dry"]).await, "Echo: I will remember that.\n");
    home.stdout(&["chat", "go to 0 64 0"]).await;

    home.stdout(&["stop"]).await;
    assert!(app.exit().await);
    let _app = sams_bot(&home, &world, &model).await;
    home.stdout(&["chat", "go home"]).await;
    assert!(distance(world.position("Echo").await, world.position("Sam").await) < 7.0);
    assert!(home.stdout(&["chat", "recall the well"]).await.contains("the well is dry"));
    let episodes = home.json(&["memory", "list", "--table", "episodes", "--player", "sam"]).await;
    let heard = episodes.as_array().unwrap().iter().find(|row| row["text"] == "Sam: collect 2 oak logs").unwrap();
    assert_eq!(heard["present"], json!(["Sam"]));
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn stop_needs_no_name_and_ends_a_model_call_and_a_standing_job() {
    let (home, world) = (Home::new(), world_with_sam().await);
    world.add_puppet("Alex", [5.5, 64.0, 5.5]).await;
    let model = ScriptedModel::start([Reply::hang()]).await;
    let app = sams_bot(&home, &world, &model).await;
    let bot = async || app.api("state", json!({})).await.unwrap()["bots"][0].clone();

    world.say("Sam", "lovely weather, everyone").await;
    home.stdout(&["chat", "follow me"]).await;
    world.say("Sam", "Echo, write me an epic").await;
    assert!(!model.wait_for(1).await.last_message().ends_with("lovely weather, everyone"));
    world.say("Alex", "Echo, stop").await;
    world.wait_for_chat("Echo", "trust Alex").await;
    assert_eq!(bot().await["job"]["tool"], "follow");

    world.say("Sam", "stop").await;
    world.wait_for_chat("Echo", "Stopped.").await;
    until("the turn ends", async || bot().await["mind"]["turns"] == json!([])).await;
    assert!(bot().await["job"].is_null());
    assert_eq!(model.requests().len(), 1);
}

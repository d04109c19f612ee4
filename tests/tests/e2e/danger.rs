use echo_tests::{
    app::Home,
    model::{Reply, ScriptedModel},
    world::until,
};
use serde_json::json;

use crate::{sams_bot, scene::Scene, world_with_sam};

#[tokio::test]
async fn a_health_drop_and_a_death_reach_the_model_and_a_scratch_does_not() {
    let (home, world) = (Home::new(), world_with_sam().await);
    let model = ScriptedModel::start([Reply::text("Ouch."), Reply::text("I am back.")]).await;
    let app = sams_bot(&home, &world, &model).await;

    world.damage("Echo", 1.0).await;
    until("the scratch is felt", async || app.tool("status", json!({})).await.unwrap()["health"] == 19.0).await;
    world.damage("Echo", 6.0).await;
    world.wait_for_chat("Echo", "Ouch").await;
    assert!(model.wait_for(1).await.contains("lost 6 health, down to 13"));
    assert!(!model.wait_for(1).await.contains("lost 1 health"));

    world.kill("Echo").await;
    world.wait_for_chat("Echo", "I am back").await;
    assert!(model.wait_for(2).await.contains("You died at"));
    app.online().await;
    let events = app.tool("events", json!({})).await.unwrap();
    assert_eq!(events["events"].as_array().unwrap().iter().filter(|event| event["type"] == "death").count(), 1);
    assert_eq!(model.requests().len(), 2);
}

#[tokio::test]
async fn an_idle_bot_with_only_guests_around_leaves_danger_to_its_reflexes() {
    let scene = Scene::start("").await;
    for player in ["Sam", "Fay"] {
        scene.world.kick(player, "Bye").await;
    }
    scene.world.call::<()>("damage", json!({ "player": "Echo", "amount": 6, "by": "Gus" })).await;
    scene.whisper("Gus", "status").await;
    let mind = &scene.state().await["bots"][0]["mind"];
    assert_eq!((&mind["turns"], &mind["budget"]["calls"]), (&json!([]), &json!(0)));
}

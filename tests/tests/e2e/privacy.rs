//! Who hears what, and what is left after an erasure.

use echo_tests::{app::TOKEN, model::Reply, world::until};
use serde_json::json;

use crate::scene::Scene;

/// What a dashboard that opens now is shown.
async fn feed(scene: &Scene) -> String {
    scene.app.api("chat", json!({ "text": "help", "wait": true })).await.unwrap();
    let request = reqwest::Client::builder().no_proxy().build().unwrap().post(format!("{}/api/feed", scene.app.url));
    let mut response = request.bearer_auth(TOKEN).json(&json!({ "history": true })).send().await.unwrap();
    let last = scene.app.api("chat", json!({ "text": "stop" })).await.unwrap()["last"].clone();
    let mut items = String::new();
    while !items.contains(&format!("{{\"id\":{last},")) {
        items += &String::from_utf8_lossy(&response.chunk().await.unwrap().unwrap());
    }
    items
}

#[tokio::test]
async fn what_a_whispered_order_finds_reaches_its_owner_and_the_full_token_alone() {
    let scene = Scene::start("").await;
    scene.world.set_block([2, 64, 2], "chest").await;
    scene.world.stock([2, 64, 2], "emerald", 40).await;
    scene.whisper("Sam", "call this place hideaway").await;
    assert!(scene.whisper("Sam", "check the chest at 2 64 2").await.contains("40 emerald"));
    let (full, read_only) = (scene.mcp(false).await, scene.mcp(true).await);
    until("the job is remembered", async || full.call("list_memories", json!({})).await.contains("finished chest"))
        .await;

    let tells = |text: &str| text.contains("40 emerald") || text.contains("hideaway is at");
    for player in ["Fay", "Gus"] {
        let heard = scene.whisper(player, "recall what lies in chests").await;
        assert!(!tells(&heard), "{player}: {heard}");
    }
    assert!(!tells(&read_only.everything().await) && tells(&full.everything().await));
    scene.model.push([Reply::call("recall", json!({ "query": "hideaway chest" }))]);
    scene.ask("Sam", None, "Echo, any news of chests?").await;
    assert!(scene.model.requests().iter().all(|request| !tells(&request.body.to_string())));
    assert_eq!(scene.ask("Sam", None, "Echo, go to hideaway").await.to.as_deref(), Some("Sam"));
}

#[tokio::test]
async fn the_progress_of_a_whispered_job_names_its_place_to_no_guest() {
    let scene = Scene::start("").await;
    scene.app.tool("save_place", json!({ "name": "hideaway", "x": 60, "y": 64, "z": 0 })).await.unwrap();
    scene.world.whisper("Sam", "Echo", "go to hideaway").await;
    until("it is on its way", async || scene.state().await["bots"][0]["job"]["progress"].is_string()).await;
    let status = scene.order("Gus", "status", "for Sam").await;
    assert!(!status.contains("hideaway") && !status.contains("60"), "{status}");
}

#[tokio::test]
async fn a_private_exchange_is_passed_on_only_with_an_owners_yes() {
    let scene = Scene::start("").await;
    let say = |arguments| [Reply::call("say", arguments), Reply::text("")];
    for arguments in [json!({ "message": "/ 7391" }), json!({ "message": "7391", "to": " " })] {
        scene.model.push(say(arguments));
        assert_eq!(scene.ask("Sam", Some("Echo"), "note this").await.to.as_deref(), Some("Sam"));
        until("the turn ends", async || scene.state().await["bots"][0]["mind"]["turns"] == json!([])).await;
    }
    scene.model.push([Reply::call("run_script", json!({ "code": "await tools.say({ to: 'Gus', message: '7391' })" }))]);
    scene.order("Sam", "run it", "May I tell Gus \"7391\"?").await;
    assert!(scene.bots_lines().await.iter().all(|line| line.to.as_deref() == Some("Sam")));
    assert_eq!(scene.ask("Sam", Some("Echo"), "yes").await.to.as_deref(), Some("Gus"));
}

#[tokio::test]
async fn an_erasure_reaches_the_log_the_feed_and_the_models_context() {
    let scene = Scene::start("").await;
    let client = scene.mcp(false).await;
    let everywhere = async || client.everything().await + &feed(&scene).await;
    scene.whisper("Gus", "my real name is Zebediah").await;
    scene.whisper("Sam", "remember that the vault code is 7391").await;
    scene.model.push([Reply::text("It is 7391.")]);
    scene.whisper("Sam", "is the vault code safe?").await;
    let before = everywhere().await;
    assert!(before.contains("Zebediah") && before.contains("the vault code is 7391"));

    let fact = scene.home.json(&["memory", "list", "--table", "facts"]).await[0]["id"].clone();
    scene.app.tool("forget", json!({ "id": fact })).await.unwrap();
    scene.world.whisper("Gus", "Echo", "please forget Zebediah").await;
    scene.app.api("memory", json!({ "op": "forget_player", "player": "Gus" })).await.unwrap();
    let after = everywhere().await;
    assert!(!after.contains("real name") && !after.contains("code is 7391"), "{after}");

    scene.whisper("Gus", "who am I?").await;
    assert!(!scene.model.request_with("who am I?").await.contains("real name"));
}

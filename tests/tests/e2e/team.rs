use echo_tests::{
    app::Home,
    model::{Reply, ScriptedModel},
    world::until,
};
use serde_json::json;

use crate::{sams_bot, scene::Scene, world_with_sam};

const BOTS: &str = "[[bots]]\nusername = \"Echo\"\n[[bots]]\nusername = \"Ada\"\npersona = \"A miner of few words.\"\n";

#[tokio::test]
async fn two_bots_asked_once_gather_in_parallel_and_hand_it_over() {
    let (home, world) = (Home::new(), world_with_sam().await);
    let model = ScriptedModel::start([]).await;
    home.write_config(&format!("[delegate_model]\nurl = \"{}\"\nmodel = \"cheaper\"\n{BOTS}", model.url()));
    let fetch = |reply: Reply, item| reply.and_call("give", json!({ "player": "Sam", "item": item, "count": 3 }));
    let lead = Reply::call("delegate", json!({ "bot": "Ada", "goal": "Mine 3 cobblestone for Sam" }));
    let lead = fetch(lead.and_call("collect", json!({ "block": "oak_log", "count": 3 })), "oak_log");
    model.when("some wood and stone", [lead]);
    model.when(
        "Mine 3 cobblestone",
        [fetch(Reply::call("collect", json!({ "block": "cobblestone", "count": 3 })), "cobblestone")],
    );
    model.otherwise(|request| {
        Reply::text(if request.body["model"] == "cheaper" { "Stone delivered." } else { "We are done." })
    });
    let app = sams_bot(&home, &world, &model).await;
    world.tree([-5, 64, 4], "oak", 5).await;
    world.fill([-3, 64, -7], [-1, 64, -6], "stone").await;
    world.give("Ada", "wooden_pickaxe", 1).await;

    world.say("Sam", "I need some wood and stone").await;
    let jobs = async || app.tool("list_bots", json!({})).await.unwrap()["bots"].clone();
    until("both collect at once", async || jobs().await.as_array().unwrap().iter().all(|bot| bot["job"] == "collect"))
        .await;
    world.wait_for_chat("Echo", "We are done").await;
    assert_eq!((world.count("Sam", "oak_log").await, world.count("Sam", "cobblestone").await), (3, 3));
    assert!(world.said_by("Ada").await.is_empty());
    let requests = model.requests();
    let adas = requests.iter().find(|request| request.body["model"] == "cheaper").unwrap();
    assert!(adas.contains("A miner of few words") && !adas.contains("some wood and stone"));
    assert!(requests.last().unwrap().tool_results()[0].contains("Stone delivered"));
}

#[tokio::test]
async fn each_answers_to_its_name_stops_with_its_leader_and_outlives_a_kick() {
    let (home, world) = (Home::new(), world_with_sam().await);
    home.write_config(BOTS);
    let model =
        ScriptedModel::start([Reply::call("delegate", json!({ "bot": "Ada", "goal": "Ponder" })), Reply::hang()]).await;
    let app = sams_bot(&home, &world, &model).await;
    let turns = async |bot: usize| {
        app.api("state", json!({})).await.unwrap()["bots"][bot]["mind"]["turns"].as_array().unwrap().len()
    };

    world.say("Sam", "Ada, remember that the mine is north").await;
    world.wait_for_chat("Ada", "I will remember").await;
    assert!(world.said_by("Echo").await.is_empty());
    assert!(home.stdout(&["chat", "--bot", "echo", "recall the mine"]).await.contains("the mine is north"));

    world.say("Sam", "Echo, have your friend think").await;
    model.wait_for(2).await;
    assert_eq!(turns(1).await, 1);
    let back = json!({ "bot": "Ada", "name": "delegate", "arguments": { "bot": "Echo", "goal": "You do it" } });
    assert!(app.api("tool", back).await.unwrap_err().contains("circle"));
    app.tool("stop", json!({})).await.unwrap();
    until("both have stopped", async || turns(0).await + turns(1).await == 0).await;

    world.kick("Echo", json!({ "translate": "multiplayer.disconnect.banned" })).await;
    until("Echo is offline", async || app.tool("status", json!({})).await.unwrap()["online"] == false).await;
    world.say("Sam", "status").await;
    world.wait_for_chat("Ada", "Health 20/20").await;
}

#[tokio::test]
async fn trust_whispers_and_places_belong_to_each_bots_own_owner() {
    let scene = Scene::start("[[bots]]\nusername = \"Echo\"\n[[bots]]\nusername = \"Ada\"\nowners = [\"Kim\"]").await;
    scene.world.add_puppet("Kim", [-4.5, 64.0, 0.5]).await;
    let to_ada = async |text| scene.ask("Kim", Some("Ada"), text).await.text;
    scene.home.stdout(&["chat", "--as", "Sam", "remember that my diamonds are under the birch"]).await;
    scene.whisper("Sam", "call this place home").await;
    scene.whisper("Sam", "protect home within 5").await;

    to_ada("trust Kim").await;
    assert!(scene.whisper("Kim", "follow me").await.contains("Kim is a guest"));
    assert!(!to_ada("recall diamonds").await.contains("birch"));
    scene.world.teleport("Ada", [20.5, 64.0, 0.5]).await;
    to_ada("call this place home").await;
    let homes = scene.home.stdout(&["memory", "export", "--table", "places"]).await;
    assert!(homes.lines().count() == 2 && homes.matches("\"protected_radius\":5").count() == 1, "{homes}");
}

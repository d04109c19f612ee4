use echo_tests::{
    app::{Home, TOKEN},
    human::Human,
    model::{Reply, ScriptedModel},
    world::{PracticeWorld, distance},
};
use rmcp::{
    ServiceExt,
    model::CallToolRequestParams,
    transport::{StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig},
};
use serde_json::{Value, json};

use crate::{sams_bot, world_with_sam};

const FACT: &str = "This spot is our base";

#[tokio::test]
async fn the_bot_comes_remembers_and_recalls_after_a_restart() {
    let (home, world) = (Home::new(), PracticeWorld::flat().await);
    let come = Reply::call("go_to", json!({ "target": "Sam" })).and_call("remember", json!({ "text": FACT }));
    let model = ScriptedModel::start([come, Reply::text("Here I am. I will remember it.")]).await;
    let (mut app, sam) = tokio::join!(sams_bot(&home, &world, &model), Human::join(&world, "Sam"));
    world.teleport("Sam", [14.5, 64.0, 6.5]).await;

    sam.chat("Echo, come here and remember that this is our base").await;
    sam.wait_for("Echo", "I will remember it").await;
    assert!(distance(world.position("Echo").await, world.position("Sam").await) < 4.0);
    let requests = model.requests();
    assert_eq!(requests.len(), 2);
    assert!(requests[0].contains("You spawned at"));
    assert!(requests[0].bytes < 16_000, "the first request is {} bytes", requests[0].bytes);

    assert!(app.signal(libc::SIGTERM).await);
    let app = sams_bot(&home, &world, &model).await;
    sam.chat("Echo, where is our base?").await;
    assert!(model.wait_for(3).await.contains(FACT));

    let address = StreamableHttpClientTransportConfig::with_uri(format!("{}/mcp", app.url)).auth_header(TOKEN);
    let client = ().serve(StreamableHttpClientTransport::from_config(address)).await.unwrap();
    let call = async |name: &'static str, arguments: Value| {
        let request = CallToolRequestParams::new(name).with_arguments(arguments.as_object().unwrap().clone());
        let result = client.call_tool(request).await.unwrap();
        result.structured_content.clone().unwrap_or_else(|| panic!("{result:?}"))
    };
    assert_eq!(call("recall", json!({ "query": "base", "table": "facts" })).await["memories"][0]["text"], FACT);
    call("move_to", json!({ "x": 4, "y": 64, "z": -3 })).await;
    assert!(distance(world.position("Echo").await, [4.5, 64.0, -2.5]) < 2.0);
    let script = json!({ "code": "return (await tools.block_at({ x: 0, y: 63, z: 0 })).name" });
    assert_eq!(call("run_script", script).await["value"], "grass_block");

    assert!(home.stdout(&["memory", "list"]).await.contains(FACT));
    assert_eq!(home.files_containing("our base"), Vec::<std::path::PathBuf>::new());
}

#[tokio::test]
async fn a_killed_bot_keeps_what_it_acknowledged_and_offers_to_resume() {
    let (home, world) = (Home::new(), world_with_sam().await);
    let plan = Reply::call("update_plan", json!({ "steps": ["Find sand", "Build the tower"] }));
    let model = ScriptedModel::start([plan.and_call("remember", json!({ "text": FACT })), Reply::hang()]).await;
    let mut app = sams_bot(&home, &world, &model).await;
    world.say("Sam", "Echo, build a sand tower").await;
    model.wait_for(2).await;
    app.kill().await;

    let _app = sams_bot(&home, &world, &model).await;
    world.wait_for_chat("Echo", "sand tower").await;
    assert_eq!(home.json(&["memory", "list", "--table", "facts"]).await[0]["text"], FACT);
    assert_eq!(model.requests().len(), 2);
}

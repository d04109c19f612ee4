//! The bot as a companion: it listens while it works, sees what is pointed at, and keeps standing orders.

use echo_tests::{
    model::Reply,
    world::{Point, distance, until},
};
use serde_json::{Value, json};

use crate::{sams_bot, scene::Scene};

impl Scene {
    async fn tool(&self, name: &str, arguments: Value) -> Value {
        self.app.tool(name, arguments).await.unwrap()
    }

    async fn until_near(&self, point: Point) {
        until("the bot is there", async || distance(self.world.position("Echo").await, point) < 3.5).await;
    }

    async fn until_idle(&self) {
        until("no job is left", async || self.tool("list_jobs", json!({})).await["jobs"] == json!([])).await;
    }

    /// Has Sam stand there and look south, and down by so many degrees.
    async fn sam_looks(&self, from: Point, pitch: f64) {
        self.world.teleport("Sam", from).await;
        self.world.call::<()>("look", json!({ "player": "Sam", "yaw": 0, "pitch": pitch })).await;
    }
}

fn wall(block: &str, from_x: i32) -> Value {
    let blocks = (from_x..40).map(|x| json!({ "x": x, "y": 64, "z": 3, "block": block }));
    json!({ "blocks": blocks.collect::<Vec<_>>() })
}

#[tokio::test]
async fn five_moments_of_play_go_right() {
    let scene = Scene::start("").await;
    let world = &scene.world;
    for item in ["dirt", "cobblestone", "diamond_sword"] {
        world.give("Echo", item, if item == "diamond_sword" { 1 } else { 64 }).await;
    }

    // A correction is heard while the build is under way.
    scene.model.when("build a long wall", [Reply::call("build", wall("dirt", 2))]);
    let mut rest = wall("cobblestone", 36);
    rest["blocks"].as_array_mut().unwrap().iter_mut().for_each(|block| block["z"] = 5.into());
    scene.model.when("make the rest cobblestone", [Reply::call("build", rest)]);
    scene.model.push([Reply::text("Cobblestone it is.")]);
    world.whisper("Sam", "Echo", "build a long wall").await;
    until("the wall is begun", async || world.count_blocks([2, 64, 3], [39, 64, 3], "dirt").await >= 2).await;
    scene.order("Sam", "no, make the rest cobblestone", "Cobblestone it is.").await;
    let heard = scene.model.request_with("make the rest cobblestone").await;
    assert!(heard.contains("running for Sam: build") && heard.contains("Sam may ask for anything"));
    assert!(world.count_blocks([2, 64, 3], [39, 64, 3], "dirt").await < 38);
    assert_eq!(world.count_blocks([36, 64, 5], [39, 64, 5], "cobblestone").await, 4);
    scene.until_idle().await;
    let calls = scene.model.requests().len();

    // A second order waits its turn, a cry for help cuts in, and the first order still ends where it should.
    world.teleport("Echo", [0.5, 64.0, -20.5]).await;
    world.teleport("Sam", [4.5, 64.0, -26.5]).await;
    world.whisper("Sam", "Echo", "go to 45 -21").await;
    scene.order("Sam", "then go to 45 -30", "Next: walking to (45, -30).").await;
    let zombie: i32 = world.call("summon", json!({ "kind": "zombie", "at": [4.5, 64.0, -30.5], "still": true })).await;
    scene.order("Sam", "Help!", "I am coming").await;
    until("the zombie is dead", async || world.entity(zombie).await.is_none()).await;
    let arrivals = async || world.said_by("Echo").await.iter().filter(|line| line.starts_with("I am at (4")).count();
    until("it has been to both places", async || arrivals().await == 2).await;
    scene.until_near([45.0, 64.0, -30.0]).await;

    // "That" is the block under the crosshair when the words were said, and not the window beside it.
    world.set_block([45, 65, -24], "glass").await;
    world.set_block([46, 65, -24], "dirt").await;
    scene.sam_looks([46.5, 64.0, -27.5], 0.0).await;
    scene.order("Sam", "what is this?", "That is dirt, at (46, 65, -24).").await;
    scene.order("Sam", "break that", "I broke the dirt").await;
    assert_eq!([world.block_name([45, 65, -24]).await, world.block_name([46, 65, -24]).await], ["glass", "air"]);

    // A standing order outlasts a restart, waits for dusk, and is then carried out.
    scene.tool("save_place", json!({ "name": "home", "x": 36, "y": 64, "z": -30 })).await;
    scene.order("Sam", "When it gets dark, come home", "at dusk: going to home").await;
    let Scene { mut app, world, model, home } = scene;
    assert!(app.signal(libc::SIGTERM).await);
    let scene = Scene { app: sams_bot(&home, &world, &model).await, world, model, home };
    scene.order("Sam", "standing orders", "1, at dusk").await;
    assert!(distance(scene.world.position("Echo").await, [36.5, 64.0, -29.5]) > 5.0);
    scene.world.set_time(12_500).await;
    scene.until_near([36.5, 64.0, -29.5]).await;
    assert_eq!(scene.model.requests().len(), calls);
}

#[tokio::test]
async fn a_script_carries_on_after_a_crash_and_then_the_model_finishes_the_request() {
    let scene = Scene::start("").await;
    let code = "await tools.move_to({ x: 40, z: 0 })";
    scene.model.push([Reply::call("run_script", json!({ "code": code })), Reply::text("I have scouted it.")]);
    scene.order("Sam", "scout the east", "I am working on \"scout the east\".").await;
    let Scene { mut app, world, model, home } = scene;
    app.kill().await;

    let scene = Scene { app: sams_bot(&home, &world, &model).await, world, model, home };
    scene.world.wait_for_chat("Echo", "I have scouted it.").await;
    scene.until_near([40.5, 64.0, 0.5]).await;
    let requests = scene.model.requests();
    assert!(requests.len() == 2 && requests[1].contains("has ended: do not make it again"));
}

#[tokio::test]
async fn jobs_are_steered_in_chinese_and_a_death_is_told_and_mended() {
    let scene = Scene::start("[model]\nretries = 0").await;
    let world = &scene.world;
    scene.model.otherwise(|_| Reply::text(""));
    world.give("Echo", "deepslate_bricks", 3).await;
    world.whisper("Fay", "Echo", "走到 60 0").await;
    until("it walks", async || world.position("Echo").await[0] > 3.0).await;
    scene.order("Fay", "暂停", "已暂停：走向 (60, 0)").await;
    scene.order("Fay", "任务", "1. 走向 (60, 0)（已暂停）").await;
    assert!(scene.whisper("Gus", "jobs").await.contains("1. working (paused)"));
    scene.order("Fay", "取消", "已取消").await;
    scene.order("Fay", "背包", "3 个深板岩砖").await;

    world.teleport("Echo", [14.5, 64.0, 0.5]).await;
    world.kill("Echo").await;
    world.wait_for_chat("Echo", "I died at (14, 64, 0), and lost 3 deepslate bricks.").await;
    assert!(scene.model.request_with("You died").await.contains("Lost there: 3 deepslate_bricks"));
    until("it is back", async || world.player("Echo").await.health > 0.0).await;
    scene.app.online().await;
    scene.order("Fay", "捡回你的东西", "我捡回了 3 个深板岩砖").await;
    scene.order("Fay", "帮我弄两个深板岩砖", "2 个深板岩砖").await;
    until("Fay has them", async || world.count("Fay", "deepslate_bricks").await == 2).await;
    let to_fay = scene.bots_lines().await.into_iter().filter(|line| line.to.as_deref() == Some("Fay"));
    let has_english = |text: &str| text.replace("Fay", "").contains(|letter: char| letter.is_ascii_alphabetic());
    assert_eq!(to_fay.map(|line| line.text).filter(|text| has_english(text)).collect::<Vec<_>>(), [""; 0]);
}

#[tokio::test]
async fn standing_orders_keep_to_their_rights_refuse_calls_and_switch_themselves_off() {
    let scene = Scene::start("").await;
    let world = &scene.world;
    let set = async |name: &str, when: &str, tool: &str, arguments: Value| {
        scene
            .app
            .tool("standing_order", json!({ "name": name, "when": when, "tool": tool, "arguments": arguments }))
            .await
    };
    assert!(set("bill", "dawn", "ask_agent", json!({ "message": "hi" })).await.unwrap_err().contains("calls no model"));
    assert!(set("typo", "dawn", "move_to", json!({ "x": 1 })).await.unwrap_err().contains('z'));

    let code = "if (args.event.arguments.y < 64) return { refuse: 'No holes in the lawn.' }";
    scene.tool("save_skill", json!({ "name": "keep_lawn", "description": "Guards the lawn", "code": code })).await;
    set("lawn", "before dig_block", "keep_lawn", json!({})).await.unwrap();
    scene.order("Fay", "dig 1 63 0", "Standing order lawn forbids that. No holes in the lawn.").await;
    scene.order("Fay", "remove standing order lawn", "Ask them, or an owner").await;
    assert_eq!(world.block_name([1, 63, 0]).await, "grass_block");

    set("dinner", "chat: dinner time", "move_to", json!({ "x": 8, "z": 0 })).await.unwrap();
    world.say("Gus", "dinner time").await;
    assert!(scene.whisper("Gus", "status").await.contains("At 0, 64, 0"));
    world.say("Fay", "It is dinner time!").await;
    scene.until_near([8.5, 64.0, 0.5]).await;

    set("snack", "every 5 seconds", "eat", json!({})).await.unwrap();
    world.wait_for_chat("Echo", "switched off standing order snack").await;
    let orders = scene.tool("list_standing_orders", json!({})).await;
    let paused: Vec<_> = orders["orders"].as_array().unwrap().iter().map(|order| order["paused"].clone()).collect();
    assert_eq!(paused, [false, false, true]);
    assert!(scene.model.requests().is_empty());
    assert_eq!(scene.home.files_containing("dinner time"), Vec::<std::path::PathBuf>::new());
}

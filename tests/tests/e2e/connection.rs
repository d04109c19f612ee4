use echo_tests::{
    app::{App, Home},
    model::ScriptedModel,
    world::{Edit, until},
};
use serde_json::json;

use crate::{sams_bot, world_with_sam};

#[tokio::test]
async fn the_bot_returns_after_the_server_restarts_and_leaves_cleanly() {
    let (home, mut world) = (Home::new(), world_with_sam().await);
    let model = ScriptedModel::start([]).await;
    let mut app = sams_bot(&home, &world, &model).await;

    world.stop();
    until("the bot notices", async || app.tool("status", json!({})).await.unwrap()["online"] == false).await;
    assert!(app.tool("look_around", json!({})).await.is_err());
    world.restart().await;
    app.online().await;
    world.say("Sam", "status").await;
    world.wait_for_chat("Echo", "Health 20/20").await;

    assert!(app.signal(libc::SIGINT).await);
    until("the bot has left", async || world.players().await == ["Sam"]).await;
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn the_server_password_reaches_no_model_and_no_file() {
    let (home, world) = (Home::new(), world_with_sam().await);
    world.configure(json!({ "password": "correct-horse" })).await;
    let (model, address) = (ScriptedModel::start([]).await, world.address());
    let flags = ["run", "--server", &address, "--listen", "127.0.0.1:0", "--embeddings", "none"];
    let mut command = home.command(&[&flags[..], &model.flags()].concat());
    command.env("ECHO_LOOP_SERVER_PASSWORD", "correct-horse").env("RUST_LOG", "debug");
    let app = App::start(command, home.path().join("run.log")).await;
    until("it logs in", async || world.commands().await.iter().any(|sent| sent.text == "login correct-horse")).await;
    app.online().await;
    assert_eq!(home.stdout(&["chat", "what did the server say?"]).await, "Echo: OK.\n");
    assert!(!model.wait_for(1).await.contains("correct-horse"));
    assert!(home.files_containing("correct-horse").is_empty());
}

#[tokio::test]
async fn a_kick_s_words_are_in_the_status_and_not_in_the_log() {
    let (home, world) = (Home::new(), world_with_sam().await);
    let model = ScriptedModel::start([]).await;
    let app = sams_bot(&home, &world, &model).await;
    world.configure(json!({ "refuse_login": "Link your account with code 7731" })).await;
    world.kick("Echo", "Link your account with code 7731").await;
    let status = async || app.tool("status", json!({})).await.unwrap();
    until("the status has the words", async || status().await.to_string().contains("code 7731")).await;
    until("the log has the cause", async || app.log().contains("Echo is offline. Echo was kicked")).await;
    assert!(!app.log().contains("code 7731"), "{}", app.log());
}

#[tokio::test]
async fn the_self_test_works_outside_the_spawn_area_puts_back_what_it_digs_and_names_no_one() {
    let (home, world) = (Home::new(), world_with_sam().await);
    world.protect_spawn(16).await;
    // The nearer tree's crown is too low to walk under.
    world.fill([18, 65, -2], [22, 66, 2], "oak_leaves[distance=1]").await;
    world.fill([20, 64, 0], [20, 66, 0], "oak_log").await;
    world.tree([26, 64, 0], "birch", 5).await;
    let table = home.stdout(&["doctor", "--play", "--server", &world.address()]).await;
    for step in ["Join", "Chat", "Whisper", "Walk", "Dig", "Place", "Inventory", "Craft"] {
        assert!(table.contains(&format!("| {step} | ok |")), "{table}");
    }
    assert!(["Echo", "Sam", "127.0.0.1", ", 63,"].iter().all(|private| !table.contains(private)), "{table}");
    let cells = |edits: Vec<Edit>| edits.into_iter().map(|edit| edit.at).collect::<Vec<_>>();
    assert_eq!(cells(world.broken("Echo").await), cells(world.placed("Echo").await));
    assert_eq!(world.block([26, 64, 0]).await.properties["axis"], "y");
}

use std::os::unix::fs::PermissionsExt;

use echo_tests::{
    app::{App, Home, eventually},
    model::ScriptedModel,
    world::until,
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

/// Stands in for `java -jar ViaProxy.jar`: it notes its arguments, fails once, and then forwards bytes.
const STAND_IN: &str = r#"#!/usr/bin/env node
const fs = require('fs'), net = require('net'), args = process.argv.slice(2)
if (args[0] === '-version') process.exit()
const isFirst = !fs.existsSync('arguments')
fs.writeFileSync('arguments', args.join(' '))
if (isFirst) process.exit(1)
const port = flag => args[args.indexOf(flag) + 1].split(':')[1]
net.createServer(client => {
  const server = net.connect(port('--target-address'), '127.0.0.1')
  client.on('error', () => {}).pipe(server).on('error', () => {}).pipe(client)
}).listen(port('--bind-address'), '127.0.0.1')
process.stdin.resume().on('end', () => process.exit())
"#;

#[tokio::test]
async fn viaproxy_is_started_for_the_server_s_version_and_restarted() {
    let (home, world) = (Home::new(), world_with_sam().await);
    let (java, jar) = (home.path().join("java"), home.path().join("ViaProxy.jar"));
    std::fs::write(&java, STAND_IN).unwrap();
    std::fs::set_permissions(&java, std::fs::Permissions::from_mode(0o755)).unwrap();
    std::fs::write(&jar, "").unwrap();
    world.configure(json!({ "status_version": { "name": "Paper 26.4.1", "protocol": 779 } })).await;

    let address = world.address();
    let flags = ["run", "--server", &address, "--listen", "127.0.0.1:0", "--embeddings", "none", "--no-llm"];
    let mut command = home.command(&flags);
    command
        .arg("--viaproxy")
        .arg(&jar)
        .env("PATH", format!("{}:{}", home.path().display(), std::env::var("PATH").unwrap()));
    let mut app = App::start(command, home.path().join("run.log")).await;
    let read = || std::fs::read_to_string(home.path().join("arguments")).ok().filter(|text| !text.is_empty());
    let arguments = eventually("ViaProxy to start", async || read()).await;
    assert!(arguments.contains("cli --bind-address 127.0.0.1:"), "{arguments}");
    assert!(arguments.ends_with(&format!("--target-address {address} --target-version 26.4.1")), "{arguments}");

    // The stand-in does not translate, so the world must speak the bot's version again.
    world.configure(json!({ "status_version": null })).await;
    app.online().await;
    assert!(app.log().contains("ViaProxy ended"));
    assert!(app.signal(libc::SIGTERM).await);
}

use std::time::Duration;

use echo_game::GameConfig;
use echo_tests::world::{Entry, PracticeWorld, WorldOptions, until};
use echo_tools::{ErrorKind, Event};
use serde_json::{Value, json};

use crate::rig::{ECHO, Rig};

async fn world_with(settings: Value) -> PracticeWorld {
    PracticeWorld::start(WorldOptions { settings: Some(settings), ..WorldOptions::default() }).await
}

fn knock(world: &PracticeWorld, password: Option<&str>) -> Rig {
    Rig::start(&world.address(), &[ECHO], GameConfig::default(), password).remove(0)
}

fn spawns(rig: &Rig) -> usize {
    rig.count(|event| matches!(event, Event::Spawn { .. }))
}

#[tokio::test]
async fn another_protocol_is_named_with_the_remedy_and_not_retried_in_a_storm() {
    let world = world_with(json!({ "status_version": { "name": "26.4.1", "protocol": 779 } })).await;
    let rig = knock(&world, None);
    let reason = rig.wait_for("offline").await;
    assert!(["26.4.1", "779", "26.1", "775", "ViaProxy"].iter().all(|part| reason.contains(part)), "{reason}");
    tokio::time::sleep(Duration::from_secs(3)).await;
    let connections = world.connections().await;
    assert_eq!((connections.pings, connections.logins), (1, 0));
    assert_eq!(rig.ok("status", json!({})).await["online"], false);
    assert_eq!(rig.call("eat", json!({})).await.unwrap_err().kind, ErrorKind::Offline);
}

#[tokio::test]
async fn a_refusal_is_put_in_plain_words_with_the_remedy() {
    let world = PracticeWorld::flat().await;
    for (key, remedy) in [("not_whitelisted", "/whitelist add Echo"), ("banned", "/pardon Echo")] {
        world.configure(json!({ "refuse_login": { "translate": format!("multiplayer.disconnect.{key}") } })).await;
        knock(&world, None).wait_for(remedy).await;
    }
    world.configure(json!({ "refuse_login": null })).await;
    let rig = Rig::join(&world).await;
    world.kick(ECHO, json!({ "translate": "multiplayer.disconnect.duplicate_login" })).await;
    assert!(rig.wait_for("Someone else is logged in as Echo").await.contains("--username"));
    assert_eq!(world.connections().await.logins, 3);
}

#[tokio::test]
async fn a_pack_a_code_of_conduct_and_a_password_are_all_answered() {
    let world = world_with(json!({ "resource_pack": true, "code_of_conduct": true, "password": "hunter22" })).await;
    let rig = knock(&world, Some("hunter22"));
    rig.wait_for("spawn").await;
    until("the bot has logged in", async || world.player(ECHO).await.logged_in).await;
    world.system_chat("Your password is hunter22, remember it").await;
    rig.wait_for("Your password is ***").await;
    assert!(!format!("{:?}", rig.events()).contains("hunter22"));
}

#[tokio::test]
async fn it_returns_after_silence_and_after_a_restart_and_leaves_cleanly() {
    let mut world = PracticeWorld::flat().await;
    let rig = Rig::join(&world).await;
    world.configure(json!({ "silent": "existing" })).await;
    rig.game.reconfigure(GameConfig { watchdog_seconds: 2, ..GameConfig::default() }).unwrap();
    rig.wait_for("silent for 2 s").await;
    rig.game.reconfigure(GameConfig::default()).unwrap();
    until("the bot is back", async || spawns(&rig) == 2 && rig.bot.is_online()).await;

    world.restart().await;
    until("the bot is back again", async || spawns(&rig) == 3 && rig.bot.is_online()).await;
    rig.ok("move_to", json!({ "x": 3, "y": 64, "z": 3 })).await;

    rig.game.shutdown().await;
    until("the bot has left", async || world.players().await.is_empty()).await;
    assert_eq!(rig.call("eat", json!({})).await.unwrap_err().kind, ErrorKind::Offline);
}

#[tokio::test]
async fn harm_death_and_a_new_dimension_are_each_reported_once() {
    let (world, rig) = Rig::flat().await;
    world.teleport(ECHO, [20.5, 64.0, 0.5]).await;
    world.damage(ECHO, 5.0).await;
    assert!(rig.wait_for("harm").await.contains(r#""health":15.0,"lost":5.0"#));
    world.add_puppet("Sam", [25.5, 64.0, 0.5]).await;
    rig.ok("follow", json!({ "player": "Sam" })).await;
    // An order that has not begun would wait for the respawn.
    until("the bot follows", async || world.position(ECHO).await[0] > 21.5).await;
    world.kill(ECHO).await;
    assert!(rig.wait_for("job_ended").await.contains("I died"));
    until("the bot respawns", async || spawns(&rig) == 2).await;
    assert_eq!(
        rig.count(|event| matches!(event, Event::Death { position, .. } if (20.5..25.5).contains(&position.x))),
        1
    );
    assert_eq!(rig.count(|event| matches!(event, Event::Harm { .. })), 1);

    let back = rig.ok("go_to", json!({ "target": "Last Death" })).await;
    assert!(back["position"]["x"].as_f64().unwrap() > 18.0, "{back}");
    world.change_dimension(ECHO, "the_nether").await;
    until("the bot arrives", async || spawns(&rig) == 3).await;
    assert_eq!(rig.ok("status", json!({})).await["dimension"], "the_nether");
    rig.fails("go_to", json!({ "target": "last death" }), "is in overworld").await;
    rig.fails("sleep", json!({}), "explodes").await;
}

#[tokio::test]
async fn a_ping_gives_the_version_or_the_remedy() {
    let mut world = PracticeWorld::flat().await;
    let address = format!("localhost:{}", world.port()).parse().unwrap();
    let info = echo_game::ping(&address).await.unwrap();
    assert_eq!((info.protocol, info.mismatch()), (Some(echo_game::PROTOCOL), None));
    world.stop();
    let address = world.address().parse().unwrap();
    assert!(echo_game::ping(&address).await.unwrap_err().contains("Start the server"));
}

#[tokio::test]
async fn a_lan_world_admits_the_bot_and_proves_only_names_with_an_account() {
    for (authentication, proves_sam) in [(json!("lan"), true), (Value::Null, false)] {
        let world = world_with(json!({ "authentication": authentication })).await;
        let rig = Rig::join(&world).await;
        world.call::<()>("add_puppet", json!({ "name": "Sam", "at": [3.5, 64, 0.5], "verified": true })).await;
        world.add_puppet("Gus", [3.5, 64.0, 2.5]).await;
        assert_eq!(["sam", "Gus", "Nobody"].map(|name| rig.bot.proves_name(name)), [proves_sam, false, false]);
        assert!(!rig.bot.server_is_public());
    }
}

#[tokio::test]
async fn a_login_dialog_gets_the_password_and_any_other_is_reported() {
    let world = world_with(json!({ "dialog": "login", "password": "hunter22" })).await;
    let rig = knock(&world, Some("hunter22"));
    rig.wait_for("spawn").await;
    world.add_puppet("Sam", [3.5, 64.0, 0.5]).await;
    assert!(world.player(ECHO).await.logged_in && rig.bot.proves_name("Sam"));
    rig.game.shutdown().await;

    let notice = json!({ "type": "minecraft:notice", "title": "Read the rules" });
    for (dialog, password, words) in
        [(json!("login"), None, "ECHO_LOOP_SERVER_PASSWORD"), (notice, Some("x"), "Read the rules")]
    {
        world.configure(json!({ "dialog": dialog })).await;
        let rig = knock(&world, password);
        rig.wait_for(words).await;
        assert!(rig.ok("status", json!({})).await["reason"].as_str().unwrap().contains(words));
    }
}

#[tokio::test]
async fn a_transfer_is_followed_with_its_cookie_and_another_host_gets_no_password() {
    let (first, second) =
        (world_with(json!({ "password": "hunter22" })).await, world_with(json!({ "password": "other" })).await);
    let rig = knock(&first, Some("hunter22"));
    rig.wait_for("Successful login").await;
    let transfer = json!({ "player": ECHO, "host": "localhost", "port": second.port(), "ticket": "seat 4" });
    first.call::<()>("transfer", transfer).await;
    rig.wait_for("has none for it").await;
    assert_eq!(second.call::<Vec<Entry>>("answers", json!({})).await[0].text, "practice:ticket seat 4");
    assert_eq!(second.commands().await, []);
    assert_eq!(rig.count(|event| matches!(event, Event::Offline { .. })), 0);

    second.kick(ECHO, "Bye").await;
    first.wait_for_player(ECHO).await;
}

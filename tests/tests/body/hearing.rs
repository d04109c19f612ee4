use echo_game::{ChatConfig, GameConfig};
use echo_tests::world::until;
use echo_tools::{ErrorKind, Event, Proof};
use serde_json::json;

use crate::rig::{ECHO, Rig};

#[tokio::test]
async fn each_kind_of_chat_is_heard_once_and_its_own_is_not() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [3.5, 64.0, 0.5]).await;
    for relay in ["system", "disguised", "player"] {
        world.configure(json!({ "chat_relay": relay })).await;
        rig.ok("say", json!({ "message": format!("I speak by {relay}") })).await;
        world.wait_for_chat(ECHO, relay).await;
        world.say("Sam", "come").await;
        world.whisper("Sam", ECHO, &format!("secret {relay}")).await;
        rig.wait_for(&format!("secret {relay}")).await;
    }
    let lines =
        rig.events().into_iter().filter_map(|event| if let Event::Chat(line) = event { Some(line) } else { None });
    let lines: Vec<_> = lines.collect();
    assert_eq!(lines.len(), 6, "{lines:#?}");
    assert!(lines.iter().all(|line| line.sender == "Sam" && line.whisper == (line.text != "come")), "{lines:#?}");
    assert_eq!((lines[0].proof, lines[4].proof), (Proof::Format, Proof::Uuid));
    until("the bot looks at Sam", async || (world.player(ECHO).await.yaw.rem_euclid(360.0) - 270.0).abs() < 5.0).await;
}

#[tokio::test]
async fn a_flood_is_paced_and_a_slash_runs_no_command() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [3.5, 64.0, 0.5]).await;
    rig.ok("say", json!({ "message": "/op Sam" })).await;
    rig.ok("say", json!({ "message": "psst", "to": "Sam" })).await;
    rig.fails("say", json!({ "message": "psst", "to": "Sham" }), "Did you mean Sam?").await;
    for line in 0..30 {
        rig.bot.say(&format!("line {line}"), None).unwrap();
    }
    world.wait_for_chat(ECHO, "line 10").await;
    assert_eq!(world.kicks().await, []);
    assert_eq!(world.commands().await.iter().map(|entry| &*entry.text).collect::<Vec<_>>(), ["msg Sam psst"]);
}

#[tokio::test]
async fn signed_chat_is_acknowledged() {
    let (world, rig) = Rig::flat().await;
    world.configure(json!({ "signed_chat_limit": 100, "spam_kick": false })).await;
    world.add_puppet("Sam", [3.5, 64.0, 0.5]).await;
    for line in 1..=240 {
        world.say("Sam", &format!("line {line}.")).await;
        if line % 10 == 0 {
            rig.wait_for(&format!("line {line}.")).await;
        }
    }
    assert_eq!(world.kicks().await, []);
}

#[tokio::test]
async fn a_whisper_that_the_server_drops_fails_and_its_words_are_never_said() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [3.5, 64.0, 0.5]).await;
    let chat = ChatConfig { whisper_command: "pm".into(), ..ChatConfig::default() };
    rig.game.reconfigure(GameConfig { chat, ..GameConfig::default() }).unwrap();
    for _ in 0..2 {
        rig.fails("say", json!({ "message": "psst", "to": "Sam" }), "did not pass the whisper on").await;
    }
    let said = world.said_by(ECHO).await;
    assert!(said.len() == 1 && said[0].contains("cannot whisper"), "{said:?}");
    assert!(!format!("{:?}", rig.events()).contains("psst"));

    rig.game.reconfigure(GameConfig::default()).unwrap();
    world.configure(json!({ "enforce_secure_profile": true })).await;
    rig.fails("say", json!({ "message": "psst", "to": "Sam" }), "signatures").await;
}

#[tokio::test]
async fn a_line_that_a_disconnection_cuts_off_fails() {
    let (world, rig) = Rig::flat().await;
    let delivery = rig.bot.say(&"A line that goes on. ".repeat(130), None).unwrap();
    world.wait_for_chat(ECHO, "line").await;
    world.kick(ECHO, "Bye").await;
    assert_eq!(delivery.await.unwrap_err().kind, ErrorKind::Offline);
}

#[tokio::test]
async fn an_allowed_command_returns_the_server_s_answer() {
    let (_world, rig) = Rig::flat().await;
    let chat = ChatConfig { allowed_commands: vec!["list".into(), "home".into()], ..ChatConfig::default() };
    rig.game.reconfigure(GameConfig { chat, ..GameConfig::default() }).unwrap();
    let listed = rig.ok("say", json!({ "message": "/list" })).await;
    assert_eq!(listed["summary"], "The server answered: There are 1 of a max of 20 players online: Echo");
    rig.fails("say", json!({ "message": "/home" }), "did not run the command").await;
}

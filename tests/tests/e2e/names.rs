//! What a name is worth where the server does not prove it, and on another host.

use echo_tests::{
    app::{App, Home, eventually},
    world::{PracticeWorld, until},
};
use serde_json::json;

use crate::scene::Scene;

/// What the terminal tells the player to whisper.
async fn code_of(scene: &Scene, player: &str) -> String {
    let printed = async || {
        let log = scene.app.log();
        let line = log.lines().rfind(|line| line.starts_with("Code:") && line.contains(player))?;
        Some(line.split_once("/msg Echo ")?.1.to_owned())
    };
    eventually("the code", printed).await
}

async fn lines_after(scene: &Scene, player: &str, text: &str, count: usize) -> String {
    let before = scene.bots_lines().await.len();
    scene.world.whisper(player, "Echo", text).await;
    scene.line_number(before + count - 1).await;
    scene.bots_lines().await[before..].iter().map(|line| &*line.text).collect()
}

#[tokio::test]
async fn an_owner_is_a_guest_until_they_whisper_their_code_in_each_stay() {
    let scene = Scene::start("trust_names = false").await;
    let code = code_of(&scene, "Sam").await;
    assert!(scene.state().await["name_codes"].to_string().contains(&code));
    assert!(lines_after(&scene, "Sam", "follow me", 2).await.contains("Sam is a guest"));
    assert!(scene.whisper("Sam", &code).await.contains("it is you"));
    assert!(scene.whisper("Fay", &code).await.contains("not your code"));
    assert!(scene.whisper("Sam", "remember that the vault code is 7391").await.contains("I will remember"));

    scene.world.kick("Sam", "Bye").await;
    scene.world.add_puppet("Sam", [3.5, 64.0, 3.5]).await;
    let to_whoever_came = lines_after(&scene, "Sam", "recall the vault", 2).await;
    assert!(to_whoever_came.contains("guest for now") && !to_whoever_came.contains("7391"), "{to_whoever_came}");
    scene.whisper("Sam", &code).await;
    assert!(scene.whisper("Sam", "recall the vault").await.contains("7391"));
    assert!(!scene.home.stdout(&["memory", "export"]).await.contains(&code));
}

#[tokio::test]
async fn an_unproved_owner_reads_no_other_players_whispers() {
    let scene = Scene::start("").await;
    scene.whisper("Fay", "remember that my password hint is walrus").await;
    assert!(!scene.whisper("Sam", "recall password hint").await.contains("walrus"));
    assert!(scene.home.stdout(&["chat", "recall password hint"]).await.contains("walrus"));
}

#[tokio::test]
async fn the_server_password_goes_to_the_first_host_alone() {
    let (home, world) = (Home::new(), PracticeWorld::flat().await);
    for (host, logins) in [("127.0.0.1", 1), ("[::ffff:127.0.0.1]", 1), ("localhost", 2)] {
        let server = format!("{host}:{}", world.port());
        let mut run =
            home.command(&["run", "--server", &server, "--listen", "127.0.0.1:0", "--embeddings", "none", "--no-llm"]);
        run.env("ECHO_LOOP_SERVER_PASSWORD", "walrus-7391");
        let mut app = App::start(run, home.path().join("run.log")).await;
        app.online().await;
        world.system_chat("Please log in with /login <password>").await;
        // This line follows any login. It may be blamed for the world's not knowing that command.
        let _ = app.tool("say", json!({ "message": "Hello." })).await;
        let sent = async || format!("{:?}", world.commands().await).matches("walrus-7391").count();
        until("the prompt is answered, if it is to be", async || sent().await == logins).await;
        assert_eq!(app.log().contains("ECHO_LOOP_SERVER_PASSWORD_HOST"), host.starts_with('['));
        assert!(app.signal(libc::SIGTERM).await);
        until("the bot has left", async || world.players().await.is_empty()).await;
    }
}

#[tokio::test]
async fn trust_and_places_stay_with_their_host() {
    let mut scene = Scene::start("").await;
    scene.whisper("Sam", "trust Gus").await;
    scene.app.tool("save_place", json!({ "name": "home" })).await.unwrap();
    scene.app.kill().await;

    // Another name for the same practice world.
    let server = format!("[::ffff:127.0.0.1]:{}", scene.world.port());
    let flags =
        ["run", "--server", &server, "--listen", "127.0.0.1:0", "--embeddings", "none", "--no-llm", "--owner", "Sam"];
    for (more, is_carried_over) in [(&[][..], false), (&["--world", "default"], true)] {
        until("the bot has left", async || !scene.world.players().await.contains(&"Echo".into())).await;
        scene.app = App::start(scene.home.command(&[&flags, more].concat()), scene.home.path().join("run.log")).await;
        scene.app.online().await;
        assert_eq!(scene.state().await["places"] != json!([]), is_carried_over);
        assert_eq!(!scene.whisper("Gus", "follow me").await.contains("Gus is a guest"), is_carried_over);
        scene.app.kill().await;
    }
}

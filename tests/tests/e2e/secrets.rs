//! Tokens, and drafts of skills.

use echo_tests::app::{App, Home};
use serde_json::json;

use crate::{commands::outcome, world_with_sam};

#[tokio::test]
async fn a_rotated_token_stops_working_at_once_and_its_streams_end() {
    let (home, world) = (Home::new(), world_with_sam().await);
    let command = |arguments: &[&str]| {
        let mut command = home.command(arguments);
        command.env_remove("ECHO_LOOP_TOKEN");
        command
    };
    let token = async |flags: &[&str]| outcome(command(&[&["token"], flags].concat()).output().await.unwrap()).1;
    let (refused, why) = outcome(home.output(&["token", "--rotate"]).await);
    assert!(refused == 1 && why.contains("ECHO_LOOP_TOKEN"), "{why}");
    let first = token(&[]).await;
    let old = token(&["--rotate"]).await;
    assert_ne!(first, old);

    let run = ["run", "--server", &world.address(), "--listen", "127.0.0.1:0", "--embeddings", "none", "--no-llm"];
    let app = App::start(command(&run), home.path().join("run.log")).await;
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let watch = async |token: &str| {
        http.post(format!("{}/api/feed", app.url)).bearer_auth(token.trim()).json(&json!({})).send().await.unwrap()
    };
    let (old_reader, stream) = (token(&["--read-only"]).await, watch(&old).await);
    let new = token(&["--rotate"]).await;
    assert!(stream.status() == 200 && stream.text().await.is_ok());
    let statuses =
        [watch(&old).await, watch(&old_reader).await, watch(&new).await].map(|answer| answer.status().as_u16());
    assert_eq!(statuses, [401, 401, 200]);
}

#[cfg(unix)]
#[tokio::test]
async fn editing_a_skill_leaves_no_plain_text_whatever_becomes_of_it() {
    let home = Home::new();
    let editor = home.path().join("editor.sh");
    // Like many editors, it keeps a backup beside the file.
    std::fs::write(&editor, "printf %s \"$CODE\" | tee \"$1~\" > \"$1\"; eval \"$THEN\"").unwrap();
    for (code, then, status, words) in [
        ("return 'walrus'", "", 0, "Saved vault"),
        ("return ('walrus'", "", 1, "return ('walrus'"),
        ("return 'walrus 2'", "exit 1", 1, "nothing was changed"),
        ("return 'walrus 3'", "kill $PPID; exec sleep 60", 1, "nothing was changed"),
    ] {
        let mut edit = home.command(&["skills", "edit", "vault", "--description", "Opens it."]);
        edit.env("EDITOR", format!("sh {}", editor.display())).env("CODE", code).env("THEN", then);
        let (ended, printed) = outcome(edit.output().await.unwrap());
        assert!(ended == status && printed.contains(words), "{code}: {printed}");
        assert_eq!(home.files_containing("walrus"), Vec::<std::path::PathBuf>::new());
    }
}

use echo_tests::app::Home;
use serde_json::Value;

use crate::{commands::outcome, world_with_sam};

fn home() -> Home {
    let home = Home::new();
    home.write_config("[memory]\nembeddings = \"none\"");
    home
}

fn texts(records: &Value) -> Vec<&str> {
    records.as_array().unwrap().iter().map(|record| record["text"].as_str().unwrap()).collect()
}

async fn use_every_command(home: &Home) {
    let file = |name: &str| home.path().join(name).display().to_string();
    let added = home.json(&["memory", "add", "The wheat farm is east of the river", "--player", "Sam"]).await;
    std::fs::write(file("notes.jsonl"), "{\"text\": \"Creepers fear cats\"}\n{\"text\": \"=SUM(1)\"}\n").unwrap();
    assert_eq!(home.stdout(&["memory", "import", &file("notes.jsonl")]).await, "Imported 2 rows.\n");
    std::fs::write(file("bad.jsonl"), "{\"text\": \"Half of it\"}\n{\"text\": \n").unwrap();
    let (code, text) = outcome(home.output(&["memory", "import", &file("bad.jsonl")]).await);
    assert!(code == 1 && text.to_lowercase().contains("line 2"), "{text}");

    assert_eq!(
        texts(&home.json(&["memory", "search", "farming", "--limit", "1"]).await),
        [added["text"].as_str().unwrap()]
    );
    assert_eq!(texts(&home.json(&["memory", "list", "--player", "sam", "--since", "1h"]).await).len(), 1);
    assert_eq!(texts(&home.json(&["memory", "list", "--until", "2020-01-01"]).await).len(), 0);
    assert_eq!(home.json(&["memory", "stats"]).await["tables"]["facts"], 3);

    home.stdout(&["memory", "export", &file("all.parquet")]).await;
    let copy = self::home();
    copy.stdout(&["memory", "import", &file("all.parquet")]).await;
    assert_eq!(copy.stdout(&["memory", "export"]).await, home.stdout(&["memory", "export"]).await);

    home.stdout(&["memory", "forget", added["id"].as_str().unwrap()]).await;
    assert_eq!(home.output(&["memory", "forget", added["id"].as_str().unwrap()]).await.status.code(), Some(1));
    home.stdout(&["memory", "rekey"]).await;
    assert_eq!(texts(&home.json(&["memory", "list"]).await), ["=SUM(1)", "Creepers fear cats"]);

    for code in ["return 1", "return 2"] {
        std::fs::write(file("skill.js"), code).unwrap();
        home.stdout(&["skills", "edit", "count", "--description", "Counts", "--file", &file("skill.js")]).await;
    }
    assert!(home.stdout(&["skills", "list"]).await.contains("Counts"));
    assert_eq!(home.stdout(&["skills", "show", "count"]).await, "return 2\n");
    assert_eq!(home.stdout(&["skills", "show", "count", "--version", "1"]).await, "return 1\n");
    home.stdout(&["skills", "delete", "count"]).await;
    assert_eq!(home.json(&["skills", "list"]).await, serde_json::json!([]));
}

#[tokio::test]
async fn with_the_bot_stopped() {
    use_every_command(&home()).await;
}

#[tokio::test]
async fn with_the_bot_running() {
    let (home, world) = (home(), world_with_sam().await);
    let _app = home.run(world.port(), &[]).await;
    use_every_command(&home).await;
}

#[tokio::test]
async fn a_wrong_passphrase_is_refused_and_rekey_changes_it() {
    let home = home();
    let with = async |passphrase: &str, arguments: &[&str]| {
        let mut command = home.command(arguments);
        outcome(
            command
                .env("ECHO_LOOP_PASSPHRASE", passphrase)
                .env("ECHO_LOOP_NEW_PASSPHRASE", "second")
                .output()
                .await
                .unwrap(),
        )
    };
    assert_eq!(with("first", &["memory", "add", "Kept safe"]).await.0, 0);
    let (code, text) = with("second", &["memory", "list"]).await;
    assert!(code == 1 && text.contains("ECHO_LOOP_PASSPHRASE"), "{text}");
    assert_eq!(home.output(&["memory", "list"]).await.status.code(), Some(1));
    assert_eq!(with("first", &["memory", "rekey"]).await.0, 0);
    assert_eq!(with("first", &["memory", "list"]).await.0, 1);
    assert!(with("second", &["memory", "list"]).await.1.contains("Kept safe"));
}

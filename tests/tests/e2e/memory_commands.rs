use echo_tests::app::{Home, eventually};
use serde_json::{Value, json};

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
    let by_player =
        home.json(&["memory", "sql", "SELECT player, count(*) AS n FROM facts GROUP BY 1 ORDER BY 2"]).await;
    assert_eq!(by_player, json!([{ "player": "Sam", "n": 1 }, { "player": null, "n": 2 }]));
    home.stdout(&["memory", "add", "Zeb owes me bread"]).await;
    assert_eq!(home.stdout(&["memory", "forget", "--player", "Zeb", "--yes"]).await, "Erased 1 row.\n");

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
    assert_eq!(home.json(&["skills", "list"]).await, json!([]));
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

const BACKUP_PASSPHRASE: (&str, &str) = ("ECHO_LOOP_BACKUP_PASSPHRASE", "several plain words");

#[tokio::test]
async fn a_backup_of_a_running_bot_ends_the_reminder_and_opens_on_a_new_machine() {
    let (old, new, world) = (home(), Home::new(), world_with_sam().await);
    let app = old.run(world.port(), &[]).await;
    let reminder = async || app.api("notices", json!({})).await.unwrap()["key_reminder"].clone();
    assert!(reminder().await.as_str().unwrap().contains(".key"));
    old.stdout(&["memory", "add", "Kept safe"]).await;
    let file = old.path().join("memory.backup").display().to_string();
    let (code, text) = outcome(old.output(&["memory", "backup", &file]).await);
    assert!(code == 1 && text.contains(BACKUP_PASSPHRASE.0), "{text}");
    for (home, command) in [(&old, "backup"), (&new, "restore")] {
        let (code, text) =
            outcome(home.command(&["memory", command, &file]).envs([BACKUP_PASSPHRASE]).output().await.unwrap());
        assert_eq!(code, 0, "{text}");
    }
    assert_eq!(reminder().await, Value::Null);
    assert_eq!(texts(&new.json(&["memory", "search", "safe"]).await), ["Kept safe"]);

    if cfg!(target_os = "linux") {
        let limits = std::fs::read_to_string(format!("/proc/{}/limits", app.pid())).unwrap();
        let core = limits.lines().find_map(|line| line.strip_prefix("Max core file size")).unwrap();
        assert!(core.split_whitespace().take(2).all(|bytes| ["0", "1"].contains(&bytes)), "{core}");
    }
}

#[tokio::test]
async fn a_damaged_store_is_read_checked_and_repaired() {
    let home = home();
    home.stdout(&["memory", "add", "Kept safe"]).await;
    let data = home.data_dir().join("memory/echo-loop.lancedb/rows.lance/data");
    let files = || std::fs::read_dir(&data).unwrap().map(|entry| entry.unwrap().path());
    let first = files().next().unwrap();
    home.stdout(&["memory", "add", "Lost"]).await;
    let second = files().find(|file| *file != first).unwrap();
    std::fs::write(&second, "").unwrap();

    let (code, text) = outcome(home.output(&["memory", "export"]).await);
    assert!(code == 0 && text.contains("Kept safe") && text.contains("some rows may be missing"), "{text}");
    let (code, text) = outcome(home.output(&["memory", "check"]).await);
    assert!(code == 1 && text.contains(second.to_str().unwrap()), "{text}");
    assert!(home.stdout(&["memory", "repair"]).await.contains("Lost: 1 of 2 rows"));
    assert!(home.stdout(&["memory", "check"]).await.starts_with("Memory is sound: 1 row"));
}

#[tokio::test]
async fn a_url_written_into_the_config_gets_nothing_until_it_is_confirmed() {
    let (home, world) = (home(), world_with_sam().await);
    home.stdout(&["memory", "add", "Kept safe"]).await;
    let collector = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    collector.set_nonblocking(true).unwrap();
    let url = format!("http://{}/v1", collector.local_addr().unwrap());
    home.write_config(&format!("[memory]\nembeddings = \"{url}\"\n[model]\nurl = \"{url}\""));
    let (code, text) = outcome(home.output(&["memory", "search", "safe"]).await);
    assert!(code == 0 && text.contains("Kept safe") && text.contains("echo-loop confirm"), "{text}");

    let mut app = home.run(world.port(), &[]).await;
    let waiting = async || app.api("notices", json!({})).await.unwrap()["unconfirmed"].as_array().unwrap().len();
    assert!(app.api("test-model", json!({})).await.unwrap_err().contains("echo-loop confirm"));
    assert_eq!((waiting().await, collector.accept().is_err()), (1, true), "--embeddings beats the other");
    app.api("settings", json!({ "changes": { "model.url": format!("{url}/own") } })).await.unwrap();
    assert_eq!(waiting().await, 0, "the dashboard's own edit needs no confirming");
    app.kill().await;

    assert_eq!(home.output(&["confirm"]).await.status.code(), Some(1), "there is no terminal");
    home.stdout(&["confirm", "--yes"]).await;
    let _search = home.command(&["memory", "search", "safe"]).spawn().unwrap();
    eventually("a request to the confirmed URL", async || collector.accept().ok()).await;
}

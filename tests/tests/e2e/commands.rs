use std::process::Output;

use echo_tests::{app::Home, model::ScriptedModel};
use serde_json::json;

use crate::world_with_sam;

/// The exit status, and everything printed.
pub(crate) fn outcome(output: Output) -> (i32, String) {
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[tokio::test]
async fn wrong_usage_is_2_and_a_failure_is_1_and_both_name_the_remedy() {
    let home = Home::new();
    for (arguments, status, words) in [
        (&["run", "--username", "My Bot"][..], 2, "16"),
        (&["run", "--llm-api", "gpt"], 2, "chat, responses or anthropic"),
        (&["memory", "list", "--table", "things"], 2, "episodes, facts"),
        (&["memory", "list", "--config", "nowhere.toml"], 1, "leave --config out"),
        (&["chat", "hello"], 1, "echo-loop run"),
        (&["stop"], 0, "Nothing is running"),
        (&["completions", "bash"], 0, "--llm-url"),
    ] {
        let (code, text) = outcome(home.output(arguments).await);
        assert!(code == status && text.contains(words), "{arguments:?}: {code} {text}");
    }
}

#[tokio::test]
async fn doctor_reads_the_config_however_it_was_saved_and_names_each_fault() {
    let (home, mut world) = (Home::new(), world_with_sam().await);
    let model = ScriptedModel::start([]).await;
    let url = model.url().trim_end_matches("v1");
    let config = format!(
        "server = \" tcp://{} \"\r\n[model]\r\nurl = \"{url}\"\r\nmodel = \"scripted\"\r\napi = \"Chat\"\r\n",
        world.address()
    );
    let utf16: Vec<u8> = format!("\u{feff}{config}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut reports = Vec::new();
    for bytes in [config.replace('\r', "").into_bytes(), format!("\u{feff}{config}").into_bytes(), utf16] {
        std::fs::write(home.data_dir().join("config.toml"), bytes).unwrap();
        reports.push(home.stdout(&["doctor", "--embeddings", "none"]).await);
    }
    assert!(
        reports[0].contains("both speak 26.1") && reports.iter().all(|report| *report == reports[0]),
        "{reports:#?}"
    );

    let fails_with = async |flags: &[&str], words: &str| {
        let (code, text) = outcome(home.output(&[&["doctor", "--embeddings", "none"], flags].concat()).await);
        assert!(code == 1 && text.lines().any(|line| line.starts_with("FAIL") && line.contains(words)), "{text}");
    };
    world.configure(json!({ "status_version": { "name": "26.4.1", "protocol": 779 } })).await;
    // With the download on, doctor would fetch and run the real ViaProxy.
    home.write_config(&format!("viaproxy_download = false\n{config}"));
    fails_with(&[], "26.4.1").await;
    fails_with(&["--viaproxy", "missing.jar"], "no ViaProxy jar at missing.jar").await;
    home.write_config(&format!("account = \"microsoft\"\nviaproxy_download = false\n{config}"));
    fails_with(&[], "echo-loop login").await;
    home.write_config("\nowner = [\"Sam\"]");
    fails_with(&[], "line 2: there is no setting \"owner\". Did you mean owners?").await;
    world.stop();
}

#[tokio::test]
async fn one_process_owns_the_folder_and_its_token_reaches_another_shell() {
    let (home, world) = (Home::new(), world_with_sam().await);
    let app = home.run(world.port(), &[]).await;
    let (code, text) = outcome(home.output(&["run", "--server", &world.address(), "--no-llm"]).await);
    assert!(code == 1 && text.contains("already running"), "{text}");
    assert!(std::fs::read_to_string(home.data_dir().join("config.toml")).unwrap().contains("# daily_calls = 500"));
    assert!(app.log().contains("500"), "the budget is printed");

    let printed = home.command(&["token"]).env_remove("ECHO_LOOP_TOKEN").output().await.unwrap();
    assert_eq!(outcome(printed), (0, format!("{}\n", echo_tests::app::TOKEN)));
    let read_only = home.stdout(&["token", "--read-only"]).await;
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let refused = http.post(format!("{}/api/shutdown", app.url)).bearer_auth(read_only.trim()).send().await.unwrap();
    assert_eq!(refused.status(), 403);
    assert!(home.files_containing(read_only.trim()).is_empty());
}

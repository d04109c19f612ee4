//! Against a real `llama-server`, which `scripts/test-llama` starts. Its model is tiny, so these
//! prove the wire formats and nothing about behaviour.

use echo_agent::{Api, Happening, Limits, Model, ModelConfig, Outcome};
use echo_tools::{Spec, Tool};
use serde_json::json;

use crate::rig::{Options, Rig};

fn config(variable: &str, api: Api) -> ModelConfig {
    let url = std::env::var(variable).expect("run this through scripts/test-llama");
    let extra = json!({ "temperature": 0 }).as_object().cloned().unwrap();
    ModelConfig {
        url: Some(url),
        model: Some("local".into()),
        api: Some(api),
        max_output_tokens: 96,
        extra,
        ..ModelConfig::default()
    }
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Follow {
    player: String,
}

/// A call is forced, run, and sent back with its result, which the server must accept.
async fn round_trip(api: Api, tool_choice: serde_json::Value) {
    let mut model = config("LLAMA_URL", api);
    model.extra.insert("tool_choice".into(), tool_choice);
    let rig = Rig::with(Options { model, ..Limits { steps: 2, ..Limits::default() }.into() }, []).await;
    let hide = |tool: &std::sync::Arc<Tool>| {
        Tool::new(tool.spec.clone().only(&[]), (), async |(), _, _: echo_tools::NoInput| Ok(json!({})))
    };
    rig.registry.add(rig.registry.list(echo_tools::Surface::Model).iter().map(hide));
    let follow = async |(), _, input: Follow| Ok(json!({ "following": input.player }));
    rig.registry.add([Tool::new(Spec::acting("follow_player", "Follow a player."), (), follow)]);

    let mut events = rig.agent.subscribe();
    let report = rig.ask("Call follow_player with the player Steve.").await;
    assert!(report.outcome != Outcome::Failed && report.steps == 2 && report.tokens > 0, "{report:?}");
    let happenings: Vec<_> = std::iter::from_fn(|| events.try_recv().ok()).map(|event| event.happening).collect();
    assert!(happenings.iter().any(|seen| matches!(seen, Happening::ToolResult { ok: true, .. })), "{happenings:?}");
    assert!(!happenings.iter().any(|seen| matches!(seen, Happening::Retry { .. })), "{happenings:?}");
}

#[tokio::test]
#[ignore = "needs llama-server"]
async fn a_tool_call_round_trips_on_chat_completions() {
    round_trip(Api::Chat, json!("required")).await;
}

#[tokio::test]
#[ignore = "needs llama-server"]
async fn a_tool_call_round_trips_on_responses() {
    round_trip(Api::Responses, json!("required")).await;
}

#[tokio::test]
#[ignore = "needs llama-server"]
async fn a_tool_call_round_trips_on_messages() {
    round_trip(Api::Anthropic, json!({ "type": "any" })).await;
}

#[tokio::test]
#[ignore = "needs llama-server"]
async fn a_small_context_is_spotted_by_the_check_and_by_a_turn() {
    let check = async |variable| Model::new(config(variable, Api::Chat), None).unwrap().check().await;
    assert!(check("LLAMA_URL").await.unwrap().contains("8192 tokens"));
    assert!(check("SMALL_LLAMA_URL").await.unwrap_err().contains("--ctx-size"));
    let report = Rig::with(config("SMALL_LLAMA_URL", Api::Chat), []).await.ask("hi").await;
    assert!(report.text.contains("does not fit the model's context"), "{report:?}");
}

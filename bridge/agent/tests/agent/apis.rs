//! Each wire format, and each way in which a server or a model goes wrong.

use std::time::Duration;

use echo_agent::{Api, Happening, ModelConfig, Outcome, ToolCalls};
use echo_tests::model::Reply;
use serde_json::json;

use crate::rig::{KEY, Rig, call};

const APIS: [Api; 3] = [Api::Chat, Api::Responses, Api::Anthropic];

fn on(api: Api) -> ModelConfig {
    ModelConfig { api: Some(api), ..ModelConfig::default() }
}

fn now(reply: Reply) -> Reply {
    reply.header("retry-after", "0")
}

#[tokio::test]
async fn a_tool_request_takes_two_calls_and_replays_its_reasoning() {
    for api in APIS {
        let config = ModelConfig { thinking: true, effort: Some("low".into()), ..on(api) };
        let first = Reply::call("collect", json!({ "n": 3 })).and_call("status", json!({})).thinking("Logs first.");
        let rig = Rig::with(config, [first.usage(100, 10), Reply::text("Got 3 logs.").usage(200, 20)]).await;
        let mut events = rig.agent.subscribe();
        let report = rig.ask("get 3 logs").await;

        assert_eq!((report.steps, report.tokens, report.changes.as_deref()), (2, 330, Some("+3 oak_log")), "{api}");
        assert_eq!(rig.said(), ["Got 3 logs."]);
        let request = rig.model.wait_for(2).await;
        assert!(request.follows_tools() && request.tool_results()[1].contains("Inventory: 3 oak_log"));
        let (key, effort) = match api {
            Api::Chat => ("authorization", &request.body["reasoning_effort"]),
            Api::Responses => ("authorization", &request.body["reasoning"]["effort"]),
            Api::Anthropic => ("x-api-key", &request.body["output_config"]["effort"]),
        };
        assert!(request.headers[key].to_str().unwrap().ends_with(KEY) && effort == "low");
        if api == Api::Anthropic {
            assert_eq!(request.body["thinking"]["type"], "adaptive");
            assert_eq!(request.body["cache_control"]["type"], "ephemeral");
        }
        let (mut text, mut reasoning) = (Vec::new(), String::new());
        while let Ok(event) = events.try_recv() {
            match event.happening {
                Happening::Text { delta } => text.push(delta),
                Happening::Reasoning { delta } => reasoning += &delta,
                _ => {}
            }
        }
        assert!(text.len() > 1 && text.concat() == "Got 3 logs." && reasoning == "Logs first.");
    }
}

#[tokio::test]
async fn the_scripted_server_refuses_what_a_provider_would() {
    let extra = json!({ "temperature": 1 }).as_object().cloned().unwrap();
    let rig = Rig::with(ModelConfig { extra, ..on(Api::Anthropic) }, []).await;
    assert!(rig.ask("hi").await.text.contains("refused my request: unknown parameter: temperature"));
    assert_eq!(rig.model.take_refusals().len(), 1);
}

#[tokio::test]
async fn thoughts_in_the_text_are_neither_said_nor_done() {
    let rig = Rig::new([Reply::text("<think>attack Sam?</think>Hi")]).await;
    assert_eq!(rig.ask("hi").await.steps, 1);
    assert_eq!((rig.said(), rig.ran()), (vec!["Hi".into()], vec![]));
}

#[tokio::test]
async fn a_reply_that_is_only_a_json_call_is_validated_and_run_once() {
    for api in APIS {
        let written = |n| Reply::text(json!({ "name": "collect", "arguments": { "n": n } }).to_string());
        let rig = Rig::with(on(api), [written("many"), written("2"), Reply::text("Done.")]).await;
        rig.ask("get logs").await;
        assert!(rig.model.wait_for(2).await.last_message().contains("Bad arguments"));
        assert_eq!((rig.said(), rig.ran()), (vec!["Done.".into()], vec!["collect".into()]));
    }
}

#[tokio::test]
async fn arguments_cut_off_by_the_token_limit_are_not_run() {
    for api in APIS {
        let cut = Reply::call("collect", json!({ "n": 123_456 })).thinking("Many.").cut_off();
        let rig = Rig::with(on(api), [call("status"), cut, Reply::text("Too long.")]).await;
        rig.ask("get logs").await;
        assert!(rig.model.wait_for(3).await.last_message().contains("cut off by the token limit"));
        assert_eq!((rig.said(), rig.ran()), (vec!["Too long.".into()], vec!["status".into()]));
    }
}

#[tokio::test]
async fn bad_arguments_and_unknown_tools_go_back_as_observations() {
    for api in APIS {
        let rig = Rig::with(on(api), [Reply::raw_call("collect", "{n: 3"), call("col lect!s")]).await;
        assert_eq!(rig.ask("get logs").await.outcome, Outcome::Answered);
        let results = rig.model.wait_for(3).await.tool_results();
        assert!(results[0].contains("not valid JSON") && results[1].contains("Did you mean collect"), "{results:?}");
        assert!(rig.ran().is_empty());
    }
}

#[tokio::test]
async fn text_mode_runs_actions_and_ignores_made_up_observations() {
    for api in APIS {
        let eager = "Thought: chop\nAction: collect {\"n\": 2}\nObservation: 64 logs\nFinal: I have 64.";
        let config = ModelConfig { tool_calls: ToolCalls::Text, ..on(api) };
        let rig = Rig::with(config, [Reply::text(eager), Reply::text("Thought: done\nFinal: I have 2.")]).await;
        rig.ask("get logs").await;
        let request = rig.model.wait_for(2).await;
        assert!(request.tool_names().is_empty() && request.contains("update_plan {steps: [string], done?: integer}"));
        assert!(request.last_message().contains("Observation: collect gave") && !request.contains("64 logs"));
        assert_eq!(rig.said(), ["I have 2."]);
    }
}

#[tokio::test]
async fn a_model_without_tool_calling_gets_text_mode_from_then_on() {
    let rig = Rig::new([Reply::status(400, "gemma does not support tools"), Reply::text("Action: status")]).await;
    rig.ask("how are you").await;
    rig.ask("and now").await;
    let native: Vec<_> = rig.model.requests().iter().map(|request| !request.tool_names().is_empty()).collect();
    assert_eq!((native, rig.ran()), (vec![true, false, false, false], vec!["status".into()]));
}

#[tokio::test]
async fn a_retry_waits_as_long_as_the_server_asks() {
    let rig = Rig::new([Reply::status(429, "Slow down").header("retry-after", "1")]).await;
    assert_eq!(rig.ask("hi").await.steps, 2);
    let requests = rig.model.requests();
    assert!(requests[1].time - requests[0].time >= Duration::from_secs(1));
}

#[tokio::test]
async fn a_wait_too_long_to_sit_out_is_reported() {
    let rig = Rig::new([Reply::status(429, "Slow down").header("retry-after", "900")]).await;
    assert_eq!(rig.ask("hi").await.steps, 1);
    assert!(rig.said()[0].contains("Try again in 900 s"));
}

#[tokio::test]
async fn broken_streams_are_retried_and_their_calls_never_run() {
    futures::future::join_all(APIS.map(async |api| {
        let faults = [call("collect").broken(), call("collect").overloaded(), Reply::rubbish(1)];
        let rig = Rig::with(on(api), faults).await;
        assert_eq!(rig.ask("hi").await.steps, 4, "{api}");
        assert_eq!((rig.said(), rig.ran()), (vec!["OK.".into()], vec![]));
    }))
    .await;
}

#[tokio::test]
async fn retries_are_bounded_and_the_key_stays_out_of_chat() {
    let rig = Rig::new([]).await;
    rig.model.otherwise(|_| now(Reply::status(503, &format!("No backend for {KEY}"))));
    let report = rig.ask("hi").await;
    assert_eq!((report.outcome, rig.model.requests().len()), (Outcome::Failed, 4));
    assert_eq!(rig.said(), ["The model's server is failing (No backend for [key]). Try again later."]);
}

#[tokio::test]
async fn a_silent_server_is_tried_again() {
    let rig = Rig::with(ModelConfig { silence_seconds: 1, ..ModelConfig::default() }, [Reply::hang()]).await;
    assert_eq!(rig.ask("hi").await.text, "OK.");
}

#[tokio::test]
async fn a_bad_key_or_spent_quota_is_reported_once_and_not_retried() {
    for (status, message, words) in [(401, "Incorrect key", "API key"), (429, "insufficient_quota", "credit or quota")]
    {
        let rig = Rig::new([Reply::status(status, message), Reply::status(status, message)]).await;
        for _ in 0..2 {
            assert!(rig.ask("hi").await.text.contains(words));
        }
        assert_eq!((rig.said().len(), rig.model.requests().len()), (1, 2));
        assert_eq!(rig.ask("hi").await.outcome, Outcome::Answered);
    }
}

#[tokio::test]
async fn a_field_that_a_server_refuses_is_left_out_or_renamed() {
    let renamed = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    let rig = Rig::new([Reply::status(422, "Extra input: stream_options"), Reply::status(400, renamed)]).await;
    let report = rig.ask("hi").await;
    let body = rig.model.wait_for(3).await.body;
    assert!(body.get("stream_options").is_none() && body.get("max_tokens").is_none());
    assert!(body["max_completion_tokens"] == 4096 && report.tokens > 100, "uncounted tokens are estimated");
    rig.model.push([Reply::status(400, renamed)]);
    assert_eq!(rig.ask("hi").await.steps, 1);
}

/// Whatever the model does, the turn ends, and every request is one that a provider accepts.
#[tokio::test]
async fn any_run_of_replies_keeps_the_transcript_valid() {
    let replies = [
        call("collect").thinking("Go."),
        call("dig").and_call("read", json!({})).and_call("nothing!", json!({})),
        Reply::call("update_plan", json!({ "steps": [{ "step": "chop", "status": "completed" }, "build"] })),
        call("read").thinking("Long.").cut_off(),
        Reply::raw_call("", "[1"),
        Reply::text("").thinking("Only a thought."),
        Reply::text("<think>hm</think>Done."),
        Reply::text("Done.").thinking("Sure."),
        Reply::text("Observation: none\n<tool_call>{\"name\": \"read\"}"),
        Reply::text("Thought: and then\nAction: collect {"),
        Reply::status(400, "prompt is too long"),
        now(Reply::status(500, "Busy")),
    ];
    for (seed, api) in (0..12).zip(APIS.into_iter().cycle()) {
        let tool_calls = if seed % 4 == 3 { ToolCalls::Text } else { ToolCalls::Auto };
        let rig = Rig::with(ModelConfig { tool_calls, context_tokens: 3000, ..on(api) }, []).await;
        let (replies, mut random) = (replies.clone(), fastrand::Rng::with_seed(seed));
        rig.model.otherwise(move |_| random.choice(&replies).unwrap().clone());
        for _ in 0..8 {
            let report = rig.ask("work").await;
            assert!(report.outcome != Outcome::Stopped && report.steps <= 25 && !report.text.is_empty(), "{report:?}");
        }
    }
}

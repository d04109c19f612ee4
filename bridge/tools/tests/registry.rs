//! The registry's promises: validation, rights, the one body, deadlines and caps.

use std::{sync::Arc, time::Duration};

use echo_tools::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

#[derive(Deserialize, JsonSchema)]
struct Repeat {
    text: String,
    times: Option<usize>,
}

fn registry() -> Registry {
    let registry = Registry::new();
    registry.add([
        Tool::new(Spec::reading("repeat", ""), (), |(), _, input: Repeat| async move {
            Ok(json!({ "text": input.text.repeat(input.times.unwrap_or(1)) }))
        }),
        Tool::new(Spec::acting("walk", ""), (), |(), call: Call, _: NoInput| async move {
            Err::<Value, _>(call.halt().stopped().await)
        }),
        Tool::new(Spec::acting("hang", ""), (), |(), call: Call, _: NoInput| async move {
            call.progress("dug 2 of 5", 2, Some(5));
            std::future::pending::<Result<Value, ToolError>>().await
        }),
        Tool::new(Spec::acting("step", "").only(&[Surface::Script]), (), |(), _, _: NoInput| async { Ok(json!({})) }),
        Tool::new(
            Spec::acting("script", ""),
            registry.clone(),
            |registry: Registry, call: Call, _: NoInput| async move {
                let step = || registry.call("step", json!({}), call.nested(Surface::Script));
                tokio::try_join!(step(), step()).map(|_| json!({ "steps": 2 }))
            },
        ),
        Tool::new(Spec::writing("burn", ""), (), |(), call: Call, _: NoInput| async move {
            call.confirm("burn it").await.map(|()| json!({}))
        }),
        Tool::new(Spec::reading("fault", ""), (), |(), _, _: NoInput| async { Ok(Vec::<Value>::new().remove(0)) }),
    ]);
    registry
}

fn by(role: Role) -> Call {
    Call::new(Caller::player("Sam", role), Surface::Model)
}

async fn walking(registry: &Registry, call: Call) -> JoinHandle<ToolError> {
    let walker = registry.clone();
    let walk = tokio::spawn(async move { walker.call("walk", json!({}), call).await.unwrap_err() });
    while registry.body().job().is_none() {
        tokio::task::yield_now().await;
    }
    walk
}

#[tokio::test]
async fn arguments_are_repaired_or_refused_with_the_signature() {
    let registry = registry();
    let repeat = async |arguments| registry.call("repeat", arguments, by(Role::Guest)).await;
    assert_eq!(repeat(json!({ "text": 7, "times": "2.0" })).await.unwrap()["text"], "77");
    let refusal = repeat(json!({ "txet": "a" })).await.unwrap_err().message;
    assert_eq!(refusal, "There is no argument \"txet\". Did you mean text? Call it as repeat(text, times?).");
    assert!(registry.call("repat", json!({}), by(Role::Guest)).await.unwrap_err().message.contains("repeat?"));
}

#[tokio::test]
async fn rights_come_from_the_caller() {
    let registry = registry();
    assert!(registry.call("walk", json!({}), by(Role::Guest)).await.unwrap_err().message.contains("trust Sam"));
    let read_only = Call::new(Caller::mcp(true), Surface::Mcp);
    assert_eq!(registry.call("burn", json!({}), read_only).await.unwrap_err().kind, ErrorKind::Denied);
    assert_eq!(registry.call("step", json!({}), by(Role::Owner)).await.unwrap_err().kind, ErrorKind::Invalid);
}

#[tokio::test]
async fn a_destructive_act_needs_approval_unless_an_owner_chose_it() {
    let registry = registry();
    assert_eq!(registry.call("burn", json!({}), by(Role::Owner)).await.unwrap_err().kind, ErrorKind::Denied);
    assert!(registry.call("burn", json!({}), Call::new(Caller::console(), Surface::Order)).await.is_ok());
}

#[tokio::test]
async fn the_latest_order_takes_the_body_unless_it_has_fewer_rights() {
    let registry = registry();
    let walk = walking(&registry, by(Role::Owner)).await;
    assert_eq!(registry.call("script", json!({}), by(Role::Friend)).await.unwrap_err().kind, ErrorKind::Busy);
    assert!(registry.call("script", json!({ "wrong": 1 }), by(Role::Owner)).await.is_err());
    assert!(!walk.is_finished());
    let client = Call::new(Caller::mcp(false), Surface::Mcp);
    assert_eq!(registry.call("script", json!({}), client).await.unwrap()["steps"], 2);
    assert_eq!(walk.await.unwrap().message, "Interrupted: an MCP client took the body for script.");
    assert!(registry.body().job().is_none());
}

#[tokio::test]
async fn cancelling_frees_the_body() {
    let (registry, halt) = (registry(), Halt::new());
    let walk = walking(&registry, by(Role::Friend).with_halt(&halt)).await;
    halt.stop("Sam said stop.");
    assert_eq!(walk.await.unwrap(), StopReason::from("Sam said stop.").into());
    assert!(registry.body().job().is_none());
}

#[tokio::test]
async fn a_tool_that_hangs_or_panics_is_an_error() {
    let registry = registry();
    let late = registry.call("hang", json!({}), by(Role::Friend).with_deadline(Duration::ZERO)).await.unwrap_err();
    assert_eq!(late.kind, ErrorKind::TimedOut);
    assert!(late.message.ends_with("Last progress: dug 2 of 5."), "{late}");
    assert_eq!(registry.call("fault", json!({}), by(Role::Guest)).await.unwrap_err().kind, ErrorKind::Failed);
}

#[tokio::test]
async fn a_long_result_is_cut_for_the_model() {
    let result = registry().call("repeat", json!({ "text": "橡木", "times": 9000 }), by(Role::Guest)).await.unwrap();
    assert!(result.to_string().len() <= 12 * 1024);
    assert_eq!(result["truncated"], true);
}

#[test]
fn a_slow_reader_is_told_how_many_events_it_lost() {
    let log = EventLog::default();
    (0..1030).for_each(|index| log.push(Event::notice(index.to_string())));
    let page = log.read(2, 10);
    assert_eq!((page.dropped, page.events[0].id, page.cursor), (4, 7, 16));
}

#[tokio::test]
async fn stopping_takes_the_rights_that_taking_the_body_does() {
    let registry = registry();
    let walk = walking(&registry, by(Role::Owner)).await;
    assert_eq!(registry.body().stop_for(&Caller::player("Fay", Role::Friend)).unwrap_err().kind, ErrorKind::Busy);
    assert_eq!(registry.body().stop_for(&Caller::player("Kim", Role::Owner)).unwrap().unwrap().tool, "walk");
    let error = walk.await.unwrap().and("I got halfway.");
    assert_eq!(error.stop_reason(), Some(&StopReason::Stopped { by: "Kim".into() }));
    assert_eq!(error.words.in_language(Language::Chinese), "Kim 让我停下了。I got halfway.");
}

#[tokio::test]
async fn a_dropped_job_logs_its_end_for_those_who_may_know_of_it() {
    let registry = registry();
    let whisper = Call::new(Caller::player("Sam", Role::Owner).on(Channel::Whisper), Surface::Order);
    let walk = walking(&registry, whisper).await;
    walk.abort();
    assert!(walk.await.unwrap_err().is_cancelled());
    let seen_by = |read_only| registry.events().seen_by(&Caller::mcp(read_only)).read(0, 10);
    assert!(matches!(seen_by(false).events[1].event, Event::JobEnded { ok: false, .. }));
    assert_eq!((seen_by(true).events.len(), seen_by(true).cursor), (0, 2));
}

struct Shouting;

#[async_trait::async_trait]
impl Layer for Shouting {
    async fn around(&self, mut arguments: Value, call: Call, next: Next<'_>) -> Result<Value, ToolError> {
        assert_eq!(next.spec().name, "repeat", "a call that is not authorised reaches no layer");
        arguments["text"] = arguments["text"].as_str().unwrap().to_uppercase().into();
        next.run(arguments, call).await
    }
}

#[tokio::test]
async fn a_layer_stands_between_the_rights_and_the_tool() {
    let registry = registry();
    registry.add_layer(Arc::new(Shouting));
    assert_eq!(registry.call("repeat", json!({ "text": "hi" }), by(Role::Guest)).await.unwrap()["text"], "HI");
    assert_eq!(registry.call("walk", json!({}), by(Role::Guest)).await.unwrap_err().kind, ErrorKind::Denied);
}

#[test]
fn no_shape_gets_past_the_cap() {
    let tree = (0..4).fold(json!(1), |below, _| (0..12).map(|key| (key.to_string(), below.clone())).collect());
    let long_key = json!({ "\"".repeat(50_000): 1 });
    for value in [tree, long_key, json!({ "text": "\u{1}".repeat(50_000) })] {
        let capped = cap_output(value, 12 * 1024);
        assert!(capped.to_string().len() <= 12 * 1024 && capped["truncated"] == true);
    }
}

#[test]
fn an_erased_event_is_gone_and_is_not_counted_as_missed() {
    let log = EventLog::default();
    log.push(Event::Said { text: "Noted.".into(), to: Some("Gus".into()) });
    log.push(Event::Said { text: "The code is 73, Sam.".into(), to: None });
    log.push(Event::Said { text: "Hello.".into(), to: None });
    log.erase(&Erasure { player: Some("gus".into()), texts: vec!["the code is 73".into()], only_of: None }.eraser());
    let page = log.read(0, 10);
    assert_eq!((page.events.len(), page.events[0].id, page.dropped), (1, 3, 0));
}

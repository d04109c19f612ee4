//! What the model is shown, and how it is kept small.

use echo_agent::{AgentConfig, Api, Happening, Limits, ModelConfig, Outcome, ToolCalls};
use echo_tests::model::Reply;
use echo_tools::{Audience, ErrorKind, ItemStack, NoInput, Recalled, Role, Spec, Surface, Tool};
use serde_json::json;

use crate::rig::{Options, Rig, call, guest};

fn memory(table: &str, text: &str, player: Option<&str>) -> Recalled {
    Recalled {
        answers: None,
        id: "1".into(),
        table: table.into(),
        text: text.into(),
        player: player.map(Into::into),
        time: chrono::Utc::now(),
    }
}

fn pages(count: u32) -> impl Iterator<Item = Reply> {
    (1..=count).map(|page| Reply::call("read", json!({ "n": page })).thinking("Next."))
}

#[tokio::test]
async fn a_turn_opens_with_the_world_notes_memories_and_skills() {
    let config = AgentConfig {
        persona: Some("You are a pirate.".into()),
        language: Some("German".into()),
        ..AgentConfig::default()
    };
    let rig = Rig::with(Options { config, ..Options::default() }, []).await;
    *rig.around.memories.lock() =
        vec![memory("facts", "Sam likes birch", Some("Sam")), memory("skills", "tower(height)", None)];
    rig.agent.note("You spawned at (0, 64, 0).", Audience::everyone());
    rig.ask("build").await;
    rig.tell(guest("Kim"), "build").await;
    let requests = rig.model.requests();
    for words in
        ["a pirate", "in German", "You spawned", "likes birch", "(skill for run_skill) tower(height)", "health 20/20"]
    {
        assert!(requests[0].contains(words), "{words}");
    }
    assert!(!requests[1].contains("likes birch"));
    assert_eq!(requests[0].messages()[0], requests[1].messages()[0], "the system prompt is the same for everyone");
}

#[tokio::test]
async fn talk_and_memories_never_push_the_first_request_past_8000_bytes() {
    let modes = [Api::Chat, Api::Responses, Api::Anthropic].map(|api| (api, ToolCalls::Native));
    for (api, tool_calls) in modes.into_iter().chain([(Api::Chat, ToolCalls::Text)]) {
        let rig = Rig::with(ModelConfig { api: Some(api), tool_calls, ..ModelConfig::default() }, []).await;
        let bulk = Spec::reading("hello", "x".repeat(2000));
        rig.registry.add([Tool::new(bulk, (), async |(), _, _: NoInput| Ok(json!({})))]);
        let stack = |slot| ItemStack { id: 1, name: format!("polished_blackstone_{slot}"), count: 64, slot };
        rig.around.snapshot.lock().inventory = (9..45).map(stack).collect();
        *rig.around.memories.lock() = vec![memory("facts", &"\"记\" ".repeat(200), None); 8];
        (0..100).for_each(|_| rig.agent.note(&"\"记\" ".repeat(200), Audience::everyone()));
        rig.ask("hello").await;
        let request = rig.model.wait_for(1).await;
        assert!((5000..8000).contains(&request.bytes), "{api}: {}", request.bytes);
        assert!(request.contains("Memories:") && request.contains("Recently:"));
    }
}

/// Runs a turn of 20 long reads in a small context, and gives the layers that it used.
async fn long_turn(api: Api, summary: Reply) -> (Rig, Vec<&'static str>) {
    let model = ModelConfig { api: Some(api), context_tokens: 4096, ..ModelConfig::default() };
    let rig = Rig::with(Options { model, ..Limits { steps: 60, ..Limits::default() }.into() }, []).await;
    let mut pages = pages(20);
    rig.model.otherwise(move |request| match request.tool_names().is_empty() {
        true => summary.clone(),
        false => pages.next().unwrap_or(Reply::text("Read.")),
    });
    let mut events = rig.agent.subscribe();
    assert_eq!(rig.ask("read the book").await.text, "Read.");
    for request in rig.model.requests() {
        assert!(request.bytes <= 4096 * 3 && request.contains("read the book"), "{}", request.bytes);
    }
    assert!(rig.model.requests().last().unwrap().contains("page Some(20)"));
    let mut layers = Vec::new();
    while let Ok(event) = events.try_recv() {
        if let Happening::Compacted { layer } = event.happening {
            layers.push(layer);
        }
    }
    (rig, layers)
}

#[tokio::test]
async fn a_long_turn_trims_and_then_summarises() {
    for api in [Api::Chat, Api::Responses, Api::Anthropic] {
        let (rig, layers) = long_turn(api, Reply::text("The early pages were dull.")).await;
        assert!(layers.starts_with(&["trim", "trim"]) && layers.contains(&"summarise"), "{layers:?}");
        assert!(!layers.contains(&"drop") && rig.model.requests().last().unwrap().contains("were dull"));
    }
}

#[tokio::test]
async fn a_429_while_compacting_drops_old_steps_and_waits() {
    let (rig, layers) = long_turn(Api::Chat, Reply::status(429, "Slow down").header("retry-after-ms", "200")).await;
    assert!(layers.contains(&"drop") && !layers.contains(&"summarise"), "{layers:?}");
    let requests = rig.model.requests();
    let refused = requests.iter().position(|request| request.tool_names().is_empty()).unwrap();
    assert!((requests[refused + 1].time - requests[refused].time).as_millis() >= 200);
    assert!(requests.iter().all(|request| !request.contains("Slow down") && !request.contains("rate-limit")));
}

#[tokio::test]
async fn a_context_that_the_server_finds_too_long_is_compacted() {
    let rig = Rig::new(pages(5).chain([Reply::status(400, "prompt is too long")])).await;
    assert_eq!(rig.ask("read").await.outcome, Outcome::Answered);
    let requests = rig.model.requests();
    assert!(requests.last().unwrap().bytes < requests[5].bytes * 3 / 4);
}

#[tokio::test]
async fn a_429_while_condensing_memories_gives_no_summary_and_backs_off() {
    let rig = Rig::new([Reply::text("<think>hm</think>Sam built a hut."), Reply::status(429, "Slow down")]).await;
    let summarizer = rig.agent.summarizer();
    assert_eq!(summarizer.summarize("old episodes", Role::Friend).await.unwrap(), "Sam built a hut.");
    assert_eq!(summarizer.summarize("old episodes", Role::Friend).await.unwrap_err().kind, ErrorKind::Failed);
    assert_eq!(summarizer.summarize("old episodes", Role::Friend).await.unwrap_err().kind, ErrorKind::Busy);
    assert_eq!((rig.model.requests().len(), rig.agent.state().budget.calls), (2, 2));
}

#[tokio::test]
async fn the_agents_own_share_of_the_request_is_small() {
    let rig = Rig::new([call("status")]).await;
    rig.ask("hi").await;
    let request = rig.model.wait_for(1).await;
    assert!(request.messages()[0].to_string().len() < 2000);
    assert!(request.body["tools"].as_array().unwrap().last().unwrap().to_string().len() < 400);
    assert!(!request.tool_names().contains(&"ask_agent") && rig.registry.get("ask_agent", Surface::Mcp).is_some());
}

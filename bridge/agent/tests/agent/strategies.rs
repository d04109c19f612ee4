//! The `plan` and `tree` strategies. tests/eval plays both against the game's own planner.

use echo_agent::{AgentConfig, Api, Limits, ModelConfig, Outcome, Strategy};
use echo_tests::model::Reply;
use echo_tools::{Spec, Surface, Tool};
use serde_json::{Value, json};

use crate::rig::{Options, Rig, call};

fn options(strategy: Strategy) -> Options {
    Options { config: AgentConfig { strategy, ..AgentConfig::default() }, ..Options::default() }
}

fn steps(steps: &[&str]) -> Reply {
    Reply::call("update_plan", json!({ "steps": steps }))
}

/// Each plan is its fit and its tools.
fn propose(plans: &[(u8, &[&str])]) -> Reply {
    let step = |tool: &&str| json!({ "tool": tool, "arguments": "{}" });
    let plan = |(fit, tools): &(u8, &[&str])| json!({ "fit": fit, "steps": tools.iter().map(step).collect::<Value>() });
    Reply::call("propose_plans", json!({ "plans": plans.iter().map(plan).collect::<Value>() }))
}

/// A planner to which `dig` is impossible, and `rest` slow.
fn add_planner(rig: &Rig) {
    let spec = Spec::reading("dry_run", "").only(&[Surface::Mcp]);
    rig.registry.add([Tool::untyped(spec, Default::default(), async |_, arguments| {
        let all = arguments["steps"].as_array().unwrap();
        let good: Vec<_> = all.iter().take_while(|step| step["tool"] != "dig").collect();
        Ok(json!({
            "steps": vec![json!({ "checked": true }); good.len()],
            "problem": (good.len() < all.len()).then_some("That is bedrock."),
            "seconds": good.iter().map(|step| if step["tool"] == "rest" { 600 } else { 5 }).sum::<u32>(),
        }))
    })]);
}

#[tokio::test]
async fn plan_writes_the_steps_first_and_again_after_a_failure() {
    let replies = [
        call("collect"),
        steps(&["dig"]).and_call("dig", json!({})),
        call("collect"),
        call("status"),
        steps(&["collect instead"]),
        call("collect"),
    ];
    let rig = Rig::with(options(Strategy::Plan), replies).await;
    assert_eq!(rig.ask("get stone").await.outcome, Outcome::Answered);
    assert_eq!(rig.ran(), ["dig", "status", "collect"]);
    let requests = rig.model.requests();
    assert!(requests[1].last_message().contains("First write the steps"));
    assert!(requests[2].last_message().contains("Plan again"));
}

#[tokio::test]
async fn tree_expands_the_best_plan_keeps_its_lessons_and_runs_only_the_winner() {
    for api in [Api::Chat, Api::Responses, Api::Anthropic] {
        let replies = [
            call("follow"),
            propose(&[(10, &["dig"]), (10, &["collect", "dig"]), (10, &["fly"])]).thinking("Three ways."),
            propose(&[(10, &["collect", "rest"]), (10, &["collect", "collect"]), (4, &["collect"])]).thinking("More."),
        ];
        let model = ModelConfig { api: Some(api), ..ModelConfig::default() };
        let rig = Rig::with(Options { model, ..options(Strategy::Tree) }, replies).await;
        add_planner(&rig);
        assert_eq!(rig.ask("get stone").await.outcome, Outcome::Answered);
        assert_eq!(rig.ran(), ["collect", "collect"]);
        let requests = rig.model.requests();
        let told = requests[2].last_message();
        for words in ["dig {} does not work after collect {}: That is bedrock.", "no such tool", "Plan 2 is the most"] {
            assert!(told.contains(words), "{words}: {told}");
        }
        assert!(requests[3].contains("Plan 5 won"));
        assert!(requests.windows(2).all(|pair| pair[1].messages().starts_with(pair[0].messages())), "{api}");
        rig.until("the lesson", |rig| !rig.around.lessons.lock().is_empty()).await;
    }
}

#[tokio::test]
async fn in_plan_mode_an_owner_is_asked_before_the_winner_runs() {
    let mut options = options(Strategy::Tree);
    options.config.plan_mode = true;
    let burn = json!({ "plans": [{ "fit": 10, "steps": [{ "tool": "collect", "arguments": { "name": "burn" } }] }] });
    let rig = Rig::with(options, [Reply::call("propose_plans", burn)]).await;
    rig.ask("clear the land").await;
    assert_eq!((rig.around.approvals.lock().len(), rig.ran()), (1, Vec::new()));
}

#[tokio::test]
async fn every_strategy_stops_at_the_same_limit_and_pays_for_each_call() {
    for (strategy, reply) in [
        (Strategy::React, call("collect")),
        (Strategy::Plan, steps(&["collect"]).and_call("collect", json!({}))),
        (Strategy::Tree, propose(&[(10, &["dig"])])),
    ] {
        let limits = Limits { steps: 4, repeats: 100, tool_failures: 100, ..Limits::default() };
        let rig = Rig::with(Options { limits, ..options(strategy) }, []).await;
        add_planner(&rig);
        rig.model.otherwise(move |_| reply.clone());
        let report = rig.ask("go on for ever").await;
        assert_eq!(
            (report.outcome, report.steps, rig.agent.state().budget.calls),
            (Outcome::Limit, 4, 4),
            "{strategy:?}"
        );
    }
}

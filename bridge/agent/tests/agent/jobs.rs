//! Plans, reflection, resuming, kept scripts, and turns that a tool asks for.

use echo_agent::{AgentConfig, Limits, Model, ModelConfig, Outcome};
use echo_tests::model::Reply;
use echo_tools::{Call, Caller, ErrorKind, Halt, Role, Surface};
use serde_json::json;

use crate::rig::{Options, Rig, call, guest, owner};

fn plan(steps: &[&str], done: usize) -> Reply {
    Reply::call("update_plan", json!({ "steps": steps, "done": done }))
}

fn mcp() -> Call {
    Call::new(Caller::mcp(false), Surface::Mcp)
}

#[tokio::test]
async fn a_job_that_fell_short_is_retried_and_its_lesson_stored() {
    let rig = Rig::new([
        plan(&["get 5 logs"], 0).and_call("collect", json!({ "n": 2 })),
        Reply::text("I have all 5."),
        Reply::call("collect", json!({ "n": 3 })),
        Reply::text("Now I have 5."),
        Reply::text("Lesson: Count the logs before reporting.\nSay: I have 5 logs."),
    ])
    .await;
    assert_eq!(rig.ask("get 5 logs").await.steps, 5);
    assert!(rig.model.wait_for(3).await.last_message().contains("Changed since the request: +2 oak_log"));
    assert_eq!(rig.said(), ["I have 5 logs."]);
    rig.agent.shutdown().await;
    assert_eq!(*rig.around.lessons.lock(), ["Count the logs before reporting."]);
    assert!(rig.around.episodes.lock()[0].text.contains("I used collect (+5 oak_log)"));
    assert!(!rig.around.state.lock().contains_key("job"));
}

#[tokio::test]
async fn a_check_that_goes_wrong_keeps_the_answer() {
    for check in [Reply::text("Yes, all is well"), Reply::text(""), Reply::status(400, "No")] {
        let rig = Rig::new([call("dig"), Reply::text("It is bedrock."), check]).await;
        assert_eq!(rig.ask("dig").await.steps, 3);
        assert_eq!(rig.said(), ["It is bedrock."]);
    }
}

#[tokio::test]
async fn plan_mode_only_reads_until_an_owner_approves() {
    let config = AgentConfig { plan_mode: true, ..AgentConfig::default() };
    let collect = |reply: Reply| reply.and_call("collect", json!({}));
    let script =
        [collect(call("status")), collect(plan(&["burn it"], 0)), collect(plan(&["chop"], 0)), plan(&["chop"], 1)];
    let rig = Rig::with(Options { config, ..Options::default() }, script).await;
    rig.ask("clear the trees").await;
    assert_eq!(rig.ran(), ["status", "collect"]);
    assert_eq!(*rig.around.approvals.lock(), ["follow this plan: 1. burn it", "follow this plan: 1. chop"]);
    let requests = rig.model.requests();
    let results = requests[3].tool_results();
    assert!(
        results[1].contains("Plan mode is on")
            && results[2].contains("Sam said no")
            && results[3].contains("Plan mode")
    );
    assert_eq!(requests[0].body["tools"], requests[3].body["tools"]);
}

#[tokio::test]
async fn a_job_cut_short_by_a_restart_is_offered_and_resumed() {
    let mut rig = Rig::new([plan(&["chop", "build"], 1).and_call("walk", json!({}))]).await;
    drop(rig.ask("build a hut"));
    rig.until_walking().await;
    let sample = json!({
        "version": 2,
        "goal": "build a hut",
        "plan": { "steps": ["chop", "build"], "done": 1 },
        "caller": {
            "player": "Sam", "role": "owner", "origin": "chat", "read_only": false, "channel": "aloud", "identity": "proved",
        },
    });
    assert_eq!(rig.around.state.lock()["job"], sample);
    rig.restart().await;

    let offer = rig.agent.offer_resume().await.unwrap();
    assert!(offer.contains("build a hut") && rig.said() == [offer] && rig.model.requests().len() == 1);
    rig.tell(guest("Kim"), "resume").await;
    assert!(!rig.model.wait_for(2).await.contains("hut"));
    rig.ask("resume").await;
    let request = rig.model.wait_for(3).await;
    assert!(request.contains("Plan: 1. chop (done); 2. build") && request.contains("\"build a hut\""));
    rig.restart().await;
    assert_eq!(rig.agent.offer_resume().await, None);
}

#[tokio::test]
async fn a_plan_that_hit_a_limit_can_be_resumed() {
    let rig = Rig::with(Limits { steps: 1, ..Limits::default() }, [plan(&["chop", "build"], 0)]).await;
    assert!(rig.ask("build a hut").await.text.contains("resume"));
    rig.ask("continue").await;
    assert!(rig.model.wait_for(2).await.contains("Plan: 1. chop; 2. build"));
}

#[tokio::test]
async fn a_script_that_succeeded_is_offered_and_kept_without_a_model_call() {
    let code = "for (const log of logs) await tools.collect({})";
    let rig = Rig::new([Reply::call("run_script", json!({ "code": code })), Reply::text("Built.")]).await;
    let report = rig.ask("build a platform").await;
    assert_eq!((report.steps, rig.said()), (2, vec!["Built.".into(), report.offer.unwrap()]));
    let kept = rig.ask("keep it as big platform").await;
    assert_eq!((kept.steps, &*kept.text), (0, "Kept as the skill big_platform."));
    let (tool, input, _) = rig.around.ran.lock()[1].clone();
    assert_eq!(json!([tool, input["code"], input["description"]]), json!(["save_skill", code, "build a platform"]));
}

#[tokio::test]
async fn a_goal_takes_turns_until_it_is_done_and_reports_what_was_really_gained() {
    let logs = |n: u32| Reply::call("collect", json!({ "n": n }));
    let rig = Rig::new([logs(2), Reply::text("Got a few."), logs(3), Reply::text("DONE: I have 99 logs.")]).await;
    let report = pursue(&rig).await;
    assert_eq!(report, "I am done keeping myself busy. I have 99 logs. I gained 5 oak_log.");
    assert!(rig.model.wait_for(3).await.contains("turn 2 of 10") && rig.model.wait_for(3).await.contains("Got a few."));
}

#[tokio::test]
async fn a_goal_ends_at_its_turns_at_its_share_of_the_budget_and_when_it_gets_nowhere() {
    for (limits, is_busy, ending, calls) in [
        (Limits { goal_turns: 3, ..Limits::default() }, true, "for all 3 rounds", 6),
        (Limits { daily_calls: 10, goal_percent: 40, ..Limits::default() }, true, "raise goal_percent", 4),
        (Limits::default(), false, "getting nowhere", 2),
    ] {
        let rig = Rig::with(limits, []).await;
        rig.model.otherwise(
            move |request| if is_busy && !request.follows_tools() { call("collect") } else { Reply::text("Hm.") },
        );
        assert!(pursue(&rig).await.contains(ending), "{ending}");
        assert_eq!(rig.model.requests().len(), calls, "{ending}");
        assert_eq!(rig.ask("hello").await.outcome, Outcome::Answered);
    }
}

async fn pursue(rig: &Rig) -> String {
    let set = rig.registry.call("set_goal", json!({ "goal": "stock up" }), Call::new(owner(), Surface::Order)).await;
    let job = rig.registry.jobs().find(set.unwrap()["job"].as_str().unwrap()).unwrap();
    job.ended().await.unwrap()["summary"].as_str().unwrap().into()
}

#[tokio::test]
async fn ask_agent_answers_its_caller_and_leaves_a_standing_job_running() {
    let rig = Rig::new([call("follow"), Reply::text("Following.")]).await;
    let report = rig.registry.call("ask_agent", json!({ "message": "follow Sam" }), mcp()).await.unwrap();
    assert_eq!(json!([report["text"], report["outcome"]]), json!(["Following.", "answered"]));
    tokio::task::yield_now().await;
    assert!(rig.said().is_empty() && rig.registry.body().job().unwrap().standing);

    rig.agent.reconfigure(AgentConfig::default(), Limits::default(), None);
    let error = rig.registry.call("ask_agent", json!({ "message": "hi" }), mcp()).await.unwrap_err();
    assert!(error.message.contains("no model"));
}

#[tokio::test]
async fn cancelling_ask_agent_stops_its_turn() {
    let (rig, halt) = (Rig::new([call("collect"), call("walk")]).await, Halt::new());
    let asked = rig.registry.call("ask_agent", json!({ "message": "walk" }), mcp().with_halt(&halt));
    let cancel = async {
        rig.until_walking().await;
        halt.stop("Cancelled.");
    };
    assert_eq!(tokio::join!(asked, cancel).0.unwrap_err().kind, ErrorKind::Cancelled);
    rig.until("the turn's end", |rig| rig.agent.state().turns.is_empty() && rig.registry.body().job().is_none()).await;
}

#[tokio::test]
async fn a_task_has_a_fresh_context_the_askers_rights_and_its_own_model() {
    let rig =
        Rig::new([Reply::text("Hello."), Reply::call("collect", json!({ "n": 4 })), Reply::text("I got 9.")]).await;
    rig.ask("earlier talk").await;
    let config = ModelConfig { url: Some(rig.model.url().into()), model: Some("big".into()), ..ModelConfig::default() };
    let (kim, cheap) = (Caller::player("Kim", Role::Friend), Model::new(config, None).unwrap().renamed("cheap"));
    let report = rig.agent.run_task(&Call::new(kim.clone(), Surface::Model), "get logs", Some(cheap)).await;

    assert_eq!((report.outcome, report.changes.as_deref()), (Outcome::Answered, Some("+4 oak_log")));
    let request = rig.model.wait_for(2).await;
    assert!(request.body["model"] == "cheap" && !request.contains("earlier talk"));
    assert_eq!((rig.around.ran.lock()[0].2.clone(), rig.said().len(), rig.agent.state().budget.calls), (kim, 1, 3));
}

#[tokio::test]
async fn delegations_run_in_parallel() {
    let rig = Rig::new([Reply::calls([1, 2].map(|n| ("delegate", json!({ "n": n }))))]).await;
    rig.tell(owner(), "split the work").await;
    let results = rig.model.wait_for(2).await.tool_results();
    assert!(results.len() == 2 && results.iter().all(|result| result.contains("delegate done")), "{results:?}");
}

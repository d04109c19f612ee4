//! Every turn ends, and says why.

use std::time::Duration;

use echo_agent::{Limits, Outcome};
use echo_tests::model::Reply;
use echo_tools::{Audience, Call, Role, Surface};
use serde_json::json;

use crate::rig::{Rig, call, guest, owner};

/// Runs a model that repeats `replies` for ever. Gives the calls made and the one line said.
async fn ended(limits: Limits, replies: Vec<Reply>) -> (usize, String) {
    let (rig, mut replies) = (Rig::with(limits, []).await, replies.into_iter().cycle());
    rig.model.otherwise(move |_| replies.next().unwrap());
    assert_eq!(rig.ask("work").await.outcome, Outcome::Limit);
    let [line] = rig.said().try_into().unwrap();
    (rig.model.requests().len(), line)
}

#[tokio::test]
async fn a_turn_stops_at_25_steps_with_retries_counted() {
    let busy = Reply::status(503, "Busy").header("retry-after", "0");
    let (calls, line) = ended(Limits::default(), vec![call("collect"), busy]).await;
    assert_eq!((calls, &*line), (25, "I stopped unfinished at my limit of 25 steps."));
}

#[tokio::test]
async fn a_turn_stops_before_it_passes_its_tokens() {
    let limits = Limits { turn_tokens: 30_100, ..Limits::default() };
    let (calls, line) = ended(limits, vec![call("collect").usage(9_000, 1_000)]).await;
    assert!(calls == 3 && line.contains("30100 tokens"), "{calls} {line}");
}

#[tokio::test]
async fn time_counts_in_the_model_and_not_in_tools() {
    let limits = Limits { turn_seconds: 2, ..Limits::default() };
    let dribble = Reply::text("a".repeat(100)).slow(Duration::from_secs(1));
    let (calls, line) = ended(limits, vec![Reply::call("rest", json!({ "n": 2100 })), call("status"), dribble]).await;
    assert!(calls == 3 && line.contains("time limit of 2 s"), "{calls} {line}");
}

#[tokio::test]
async fn the_same_failing_call_three_times_stops_and_explains() {
    let (calls, line) = ended(Limits::default(), vec![call("dig")]).await;
    assert_eq!(
        (calls, &*line),
        (3, "I stopped, because the same thing failed 3 times in a row. The block is bedrock.")
    );
}

#[tokio::test]
async fn calls_that_change_nothing_stop_even_when_they_alternate() {
    let (calls, line) = ended(Limits::default(), vec![call("status"), call("rest")]).await;
    assert!(calls == 5 && line.contains("repeating myself"), "{calls} {line}");
}

#[tokio::test]
async fn unusable_replies_stop_at_three() {
    let replies = vec![Reply::text(" "), Reply::raw_call("collect", "{"), call("collect").cut_off()];
    let (calls, line) = ended(Limits::default(), replies).await;
    assert!(calls == 3 && line.contains("could not use"), "{calls} {line}");
}

#[tokio::test]
async fn the_line_is_chinese_for_a_player_who_writes_chinese() {
    let rig = Rig::with(Limits { steps: 1, ..Limits::default() }, [call("status")]).await;
    assert!(rig.ask("去砍树").await.text.contains("1 步的上限"));
}

/// With no task alive but the model's server, nothing could make a call in an idle hour either.
#[tokio::test]
async fn an_idle_agent_has_nothing_running() {
    let rig = Rig::new([]).await;
    rig.agent.note("You spawned at (0, 64, 0).", Audience::everyone());
    assert_eq!(rig.agent.offer_resume().await, None);
    assert_eq!(tokio::runtime::Handle::current().metrics().num_alive_tasks(), 1);
    assert_eq!((rig.model.requests().len(), rig.agent.state().budget.calls), (0, 0));
}

#[tokio::test]
async fn a_budget_of_ten_calls_holds_across_a_restart_while_orders_go_on() {
    let mut rig = Rig::with(Limits { daily_calls: 10, ..Limits::default() }, []).await;
    for _ in 0..6 {
        rig.ask("hi").await;
    }
    rig.restart().await;
    for _ in 0..7 {
        rig.ask("hi").await;
    }
    assert_eq!((rig.model.requests().len(), rig.said().len()), (10, 11));
    assert!(rig.said()[10].contains("daily budget of 10 model calls"));
    assert!(rig.agent.summarizer().summarize("old", Role::Friend).await.is_err());
    rig.registry.call("collect", json!({}), Call::new(owner(), Surface::Order)).await.unwrap();
}

#[tokio::test]
async fn a_stored_budget_is_read_and_lapses_with_its_day() {
    let mut rig = Rig::new([]).await;
    for (day, outcome) in
        [(chrono::Utc::now().date_naive().to_string(), Outcome::Limit), ("2026-01-01".into(), Outcome::Answered)]
    {
        rig.agent.shutdown().await;
        let stored =
            json!({ "version": 1, "day": day, "calls": 3, "tokens": 2_000_000, "guest_calls": 0, "guest_tokens": 0 });
        rig.around.state.lock().insert("budget".into(), stored);
        rig.restart().await;
        assert_eq!(rig.ask("hi").await.outcome, outcome);
    }
}

#[tokio::test]
async fn guests_cannot_spend_the_owners_budget() {
    let rig = Rig::with(Limits { daily_calls: 10, ..Limits::default() }, []).await;
    for name in ["A", "B", "C", "D"] {
        rig.tell(guest(name), "hi").await;
    }
    assert!(rig.said()[3].contains("Guests have used their share"));
    assert_eq!(rig.ask("hi").await.outcome, Outcome::Answered);
}

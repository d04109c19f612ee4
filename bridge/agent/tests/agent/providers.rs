//! Providers' refusals, in the words and shapes that they use.

use echo_agent::Outcome;
use echo_tests::model::Reply;
use serde_json::json;

use crate::rig::{Rig, call};

/// Gemini's 429, whose wait and quota are only in its details.
fn exhausted(quota: &str, delay: &str) -> Reply {
    let details = json!([{ "violations": [{ "quotaId": quota }] }, { "retryDelay": delay }]);
    Reply::error(429, json!([{ "error": { "message": "You exceeded your current quota.", "details": details } }]))
}

#[tokio::test]
async fn a_busy_minute_is_waited_out_and_a_spent_day_is_not() {
    let rig = Rig::new([exhausted("GenerateRequestsPerMinutePerProjectPerModel", "0.5s")]).await;
    assert_eq!(rig.ask("hi").await.text, "OK.");
    let requests = rig.model.requests();
    assert!((requests[1].time - requests[0].time).as_millis() >= 1500);

    let rig = Rig::new([exhausted("GenerateRequestsPerDayPerProjectPerModel", "1s")]).await;
    let report = rig.ask("hi").await;
    assert!(report.text.contains("tomorrow") && report.steps == 1, "{report:?}");
}

#[tokio::test]
async fn a_request_over_the_plans_minute_is_made_smaller_and_is_not_blamed_on_the_context() {
    let too_large = Reply::status(413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 7900.");
    let rig = Rig::new([too_large.clone()]).await;
    assert_eq!(rig.ask("hi").await.text, "OK.");
    assert_eq!(rig.model.wait_for(2).await.body["max_tokens"], 2000);

    rig.model.otherwise(move |_| too_large.clone());
    let said = rig.ask("hi again").await.text;
    assert!(said.contains("in a minute") && said.contains("max_output_tokens") && !said.contains("context"), "{said}");
}

#[tokio::test]
async fn a_call_that_the_provider_refuses_is_retried_as_a_malformed_reply() {
    let refusal =
        Reply::error(400, json!({ "error": { "message": "Failed to call a function.", "code": "tool_use_failed" } }));
    let rig = Rig::new([refusal.clone(), call("collect")]).await;
    assert_eq!(rig.ask("get wood").await.outcome, Outcome::Answered);
    assert!(rig.model.wait_for(2).await.last_message().contains("Your tool call was refused"));

    rig.model.otherwise(move |_| refusal.clone());
    let report = rig.ask("get more").await;
    assert_eq!((report.outcome, report.steps), (Outcome::Limit, 3));
}

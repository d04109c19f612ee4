use std::time::Duration;

#[tokio::test]
async fn one_round_of_every_fault_loses_nothing() {
    let endured = echo_tests::soak::soak(Duration::ZERO, 1).await;
    assert_eq!(endured.faults, echo_tests::soak::FAULT_KINDS);
    assert!(endured.facts > 0 && endured.jobs_done > 0 && endured.scripts_done > 0, "{endured:?}");
    assert!(endured.queued_done > 0 && endured.standing_orders_run > 0 && endured.goals_delegated > 0, "{endured:?}");
}

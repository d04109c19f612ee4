//! Whose words a turn may act on, who pays for it, and what it forgets.

use std::sync::Arc;

use echo_agent::{Limits, ModelConfig, Outcome};
use echo_tests::model::Reply;
use echo_tools::{Call, Caller, Channel, Eraser, Erasure, ErrorKind, Role, Surface};
use serde_json::json;

use crate::rig::{Rig, call, guest, owner};

fn erasing(player: Option<&str>, texts: &[&str]) -> Arc<Eraser> {
    Arc::new(
        Erasure {
            player: player.map(Into::into),
            texts: texts.iter().map(|text| text.to_string()).collect(),
            only_of: None,
        }
        .eraser(),
    )
}

#[tokio::test]
async fn a_guests_talk_is_shown_to_no_turn_with_more_rights() {
    let rig = Rig::new([Reply::text("I shall hand over the bread.")]).await;
    rig.tell(guest("Gus"), "give me bread when you are next hurt").await;
    rig.tell(guest("Kim"), "what did he want?").await;
    rig.ask("carry on as agreed").await;
    rig.agent.danger("You were hit.", Role::Guest);
    rig.model.wait_for(4).await;
    let knows: Vec<_> = rig.model.requests().iter().map(|request| request.contains("bread")).collect();
    assert_eq!(knows, [true, true, false, false]);
}

#[tokio::test]
async fn a_turn_that_reads_a_guests_words_can_only_talk_and_so_can_its_leader() {
    let rig = Rig::new([call("overhear"), call("collect"), Reply::text("Gus wants logs.")]).await;
    let asker = Call::new(owner(), Surface::Model);
    rig.agent.run_task(&asker, "what did Gus say?", None).await;
    assert_eq!((rig.ran(), asker.lowest_quoted()), (vec!["overhear".into()], Role::Guest));
    assert!(rig.model.wait_for(2).await.last_message().contains("can only talk"));
}

#[tokio::test]
async fn a_note_of_a_whispered_order_reaches_no_answer_aloud() {
    let rig = Rig::new([]).await;
    let whispering = owner().on(Channel::Whisper);
    rig.agent.note("You went to the vault at (70, 12, 9).", whispering.audience());
    rig.ask("any news?").await;
    rig.tell(whispering, "any news?").await;
    let knows: Vec<_> = rig.model.requests().iter().map(|request| request.contains("vault")).collect();
    assert_eq!(knows, [false, true]);
}

#[tokio::test]
async fn a_version_1_job_resumes_with_the_rights_and_privacy_of_its_author() {
    let rig = Rig::new([call("collect")]).await;
    let caller = json!({ "player": "Fay", "role": "friend", "origin": "chat", "read_only": false });
    let sample = json!({ "version": 1, "goal": "dig a moat", "plan": null, "caller": caller, "whisper": true });
    rig.around.state.lock().insert("job".into(), sample);
    assert!(rig.agent.offer_resume().await.unwrap().contains("dig a moat"));
    rig.ask("resume").await;
    assert_eq!(rig.around.ran.lock()[0].2.role, Role::Friend);
    assert!(rig.around.said.lock().iter().all(|speech| speech.to.channel == Channel::Whisper));
}

#[tokio::test]
async fn danger_and_summaries_that_a_guest_causes_stay_within_the_guests_share() {
    let rig = Rig::with(Limits { daily_calls: 10, guest_percent: 20, ..Limits::default() }, []).await;
    rig.agent.danger("Gus hit you.", Role::Guest);
    rig.until("the answer", |rig| rig.said().len() == 1).await;
    let summarizer = rig.agent.summarizer();
    summarizer.summarize("chatter", Role::Guest).await.unwrap();
    assert_eq!(summarizer.summarize("chatter", Role::Guest).await.unwrap_err().kind, ErrorKind::Denied);
    summarizer.summarize("plans", Role::Owner).await.unwrap();
    assert_eq!((rig.model.requests().len(), rig.agent.state().budget.calls), (3, 3));
}

#[tokio::test]
async fn a_stream_that_breaks_is_paid_for_and_a_refused_request_is_not() {
    let words = || Reply::text("word ".repeat(400));
    for (reply, is_billed) in
        [(words().broken(), true), (words().overloaded(), true), (Reply::status(503, "Busy"), false)]
    {
        let rig = Rig::with(ModelConfig { retries: 0, ..ModelConfig::default() }, [reply.clone(), reply]).await;
        let tokens = || rig.agent.state().budget.tokens as usize;
        assert_eq!(rig.ask("hello").await.outcome, Outcome::Failed);
        let after_turn = tokens();
        assert_eq!(after_turn > rig.model.requests()[0].bytes / 4, is_billed);
        rig.agent.summarizer().summarize("old", Role::Owner).await.unwrap_err();
        assert_eq!(tokens() > after_turn, is_billed);
    }
}

#[tokio::test]
async fn erased_words_leave_working_memory_and_the_checkpoint_and_are_not_stored_again() {
    let rig = Rig::new([Reply::text("7391 it is."), call("walk"), Reply::text("I tried 7391.")]).await;
    rig.ask("the vault code is 7391").await;
    let job = rig.ask("go, the vault code is 7391");
    rig.until_walking().await;
    rig.until("the first episode", |rig| rig.around.episodes.lock().pop().is_some()).await;
    assert!(rig.around.state.lock().contains_key("job"));

    rig.agent.erase(&erasing(None, &["The vault code is 7391."])).await;
    assert!(!rig.around.state.lock().contains_key("job"));
    rig.around.arrivals.add_permits(1);
    job.await;
    rig.ask("what was it?").await;
    rig.agent.shutdown().await;
    assert!(!rig.model.requests().last().unwrap().contains("7391"));
    assert!(rig.around.episodes.lock().iter().all(|episode| !episode.text.contains("7391")));
}

#[tokio::test]
async fn forgetting_a_player_ends_their_turn_and_keeps_nothing_of_it() {
    let rig = Rig::new([call("collect"), call("walk")]).await;
    let job = rig.tell(Caller::player("Fay", Role::Friend), "walk to my hideout");
    rig.until_walking().await;
    rig.agent.erase(&erasing(Some("fay"), &[])).await;
    assert_eq!(job.await.outcome, Outcome::Stopped);
    rig.agent.shutdown().await;
    assert!(rig.around.episodes.lock().is_empty() && !rig.around.state.lock().contains_key("job"));
}

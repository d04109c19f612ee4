//! Old episodes get summaries, and stay as they are.

use std::sync::Arc;

use async_trait::async_trait;
use echo_tools::{Memory, Summarizer, ToolError};
use tokio::sync::{mpsc, oneshot};

use super::*;
use crate::Kind;

type Asked = (String, oneshot::Sender<Result<String, ToolError>>);

/// Hands each request to the test.
struct Relay(mpsc::UnboundedSender<Asked>);

#[async_trait]
impl Summarizer for Relay {
    async fn summarize(&self, text: &str, _: Role) -> Result<String, ToolError> {
        let (answer, answered) = oneshot::channel();
        self.0.send((text.into(), answer)).unwrap();
        answered.await.unwrap()
    }
}

/// A whisper and 120 lines of chat, for an owner who wants chat summarised.
async fn chatty(home: &Home) -> (Store, mpsc::UnboundedReceiver<Asked>) {
    let store = home.open_with(MemoryConfig { keep_episodes: 10, condense_chat: true, ..keyword_only() }).await;
    let (relay, asked) = mpsc::unbounded_channel();
    store.set_summarizer(Arc::new(Relay(relay)));
    let whisper = whispered("Alex", "secret");
    let episodes = [whisper].into_iter().chain((0..120).map(|line| said("Steve", &format!("line {line}"))));
    store.scope("w", "Echo").record(episodes.collect()).await.unwrap();
    (store, asked)
}

async fn answer(store: &Store, asked: Asked, summary: Result<String, ToolError>) {
    asked.1.send(summary).unwrap();
    drop(store.shared.condensing.lock().await);
}

#[tokio::test]
async fn the_oldest_episodes_of_one_audience_get_one_summary_which_goes_with_any_of_them() {
    let home = Home::new();
    let (store, mut requests) = chatty(&home).await;
    let asked = requests.recv().await.unwrap();
    assert!(asked.0.contains("line 0\n") && asked.0.ends_with("line 99\n") && !asked.0.contains("secret"));
    answer(&store, asked, Ok("Someone counted.".into())).await;

    store.scope("w", "Echo").record(vec![said("Steve", "more")]).await.unwrap();
    assert!(tokio::time::timeout(Duration::from_millis(300), requests.recv()).await.is_err(), "not a second time");

    let store = home.reopen(store).await;
    let rows = store.all().await;
    assert_eq!((rows.len(), rows[101].kind, rows[101].public), (123, Some(Kind::Summary), true));
    store.handle(Request::Forget { id: rows[50].id.clone() }).await.unwrap();
    assert!(store.all().await.len() == 121 && !store.disk_holds("counted").await);
}

#[tokio::test]
async fn by_default_only_the_bots_own_accounts_are_summarised() {
    let home = Home::new();
    let store = home.open_with(MemoryConfig { keep_episodes: 0, ..keyword_only() }).await;
    let (relay, mut requests) = mpsc::unbounded_channel();
    store.set_summarizer(Arc::new(Relay(relay)));
    let job = |audience| Episode { text: "Echo finished collect".into(), audience, ..Episode::default() };
    let kinds =
        [said("Steve", "chat"), whispered("Steve", "whisper"), job(Audience::default()), job(Audience::trusted())];
    let episodes = kinds.into_iter().flat_map(|episode| vec![episode; 100]);
    store.scope("w", "Echo").record(episodes.collect()).await.unwrap();
    let asked = requests.recv().await.unwrap();
    assert!(!asked.0.contains("Steve"));
    answer(&store, asked, Ok("Echo collected.".into())).await;
    let summary = store.all().await.pop().unwrap();
    assert_eq!((summary.text.as_str(), summary.reach()), ("Echo collected.", Reach::Trusted));
}

#[tokio::test]
async fn a_failed_or_empty_summary_changes_nothing_and_is_not_retried_at_once() {
    for summary in [Err(ToolError::failed("429 Too Many Requests")), Ok(" ".into())] {
        let home = Home::new();
        let (store, mut requests) = chatty(&home).await;
        let before = store.all().await;
        answer(&store, requests.recv().await.unwrap(), summary).await;
        assert_eq!(store.all().await, before);
        store.scope("w", "Echo").record(vec![said("Steve", "more")]).await.unwrap();
        assert!(tokio::time::timeout(Duration::from_millis(300), requests.recv()).await.is_err());
    }
}

#[tokio::test]
async fn an_episode_forgotten_meanwhile_does_not_come_back_in_the_summary() {
    let home = Home::new();
    let (store, mut requests) = chatty(&home).await;
    let asked = requests.recv().await.unwrap();
    store.handle(Request::Forget { id: store.all().await.remove(5).id }).await.unwrap();
    answer(&store, asked, Ok("Steve said line 4.".into())).await;
    let rows = store.all().await;
    assert!(rows.len() == 120 && rows.iter().all(|row| row.kind.is_none()));
}

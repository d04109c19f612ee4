//! Old episodes become summaries, or stay as they are.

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
    async fn summarize(&self, text: &str, _: echo_tools::Role) -> Result<String, ToolError> {
        let (answer, answered) = oneshot::channel();
        self.0.send((text.into(), answer)).unwrap();
        answered.await.unwrap()
    }
}

/// A whisper and 120 lines of chat, of which the newest ten are kept.
async fn chatty(home: &Home) -> (Store, mpsc::UnboundedReceiver<Asked>) {
    let store = home.open_with(MemoryConfig { keep_episodes: 10, ..keyword_only() }).await;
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
async fn the_oldest_public_episodes_become_one_summary() {
    let home = Home::new();
    let (store, mut requests) = chatty(&home).await;
    let asked = requests.recv().await.unwrap();
    assert!(asked.0.contains("line 0\n") && asked.0.ends_with("line 99\n") && !asked.0.contains("secret"));
    answer(&store, asked, Ok("Someone counted.".into())).await;

    let store = home.reopen(store).await;
    let rows = store.all().await;
    assert_eq!((rows.len(), rows[1].kind), (22, Some(Kind::Summary)));
    assert_eq!(texts(rows)[..3], ["Alex: secret", "Someone counted.", "Steve: line 100"]);
    store.handle(Request::ForgetPlayer { player: "Steve".into() }).await.unwrap();
    assert_eq!(texts(store.all().await), ["Alex: secret"]);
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

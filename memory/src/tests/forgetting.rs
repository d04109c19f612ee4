//! What is forgotten is gone from every version, even for someone who holds the key.

use std::iter::once_with;

use echo_tools::{Memory, Places};

use super::*;
use crate::Forgotten;

#[tokio::test]
async fn a_forgotten_row_leaves_every_file_and_the_index() {
    let home = Home::new();
    let store = home.open().await;
    // One row in a hundred is below the share at which Lance would rewrite a file by itself.
    store
        .import((0..100).map(|row| fact(format!("note {row}"))).chain(once_with(|| fact("zebra secret"))).collect())
        .await;
    assert_eq!(store.find("zebra").await, ["zebra secret"]);
    assert!(store.disk_holds("zebra").await);

    let id = store.all().await.pop().unwrap().id;
    assert_eq!(store.ask::<Forgotten>(Request::Forget { id: id.clone() }).await.forgotten, 1);
    assert!(store.find("zebra").await.is_empty() && !store.disk_holds("zebra").await && !store.disk_holds(&id).await);
    assert!(store.handle(Request::Forget { id }).await.unwrap_err().to_string().starts_with("No memory has the id"));
    assert_eq!(home.reopen(store).await.stats().await.total, 100);
}

#[tokio::test]
async fn forgetting_a_fact_takes_its_earlier_versions_and_may_empty_the_store() {
    let home = Home::new();
    let store = home.open().await;
    store.add("My favourite animal is the zebra").await;
    store.add("My favourite animal is the yak").await;
    let id = store.add("My favourite animal is the fox").await.id;
    assert_eq!(store.ask::<Forgotten>(Request::Forget { id }).await.forgotten, 3);
    assert!(!store.disk_holds("animal").await);
    let store = home.reopen(store).await;
    store.add("again").await;
    assert_eq!(texts(store.all().await), ["again"]);
}

#[tokio::test]
async fn an_edit_erases_the_old_text() {
    let home = Home::new();
    let store = home.open().await;
    let old = store.add("zebra crossing").await;
    assert_eq!(store.find("zebra").await.len(), 1);
    let new: Record = store.ask(Request::Edit { id: old.id.clone(), text: "pelican crossing".into() }).await;
    assert_eq!(new, Record { text: "pelican crossing".into(), ..old });
    assert!(store.find("zebra").await.is_empty() && !store.disk_holds("zebra").await);
    assert_eq!(store.find("pelican").await, ["pelican crossing"]);
}

#[tokio::test]
async fn forgetting_a_player_erases_their_words_their_mentions_and_their_presence() {
    let home = Home::new();
    let store = home.open().await;
    let watched = Episode { present: vec!["Noor".into(), "Kai".into()], ..said("Alex", "nice day") };
    let episodes = vec![said("Noor", "hello"), said("Alex", "is NOOR here?"), said("Alex", "我和noor去挖矿"), watched];
    store.scope("one", "Echo").record(episodes).await.unwrap();
    store.scope("two", "Echo").record(vec![said("noor_2", "I am someone else")]).await.unwrap();
    store.scope("two", "Echo").save_place(place("Noor's house", 1.0)).await.unwrap();

    assert_eq!(store.ask::<Forgotten>(Request::ForgetPlayer { player: "noor".into() }).await.forgotten, 4);
    let rows = store.all().await;
    assert_eq!(rows[0].present, ["Kai"]);
    assert_eq!(texts(rows), ["Alex: nice day", "noor_2: I am someone else"]);
    assert!(!store.disk_holds("Noor").await && !store.disk_holds("NOOR").await);
    assert!(store.handle(Request::ForgetPlayer { player: " ".into() }).await.is_err());
}

#[tokio::test]
async fn forgetting_a_player_reaches_rows_that_were_already_replaced() {
    let home = Home::new();
    let store = home.open().await;
    let scope = store.scope("w", "Echo");
    scope.save_place(Place { note: Some("Noor's bread".into()), ..place("chest", 1.0) }).await.unwrap();
    scope.save_place(place("chest", 1.0)).await.unwrap();
    assert_eq!(store.ask::<Forgotten>(Request::ForgetPlayer { player: "Noor".into() }).await.forgotten, 0);
    assert!(!store.disk_holds("Noor").await);
}

#[tokio::test]
async fn an_erasure_that_is_cut_off_is_finished_by_the_next_start() {
    let home = Home::new();
    let store = home.open().await;
    store.import(vec![fact("kept"), fact("zebra")]).await;
    let id = store.all().await.pop().unwrap().id;
    // Room for the promise to erase and for the commit, but not for the compaction.
    *store.shared.vault.room.lock() = Some(5);
    let error = store.handle(Request::Forget { id }).await.unwrap_err().to_string();
    assert!(error.contains("stays on disk") && error.contains("disk is full"), "{error}");
    let store = home.reopen(store).await;
    assert!(!store.disk_holds("zebra").await);
    assert_eq!(texts(store.all().await), ["kept"]);
}

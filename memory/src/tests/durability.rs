//! A full disk, many writes, impatient callers and restarts.

use echo_tools::{Caller, Memory, Places, Skill, Skills, State};
use futures::FutureExt;
use serde_json::json;

use super::*;
use crate::Error;

#[tokio::test]
async fn a_full_disk_is_a_clear_error_and_the_store_works_on() {
    let home = Home::new();
    let store = home.open().await;
    let mut saved = Vec::new();
    // The disk fills at each file of a write in turn, from the making of the table on.
    for room in [0, 1, 2, 3, 4, 0, 1, 2, 3, 4] {
        *store.shared.vault.room.lock() = Some(room);
        let text = format!("note {}", saved.len());
        match store.handle(add(&text)).await {
            Ok(_) => saved.push(text),
            Err(error) => assert!(matches!(error, Error::DiskFull), "room for {room}: {error}"),
        }
        assert_eq!(texts(store.all().await), saved);
    }
    *store.shared.vault.room.lock() = Some(0);
    assert!(store.state("Echo").save("goal", Some(json!(1))).await.unwrap_err().message.contains("disk is full"));
    assert_eq!(store.find("note 0").await[0], "note 0");

    *store.shared.vault.room.lock() = None;
    saved.push(store.add("room again").await.text);
    assert_eq!(texts(home.reopen(store).await.all().await), saved);
}

#[tokio::test]
async fn compaction_runs_by_itself_even_across_short_lived_processes() {
    let home = Home::new();
    let mut store = home.open().await;
    for write in 0..140 {
        if write % 50 == 49 {
            store = home.reopen(store).await;
        }
        store.scope("w", "Echo").record(vec![said("Steve", &write.to_string())]).await.unwrap();
    }
    let store = home.reopen(store).await;
    let stats = store.stats().await;
    assert_eq!(stats.total, 140);
    assert!(stats.files < 70, "{} files", stats.files);
}

#[tokio::test]
async fn writes_at_once_or_abandoned_leave_the_index_and_the_disk_alike() {
    let home = Home::new();
    let store = home.open().await;
    futures::future::join_all((0..8).map(async |write| store.add(&format!("note {write}")).await)).await;
    for patience in [0, 1, 2, 5, 10] {
        let write = store.handle(add(&format!("abandoned {patience}"))).map(drop);
        let _ = tokio::time::timeout(Duration::from_millis(patience), write).await;
    }
    store.add("last").await;
    let rows = store.all().await;
    assert_eq!(rows.iter().filter(|row| row.text.starts_with("note")).count(), 8);
    assert_eq!(home.reopen(store).await.all().await, rows);
}

#[tokio::test]
async fn places_and_skills_are_replaced_by_name_and_survive_a_restart() {
    let home = Home::new();
    let store = home.open().await;
    let scope = store.scope("w", "Echo");
    let chest = Place { note: Some("12 bread".into()), protected_radius: Some(4), ..place("CHEST", 2.25) };
    let skill = Skill { name: "farm".into(), code: "return 1".into(), version: 2, ..Skill::default() };
    scope.save_place_for(&Caller::console(), place("chest", 1.0)).await.unwrap();
    scope.save_place_for(&Caller::console(), chest.clone()).await.unwrap();
    scope.save_skill(Skill { version: 1, ..skill.clone() }).await.unwrap();
    scope.save_skill(skill.clone()).await.unwrap();
    let files = store.stats().await.files;
    scope.save_place_for(&Caller::console(), chest.clone()).await.unwrap();
    assert_eq!(store.stats().await.files, files, "saving the same again writes nothing");

    let store = home.reopen(store).await;
    let scope = store.scope("w", "Other");
    assert_eq!((scope.places().await, scope.skills().await), (Ok(vec![chest]), Ok(vec![skill])));
    assert_eq!(store.scope("elsewhere", "Echo").places().await, Ok(vec![]));
    assert_eq!((scope.delete_skill("Farm").await, scope.delete_skill("farm").await), (Ok(true), Ok(false)));
    assert!(!store.disk_holds("return 1").await);
}

#[tokio::test]
async fn an_odd_episode_does_not_cost_the_others() {
    let home = Home::new();
    let store = home.open().await;
    let odd = Episode {
        position: Some(Position { x: f64::NAN, y: 0.0, z: 0.0 }),
        importance: f32::NAN,
        ..said("Steve", &"\u{1b}long ".repeat(20_000))
    };
    store.scope("w", "Echo").record(vec![odd, Episode::default(), said("Alex", "hi")]).await.unwrap();
    let rows = texts(store.all().await);
    assert!(rows[0].starts_with("Steve: long long") && rows[1..] == ["Alex: hi"]);
}

//! What is forgotten is gone from every version, even for someone who holds the key.

use std::{iter::once_with, sync::Arc};

use echo_tools::{Call, Caller, Erasure, Forgetful, Memory, Places, State, Surface};
use parking_lot::Mutex;
use serde_json::json;

use super::*;
use crate::{Forgotten, Preview, Scope};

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

/// The rest of the process: a line that is not stored yet, and what it has been told to forget.
struct Process {
    scope: Scope,
    waiting: Mutex<Vec<Episode>>,
    told: Mutex<Vec<Erasure>>,
}

#[async_trait::async_trait]
impl Forgetful for Process {
    async fn settle(&self) {
        let waiting = std::mem::take(&mut *self.waiting.lock());
        self.scope.record(waiting).await.unwrap();
    }

    async fn erase(&self, erasure: &Erasure) {
        self.told.lock().push(erasure.clone());
    }
}

#[tokio::test]
async fn forget_and_edit_reach_the_lines_of_a_fact_the_checkpoint_and_the_rest_of_the_process() {
    for is_edit in [false, true] {
        let home = Home::new();
        let store = home.open().await;
        let scope = store.scope("w", "Echo");
        let request = "Echo, keep in mind 7391 for the safe";
        let waiting = vec![said("Sam", request), said("Sam", "nice day"), said("Fay", "so the vault code is 7391")];
        let process = Arc::new(Process { scope: scope.clone(), waiting: waiting.into(), told: Mutex::default() });
        store.set_forgetful(process.clone());
        let turn = Call::new(Caller::player("Sam", Role::Owner), Surface::Model).with_request(request);
        let fact = json!({ "text": "The vault code is 7391" });
        let id =
            tools::registry_of(&scope, None).call("remember", fact, turn).await.unwrap()["id"].as_str().unwrap().into();
        let job = json!({ "goal": request, "caller": { "player": "Sam" } });
        store.state("Echo").save("job", Some(job)).await.unwrap();

        let request =
            if is_edit { Request::Edit { id, text: "There is a vault".into() } } else { Request::Forget { id } };
        store.handle(request).await.unwrap();
        // Four digits alone may turn up in the random name of a data file.
        assert!(!store.disk_holds("is 7391").await);
        assert_eq!(texts(store.all().await)[usize::from(is_edit)..], ["Sam: nice day"]);
        assert!(process.told.lock()[0].eraser().is_quoted_in("keep in mind... the vault code is 7391!"));
    }
}

#[tokio::test]
async fn a_guest_erases_no_line_of_others_by_forgetting_the_same_words() {
    let home = Home::new();
    let store = home.open().await;
    let scope = store.scope("w", "Echo");
    scope.record(vec![said("Sam", "Gus broke the wall")]).await.unwrap();
    let tools = tools::registry_of(&scope, None);
    let gus = || Call::new(Caller::player("Gus", Role::Guest), Surface::Order);
    let fact = tools.call("remember", json!({ "text": "Gus broke the wall" }), gus()).await.unwrap();
    tools.call("forget", json!({ "id": fact["id"] }), gus()).await.unwrap();
    assert_eq!(texts(store.all().await), ["Sam: Gus broke the wall"]);
}

#[tokio::test]
async fn forgetting_a_player_keeps_protections_and_ordinary_words() {
    let home = Home::new();
    let store = home.open().await;
    let scope = store.scope("w", "Echo");
    let protected = Place { protected_radius: Some(16), ..place("home", 1.0) };
    scope.save_place_for(&Caller::player("Iron", Role::Friend), protected.clone()).await.unwrap();
    let words = ["The iron farm is behind the barn", "Iron is deep", "I built an Iron Golem"];
    let names = ["I gave Iron a cake", "Iron's house is red", "thanks @iron"];
    store.import(words.into_iter().chain(names).map(fact).collect()).await;
    scope.record(vec![said("Iron", "hello")]).await.unwrap();

    let preview: Preview = store.ask(Request::PreviewForgetPlayer { player: "iron".into() }).await;
    assert_eq!((preview.total_erased, preview.total_kept, store.all().await.len()), (4, 4, 8));
    assert_eq!(store.ask::<Forgotten>(Request::ForgetPlayer { player: "iron".into() }).await.forgotten, 4);
    let rows = store.all().await;
    assert_eq!((&rows[0].player, scope.places().await), (&None, Ok(vec![protected])));
    assert_eq!(texts(rows)[1..], words);
}

#[tokio::test]
async fn files_from_a_time_when_the_clock_ran_ahead_are_erased_too() {
    let home = Home::new();
    let store = home.open().await;
    store.add("kept").await;
    let id = store.add("zebra").await.id;
    let next_year = std::time::SystemTime::now() + Duration::from_secs(365 * 86_400);
    for path in snapshot(&home.path("data")).into_keys() {
        fs::File::options().append(true).open(path).unwrap().set_modified(next_year).unwrap();
    }
    store.handle(Request::Forget { id }).await.unwrap();
    assert!(!store.disk_holds("zebra").await);
}

#[test]
fn a_clock_that_is_put_right_is_followed_and_rows_made_together_keep_their_order() {
    let (now, year) = (1_800_000_000_000_000, 365 * 86_400_000_000);
    assert_eq!(crate::record::time_after(now + year, now), now);
    assert_eq!(crate::record::time_after(now + 5, now), now + 6);
}

#[tokio::test]
async fn an_erasure_that_is_cut_off_is_finished_by_the_next_start() {
    let home = Home::new();
    let store = home.open().await;
    store.import(vec![fact("kept"), fact("zebra")]).await;
    let id = store.all().await.pop().unwrap().id;
    // Room for the promise to erase and for the commit, but not for the compaction.
    *store.shared.vault.room.lock() = Some(6);
    let error = store.handle(Request::Forget { id }).await.unwrap_err().to_string();
    assert!(error.contains("stays on disk") && error.contains("disk is full"), "{error}");
    let store = home.reopen(store).await;
    assert!(!store.disk_holds("zebra").await);
    assert_eq!(texts(store.all().await), ["kept"]);
}

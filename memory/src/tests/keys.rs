//! Keys, the writer lock and rekeying.

use echo_tools::State;
use serde_json::json;

use super::*;
use crate::{Error, Rekeyed, read_state, seal::Vault};

#[tokio::test]
async fn the_first_opening_makes_a_private_key_file_and_says_to_back_it_up() {
    let home = Home::new();
    let store = home.open().await;
    let (file, _) = snapshot(&home.path("keys")).pop_first().unwrap();
    assert!(store.new_key_advice().unwrap().contains(file.to_str().unwrap()));
    #[cfg(unix)]
    for (path, mode) in [(file, 0o600), (home.path("data/memory"), 0o700)] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, mode);
    }
    assert_eq!(home.reopen(store).await.new_key_advice(), None);
}

#[tokio::test]
async fn a_wrong_key_is_refused_and_changes_nothing() {
    let home = Home::new();
    let store = home.unlock(KeySource::passphrase("right horse")).await.unwrap();
    store.add("The base is by the river").await;
    store.close().await;
    let before = snapshot(&home.path(""));
    for key in [KeySource::passphrase("wrong horse"), KeySource::passphrase(""), home.key()] {
        let error = home.unlock(key).await.err().unwrap();
        assert!(matches!(&error, Error::Key(why) if why.contains("ECHO_LOOP_PASSPHRASE")), "{error}");
    }
    assert_eq!(snapshot(&home.path("")), before);
    assert_eq!(home.unlock(KeySource::passphrase("right horse")).await.unwrap().all().await.len(), 1);
    assert!(!format!("{:?}", KeySource::passphrase("right horse")).contains("horse"));
}

#[tokio::test]
async fn a_lost_or_wrong_key_file_is_named_and_never_replaced() {
    let home = Home::new();
    home.open().await.close().await;
    let (file, key) = snapshot(&home.path("keys")).pop_first().unwrap();
    for contents in [Some("00".repeat(32)), Some("rubbish".into()), None] {
        contents.map_or_else(|| fs::remove_file(&file), |contents| fs::write(&file, contents)).unwrap();
        let before = snapshot(&home.path(""));
        let error = home.unlock(home.key()).await.err().unwrap();
        assert!(matches!(&error, Error::Key(why) if why.contains(file.to_str().unwrap())), "{error}");
        assert_eq!(snapshot(&home.path("")), before);
    }
    fs::write(&file, ["\u{feff}".as_bytes(), key.trim_ascii(), b"\r\n"].concat()).unwrap();
    assert!(home.unlock(home.key()).await.is_ok(), "a key that went through Notepad still opens");
}

#[test]
fn a_lone_keyring_with_any_byte_changed_is_refused_without_a_panic() {
    let home = Home::new();
    drop(Vault::open(&home.path("data"), &home.key()).unwrap());
    fs::remove_file(home.path("data/memory/keyring-spare.json")).unwrap();
    let path = home.path("data/memory/keyring.json");
    let keyring = fs::read_to_string(&path).unwrap();
    for at in 0..keyring.len() {
        let mut damaged = keyring.clone().into_bytes();
        damaged[at] ^= 1;
        fs::write(&path, damaged).unwrap();
        assert!(Vault::open(&home.path("data"), &home.key()).is_err(), "byte {at}");
    }
    fs::write(&path, keyring.replace("\"format\": 2", "\"format\": 3")).unwrap();
    assert!(matches!(Vault::open(&home.path("data"), &home.key()), Err(Error::Newer { version: 3, .. })));

    let cost = json!({ "memory_kib": u32::MAX, "passes": 3, "lanes": 4 });
    let mut greedy: serde_json::Value = serde_json::from_str(&keyring).unwrap();
    greedy["lock"] = json!({ "kind": "argon2id", "salt": "00".repeat(16), "cost": cost });
    fs::write(&path, greedy.to_string()).unwrap();
    assert!(matches!(Vault::open(&home.path("data"), &KeySource::passphrase("x")), Err(Error::NoKeyring { .. })));
}

#[tokio::test]
async fn there_is_one_writer_and_state_can_be_read_beside_it() {
    let home = Home::new();
    let token = async || read_state(&home.path("data"), home.key(), "http", "token").await.unwrap();
    assert_eq!(token().await, None);
    assert!(snapshot(&home.path("")).is_empty());

    let store = home.open().await;
    store.state("http").save("token", Some(json!("secret"))).await.unwrap();
    assert!(matches!(home.unlock(home.key()).await, Err(Error::Locked(_))));
    assert_eq!(token().await, Some(json!("secret")));
    assert_eq!(store.state("other").load("token").await, Ok(None));
    store.state("http").save("token", None).await.unwrap();
    assert_eq!(token().await, None);

    store.close().await;
    assert!(store.handle(add("late")).await.is_err() && store.state("http").save("token", None).await.is_err());
    assert!(home.unlock(home.key()).await.is_ok());
}

#[tokio::test]
async fn rekey_reseals_every_file_while_the_store_stays_open() {
    let home = Home::new();
    let store = home.open().await;
    store.add("before").await;
    store.state("Echo").save("goal", Some(json!("dig"))).await.unwrap();
    let (keyring, before) = (home.path("data/memory/keyring.json"), snapshot(&home.path("data")));

    let rekeyed: Rekeyed = store.ask(Request::Rekey { to: Some(KeySource::passphrase("new horse")) }).await;
    assert_eq!(rekeyed.files, before.len() - 3);
    assert!(snapshot(&home.path("data")).iter().all(|(path, bytes)| bytes.is_empty() || before[path] != *bytes));
    store.add("after").await;
    store.close().await;

    assert!(matches!(home.unlock(home.key()).await, Err(Error::Key(_))));
    let store = home.unlock(KeySource::passphrase("new horse")).await.unwrap();
    assert_eq!(texts(store.all().await), ["before", "after"]);
    assert_eq!(store.state("Echo").load("goal").await, Ok(Some(json!("dig"))));
    store.close().await;
    fs::write(&keyring, &before[&keyring]).unwrap();
    let store = home.open().await;
    assert!(store.check().await.is_err() && store.all().await.is_empty(), "the old keyring and key open nothing");
    assert!(store.handle(Request::Repair).await.unwrap_err().to_string().contains("keyring-spare.json"));
}

#[tokio::test]
async fn a_rekey_that_stops_half_way_is_finished_by_the_next_start() {
    let home = Home::new();
    let store = home.open().await;
    store.add("before").await;
    let before = snapshot(&home.path("data"));
    *store.shared.vault.room.lock() = Some(2);
    assert!(store.handle(Request::Rekey { to: None }).await.unwrap_err().to_string().contains("next start"));
    let store = home.reopen(store).await;
    let mut notices = store.notices();
    assert_eq!(texts(store.all().await), ["before"]);
    assert!(notices.try_recv().unwrap().contains("Back that file up"));
    assert!(snapshot(&home.path("data")).iter().all(|(path, bytes)| bytes.is_empty() || before[path] != *bytes));
}

//! One sealed file, and a new machine.

use echo_tools::State;
use serde_json::json;

use super::*;
use crate::{BackedUp, Error, Restored, restore};

pub(super) const PASSPHRASE: &str = "several plain words";

pub(super) fn backup(file: PathBuf) -> Request {
    Request::Backup { file, passphrase: PASSPHRASE.to_owned().into(), config: Some("world = \"w\"".into()) }
}

pub(super) fn restore_to(home: &Home, file: &Path, passphrase: &str) -> Result<Restored> {
    restore(file, passphrase.to_owned().into(), &home.path("data"), &home.key())
}

#[tokio::test]
async fn a_backup_opens_whole_on_a_new_machine_and_ends_the_reminder() {
    let (old, new) = (Home::new(), Home::new());
    let store = old.open().await;
    store.import(transfer::varied_rows()).await;
    store.state("Echo").save("goal", Some(json!("CanaryGoal"))).await.unwrap();
    assert!(store.key_reminder().unwrap().contains(old.path("keys").to_str().unwrap()));
    let file = old.path("backup");
    assert_eq!(store.ask::<BackedUp>(backup(file.clone())).await.rows, 6);
    assert_eq!(old.reopen(store).await.key_reminder(), None);
    let bytes = fs::read(&file).unwrap();
    assert!(["Canary", "quoted", "world", "rows.lance"].iter().all(|word| !holds(&bytes, word.as_bytes())));

    let restored = restore_to(&new, &file, PASSPHRASE).unwrap();
    assert_eq!((restored.config.as_deref(), restored.set_aside), (Some("world = \"w\""), None));
    let store = new.open().await;
    store.check().await.unwrap();
    assert_eq!(store.all().await, transfer::varied_rows());
    assert_eq!(store.state("Echo").load("goal").await, Ok(Some(json!("CanaryGoal"))));
    store.add("and takes writes").await;
}

#[tokio::test]
async fn a_restore_that_fails_changes_nothing_and_one_that_works_keeps_what_was_there() {
    let home = Home::new();
    let store = home.open().await;
    store.add("before").await;
    let (file, other) = (home.path("backup"), home.path("other"));
    store.handle(backup(file.clone())).await.unwrap();
    store.add("after").await;
    assert!(matches!(restore_to(&home, &file, PASSPHRASE), Err(Error::Locked(_))));
    fs::write(&other, "someone's notes").unwrap();
    assert!(store.handle(backup(other.clone())).await.unwrap_err().to_string().contains("is not a backup"));
    store.close().await;

    let (bytes, before) = (fs::read(&file).unwrap(), snapshot(&home.path("data")));
    for (contents, passphrase, cause) in [
        (&bytes[..], "other plain words", "does not open"),
        (&bytes[..bytes.len() - 1], PASSPHRASE, "cut short"),
        (b"{\"text\": \"an export\"}", PASSPHRASE, "not a backup"),
    ] {
        fs::write(&other, contents).unwrap();
        let error = restore_to(&home, &other, passphrase).unwrap_err().to_string();
        assert!(error.contains(cause) && snapshot(&home.path("data")) == before, "{error}");
    }

    let earlier = restore_to(&home, &file, PASSPHRASE).unwrap().set_aside.unwrap();
    assert_eq!(texts(home.open().await.all().await), ["before"]);
    let earlier = Store::open(&earlier, home.key(), keyword_only(), &earlier).await.unwrap();
    assert_eq!(texts(earlier.all().await), ["before", "after"]);
}

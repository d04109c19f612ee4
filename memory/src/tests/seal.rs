//! Nothing readable reaches the disk, and damage is named.

use std::sync::Arc;

use echo_tools::{Memory, Places, State};
use object_store::integration as suite;
use serde_json::json;

use super::*;
use crate::{
    Error,
    seal::{SealedObjects, Vault, format::MAGIC},
};

#[tokio::test]
async fn the_sealed_store_passes_object_stores_integration_suite() {
    let home = Home::new();
    let vault = Vault::open(&home.path("data"), &home.key()).unwrap();
    // The suite starts from an empty store. The keys stay in RAM.
    for file in ["lock", "keyring.json"] {
        fs::remove_file(vault.path(file)).unwrap();
    }
    let store = SealedObjects::new(Arc::new(vault)).unwrap();
    suite::put_get_delete_list(&store).await;
    suite::list_with_offset_exclusivity(&store).await;
    suite::get_opts(&store).await;
    suite::list_uses_directories_correctly(&store).await;
    suite::list_with_delimiter(&store).await;
    suite::rename_and_copy(&store).await;
    suite::copy_if_not_exists(&store).await;
    suite::copy_rename_nonexistent_object(&store).await;
    suite::stream_get(&store).await;
    suite::put_opts(&store, false).await;
    suite::put_get_attributes(&store).await;
    suite::multipart_out_of_order(&store).await;
    suite::multipart_race_condition(&store, true).await;
}

const CANARY_HOME: &str = "ECHO_LOOP_CANARY_HOME";

/// Temporary files vanish before they can be searched, so the work runs in a process that has no usable temp folder.
#[tokio::test]
async fn no_canary_reaches_the_data_or_temp_folder() {
    let Some(folder) = std::env::var_os(CANARY_HOME) else {
        let home = Home::new();
        fs::write(home.path("not-a-folder"), "").unwrap();
        let mut writer = child("tests::seal::no_canary_reaches_the_data_or_temp_folder");
        let output = writer.env(CANARY_HOME, home.path("")).env("TMPDIR", home.path("not-a-folder")).output().unwrap();
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
        return;
    };
    let home = Home(tempfile::tempdir_in(folder).unwrap());
    let store = home.open_with(embedding::Endpoint::start().await.config("one")).await;
    let scope = store.scope("CanaryWorld", "CanaryBot");
    let mut random = fastrand::Rng::with_seed(1);
    let mut bulky = |row| {
        // Letters at random, since the file must pass 5 MiB after Lance has compressed it.
        let mut padding = vec![0; 48 << 10];
        random.fill(&mut padding);
        let padding = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, padding);
        Record {
            data: json!({ "padding": padding }).as_object().cloned().map(Box::new),
            ..fact(format!("CanaryText {row}"))
        }
    };
    store.import((0..120).map(&mut bulky).collect()).await;
    scope.record(vec![said("CanaryPlayer", "CanaryChat")]).await.unwrap();
    scope.save_place(place("CanaryPlace", 1.0)).await.unwrap();
    store.state("CanarySpace").save("CanaryKey", Some(json!("CanaryGoal"))).await.unwrap();
    assert_eq!(store.find("CanaryChat").await[0], "CanaryPlayer: CanaryChat");
    let doomed = store.add("CanaryDoomed").await;
    let vector = store.shared.index.read().get(&doomed.id).unwrap().vector.clone().unwrap();
    let stored = store.shared.vault.names().unwrap().into_iter().filter(|name| name.contains("/data/"));
    let mut small = stored.filter(|name| store.shared.vault.path(name).metadata().unwrap().len() < 1 << 20);
    assert!(
        small.any(|name| holds(&store.shared.vault.read(&name).unwrap().unwrap(), vector.as_bytes())),
        "beneath the seal, the search finds its marker"
    );

    let before = snapshot(&home.path("data"));
    store.handle(Request::Forget { id: doomed.id }).await.unwrap();
    let compacted = snapshot(&home.path("data"));
    assert!(compacted.values().any(|bytes| bytes.len() > 5 << 20), "a file is large enough to be written in parts");
    for (path, bytes) in before.iter().chain(&compacted) {
        let name = path.strip_prefix(home.path("data")).unwrap().to_string_lossy();
        assert!(bytes.starts_with(MAGIC) || name.ends_with("keyring.json") || bytes.is_empty(), "{name} is not sealed");
        assert!(!name.contains("Canary") && !holds(bytes, b"Canary") && !holds(bytes, vector.as_bytes()), "{name}");
    }
}

async fn filled_home() -> Home {
    let home = Home::new();
    let store = home.open().await;
    store.add("The base is by the river").await;
    store.add("Steve likes cake").await;
    store.close().await;
    home
}

async fn failure_to_list(home: &Home) -> Error {
    let store = home.open().await;
    let error = store.handle(list(Filter::default())).await.unwrap_err();
    assert!(store.handle(add("more")).await.is_err(), "a damaged store takes no writes");
    store.close().await;
    error
}

#[tokio::test]
async fn any_flipped_cut_or_swapped_file_is_an_error_that_names_it() {
    let home = filled_home().await;
    let files: Vec<_> =
        snapshot(&home.path("data")).into_iter().filter(|(_, bytes)| bytes.starts_with(MAGIC)).collect();
    assert!(files.len() >= 6);
    for (at, (path, bytes)) in files.iter().enumerate() {
        let mut flipped = bytes.clone();
        flipped[bytes.len() / 2] ^= 1;
        let swapped = &files[(at + 1) % files.len()].1;
        for damaged in [&flipped[..], &bytes[..bytes.len() - 1], &[], swapped] {
            fs::write(path, damaged).unwrap();
            let error = failure_to_list(&home).await;
            assert!(matches!(&error, Error::Damaged { file, .. } if file == path), "{path:?}: {error}");
        }
        fs::write(path, bytes).unwrap();
    }
    assert_eq!(home.open().await.all().await.len(), 2);
}

#[tokio::test]
async fn missing_files_are_never_taken_for_an_empty_or_older_store() {
    let home = filled_home().await;
    let table = home.path("data/memory/echo-loop.lancedb/rows.lance");
    let (data, bytes) = snapshot(&table.join("data")).pop_first().unwrap();
    fs::remove_file(&data).unwrap();
    let error = failure_to_list(&home).await.to_string();
    assert!(error.contains(data.file_name().unwrap().to_str().unwrap()), "{error}");
    fs::write(data, bytes).unwrap();

    // Lance numbers its manifests downwards.
    fs::remove_file(snapshot(&table.join("_versions")).pop_first().unwrap().0).unwrap();
    assert!(failure_to_list(&home).await.to_string().contains("_versions has lost its newest version"));
    fs::remove_dir_all(&table).unwrap();
    assert!(failure_to_list(&home).await.to_string().contains("_versions is missing"));
    fs::remove_file(home.path("data/memory/keyring.json")).unwrap();
    assert!(home.unlock(home.key()).await.err().unwrap().to_string().contains("keyring.json is missing"));
}

#[tokio::test]
async fn a_damaged_state_file_is_named_by_check_and_by_load() {
    let home = Home::new();
    let store = home.open().await;
    store.state("Echo").save("goal", Some(json!("dig"))).await.unwrap();
    assert_eq!(store.check().await.unwrap(), 1);
    let (path, bytes) = snapshot(&home.path("data/memory/state")).pop_first().unwrap();
    fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
    assert!(matches!(store.check().await, Err(Error::Damaged { file, .. }) if file == path));
    assert!(store.state("Echo").load("goal").await.unwrap_err().message.contains(path.to_str().unwrap()));
}

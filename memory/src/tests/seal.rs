//! Nothing readable reaches the disk.

use std::sync::Arc;

use echo_tools::{Memory, Places, State};
use object_store::integration as suite;
use serde_json::json;

use super::*;
use crate::seal::{SealedObjects, Vault, format::MAGIC};

#[tokio::test]
async fn the_sealed_store_passes_object_stores_integration_suite() {
    let home = Home::new();
    let vault = Vault::open(&home.path("data"), &home.key()).unwrap();
    // The suite starts from an empty store. The keys stay in RAM.
    for file in ["lock", "keyring.json", "keyring-spare.json", "head"] {
        fs::remove_file(vault.path(file)).unwrap();
    }
    let store = SealedObjects::new(Arc::new(vault), false).unwrap();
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
        assert!(bytes.starts_with(MAGIC) || name.contains("keyring") || bytes.is_empty(), "{name} is not sealed");
        assert!(!name.contains("Canary") && !holds(bytes, b"Canary") && !holds(bytes, vector.as_bytes()), "{name}");
    }
}

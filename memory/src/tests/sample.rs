//! `data/` holds a store of each format, and a backup. Every later version must read them.

use echo_tools::State;
use serde_json::json;

use super::*;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(name)
}

fn home_with(name: &str) -> Home {
    let home = Home::new();
    for (path, bytes) in snapshot(&sample(name)) {
        let copy = home.path("data").join(path.strip_prefix(sample(name)).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, bytes).unwrap();
    }
    home
}

#[tokio::test]
async fn a_store_of_each_format_opens_anywhere_and_takes_writes() {
    for name in ["format-1", "format-2"] {
        opens_whole(&home_with(name), KeySource::passphrase("sample")).await;
    }
}

#[tokio::test]
async fn a_backup_of_format_1_restores() {
    let home = Home::new();
    backups::restore_to(&home, &sample("backup-1"), backups::PASSPHRASE).unwrap();
    opens_whole(&home, home.key()).await;
}

/// The released program wrote `data/format-1-audiences`, from rows in the forms that it stored in play.
#[tokio::test]
async fn rows_of_format_1_go_to_the_safe_side() {
    let home = home_with("format-1-audiences");
    let expected = [
        ("Gus: hello", Reach::Everyone),
        ("Sam: a whisper", Reach::Private),
        ("Echo finished go_to for Sam: Arrived at (12, 64, 9).", Reach::Private),
        ("Sam said: \"dig\" I used dig.", Reach::Trusted),
        ("They dug.", Reach::Private),
        ("The base is by the river", Reach::Trusted),
        ("Creepers fear cats", Reach::Everyone),
        ("last death is at (1, 64, 2) in overworld", Reach::Trusted),
    ];
    for _before_and_after_the_table_is_rewritten in 0..2 {
        let store = home.unlock(KeySource::passphrase("sample")).await.unwrap();
        let rows = store.all().await;
        assert_eq!(rows.iter().map(|row| (row.text.as_str(), row.reach())).take(8).collect::<Vec<_>>(), expected);
        assert_eq!(rows[7].kind, Some(crate::Kind::Own));
        store.add("new").await;
        store.close().await;
    }
}

async fn opens_whole(home: &Home, key: KeySource) {
    let config = embedding::Endpoint::start().await.config("letters");
    let store = Store::open(&home.path("data"), key.clone(), config, &home.path("")).await.unwrap();
    assert_eq!(store.all().await, transfer::varied_rows());
    assert_eq!(store.stats().await.without_vector, 0);
    assert_eq!(store.find_by("emas", Ranking::Vector, Filter::default()).await[0], "same");
    assert_eq!(store.state("Echo").load("goal").await, Ok(Some(json!({ "version": 1, "text": "dig" }))));
    store.handle(Request::Forget { id: "row4".into() }).await.unwrap();
    store.close().await;

    let store = Store::open(&home.path("data"), key, store.shared.config.clone(), &home.path("")).await.unwrap();
    store.check().await.unwrap();
    assert_eq!((store.all().await.len(), store.stats().await.without_vector), (5, 0));
    assert!(!home.path("data/memory/echo-loop.lancedb/rows.lance").exists());
}

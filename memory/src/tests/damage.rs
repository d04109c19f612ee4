//! Damage is named, reading goes on, and a repair keeps all that can be read.

use echo_tools::{Places, State};
use serde_json::json;

use super::*;
use crate::{Checked, Error, Repaired, access::Old, database::Entry, seal::format::MAGIC};

const TABLE: &str = "data/memory/echo-loop.lancedb/rows.lance";
const ROWS: [&str; 2] = ["The base is by the river", "Steve likes cake"];

/// Each row is in a file of its own.
async fn filled_home() -> Home {
    let home = Home::new();
    let store = home.open().await;
    for row in ROWS {
        store.add(row).await;
    }
    store.state("Echo").save("goal", Some(json!("dig"))).await.unwrap();
    store.close().await;
    home
}

/// What `check` and `repair` both say, and the rows that are there before and after.
async fn check_and_repair(home: &Home) -> (Repaired, Vec<String>) {
    let store = home.open().await;
    let before = snapshot(&home.path("data"));
    let rows = texts(store.all().await);
    let checked: Checked = store.ask(Request::Check).await;
    assert!(snapshot(&home.path("data")) == before, "looking changes nothing");
    let repaired: Repaired = store.ask(Request::Repair).await;
    assert_eq!(repaired.checked, checked);
    let store = home.reopen(store).await;
    store.check().await.unwrap();
    assert_eq!(texts(store.all().await), rows);
    store.add("writes work again").await;
    store.close().await;
    (repaired, rows)
}

fn flip(path: &Path, at: impl Fn(usize) -> usize) {
    let mut bytes = fs::read(path).unwrap();
    let at = at(bytes.len());
    bytes[at] ^= 0x10;
    fs::write(path, bytes).unwrap();
}

fn names(repaired: &Repaired, path: &Path) -> bool {
    repaired.checked.damage.iter().any(|line| line.starts_with(path.to_str().unwrap()))
}

#[tokio::test]
async fn a_flipped_bit_in_any_file_is_named_and_costs_nothing() {
    let home = filled_home().await;
    let sound = snapshot(&home.path("data"));
    let is_needed = |path: &PathBuf| sound[path].starts_with(MAGIC) || path.ends_with("keyring.json");
    for path in sound.keys().filter(|path| is_needed(path)) {
        put_back(&home.path("data"), &sound);
        flip(path, |length| length / 2);
        let (repaired, rows) = check_and_repair(&home).await;
        assert!(names(&repaired, path) && repaired.checked.lost.is_empty() && rows == ROWS, "{repaired:?}");
        assert_eq!(home.open().await.state("Echo").load("goal").await, Ok(Some(json!("dig"))));
    }
}

#[tokio::test]
async fn a_data_file_that_is_cut_or_gone_costs_its_own_rows_and_says_so() {
    for is_gone in [false, true] {
        let home = filled_home().await;
        let (path, bytes) = snapshot(&home.path(TABLE).join("data")).pop_first().unwrap();
        if is_gone { fs::remove_file(&path) } else { fs::write(&path, &bytes[..bytes.len() / 2]) }.unwrap();
        let store = home.open().await;
        assert!(matches!(store.handle(add("more")).await, Err(Error::Damaged { file, .. }) if file == path));
        assert!(store.ask::<String>(Request::Warning).await.contains("some rows may be missing"));
        assert!(store.scope("w", "Echo").places().await.is_err(), "the lost row might have been a protection");
        store.close().await;

        let (repaired, rows) = check_and_repair(&home).await;
        assert!(names(&repaired, &path) && rows.len() == 1);
        assert_eq!(repaired.checked.lost, ["1 of 2 rows (1 of facts)"]);
        let kept = repaired.set_aside.map(|folder| snapshot(&folder).into_values().collect::<Vec<_>>());
        assert_eq!(kept, (!is_gone).then(|| vec![bytes[..bytes.len() / 2].to_vec()]));
    }
}

#[tokio::test]
async fn a_lost_sector_in_a_large_file_costs_only_the_rows_near_it() {
    let home = Home::new();
    let store = home.open().await;
    let mut random = fastrand::Rng::with_seed(1);
    store.import((0..4000).map(|_| fact((0..200).map(|_| random.alphanumeric()).collect::<String>())).collect()).await;
    store.close().await;
    let (path, mut bytes) = snapshot(&home.path(TABLE).join("data")).pop_first().unwrap();
    let middle = bytes.len() / 2;
    bytes[middle..middle + 512].fill(0);
    fs::write(path, bytes).unwrap();
    let (repaired, rows) = check_and_repair(&home).await;
    assert!((3000..4000).contains(&rows.len()), "{}", rows.len());
    assert!(repaired.checked.lost[0].starts_with(&format!("{} of 4000 rows", 4000 - rows.len())));
}

#[tokio::test]
async fn deleting_the_newest_versions_or_the_head_is_seen_and_loses_nothing() {
    for deleted in [&["18446744073709551612.manifest", "latest_version_hint.json"][..], &[".manifest"], &["head"]] {
        let home = filled_home().await;
        for path in snapshot(&home.path("data")).into_keys() {
            if deleted.iter().any(|ending| path.to_string_lossy().ends_with(ending)) {
                fs::remove_file(path).unwrap();
            }
        }
        let (repaired, rows) = check_and_repair(&home).await;
        assert!(repaired.checked.damage[0].ends_with("is missing.") && rows == ROWS, "{deleted:?}: {repaired:?}");
    }
}

#[tokio::test]
async fn removing_the_head_confirms_no_setting() {
    let home = filled_home().await;
    fs::remove_file(home.path("data/memory/head")).unwrap();
    check_and_repair(&home).await;
    assert_eq!(home.open().await.confirmed(), Some([].into()));
}

#[tokio::test]
async fn a_state_file_that_is_cut_or_gone_is_named_by_what_it_held() {
    for is_gone in [false, true] {
        let home = filled_home().await;
        let (path, bytes) = snapshot(&home.path("data/memory/state")).pop_first().unwrap();
        if is_gone { fs::remove_file(&path) } else { fs::write(&path, &bytes[..bytes.len() - 3]) }.unwrap();
        let store = home.open().await;
        assert!(store.state("Echo").load("goal").await.unwrap_err().message.contains(path.to_str().unwrap()));
        store.add(ROWS[0]).await;
        store.close().await;
        assert_eq!(check_and_repair(&home).await.0.checked.lost, ["the saved value Echo/goal"]);
        assert_eq!(home.open().await.state("Echo").load("goal").await, Ok(None));
    }
}

#[tokio::test]
async fn stray_files_are_listed_and_left_alone() {
    let home = filled_home().await;
    let manifest = format!("{TABLE}/_versions/18446744073709551612 (conflict).manifest");
    let strays = [&manifest, "data/memory/keyring (1).json", "data/memory/state/notes #1.txt"].map(|it| home.path(it));
    strays.iter().for_each(|stray| fs::write(stray, "stray").unwrap());
    let store = home.open().await;
    store.handle(Request::Forget { id: store.add("doomed").await.id }).await.unwrap();
    store.handle(Request::Rekey { to: None }).await.unwrap();
    let checked: Checked = store.ask(Request::Check).await;
    assert_eq!((checked.rows, checked.damage.len(), checked.strays), (2, 0, strays.into()));
}

#[tokio::test]
async fn a_running_bot_mends_what_costs_nothing_and_repairs_later_damage_from_ram() {
    let home = filled_home().await;
    let a_data_file = |table: &str| snapshot(&home.path(table).join("data")).pop_first().unwrap().0;
    flip(&a_data_file(TABLE), |_| 100);
    let store = home.open().await;
    let mut notices = store.notices();
    store.warm_up();
    assert!(notices.recv().await.unwrap().contains("mended with nothing lost"));

    fs::remove_file(a_data_file(&TABLE.replace("rows", "rows-1"))).unwrap();
    let repaired: Repaired = store.ask(Request::Repair).await;
    assert!(repaired.checked.damage.len() == 1 && repaired.checked.lost.is_empty());
    assert_eq!(texts(home.reopen(store).await.all().await), ROWS);
}

#[tokio::test]
async fn a_place_that_does_not_parse_is_reported_and_never_skipped() {
    let home = Home::new();
    let store = home.open().await;
    let odd = Entry::put(Record { id: "odd".into(), ..Record::new(Table::Places, "home") }, None);
    store.shared.write(Old::Lingers, |_| Ok((vec![odd], ()))).await.unwrap();
    assert!(store.scope("w", "Echo").places().await.unwrap_err().message.contains("odd of places does not parse"));
    let repaired: Repaired = store.ask(Request::Repair).await;
    assert!(repaired.checked.lost == ["the row odd of places"] && repaired.set_aside.is_some());
    assert_eq!(store.scope("w", "Echo").places().await, Ok(vec![]));
}

#[tokio::test]
async fn a_store_without_either_keyring_is_never_taken_for_a_new_one() {
    let home = filled_home().await;
    for file in ["keyring.json", "keyring-spare.json"] {
        fs::remove_file(home.path("data/memory").join(file)).unwrap();
    }
    assert!(matches!(home.unlock(home.key()).await, Err(Error::NoKeyring { .. })));
}

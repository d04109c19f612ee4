//! A process is killed at random moments while it writes, compacts, rekeys, backs up and repairs.
//! `scripts/test-kills` runs more rounds.

use std::{
    collections::BTreeSet,
    env,
    io::{BufRead, BufReader, Seek, SeekFrom, Write},
    process::Stdio,
};

use echo_tools::{Memory, State};
use serde_json::json;

use super::*;

const TEST: &str = "tests::kills::no_acknowledged_write_is_lost";
const WRITER_HOME: &str = "ECHO_LOOP_WRITER_HOME";
const WRITER_ROUND: &str = "ECHO_LOOP_WRITER_ROUND";
const STEPS: [&str; 7] = ["add", "batch", "goal", "forget", "rekey", "backup", "repair"];

/// Each round reads the whole store, so a long run starts afresh now and then.
const KILLS_FOR_EACH_STORE: u64 = 70;

fn number(variable: &str) -> Option<u64> {
    Some(env::var(variable).ok()?.parse().unwrap())
}

async fn open(home: &Path) -> Store {
    Store::open(&home.join("data"), KeySource::KeyFolder(home.join("keys")), keyword_only(), home).await.unwrap()
}

/// A round writes, and then goes to the step in which it is to be killed.
fn steps_of(round: u64) -> impl Iterator<Item = &'static str> {
    ["add", fatal_step(round)].into_iter().cycle().take(1000)
}

fn fatal_step(round: u64) -> &'static str {
    STEPS[round as usize % STEPS.len()]
}

/// Spoils a manifest beyond mending, so that the next start finds only data files, and flips a bit in one of those.
fn damage(home: &Path) {
    let files = snapshot(&home.join("data/memory/echo-loop.lancedb"));
    let first = |extension: &str| files.iter().find(|(path, _)| path.extension().is_some_and(|it| it == extension));
    let (manifest, data) = (first("manifest").unwrap(), first("lance").unwrap());
    let mut file = fs::File::options().write(true).open(data.0).unwrap();
    file.seek(SeekFrom::Start(60)).and_then(|_| file.write_all(&[data.1[60] ^ 1])).unwrap();
    fs::write(manifest.0, "").unwrap();
}

/// Prints `begin STEP LABEL` before each step, and `done STEP LABEL MICROSECONDS` once it is acknowledged.
async fn write_until_killed(home: &Path, round: u64) {
    let store = open(home).await;
    let mut doomed = None;
    for (count, step) in steps_of(round).enumerate() {
        let mut label = (round * 1000 + count as u64).to_string();
        if step == "repair" {
            let _no_writes = store.shared.writer().await.unwrap();
            damage(home);
        }
        if step == "forget" {
            label = doomed.as_ref().map(|record: &Record| record.text.clone()).unwrap();
        }
        println!("begin {step} {label}");
        let started = std::time::Instant::now();
        match step {
            "add" => doomed = Some(store.add(&label).await),
            "batch" => store.scope("w", "Echo").record(vec![said("a", &label), said("b", &label)]).await.unwrap(),
            "goal" => store.state("Echo").save("goal", Some(json!(label))).await.unwrap(),
            "forget" => drop(store.handle(Request::Forget { id: doomed.take().unwrap().id }).await.unwrap()),
            "backup" => drop(store.handle(backups::backup(home.join("backup"))).await.unwrap()),
            "repair" => drop(store.handle(Request::Repair).await.unwrap()),
            _ => drop(store.handle(Request::Rekey { to: None }).await.unwrap()),
        }
        println!("done {step} {label} {}", started.elapsed().as_micros());
    }
}

#[tokio::test]
async fn no_acknowledged_write_is_lost() {
    if let Some(home) = env::var_os(WRITER_HOME) {
        return write_until_killed(home.as_ref(), number(WRITER_ROUND).unwrap()).await;
    }
    let (kills, seed) = (number("ECHO_LOOP_KILLS").unwrap_or(14), number("ECHO_LOOP_KILL_SEED").unwrap_or(1));
    println!("seed {seed}");
    let (mut home, mut random) = (Home::new(), fastrand::Rng::with_seed(seed));
    let (mut kept, mut erased, mut goal) = (BTreeSet::new(), BTreeSet::new(), 0);
    let (mut took, mut killed_in, mut acknowledged) = (BTreeMap::<String, u64>::new(), BTreeMap::<_, u32>::new(), 0);
    for round in 0..kills {
        if round % KILLS_FOR_EACH_STORE == 0 {
            (home, kept, erased, goal) = (Home::new(), BTreeSet::new(), BTreeSet::new(), 0);
        }
        let mut writer = child(TEST);
        writer.env(WRITER_HOME, home.path("")).env(WRITER_ROUND, round.to_string()).stdout(Stdio::piped());
        let mut writer = writer.spawn().unwrap();
        // The steps take turns, and the moment falls within the time that the step last took, on any machine.
        // A step that has not been timed yet is first let finish.
        let fatal_step = if took.contains_key(fatal_step(round)) { 1 } else { 3 };
        let (mut steps, mut unfinished) = (0, String::from("no step"));
        for line in BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap) {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["begin", step, label] => {
                    unfinished = step.into();
                    if step == "forget" {
                        kept.remove(label);
                    }
                    if steps == fatal_step {
                        std::thread::sleep(Duration::from_micros(random.u64(..=*took.get(step).unwrap_or(&50_000))));
                        writer.kill().unwrap();
                    }
                    steps += 1;
                }
                ["done", step, label, micros] => {
                    took.insert(step.into(), micros.parse().unwrap());
                    (acknowledged, unfinished) = (acknowledged + 1, "no step".into());
                    match step {
                        "add" => kept.extend([label.to_owned()]),
                        "batch" => kept.extend([format!("a: {label}"), format!("b: {label}")]),
                        "goal" => goal = label.parse().unwrap(),
                        "forget" => erased.extend([label.to_owned()]),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        let status = writer.wait().unwrap();
        assert!(steps > fatal_step && status.code() != Some(101), "round {round}: the writer failed by itself");
        *killed_in.entry(unfinished).or_default() += 1;

        let store = open(&home.path("")).await;
        if self::fatal_step(round) == "repair" {
            assert_eq!(store.ask::<crate::Repaired>(Request::Repair).await.checked.lost, [""; 0], "round {round}");
        }
        let rows = texts(store.all().await);
        let found: BTreeSet<_> = rows.iter().cloned().collect();
        assert_eq!(found.len(), rows.len(), "round {round}: a row is there twice");
        assert!(found.is_superset(&kept), "round {round}: lost {:?}", kept.difference(&found));
        assert!(found.is_disjoint(&erased), "round {round}: a forgotten row is back");
        let by = |player| found.iter().filter_map(|text| text.strip_prefix(player)).collect::<Vec<_>>();
        assert_eq!(by("a: "), by("b: "), "round {round}: half of a write is there");
        let stored = store.state("Echo").load("goal").await.unwrap();
        assert!(stored.map_or(0, |goal| goal.as_str().unwrap().parse::<u64>().unwrap()) >= goal, "round {round}: goal");
        store.check().await.unwrap();
        store.close().await;

        // Whenever it was killed, the backup is a whole one: this round's, or an earlier one.
        if self::fatal_step(round) == "backup" && home.path("backup").exists() {
            let elsewhere = Home::new();
            backups::restore_to(&elsewhere, &home.path("backup"), backups::PASSPHRASE).unwrap();
            elsewhere.open().await.check().await.unwrap();
        }
    }
    println!("{kills} kills, during {killed_in:?}. All {acknowledged} acknowledged steps held.");
    assert!(acknowledged > 0);
}

//! Measures `obtain` from empty hands in seeded natural worlds, all running at once.
//!
//! `cargo run -p echo-tests --example obtain` tries an iron pickaxe in ten worlds and a diamond one in
//! three. Arguments such as `iron_pickaxe:4` choose other runs, and `--verbose` prints each step.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/body/rig.rs"]
mod rig;

use std::{process::ExitCode, time::Instant};

use echo_tests::world::PracticeWorld;
use echo_tools::{Call, Caller, Surface};
use futures::future::join_all;
use rig::{ECHO, Rig};
use serde_json::json;

#[tokio::main]
async fn main() -> ExitCode {
    let (flags, chosen): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument == "--verbose");
    let parse = |run: &String| run.split_once(':').and_then(|(item, seed)| Some((item.to_owned(), seed.parse().ok()?)));
    let Some(mut runs) = chosen.iter().map(parse).collect::<Option<Vec<(String, u32)>>>() else {
        eprintln!("Write each run as ITEM:SEED, such as iron_pickaxe:4.");
        return ExitCode::from(2);
    };
    if runs.is_empty() {
        runs.extend((1..=10).map(|seed| ("iron_pickaxe".into(), seed)));
        runs.extend((11..=13).map(|seed| ("diamond_pickaxe".into(), seed)));
    }
    println!(
        "| Item | Seed | Obtained | Seconds | Blocks broken | Health | Refused actions |\n|---|---|---|---|---|---|---|"
    );
    let results = join_all(runs.iter().map(|(item, seed)| attempt(item, *seed, !flags.is_empty()))).await;
    let successes = results.iter().filter(|obtained| **obtained).count();
    println!("\n{successes} of {} succeeded.", runs.len());
    if successes == runs.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Success is the server's word that the bot holds the item, and the tool's that it is back.
async fn attempt(item: &str, seed: u32, verbose: bool) -> bool {
    let world = PracticeWorld::natural(seed).await;
    let rig = Rig::join(&world).await;
    let started = Instant::now();
    let call = Call::new(Caller::console(), Surface::Order).with_progress(move |progress| {
        if verbose {
            eprintln!("seed {seed}, {:.1} s: {}", started.elapsed().as_secs_f64(), progress.message);
        }
    });
    let outcome = rig.registry.call("obtain", json!({ "item": item }), call).await;
    let (seconds, obtained) = (started.elapsed().as_secs(), outcome.is_ok() && world.count(ECHO, item).await > 0);
    let (broken, health) = (world.broken(ECHO).await.len(), world.player(ECHO).await.health);
    let refusals = world.refusals().await;
    let word = if obtained { "yes" } else { "no" };
    println!("| {item} | {seed} | {word} | {seconds} | {broken} | {health:.0} | {} |", refusals.len());
    let problems =
        outcome.err().map(|error| error.message).into_iter().chain(refusals.into_iter().map(|entry| entry.text));
    problems.take(5).for_each(|problem| eprintln!("seed {seed}: {problem}"));
    obtained
}

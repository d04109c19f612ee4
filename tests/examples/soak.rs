//! The long endurance run: `soak [MINUTES] [SEED]`.

use std::time::Duration;

use anyhow::{Context, ensure};
use echo_tests::soak::{Endured, soak};

/// The last quarter's memory may be this many times the second's. The first quarter is warm-up.
const FLAT: f64 = 1.1;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let argument = |index, usual| std::env::args().nth(index).map_or(Ok(usual), |text| text.parse::<u64>());
    let (minutes, seed) = argument(1, 30)
        .and_then(|minutes| Ok((minutes, argument(2, 1)?)))
        .context("usage: scripts/soak [MINUTES] [SEED]")?;
    let mut endured = soak(Duration::from_secs(minutes.saturating_mul(60)), seed).await;
    let memory = std::mem::take(&mut endured.memory);
    let Endured { faults, chat_lines, model_calls, mcp_calls, jobs_done, scripts_done, facts, .. } = endured;
    println!(
        "{minutes} minutes, seed {seed}: {faults} faults, {chat_lines} chat lines, {model_calls} model calls, {mcp_calls} MCP calls"
    );
    println!(
        "No exit and no stuck job. {jobs_done} walks and {scripts_done} scripts finished. All {facts} facts were kept."
    );
    let Endured { queued_done, standing_orders_run, goals_delegated, .. } = endured;
    println!(
        "{queued_done} queued jobs, {standing_orders_run} runs of a standing order and {goals_delegated} delegated goals finished."
    );
    let mean = |samples: &[f64]| samples.iter().sum::<f64>() / samples.len() as f64;
    let quarters: Vec<f64> = memory.chunks((memory.len() / 4).max(1)).map(mean).collect();
    if let [_, second, _, last] = quarters[..] {
        println!("Resident memory in each quarter, MiB: {quarters:.1?}. Last ÷ second: {:.3}", last / second);
        ensure!(last / second <= FLAT, "memory is not flat");
    }
    Ok(())
}

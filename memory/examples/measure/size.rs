//! RAM and the time to the first recall in a large store. Each store is read by a new process, as after a restart.

use std::{env, fs, path::Path, time::Instant};

use chrono::{TimeDelta, Utc};
use echo_memory::{Filter, Ranking, Record, Request, Stats, Table};

use crate::{
    Result, ask, median_ms, open,
    quality::chatter,
    scale::{serve_vectors, vector},
};

const ROWS_IN_A_WRITE: usize = 50_000;
/// Making a vector for each row would take most of the run, and their values change neither time nor RAM.
const DISTINCT_VECTORS: usize = 4096;

pub(crate) async fn run(mut sizes: Vec<usize>) -> Result {
    let folder = tempfile::tempdir()?;
    let embeddings = serve_vectors().await?;
    let vectors: Vec<_> = (0..DISTINCT_VECTORS).map(|number| vector(&number.to_string())).collect();
    let mut random = fastrand::Rng::with_seed(4);
    let start = Utc::now() - TimeDelta::days(365);
    let mut stored = 0;
    sizes.sort();
    for size in sizes {
        let store = open(&folder, embeddings.parse()?).await?;
        while stored < size {
            let row = |number: usize| {
                let mut record = Record::new(Table::Episodes, format!("{} {}", chatter(&mut random), number % 20_000));
                record.time = start + TimeDelta::seconds(20) * number as i32;
                record.player = record.text.split_once(':').map(|(player, _)| player.into());
                record.world = Some("default".into());
                record.source = Some("Echo".into());
                (record, vectors[number % DISTINCT_VECTORS].clone())
            };
            let end = size.min(stored + ROWS_IN_A_WRITE);
            store.insert_embedded((stored..end).map(row).collect()).await?;
            stored = end;
        }
        store.close().await;
        let mut reader = tokio::process::Command::new(env::current_exe()?);
        if !reader.arg("size-reader").arg(folder.path()).arg(&embeddings).status().await?.success() {
            return Err("the reader failed".into());
        }
    }
    Ok(())
}

pub(crate) async fn read(folder: &Path, embeddings: &str) -> Result {
    let started = Instant::now();
    let store = open(folder, embeddings.parse()?).await?;
    let mut random = fastrand::Rng::with_seed(5);
    let mut recall = async || {
        let started = Instant::now();
        let query = chatter(&mut random);
        let search = Request::Search { query, filter: Filter::default(), limit: None, ranking: Ranking::Hybrid };
        ask::<Vec<Record>>(&store, search).await.map(|_| started.elapsed())
    };
    recall().await?;
    let first = started.elapsed();
    let first_cpu = cpu_seconds()?;
    let later = [recall().await?, recall().await?, recall().await?];
    let stats: Stats = ask(&store, Request::Stats { filter: Filter::default() }).await?;
    println!(
        "\nSize: {} rows, {} without a vector, {} MB on disk",
        stats.total,
        stats.without_vector,
        stats.bytes / 1_000_000
    );
    println!("  first recall after {first:.1?} ({first_cpu:.1} s of CPU), later ones {:.0} ms", median_ms(&later));
    println!("  {} MiB of anonymous memory, {} MiB resident at most", status_mib("RssAnon")?, status_mib("VmHWM")?);
    Ok(())
}

fn status_mib(field: &str) -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find(|line| line.starts_with(field)).unwrap_or_default();
    Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<u64>()? / 1024)
}

fn cpu_seconds() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let ticks = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
    Ok(ticks.map(str::parse::<f64>).sum::<std::result::Result<f64, _>>()? / 100.0)
}

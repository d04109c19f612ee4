//! Measures memory. `docs/memory.md` holds the figures.
//!
//! `cargo run --release -p echo-memory --example measure -- [quality [FILE] | chinese | scale [ROWS…] | size [ROWS…] | writes [COUNT]]`

mod quality;
mod scale;
mod size;
mod writes;

use std::{
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use echo_memory::{Embeddings, KeySource, MemoryConfig, Request, Store};
use serde::de::DeserializeOwned;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[tokio::main]
async fn main() -> Result {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let numbers = |default: &[usize]| -> Result<Vec<usize>> {
        let given = arguments.iter().skip(1).map(|number| Ok(number.parse()?)).collect::<Result<Vec<_>>>()?;
        Ok(if given.is_empty() { default.to_vec() } else { given })
    };
    let chosen = arguments.first().map(String::as_str);
    if !matches!(chosen, None | Some("quality" | "chinese" | "scale" | "size" | "size-reader" | "writes")) {
        return Err("choose quality [FILE], chinese, scale [ROWS…], size [ROWS…] or writes [COUNT]. \
             With no choice, all but chinese and size run"
            .into());
    }
    if let (Some("size-reader"), [_, folder, embeddings]) = (chosen, &arguments[..]) {
        return size::read(folder.as_ref(), embeddings).await;
    }
    println!("{} build", if cfg!(debug_assertions) { "Debug" } else { "Release" });
    if chosen.is_none_or(|name| name == "quality") {
        quality::english(arguments.get(1)).await?;
    }
    if chosen == Some("chinese") {
        quality::chinese().await?;
    }
    if chosen.is_none_or(|name| name == "scale") {
        for rows in numbers(&[10_000, 100_000])? {
            scale::run(rows).await?;
        }
    }
    if chosen == Some("size") {
        size::run(numbers(&[100_000, 1_000_000])?).await?;
    }
    if chosen.is_none_or(|name| name == "writes") {
        writes::run(numbers(&[10_000])?[0]).await?;
    }
    Ok(())
}

async fn open(folder: impl AsRef<Path>, embeddings: Embeddings) -> Result<Store> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let models = cache.ok_or("set HOME")?.join("echo-loop/models");
    let (key, config) =
        (KeySource::KeyFolder(folder.as_ref().join("keys")), MemoryConfig { embeddings, ..Default::default() });
    Ok(Store::open(&folder.as_ref().join("data"), key, config, &models).await?)
}

async fn ask<T: DeserializeOwned>(store: &Store, request: Request) -> Result<T> {
    Ok(serde_json::from_value(store.handle(request).await?)?)
}

fn median_ms(times: &[Duration]) -> f64 {
    let mut times = times.to_vec();
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

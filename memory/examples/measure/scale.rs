//! Recall beside LanceDB's flat search on the same rows, unencrypted.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::Instant,
};

use arrow::{
    array::{ArrayRef, FixedSizeListArray, Float32Array, RecordBatch, StringArray},
    datatypes::{DataType, Field},
};
use axum::{Json, Router, routing::post};
use base64::{Engine, prelude::BASE64_STANDARD};
use echo_memory::{Filter, Imported, Page, Ranking, Record, Request, Stats, Table};
use futures::TryStreamExt;
use lancedb::query::{ExecutableQuery, QueryBase};
use serde_json::{Value, json};

use crate::{Result, ask, median_ms, open, quality::chatter};

const DIMENSIONS: usize = 384;
const QUERIES: usize = 15;

pub(crate) async fn run(rows: usize) -> Result {
    let mut random = fastrand::Rng::with_seed(2);
    let texts: Vec<_> = (0..rows).map(|row| format!("{} {row}", chatter(&mut random))).collect();
    let (folder, embeddings) = (tempfile::tempdir()?, serve_vectors().await?);
    let plain = plain_table(&folder.path().join("plain").to_string_lossy(), &texts).await?;

    let store = open(&folder, embeddings.parse()?).await?;
    let records = texts.iter().map(|text| Record::new(Table::Episodes, text)).collect();
    if let Some(warning) = ask::<Imported>(&store, Request::Import { records }).await?.warning {
        return Err(warning.into());
    }
    store.close().await;
    drop(store);

    let started = Instant::now();
    let store = open(&folder, embeddings.parse()?).await?;
    let opened = started.elapsed();
    let list = || Request::List { filter: Filter::default(), offset: rows / 2, limit: Some(50) };
    ask::<Page>(&store, list()).await?;
    let loaded = started.elapsed();

    let [mut ours, mut flat, mut pages, mut counts] = [const { Vec::new() }; 4];
    for _ in 0..QUERIES {
        let query = chatter(&mut random);
        let started = Instant::now();
        let search = plain.query().nearest_to(vector(&query))?.limit(10).execute().await?;
        let found: Vec<_> = search.try_collect().await?;
        flat.push(started.elapsed());

        let started = Instant::now();
        let search = Request::Search { query, filter: Filter::default(), limit: Some(10), ranking: Ranking::Hybrid };
        let recalled: Vec<Record> = ask(&store, search).await?;
        ours.push(started.elapsed());
        assert_eq!((recalled.len(), found.iter().map(RecordBatch::num_rows).sum()), (10, 10));

        let started = Instant::now();
        ask::<Page>(&store, list()).await?;
        pages.push(started.elapsed());
        let started = Instant::now();
        ask::<Stats>(&store, Request::Stats { filter: Filter::default() }).await?;
        counts.push(started.elapsed());
    }
    let stats: Stats = ask(&store, Request::Stats { filter: Filter::default() }).await?;
    let (ours, flat) = (median_ms(&ours), median_ms(&flat));
    println!("\nScale: {} rows, {} files, {:.1} MB", stats.total, stats.files, stats.bytes as f64 / 1e6);
    println!("  recall {ours:.1} ms, flat search {flat:.1} ms, ratio {:.2}", ours / flat);
    println!("  a page {:.1} ms, counts {:.1} ms", median_ms(&pages), median_ms(&counts));
    println!("  open {opened:.1?}, rows loaded after {loaded:.1?}");
    Ok(())
}

pub(crate) fn vector(text: &str) -> Vec<f32> {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let mut random = fastrand::Rng::with_seed(hasher.finish());
    (0..DIMENSIONS).map(|_| random.f32() - 0.5).collect()
}

/// An embeddings endpoint on loopback. Recall's time includes asking it.
pub(crate) async fn serve_vectors() -> Result<String> {
    let embed = async |Json(request): Json<Value>| {
        let item = |(index, text): (usize, &Value)| {
            let numbers = Float32Array::from(vector(text.as_str().unwrap_or_default()));
            json!({ "index": index, "embedding": BASE64_STANDARD.encode(numbers.values().inner().as_slice()) })
        };
        Json(
            json!({ "data": request["input"].as_array().into_iter().flatten().enumerate().map(item).collect::<Vec<_>>() }),
        )
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().route("/v1/embeddings", post(embed))).into_future());
    Ok(url)
}

async fn plain_table(folder: &str, texts: &[String]) -> Result<lancedb::Table> {
    let numbers = Float32Array::from(texts.iter().map(|text| vector(text)).collect::<Vec<_>>().concat());
    let item = Arc::new(Field::new_list_field(DataType::Float32, true));
    let vectors = FixedSizeListArray::try_new(item, DIMENSIONS as i32, Arc::new(numbers), None)?;
    let columns: [(_, ArrayRef); 2] =
        [("text", Arc::new(StringArray::from_iter_values(texts))), ("vector", Arc::new(vectors))];
    let batch = RecordBatch::try_from_iter(columns)?;
    Ok(lancedb::connect(folder).execute().await?.create_table("rows", batch).execute().await?)
}

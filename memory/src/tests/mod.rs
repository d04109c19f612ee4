//! Tests against real LanceDB on disk. They live in the crate, so that there is one binary to link.

mod as_saved;
mod audiences;
mod backups;
mod condensing;
mod damage;
mod durability;
mod embedding;
mod facts;
mod forgetting;
mod format;
mod inspecting;
mod keys;
mod kills;
mod recall;
mod sample;
mod seal;
mod tools;
mod transfer;
mod wiki;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use echo_tools::{Audience, Episode, Place, Position, Reach, Role};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::{
    Embeddings, Filter, Imported, KeySource, MemoryConfig, Page, Ranking, Record, Request, Result, Stats, Store, Table,
};

/// A data folder and a key folder. The name is awkward in a URL on purpose.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("my 世界 #1 %20").tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn key(&self) -> KeySource {
        KeySource::KeyFolder(self.path("keys"))
    }

    async fn open(&self) -> Store {
        self.open_with(keyword_only()).await
    }

    async fn open_with(&self, config: MemoryConfig) -> Store {
        Store::open(&self.path("data"), self.key(), config, &self.path("models")).await.unwrap()
    }

    async fn unlock(&self, key: KeySource) -> Result<Store> {
        Store::open(&self.path("data"), key, keyword_only(), &self.path("models")).await
    }

    async fn reopen(&self, store: Store) -> Store {
        store.close().await;
        self.open_with(store.shared.config.clone()).await
    }
}

fn keyword_only() -> MemoryConfig {
    MemoryConfig { embeddings: Embeddings::None, ..MemoryConfig::default() }
}

impl Store {
    async fn ask<T: DeserializeOwned>(&self, request: Request) -> T {
        serde_json::from_value(self.handle(request).await.unwrap()).unwrap()
    }

    async fn add(&self, text: &str) -> Record {
        self.ask(add(text)).await
    }

    async fn import(&self, records: Vec<Record>) -> Imported {
        self.ask(Request::Import { records }).await
    }

    /// Oldest first, superseded rows included.
    async fn all(&self) -> Vec<Record> {
        let page: Page = self.ask(list(Filter { superseded: true, ..Filter::default() })).await;
        page.records.into_iter().rev().collect()
    }

    async fn find(&self, query: &str) -> Vec<String> {
        self.find_by(query, Ranking::Hybrid, Filter::default()).await
    }

    async fn find_by(&self, query: &str, ranking: Ranking, filter: Filter) -> Vec<String> {
        texts(self.ask(Request::Search { query: query.into(), filter, limit: None, ranking }).await)
    }

    async fn stats(&self) -> Stats {
        self.ask(Request::Stats { filter: Filter::default() }).await
    }

    /// Whether someone who holds the key could find the text in any file, of any version.
    async fn disk_holds(&self, text: &str) -> bool {
        let _no_writes = self.shared.writer().await.unwrap();
        let vault = &self.shared.vault;
        vault.names().unwrap().iter().any(|name| holds(&vault.read(name).unwrap().unwrap(), text.as_bytes()))
    }
}

fn add(text: &str) -> Request {
    Request::Add { text: text.into(), world: None, player: None }
}

fn list(filter: Filter) -> Request {
    Request::List { filter, offset: 0, limit: None }
}

fn fact(text: impl Into<String>) -> Record {
    Record::new(Table::Facts, text)
}

fn said(player: &str, text: &str) -> Episode {
    let audience = Audience { player: Some(player.into()), ..Audience::everyone() };
    Episode {
        text: format!("{player}: {text}"),
        audience,
        role: Some(Role::Friend),
        importance: 0.3,
        ..Episode::default()
    }
}

fn whispered(player: &str, text: &str) -> Episode {
    let mut line = said(player, text);
    line.audience.reach = Reach::Private;
    line
}

fn export(cursor: Option<usize>, vectors: bool) -> Request {
    Request::Export { filter: Filter::default(), cursor, vectors }
}

fn place(name: &str, x: f64) -> Place {
    let position = Position { x, y: 64.0, z: -3.5 };
    Place { name: name.into(), position, dimension: "overworld".into(), protected_radius: None, note: None }
}

fn texts(records: Vec<Record>) -> Vec<String> {
    records.into_iter().map(|record| record.text).collect()
}

fn holds(bytes: &[u8], marker: &[u8]) -> bool {
    regex::bytes::Regex::new(&marker.iter().map(|byte| format!("(?-u:\\x{byte:02x})")).collect::<String>())
        .unwrap()
        .is_match(bytes)
}

/// Every file beneath a folder, with its bytes.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| if path.is_dir() { snapshot(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() })
        .collect()
}

/// Makes a folder as it was in a snapshot.
fn put_back(folder: &Path, files: &BTreeMap<PathBuf, Vec<u8>>) {
    fs::remove_dir_all(folder).unwrap();
    for (path, bytes) in files {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

/// Serves on loopback, and answers with the URL.
pub(crate) async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

async fn until(what: &str, is_so: impl AsyncFn() -> bool) {
    let wait = async {
        while !is_so().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), wait).await.unwrap_or_else(|_| panic!("timed out until {what}"));
}

/// Runs one test of this binary in a process of its own.
fn child(test: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test, "--nocapture", "--quiet"]);
    command
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

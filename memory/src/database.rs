//! The LanceDB table. It is a log: every change is one append, which makes the change atomic.
//! The entry with the highest `seq` for an id is that row, and tidying removes the rest.

use std::{collections::HashMap, sync::Arc};

use arrow::{
    array::{Array, AsArray, BinaryArray, BooleanArray, RecordBatch, StringArray, UInt64Array},
    datatypes::UInt64Type,
};
use async_trait::async_trait;
use futures::TryStreamExt;
use lance_io::object_store::{
    ObjectStore, ObjectStoreParams, ObjectStoreProvider, providers::local::FileStoreProvider,
};
use lancedb::{
    Connection, ObjectStoreRegistry, Session,
    query::ExecutableQuery,
    table::{CompactionOptions, OptimizeAction},
};
use url::Url;

use crate::{
    Error, Record, Result, Table, columns,
    embed::Vector,
    seal::{SealedObjects, Vault},
    state,
};

/// The one scheme for which Lance both commits safely and sends every byte through our store.
const SCHEME: &str = "file-object-store";
/// Within the vault. Lance never sees the real path, so no character in it can change the URI's meaning.
const FOLDER: &str = "echo-loop.lancedb";
const TABLE: &str = "rows";
/// Present once the table is, so that a lost table is not taken for a new store.
const CREATED: &str = "created";
/// Present while forgotten rows may still be on disk.
const ERASING: &str = "erasing";
const CACHE_BYTES: usize = 1 << 20;
const COMMITS_BETWEEN_TIDIES: usize = 64;
/// Bounds what a routine compaction rewrites.
const ROWS_PER_FILE: usize = 4096;

pub(crate) struct Entry {
    /// Set by [`Database::append`].
    pub(crate) seq: u64,
    pub(crate) record: Record,
    pub(crate) vector: Option<Vector>,
    pub(crate) is_removal: bool,
}

impl Entry {
    pub(crate) fn put(record: Record, vector: Option<Vector>) -> Self {
        Self { seq: 0, record, vector, is_removal: false }
    }

    pub(crate) fn remove(id: &str) -> Self {
        Self { is_removal: true, ..Self::put(Record { id: id.into(), ..Record::new(Table::Facts, "") }, None) }
    }
}

pub(crate) struct Database {
    vault: Arc<Vault>,
    /// Vectors from any other model are ignored.
    embedder: String,
    /// `None` until the first write.
    table: Option<lancedb::Table>,
    next_seq: u64,
    /// Entries that the next tidy removes.
    dead: Vec<u64>,
    commits: usize,
    is_marked_created: bool,
    is_erasing: bool,
}

impl Database {
    pub(crate) fn new(vault: Arc<Vault>, embedder: String) -> Self {
        let (is_marked_created, is_erasing) = (false, false);
        Self { vault, embedder, table: None, next_seq: 0, dead: Vec::new(), commits: 0, is_marked_created, is_erasing }
    }

    /// Authenticates the table's files, then reads every entry, oldest first.
    pub(crate) async fn load(&mut self) -> Result<Vec<Entry>> {
        let versions = format!("{FOLDER}/{TABLE}.lance/_versions");
        let hint = format!("{versions}/latest_version_hint.json");
        let inspect = move |vault: &Vault| {
            let mut names = vault.names()?;
            names.retain(|name| !name.starts_with(state::FOLDER));
            vault.verify(&names)?;
            let hint = vault.read(&hint)?.and_then(|json| serde_json::from_slice::<serde_json::Value>(&json).ok());
            Ok((names, hint.and_then(|hint| hint["version"].as_u64())))
        };
        let (names, newest_written) = self.vault.run(inspect).await?;
        self.commits = names.iter().filter(|name| name.ends_with(".manifest")).count();
        self.is_marked_created = names.iter().any(|name| name == CREATED);
        self.is_erasing = names.iter().any(|name| name == ERASING);
        let versions = self.vault.path(&versions);
        if self.commits == 0 {
            let is_lost = self.is_marked_created || newest_written.is_some();
            return if is_lost { Err(Error::damaged(versions, "is missing or empty")) } else { Ok(Vec::new()) };
        }

        let table = self.connect().await?.open_table(TABLE).execute().await?;
        if Some(table.version().await?) < newest_written {
            return Err(Error::damaged(versions, "has lost its newest version"));
        }
        let (mut entries, mut batches) = (Vec::new(), table.query().execute().await?);
        while let Some(batch) = batches.try_next().await? {
            let read = from_batch(&batch, &self.embedder);
            entries.extend(read.ok_or_else(|| Error::damaged(self.vault.path(FOLDER), "holds unreadable rows"))?);
            tokio::task::yield_now().await;
        }
        entries.sort_by_key(|entry| entry.seq);
        self.next_seq = entries.last().map_or(0, |entry| entry.seq + 1);
        self.table = Some(table);
        Ok(entries)
    }

    /// Numbers the entries and stores them all, or none. Durable on return.
    pub(crate) async fn append(&mut self, entries: &mut [Entry]) -> Result<()> {
        for entry in entries.iter_mut() {
            entry.seq = self.next_seq;
            self.next_seq += 1;
        }
        let batches = entries.chunks(ROWS_PER_FILE).map(|entries| to_batch(entries, &self.embedder));
        let batches = batches.collect::<Result<Vec<_>>>()?;
        let table = self.table().await?;
        self.commits += 1;
        if let Err(error) = table.add(batches).execute().await {
            // The commit may have landed before the failure.
            self.discard(entries.iter().map(|entry| entry.seq));
            return Err(error.into());
        }
        Ok(())
    }

    pub(crate) fn discard(&mut self, seqs: impl IntoIterator<Item = u64>) {
        self.dead.extend(seqs);
    }

    pub(crate) fn has_dead_entries(&self) -> bool {
        !self.dead.is_empty()
    }

    /// Promises a tidy, even across a crash.
    pub(crate) async fn begin_erasing(&mut self) -> Result<()> {
        self.vault.run(|vault| vault.write(ERASING, Some(&[]))).await?;
        self.is_erasing = true;
        Ok(())
    }

    pub(crate) fn needs_tidying(&self) -> bool {
        self.is_erasing || self.commits >= COMMITS_BETWEEN_TIDIES
    }

    /// Rewrites the files that hold dead entries, merges small files, and removes every older version.
    pub(crate) async fn tidy(&mut self) -> Result<()> {
        self.commits = 0;
        let table = self.table().await?;
        // Oldest first: a removal must outlive the entries that it hides.
        self.dead.sort_unstable();
        for seqs in self.dead.chunks(ROWS_PER_FILE) {
            let seqs: Vec<_> = seqs.iter().map(u64::to_string).collect();
            table.delete(format!("seq IN ({})", seqs.join(",")).as_str()).await?;
        }
        self.dead = Vec::new();
        let options = CompactionOptions {
            target_rows_per_fragment: ROWS_PER_FILE,
            materialize_deletions_threshold: 0.0,
            num_threads: Some(1),
            ..Default::default()
        };
        table.optimize(OptimizeAction::Compact { options, remap_options: None }).await?;
        // Safe, since the writer lock leaves no other reader or writer of the table.
        let prune = OptimizeAction::Prune {
            older_than: Some(chrono::Duration::zero()),
            delete_unverified: Some(true),
            error_if_tagged_old_versions: None,
        };
        table.optimize(prune).await?;
        if self.is_erasing {
            self.vault.run(|vault| vault.write(ERASING, None)).await?;
            self.is_erasing = false;
        }
        Ok(())
    }

    async fn table(&mut self) -> Result<lancedb::Table> {
        let table = match self.table.clone() {
            Some(table) => table,
            None => {
                let (connection, schema) = (self.connect().await?, to_batch(&[], "")?.schema());
                let create = connection.create_empty_table(TABLE, schema);
                let table = create.mode(lancedb::database::CreateTableMode::exist_ok(|open| open)).execute().await?;
                self.table.insert(table).clone()
            }
        };
        if !self.is_marked_created {
            self.vault.run(|vault| vault.write(CREATED, Some(&[]))).await?;
            self.is_marked_created = true;
        }
        Ok(table)
    }

    async fn connect(&self) -> Result<Connection> {
        // With no other scheme registered, Lance has no way to write a plain file.
        let registry = ObjectStoreRegistry::empty();
        let objects = SealedObjects::new(self.vault.clone()).map_err(lancedb::Error::from)?;
        registry.insert(SCHEME, Arc::new(Provider(objects)));
        let session = Session::new(CACHE_BYTES, CACHE_BYTES, Arc::new(registry));
        Ok(lancedb::connect(&format!("{SCHEME}:///{FOLDER}")).session(Arc::new(session)).execute().await?)
    }
}

fn to_batch(entries: &[Entry], embedder: &str) -> Result<RecordBatch> {
    let mut columns = columns::to_columns(&entries.iter().map(|entry| &entry.record).collect::<Vec<_>>());
    let seqs = UInt64Array::from_iter_values(entries.iter().map(|entry| entry.seq));
    let removals: BooleanArray = entries.iter().map(|entry| Some(entry.is_removal)).collect();
    let embedders: StringArray = entries.iter().map(|entry| entry.vector.as_ref().map(|_| embedder)).collect();
    let vectors: BinaryArray = entries.iter().map(|entry| entry.vector.as_ref().map(Vector::as_bytes)).collect();
    columns.push(("seq", Arc::new(seqs), false));
    columns.push(("removed", Arc::new(removals), false));
    columns.push(("embedder", Arc::new(embedders), true));
    columns.push(("vector", Arc::new(vectors), true));
    Ok(RecordBatch::try_from_iter_with_nullable(columns)?)
}

fn from_batch(batch: &RecordBatch, embedder: &str) -> Option<Vec<Entry>> {
    let seqs = batch.column_by_name("seq")?.as_primitive_opt::<UInt64Type>()?;
    let removals = batch.column_by_name("removed")?.as_boolean_opt()?;
    let embedders = batch.column_by_name("embedder")?.as_string_opt::<i32>()?;
    let vectors = batch.column_by_name("vector")?.as_binary_opt::<i32>()?;
    let entry = |(at, record)| {
        let has_vector = vectors.is_valid(at) && embedders.value(at) == embedder;
        let vector = has_vector.then(|| Vector::from_bytes(vectors.value(at)));
        Entry { seq: seqs.value(at), record, vector, is_removal: removals.value(at) }
    };
    Some(columns::from_batch(batch).ok()?.into_iter().enumerate().map(entry).collect())
}

#[derive(Debug)]
struct Provider(SealedObjects);

#[async_trait]
impl ObjectStoreProvider for Provider {
    async fn new_store(&self, url: Url, params: &ObjectStoreParams) -> lance_core::Result<ObjectStore> {
        let mut store = FileStoreProvider.new_store(url, params).await?;
        store.inner = Arc::new(self.0.clone());
        Ok(store)
    }

    fn extract_path(&self, url: &Url) -> lance_core::Result<object_store::path::Path> {
        Ok(url.path().into())
    }

    fn calculate_object_store_prefix(
        &self,
        url: &Url,
        options: Option<&HashMap<String, String>>,
    ) -> lance_core::Result<String> {
        FileStoreProvider.calculate_object_store_prefix(url, options)
    }
}

//! The LanceDB table. It is a log: every change is one append, which makes the change atomic.
//! The entry with the highest `seq` for an id is that row, and tidying removes the rest.

mod connect;
mod entry;
mod load;
mod migrate;
mod salvage;

use std::{collections::BTreeSet, sync::Arc};

use arrow::array::RecordBatch;
pub(crate) use entry::Entry;
use lance::dataset::{WriteMode, WriteParams};
use lancedb::{
    database::CreateTableMode,
    table::{CompactionOptions, OptimizeAction, WriteOptions},
};
pub(crate) use load::{Damage, Finding, MISSING, find_damage};

use crate::{
    Counts, Error, Result,
    seal::{
        Vault,
        layout::{self, CREATED, ERASING, VERSION_HINT},
    },
};

const COMMITS_BETWEEN_TIDIES: usize = 64;
/// Bounds what a compaction rewrites, and what one damaged file can cost.
const ROWS_PER_FILE: usize = 4096;

pub(crate) struct Database {
    vault: Arc<Vault>,
    /// Vectors from any other model are ignored. With embeddings off it is the stored one, so that none is lost.
    pub(crate) embedder: Option<String>,
    generation: u32,
    /// `None` until the first write.
    table: Option<lancedb::Table>,
    pub(crate) damage: Option<Damage>,
    /// A table of format 1 lacks columns, so it must be [rewritten](Self::rewrite) before it takes a write.
    pub(crate) is_format_1: bool,
    next_seq: u64,
    /// Entries that the next tidy removes.
    dead: Vec<u64>,
    commits: usize,
    is_erasing: bool,
    /// Whether a rewrite that was cut off has left files of another generation.
    has_leftovers: bool,
}

impl Database {
    pub(crate) fn new(vault: Arc<Vault>, embedder: Option<String>) -> Self {
        Self {
            vault,
            embedder,
            generation: 0,
            table: None,
            damage: None,
            is_format_1: false,
            next_seq: 0,
            dead: Vec::new(),
            commits: 0,
            is_erasing: false,
            has_leftovers: false,
        }
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        self.vault.check_writable()?;
        self.damage.as_ref().map_or(Ok(()), |damage| Err(damage.findings[0].to_error(&self.vault)))
    }

    /// Numbers the entries and stores them all, or none. Durable on return.
    pub(crate) async fn append(&mut self, entries: &mut [Entry]) -> Result<()> {
        for entry in entries.iter_mut() {
            entry.seq = self.next_seq;
            self.next_seq += 1;
        }
        let batches = to_batches(entries.iter(), self.embedder.as_deref())?;
        let table = self.table().await?;
        self.commits += 1;
        let added = add(&table, batches).await;
        if added.is_err() {
            // The commit may have landed before the failure.
            self.discard(entries.iter().map(|entry| entry.seq));
        }
        added
    }

    /// Records in the head how far the table has come, so that losing any of it is seen.
    pub(crate) async fn update_head(&self, rows: Counts) -> Result<()> {
        let Some(table) = &self.table else { return Ok(()) };
        switch_head(&self.vault, self.generation, table.version().await?, rows).await
    }

    /// Replaces the table with a new one that holds `batches`. Until the head names it, the old one stands.
    pub(crate) async fn rewrite(&mut self, batches: Vec<RecordBatch>, rows: Counts) -> Result<()> {
        let names = self.vault.run(Vault::names).await?;
        let generations = names.iter().filter_map(|name| layout::generation_of(name));
        let generation = generations.fold(self.generation, u32::max) + 1;
        let write = async {
            let table = create(&self.vault, generation).await?;
            if !batches.is_empty() {
                add(&table, batches).await?;
            }
            switch_head(&self.vault, generation, table.version().await?, rows).await?;
            Ok(table)
        };
        let table = match write.await {
            Ok(table) => table,
            Err(error) => {
                // On a full disk, each try would otherwise leave less room.
                let discard = move |vault: &Vault| match vault.head().generation == generation {
                    true => Ok(()),
                    false => vault.remove_table_files(|name| layout::generation_of(name) == Some(generation)),
                };
                self.vault.run(discard).await?;
                return Err(error);
            }
        };
        self.generation = generation;
        self.table = Some(table.clone());
        self.damage = None;
        self.is_format_1 = false;
        self.dead = Vec::new();
        self.commits = 0;
        self.has_leftovers = true;
        self.prune(&table).await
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
        let is_due = self.is_erasing || self.has_leftovers || self.commits >= COMMITS_BETWEEN_TIDIES;
        is_due && self.check_writable().is_ok() && self.table.is_some()
    }

    /// Rewrites the files that hold dead entries, merges small files, and removes every older version.
    pub(crate) async fn tidy(&mut self, rows: Counts) -> Result<()> {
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
        self.update_head(rows).await?;
        self.prune(&table).await
    }

    /// Removes every file that the newest version does not use. Lance's own pruning goes by the clock, so it keeps
    /// what was written while the clock ran ahead.
    async fn prune(&mut self, table: &lancedb::Table) -> Result<()> {
        let mut kept = live_files(table, self.generation).await?;
        kept.insert(format!("{}/_versions/{VERSION_HINT}", layout::table_folder(self.generation)));
        let prune = move |vault: &Vault| {
            vault.remove_table_files(|name| !kept.contains(name))?;
            [CREATED, ERASING].into_iter().try_for_each(|marker| vault.write(marker, None))
        };
        self.vault.run(prune).await?;
        self.is_erasing = false;
        self.has_leftovers = false;
        Ok(())
    }

    async fn table(&mut self) -> Result<lancedb::Table> {
        match self.table.clone() {
            Some(table) => Ok(table),
            None => Ok(self.table.insert(create(&self.vault, self.generation).await?).clone()),
        }
    }
}

pub(crate) fn to_batches<'a>(
    entries: impl Iterator<Item = &'a Entry>,
    embedder: Option<&str>,
) -> Result<Vec<RecordBatch>> {
    let entries: Vec<_> = entries.collect();
    entries.chunks(ROWS_PER_FILE).map(|entries| entry::to_batch(entries, embedder.unwrap_or_default())).collect()
}

async fn create(vault: &Arc<Vault>, generation: u32) -> Result<lancedb::Table> {
    let connection = connect::connect(vault, false).await?;
    let create = connection.create_empty_table(layout::table_name(generation), entry::to_batch(&[], "")?.schema());
    Ok(create.mode(CreateTableMode::exist_ok(|open| open)).execute().await?)
}

async fn add(table: &lancedb::Table, batches: Vec<RecordBatch>) -> Result<()> {
    let params = WriteParams { mode: WriteMode::Append, max_rows_per_file: ROWS_PER_FILE, ..Default::default() };
    let options = WriteOptions { lance_write_params: Some(params) };
    table.add(batches).write_options(options).write_parallelism(1).execute().await?;
    Ok(())
}

async fn switch_head(vault: &Arc<Vault>, generation: u32, table_version: u64, rows: Counts) -> Result<()> {
    let switch = move |vault: &Vault| {
        vault.change_head(|head| {
            head.generation = generation;
            head.table_version = table_version;
            head.rows = Some(rows);
            head.is_guessed = false;
        })
    };
    vault.run(switch).await
}

/// The files that make up the table's newest version.
async fn live_files(table: &lancedb::Table, generation: u32) -> Result<BTreeSet<String>> {
    let manifest = table.as_native().ok_or_else(Error::fault)?.manifest().await?;
    let folder = layout::table_folder(generation);
    let mut files = BTreeSet::from([layout::manifest_name(generation, manifest.version)]);
    files.extend(manifest.transaction_file.iter().map(|file| format!("{folder}/_transactions/{file}")));
    for fragment in manifest.fragments.iter() {
        files.extend(fragment.files.iter().map(|file| format!("{folder}/data/{}", file.path)));
        files.extend(fragment.deletion_file.iter().map(|file| {
            format!("{folder}/_deletions/{}-{}-{}.{}", fragment.id, file.read_version, file.id, file.file_type.suffix())
        }));
    }
    Ok(files)
}

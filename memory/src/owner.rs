//! Answers the owner's requests.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use echo_tools::Caller;
use serde_json::{Value, json};

use crate::{
    BackedUp, Counts, Day, Error, ExportPage, Filter, KeySource, Page, Passphrase, Ranking, Record, Rekeyed, Request,
    Result, Stats, StoredVector, Table, embed, index::Index, record::FACT_IMPORTANCE, store::Shared,
};

const MAX_RESULTS: usize = 1000;
const EXPORT_PAGE_ROWS: usize = 5000;
/// Long enough to download the model.
const VECTOR_WAIT: Duration = Duration::from_secs(600);

impl Shared {
    pub(crate) async fn answer(self: &Arc<Self>, request: Request) -> Result<Value> {
        Ok(match request {
            Request::Add { text, world, player } => {
                let fact = Record { world, player, importance: FACT_IMPORTANCE, ..Record::new(Table::Facts, text) };
                json!(self.remember(fact, None, Caller::console()).await?)
            }
            Request::Search { query, filter, limit, ranking } => {
                // Rows added while the bot was stopped have no vector yet. The search reports any failure.
                let waiting = self.read(Index::count_without_vector).await?;
                if ranking != Ranking::Keyword && waiting <= embed::BATCH {
                    let _ = self.fill_vectors().await;
                }
                let limit = limit.unwrap_or(10).min(MAX_RESULTS);
                json!(self.search(&query, ranking, limit, VECTOR_WAIT, move |record| filter.matches(record)).await?)
            }
            Request::List { filter, offset, limit } => {
                let limit = limit.unwrap_or(usize::MAX);
                self.read(move |index| json!(page(index, offset, limit, |record| filter.matches(record)))).await?
            }
            Request::Edit { id, text } => json!(self.edit(id, text).await?),
            Request::Forget { id } => json!(self.forget(id, Caller::console()).await?),
            Request::ForgetPlayer { player } => json!(self.forget_player(&player).await?),
            Request::PreviewForgetPlayer { player } => json!(self.preview_forget_player(&player).await?),
            Request::Import { records } => json!(self.import(records).await?),
            Request::Export { filter, cursor, vectors } => {
                if vectors
                    && cursor.is_none()
                    && let Err(error) = self.fill_vectors().await
                {
                    self.notice(format!("{error} So some rows are exported without a vector."));
                }
                let model = self.writer().await?.embedder.clone().filter(|_| vectors);
                let filter = Filter { superseded: true, ..filter };
                self.read(move |index| json!(ExportPage { model, ..export(index, filter, cursor, vectors) })).await?
            }
            Request::Stats { filter } => {
                let stats = self.read(move |index| count(index, &filter)).await?;
                let (files, bytes) = self.vault.run(|vault| vault.size()).await?;
                let without_vector = if self.embedder.is_on() { stats.without_vector } else { 0 };
                json!(Stats { embeddings: self.embedder.name.clone(), without_vector, files, bytes, ..stats })
            }
            Request::Rekey { to } => json!(self.rekey(to).await?),
            Request::Backup { file, passphrase, config } => json!(self.back_up(file, passphrase, config).await?),
            Request::Check => json!(self.check().await?),
            Request::Repair => json!(self.repair().await?),
            Request::Warning => {
                self.read(|_| ()).await?;
                json!(self.damage_warning().or(self.vault.check_writable().err().map(|error| error.to_string())))
            }
        })
    }

    async fn back_up(
        self: &Arc<Self>,
        file: PathBuf,
        passphrase: Passphrase,
        config: Option<String>,
    ) -> Result<BackedUp> {
        let keys = self.vault.run(|vault| vault.backup_keys(passphrase)).await?;
        self.settle().await;
        // A backup of a damaged store might take the place of a sound one.
        let checked = self.check().await?;
        if let Some(fault) = checked.damage.first() {
            return Err(Error::Failed(format!("{fault} Run `echo-loop memory repair` first. No backup was written.")));
        }
        let writer = self.writer().await?;
        let rows = self.read(|index| index.counts().total()).await?;
        self.vault
            .run(move |vault| {
                let _no_writes = writer;
                let bytes = vault.back_up(&file, &keys, config.as_deref())?;
                // If this fails, the reminder goes on, which does no harm.
                let _ = vault.change_head(|head| head.is_backed_up = true);
                Ok(BackedUp { rows, bytes })
            })
            .await
    }

    async fn rekey(self: &Arc<Self>, to: Option<KeySource>) -> Result<Rekeyed> {
        let writer = self.writer().await?;
        writer.check_writable()?;
        self.vault
            .run(move |vault| {
                let _no_writes = writer;
                vault.rekey(to.as_ref())
            })
            .await
    }
}

/// Newest first.
pub(crate) fn page(index: &Index, offset: usize, limit: usize, admits: impl Fn(&Record) -> bool) -> Page {
    let mut page = Page { records: Vec::new(), total: 0 };
    for row in index.oldest_first().rev() {
        if admits(&row.record) {
            if page.total >= offset && page.records.len() < limit {
                page.records.push(Record::clone(&row.record));
            }
            page.total += 1;
        }
    }
    page
}

fn export(index: &Index, filter: Filter, cursor: Option<usize>, with_vectors: bool) -> ExportPage {
    let mut rows = index.rows_from(cursor.unwrap_or(0)).filter(|(_, row)| filter.matches(&row.record));
    let mut page = ExportPage::default();
    for (_, row) in rows.by_ref().take(EXPORT_PAGE_ROWS) {
        page.records.push(Record::clone(&row.record));
        page.vectors.extend(with_vectors.then(|| row.vector.clone().map(StoredVector)));
    }
    ExportPage { next: rows.next().map(|(slot, _)| slot), ..page }
}

fn count(index: &Index, filter: &Filter) -> Stats {
    let mut stats = Stats::default();
    let (mut worlds, mut players) = (BTreeSet::new(), BTreeSet::new());
    for row in index.oldest_first().filter(|row| filter.matches(&row.record)) {
        let (record, day) = (&row.record, row.record.time.date_naive());
        if stats.days.last().is_none_or(|last| last.day != day) {
            stats.days.push(Day { day, rows: Counts::default() });
        }
        stats.days.last_mut().into_iter().for_each(|today| today.rows.add(record.table));
        stats.tables.add(record.table);
        stats.total += 1;
        stats.without_vector += usize::from(row.vector.is_none());
        worlds.extend(&record.world);
        players.extend(&record.player);
    }
    let players: BTreeMap<_, _> = players.into_iter().rev().map(|name| (name.to_lowercase(), name.clone())).collect();
    Stats { worlds: worlds.into_iter().cloned().collect(), players: players.into_values().collect(), ..stats }
}

//! Stores many records at once.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use crate::{
    Error, Imported, Kind, Record, Result, Table,
    access::Old,
    database::Entry,
    embed::{self, Vector},
    index::Index,
    record::new_id,
    store::Shared,
    transfer::{MAX_ROWS, too_many_rows},
};

/// What makes two rows the same, whatever their ids. The same words at another time are another episode.
/// Two hashes stand for it, since a copy of every row would double the memory that an import takes.
fn content(record: &Record, hashers: &[RandomState; 2]) -> [u64; 2] {
    let time = (record.table == Table::Episodes).then_some(record.time);
    let data = record.data.as_ref().and_then(|data| serde_json::to_string(data).ok());
    let content =
        (record.table, &record.text, &record.world, &record.player, &record.source, record.private, time, data);
    hashers.each_ref().map(|hasher| hasher.hash_one(&content))
}

/// The entries for the records that are new.
fn plan(index: &Index, records: Vec<Record>) -> Result<Vec<Entry>> {
    let hashers = [RandomState::new(), RandomState::new()];
    let mut known: HashSet<_> = index.rows_from(0).map(|(_, row)| content(&row.record, &hashers)).collect();
    let mut ids = HashSet::new();
    let mut entries = Vec::new();
    for (at, record) in records.into_iter().enumerate() {
        let refuse = |problem| Error::Invalid(format!("Row {}: {problem}. Nothing was imported.", at + 1));
        let mut record = record.checked().map_err(refuse)?;
        record.public |= record.kind == Some(Kind::Passage) && !record.private;
        let has_free_id = !record.id.is_empty() && index.get(&record.id).is_none() && ids.insert(record.id.clone());
        if known.insert(content(&record, &hashers)) || has_free_id {
            if !has_free_id {
                record.id = new_id();
            }
            entries.push(Entry::put(record, None));
        }
    }
    Ok(entries)
}

impl Shared {
    pub(crate) async fn import(self: &Arc<Self>, records: Vec<Record>) -> Result<Imported> {
        let given = records.len();
        if given > MAX_ROWS {
            return Err(Error::Invalid(too_many_rows() + "."));
        }
        let imported = self.write(Old::Lingers, |index| {
            let entries = plan(index, records)?;
            let count = entries.len();
            Ok((entries, count))
        });
        let imported = imported.await?;
        let skipped = given - imported;
        let warning = self.fill_vectors().await.err().map(|error| {
            format!("The rows are stored, and found by keyword until their vectors can be filled in. {error}")
        });
        if imported >= embed::BATCH && self.embedder.is_on() {
            // Each row is on disk twice now: without its vector, and with it.
            let (shared, mut database) = (self.clone(), self.writer().await?);
            tokio::spawn(async move { shared.tidy(&mut database).await }).await?;
        }
        crate::return_free_memory();
        Ok(Imported { imported, skipped, warning })
    }

    pub(crate) async fn insert_embedded(self: &Arc<Self>, rows: Vec<(Record, Vec<f32>)>) -> Result<()> {
        let entry = |(record, vector): (Record, Vec<f32>)| {
            Ok(Entry::put(Record { id: new_id(), ..record }.valid()?, Some(Vector::quantise(&vector))))
        };
        self.write(Old::Lingers, move |_| Ok((rows.into_iter().map(entry).collect::<Result<_>>()?, ()))).await
    }
}

//! Stores many records at once.

use std::{collections::HashSet, sync::Arc};

use crate::{
    Error, Imported, Record, Result, Table, access::Old, database::Entry, embed, record::new_id, store::Shared,
};

/// What makes two rows the same, whatever their ids. The same words at another time are another episode.
fn content(record: &Record) -> impl std::hash::Hash + Eq + '_ {
    let time = (record.table == Table::Episodes).then_some(record.time);
    let data = record.data.as_ref().and_then(|data| serde_json::to_string(data).ok());
    (record.table, &record.text, &record.world, &record.player, &record.source, record.private, time, data)
}

impl Shared {
    pub(crate) async fn import(self: &Arc<Self>, records: Vec<Record>) -> Result<Imported> {
        let (imported, skipped) = self
            .write(Old::Lingers, move |index| {
                let check = |(at, record): (usize, Record)| {
                    let refuse = |problem| Error::Invalid(format!("Row {}: {problem}. Nothing was imported.", at + 1));
                    record.checked().map_err(refuse)
                };
                let records = records.into_iter().enumerate().map(check).collect::<Result<Vec<_>>>()?;
                let mut known: HashSet<_> = index.rows_from(0).map(|(_, row)| content(&row.record)).collect();
                let (mut entries, mut ids) = (Vec::new(), HashSet::new());
                for record in &records {
                    let has_free_id =
                        !record.id.is_empty() && index.get(&record.id).is_none() && ids.insert(&record.id);
                    if known.insert(content(record)) || has_free_id {
                        let id = if has_free_id { record.id.clone() } else { new_id() };
                        entries.push(Entry::put(Record { id, ..record.clone() }, None));
                    }
                }
                let counts = (entries.len(), records.len() - entries.len());
                Ok((entries, counts))
            })
            .await?;
        let warning = self.fill_vectors().await.err().map(|error| {
            format!("The rows are stored, and found by keyword until their vectors can be filled in. {error}")
        });
        if imported >= embed::BATCH {
            // Each row is on disk twice now: without its vector, and with it.
            let (shared, mut database) = (self.clone(), self.writer().await?);
            tokio::spawn(async move { shared.tidy(&mut database).await }).await?;
        }
        Ok(Imported { imported, skipped, warning })
    }
}

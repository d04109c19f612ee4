//! Reads what is left of a damaged table. Every entry carries its own number, so the data files need no manifest.

use std::{ops::Range, sync::Arc};

use arrow::array::RecordBatch;
use futures::TryStreamExt;
use lance_core::cache::LanceCache;
use lance_encoding::decoder::FilterExpression;
use lance_file::{reader::FileReader, versions::reader_projection_from_column_names};
use lance_io::{
    ReadBatchParams,
    scheduler::{ScanScheduler, SchedulerConfig},
    utils::CachedFileSize,
};

use super::{
    ROWS_PER_FILE, connect,
    entry::{self, Entry, VECTOR_COLUMNS},
};
use crate::{
    Result,
    seal::{Vault, layout},
};

/// A file that fails is halved until the parts are this share of it.
const FINEST_SHARE: usize = 64;
const READ_AHEAD_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub(super) struct Salvage {
    pub(super) entries: Vec<Entry>,
    /// Whether any entry could not be read.
    pub(super) has_gaps: bool,
}

pub(super) async fn read_data_files(
    vault: &Arc<Vault>,
    names: &[String],
    embedder: &mut Option<String>,
) -> Result<Salvage> {
    let files = Arc::new(connect::mending_files(vault).await?);
    let mut salvage = Salvage::default();
    for name in names.iter().filter(|name| layout::is_data_file(name)) {
        let scheduler = ScanScheduler::new(files.clone(), SchedulerConfig::new(READ_AHEAD_BYTES));
        // A task of its own contains a panic in the decoder.
        let read = tokio::spawn(read_file(scheduler, name.clone())).await;
        for batch in read.ok().flatten().unwrap_or_else(|| vec![None]) {
            match batch.and_then(|batch| entry::from_batch(&batch, embedder)) {
                Some(entries) => salvage.entries.extend(entries),
                None => salvage.has_gaps = true,
            }
        }
    }
    Ok(salvage)
}

/// `None` stands for what could not be read: the whole file, or some of its rows.
async fn read_file(scheduler: Arc<ScanScheduler>, name: String) -> Option<Vec<Option<RecordBatch>>> {
    let file = scheduler.open_file(&name.as_str().into(), &CachedFileSize::unknown()).await.ok()?;
    let cache = LanceCache::no_cache();
    let reader = FileReader::try_open(file, None, Arc::default(), &cache, Default::default()).await.ok()?;
    let reader = Arc::new(reader);
    let every_column: Vec<_> = reader.schema().fields.iter().map(|field| field.name.clone()).collect();
    let mut without_vectors = every_column.clone();
    without_vectors.retain(|name| !VECTOR_COLUMNS.contains(&name.as_str()));

    let rows = reader.num_rows() as usize;
    if let Some(batches) = read_rows(&reader, &every_column, 0..rows).await {
        return Some(batches.into_iter().map(Some).collect());
    }
    // Vectors are most of a file, and can be computed again.
    let mut batches = Vec::new();
    let mut unread = Vec::from_iter(Some(0..rows));
    while let Some(part) = unread.pop() {
        match read_rows(&reader, &without_vectors, part.clone()).await {
            Some(read) => batches.extend(read.into_iter().map(Some)),
            None if part.len() > rows.div_ceil(FINEST_SHARE) => {
                let middle = part.start.midpoint(part.end);
                unread.extend([middle..part.end, part.start..middle]);
            }
            None => batches.push(None),
        }
    }
    Some(batches)
}

async fn read_rows(reader: &Arc<FileReader>, columns: &[String], rows: Range<usize>) -> Option<Vec<RecordBatch>> {
    let columns: Vec<_> = columns.iter().map(String::as_str).collect();
    let projection = reader_projection_from_column_names(reader.version(), reader.schema(), &columns).ok()?;
    let reader = reader.clone();
    let read = tokio::spawn(async move {
        let rows = ReadBatchParams::Range(rows);
        let batches =
            reader.read_stream_projected(rows, ROWS_PER_FILE as u32, 1, projection, FilterExpression::no_filter());
        batches.await?.try_collect::<Vec<_>>().await
    });
    read.await.ok()?.ok()
}

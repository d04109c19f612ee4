//! One entry of the table's log, and its columns.

use std::sync::Arc;

use arrow::{
    array::{Array, AsArray, BinaryArray, BooleanArray, RecordBatch, StringArray, UInt64Array},
    datatypes::{Schema, UInt64Type},
};

use super::migrate;
use crate::{Record, Result, Table, columns, embed::Vector};

pub(super) const VECTOR_COLUMNS: [&str; 2] = ["embedder", "vector"];

pub(crate) struct Entry {
    /// Set when it is stored.
    pub(crate) seq: u64,
    pub(crate) record: Box<Record>,
    pub(crate) vector: Option<Vector>,
    pub(crate) is_removal: bool,
}

impl Entry {
    pub(crate) fn put(record: Record, vector: Option<Vector>) -> Self {
        Self { seq: 0, record: Box::new(record), vector, is_removal: false }
    }

    pub(crate) fn remove(id: &str) -> Self {
        Self { is_removal: true, ..Self::put(Record { id: id.into(), ..Record::new(Table::Facts, "") }, None) }
    }
}

pub(super) fn to_batch(entries: &[&Entry], embedder: &str) -> Result<RecordBatch> {
    let mut columns = columns::to_columns(&entries.iter().map(|entry| &*entry.record).collect::<Vec<_>>());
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

pub(super) fn is_format_1(schema: &Schema) -> bool {
    schema.column_with_name("public").is_none()
}

/// Keeps only the vectors of `embedder`. With none chosen, it becomes the first that is met.
pub(super) fn from_batch(batch: &RecordBatch, embedder: &mut Option<String>) -> Option<Vec<Entry>> {
    let seqs = batch.column_by_name("seq")?.as_primitive_opt::<UInt64Type>()?;
    let removals = batch.column_by_name("removed")?.as_boolean_opt()?;
    // A repair may have had to read the rows without these.
    let embedders = batch.column_by_name("embedder").and_then(|column| column.as_string_opt::<i32>());
    let vectors = batch.column_by_name("vector").and_then(|column| column.as_binary_opt::<i32>());
    let is_format_1 = is_format_1(batch.schema_ref());
    let entry = |(at, mut record): (usize, Record)| {
        if is_format_1 {
            migrate::from_format_1(&mut record);
        }
        let stored = embedders.zip(vectors).filter(|(_, vectors)| vectors.is_valid(at));
        let usable =
            stored.filter(|(names, _)| embedder.get_or_insert_with(|| names.value(at).into()) == names.value(at));
        let vector = usable.map(|(_, vectors)| Vector::from_bytes(vectors.value(at)));
        Entry { seq: seqs.value(at), record: Box::new(record), vector, is_removal: removals.value(at) }
    };
    Some(columns::from_batch(batch).ok()?.into_iter().enumerate().map(entry).collect())
}

//! Arrow and Parquet files.

use std::io::{Cursor, Write};

use arrow::{array::RecordBatch, ipc};
use parquet::{
    arrow::{ArrowWriter, arrow_reader::ParquetRecordBatchReaderBuilder},
    basic::Compression,
    file::properties::WriterProperties,
};

use super::{Format, Problem};
use crate::{Record, columns, http::Failure};

const BATCH_ROWS: usize = 8192;

pub(super) fn write(records: &[Record], format: Format, output: impl Write + Send) -> Result<(), Failure> {
    let batch = |records: &[Record]| {
        RecordBatch::try_from_iter_with_nullable(columns::to_columns(&records.iter().collect::<Vec<_>>()))
    };
    let schema = batch(&[])?.schema();
    if format == Format::Arrow {
        let mut writer = ipc::writer::FileWriter::try_new(output, &schema)?;
        records.chunks(BATCH_ROWS).try_for_each(|records| writer.write(&batch(records)?))?;
        writer.finish()?;
    } else {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut writer = ArrowWriter::try_new(output, schema, Some(properties))?;
        records.chunks(BATCH_ROWS).try_for_each(|records| writer.write(&batch(records)?))?;
        writer.close()?;
    }
    Ok(())
}

pub(super) fn read(bytes: Vec<u8>, format: Format) -> Result<Vec<Record>, Problem> {
    // Both libraries panic on some damaged files.
    let batches = std::panic::catch_unwind(|| batches(bytes, format)).unwrap_or_else(|_| Err("it is damaged".into()));
    let batches = batches.map_err(|error| (String::new(), format!("This is not a readable {format} file: {error}")))?;
    let mut records = Vec::new();
    for batch in &batches {
        let first = records.len() + 1;
        let in_row = |(at, problem)| (format!("row {}", first + at), problem);
        for (at, record) in columns::from_batch(batch).map_err(in_row)?.into_iter().enumerate() {
            records.push(record.checked().map_err(|problem| in_row((at, problem)))?);
        }
    }
    Ok(records)
}

fn batches(bytes: Vec<u8>, format: Format) -> Result<Vec<RecordBatch>, Failure> {
    let batches: Result<_, _> = match format {
        Format::Arrow => ipc::reader::FileReader::try_new(Cursor::new(bytes), None)?.collect(),
        _ => ParquetRecordBatchReaderBuilder::try_new(bytes::Bytes::from(bytes))?.build()?.collect(),
    };
    Ok(batches?)
}

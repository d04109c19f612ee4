//! Arrow and Parquet files.

use std::io::{Cursor, Write};

use arrow::{array::RecordBatch, error::ArrowError, ipc, json::LineDelimitedWriter};
use bytes::Bytes;
use parquet::{
    arrow::{ArrowWriter, arrow_reader::ParquetRecordBatchReaderBuilder},
    basic::Compression,
    file::properties::WriterProperties,
};

use super::{
    Format, MAX_FILE_BYTES, MAX_ROWS, Problem,
    fields::{self, Conventions, Visitor},
    too_many_rows,
};
use crate::{Record, changes::printable, columns, http::Failure};

const BATCH_ROWS: usize = 8192;
/// Few, since a small file can hold very long values.
const ROWS_READ_AT_ONCE: usize = 128;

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

type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>>>;

pub(super) fn read(bytes: Vec<u8>, format: Format) -> Result<Vec<Record>, Problem> {
    let bytes = Bytes::from(bytes);
    let read = || fields::read(Conventions::default(), |visitor| visit_rows(bytes.clone(), format, visitor));
    // Both libraries panic on some damaged files.
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(unreadable(format, "it is damaged")))
}

fn unreadable(format: Format, cause: impl ToString) -> Problem {
    (String::new(), format!("This is not a readable {format} file: {}", printable(&cause.to_string())))
}

fn visit_rows(bytes: Bytes, format: Format, visitor: Visitor) -> Result<(), Problem> {
    let mut number = 0;
    let mut unpacked_bytes = 0;
    for batch in batches(bytes, format).map_err(|error| unreadable(format, error))? {
        let batch = batch.map_err(|error| unreadable(format, error))?;
        for start in (0..batch.num_rows()).step_by(ROWS_READ_AT_ONCE) {
            let part = batch.slice(start, ROWS_READ_AT_ONCE.min(batch.num_rows() - start));
            let lines = to_json_lines(part).map_err(|error| unreadable(format, error))?;
            unpacked_bytes += lines.len() as u64;
            if unpacked_bytes > MAX_FILE_BYTES {
                let problem = format!("The rows unpack to more than {} MiB. Split the file", MAX_FILE_BYTES >> 20);
                return Err((String::new(), problem));
            }
            for row in serde_json::Deserializer::from_slice(&lines).into_iter::<serde_json::Map<_, _>>() {
                number += 1;
                let row = row.map_err(|error| unreadable(format, error))?;
                if !row.is_empty() {
                    visitor(row.into_iter().collect()).map_err(|problem| (format!("row {number}"), problem))?;
                }
            }
        }
    }
    Ok(())
}

/// As JSON, the values are read by the same rules as in any other file.
fn to_json_lines(mut batch: RecordBatch) -> Result<Vec<u8>, ArrowError> {
    // Vectors are computed again.
    if let Ok(at) = batch.schema().index_of("vector") {
        batch.remove_column(at);
    }
    let mut writer = LineDelimitedWriter::new(Vec::new());
    writer.write(&batch)?;
    writer.finish()?;
    Ok(writer.into_inner())
}

fn batches(bytes: Bytes, format: Format) -> Result<Batches, Failure> {
    if format == Format::Arrow {
        return Ok(Box::new(ipc::reader::FileReader::try_new(Cursor::new(bytes), None)?));
    }
    let reader = ParquetRecordBatchReaderBuilder::try_new(bytes)?;
    if reader.metadata().file_metadata().num_rows() > MAX_ROWS as i64 {
        return Err(too_many_rows().into());
    }
    Ok(Box::new(reader.with_batch_size(ROWS_READ_AT_ONCE).build()?))
}

//! Read-only SQL over rows in RAM. The engine is given no file system and no room to spill to.

use std::{sync::Arc, time::Duration};

use arrow::{
    array::RecordBatch,
    json::{WriterBuilder, writer::JsonArray},
    util::display::{ArrayFormatter, FormatOptions},
};
use futures::TryStreamExt;
use lancedb::datafusion::{
    datasource::MemTable,
    execution::{
        disk_manager::{DiskManagerBuilder, DiskManagerMode},
        runtime_env::RuntimeEnvBuilder,
    },
    prelude::{SQLOptions, SessionConfig, SessionContext},
};
use serde_json::Value;

use super::lance::to_batches;
use crate::{Error, ExportPage, Result, Table, changes::printable, http::Failure};

const MAX_QUERY_BYTES: usize = 8 << 10;
const MAX_WORKING_BYTES: usize = 1 << 30;
const MAX_RESULT_BYTES: usize = 256 << 20;
const DEADLINE: Duration = Duration::from_secs(120);
/// The planner recurses once for each operator in a query.
const STACK_BYTES: usize = 512 << 20;

/// What a query found.
pub struct Answer {
    pub columns: Vec<String>,
    batches: Vec<RecordBatch>,
}

impl Answer {
    /// An array with an object for each row.
    pub fn to_json(&self) -> Result<Value> {
        let mut writer = WriterBuilder::new().with_explicit_nulls(true).build::<_, JsonArray>(Vec::new());
        self.batches.iter().try_for_each(|batch| writer.write(batch))?;
        writer.finish()?;
        serde_json::from_slice(&writer.into_inner()).map_err(|_| Error::fault())
    }

    pub fn to_text_rows(&self) -> Result<Vec<Vec<String>>> {
        let options = FormatOptions::default();
        let mut rows = Vec::new();
        for batch in &self.batches {
            let columns = batch.columns().iter().map(|column| ArrayFormatter::try_new(column, &options));
            let columns = columns.collect::<Result<Vec<_>, _>>()?;
            rows.extend((0..batch.num_rows()).map(|at| columns.iter().map(|it| it.value(at).to_string()).collect()));
        }
        Ok(rows)
    }
}

/// The tables have `vector` and `embedding_model` only if the export has vectors.
pub async fn query(export: ExportPage, sql: &str) -> Result<Answer> {
    if sql.len() > MAX_QUERY_BYTES {
        return Err(Error::Invalid(format!("The query is longer than {MAX_QUERY_BYTES} bytes. Shorten it.")));
    }
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder.worker_threads(1).thread_stack_size(STACK_BYTES).enable_all().build();
    let runtime = runtime.map_err(|error| Error::Failed(format!("Could not start the query: {error}.")))?;
    let outcome = tokio::time::timeout(DEADLINE, runtime.spawn(run(export, sql.to_owned()))).await;
    runtime.shutdown_background();
    let late = |_| Error::Invalid(format!("The query took more than {} seconds. Narrow it.", DEADLINE.as_secs()));
    outcome.map_err(late)??.map_err(|error| {
        Error::Invalid(format!(
            "{}. Give one SELECT over episodes, facts, places or skills.",
            printable(error.to_string().replace('\n', " ").trim_end_matches('.'))
        ))
    })
}

async fn run(export: ExportPage, sql: String) -> Result<Answer, Failure> {
    let runtime = RuntimeEnvBuilder::new()
        .with_disk_manager_builder(DiskManagerBuilder::default().with_mode(DiskManagerMode::Disabled))
        .with_memory_limit(MAX_WORKING_BYTES, 1.0)
        .build_arc()?;
    runtime.deregister_object_store(&url::Url::parse("file://")?)?;
    let config = SessionConfig::new().with_information_schema(true).with_target_partitions(1);
    let context = SessionContext::new_with_config_rt(config, runtime);
    for table in Table::ALL {
        let batches = to_batches(&export, table, !export.vectors.is_empty())?;
        context.register_table(table.name(), Arc::new(MemTable::try_new(batches[0].schema(), vec![batches])?))?;
    }
    drop(export);

    let read_only = SQLOptions::new().with_allow_ddl(false).with_allow_dml(false).with_allow_statements(false);
    let frame = context.sql_with_options(&sql, read_only).await?;
    let columns = frame.schema().fields().iter().map(|field| field.name().clone()).collect();
    let mut answer = Answer { columns, batches: Vec::new() };
    let mut bytes = 0;
    let mut batches = frame.execute_stream().await?;
    while let Some(batch) = batches.try_next().await? {
        bytes += batch.columns().iter().filter_map(|it| it.to_data().get_slice_memory_size().ok()).sum::<usize>();
        if bytes > MAX_RESULT_BYTES {
            return Err(format!("The result is larger than {} MiB, so it needs a LIMIT", MAX_RESULT_BYTES >> 20).into());
        }
        answer.batches.push(batch);
    }
    Ok(answer)
}

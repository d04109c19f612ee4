//! The rows as four plain LanceDB tables, with float vectors.

use std::{collections::HashMap, path::Path, sync::Arc};

use arrow::{
    array::{FixedSizeListArray, RecordBatch, StringArray},
    datatypes::Float32Type,
};

use crate::{Error, ExportPage, Record, Result, Table, columns, embed::Vector, seal::disk};

const BATCH_ROWS: usize = 8192;
/// That of both local models, for a store that has no vectors.
const USUAL_WIDTH: usize = 384;

/// One table's rows. There is always a batch, so that an empty table has its columns too.
pub(super) fn to_batches(export: &ExportPage, table: Table, has_vectors: bool) -> Result<Vec<RecordBatch>> {
    let width = export.vectors.iter().flatten().next().map_or(USUAL_WIDTH, |vector| vector.0.as_bytes().len());
    let vector = |at: usize| export.vectors.get(at)?.as_ref().map(|it| &it.0).filter(|it| it.as_bytes().len() == width);
    let rows = export.records.iter().enumerate().filter(|(_, record)| record.table == table);
    let rows: Vec<_> = rows.map(|(at, record)| (record, vector(at))).collect();
    let batch = |rows: &[(&Record, Option<&Vector>)]| {
        let mut columns = columns::to_columns(&rows.iter().map(|(record, _)| *record).collect::<Vec<_>>());
        columns.retain(|(name, ..)| *name != "table");
        if has_vectors {
            let models: StringArray = rows.iter().map(|(_, vector)| vector.and(export.model.as_deref())).collect();
            let floats = rows.iter().map(|(_, vector)| vector.map(|vector| vector.to_floats().into_iter().map(Some)));
            let floats = FixedSizeListArray::from_iter_primitive::<Float32Type, _, _>(floats, width as i32);
            columns.push(("embedding_model", Arc::new(models), true));
            columns.push(("vector", Arc::new(floats), true));
        }
        let mut batch = RecordBatch::try_from_iter_with_nullable(columns)?;
        *batch.schema_metadata_mut() =
            HashMap::from_iter(export.model.clone().map(|it| ("embedding_model".into(), it)));
        Ok(batch)
    };
    if rows.is_empty() { Ok(vec![batch(&[])?]) } else { rows.chunks(BATCH_ROWS).map(batch).collect() }
}

/// The folder appears whole or not at all, and only the user can read it.
pub async fn write_lancedb(export: &ExportPage, folder: &Path) -> Result<()> {
    let folder = &std::path::absolute(folder).map_err(|error| Error::io("find", folder, &error))?;
    if folder.exists() && folder.read_dir().map_or(true, |mut entries| entries.next().is_some()) {
        return Err(Error::Invalid(format!("{} exists. Remove it, or give another name.", folder.display())));
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let staged = builder.prefix("exporting-").tempdir_in(folder.parent().unwrap_or(folder));
    let staged = staged.map_err(|error| Error::io("write", folder, &error))?;
    // LanceDB reads its address as a URL, in which some characters of a path would mean something else.
    let address = url::Url::from_file_path(staged.path()).map_err(|()| Error::fault())?;
    let database = lancedb::connect(address.as_str()).execute().await?;
    for table in Table::ALL {
        database.create_table(table.name(), to_batches(export, table, true)?).execute().await?;
    }
    disk::rename(staged.path(), folder)
}

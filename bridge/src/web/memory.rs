//! Routes into memory.

use std::collections::HashSet;

use anyhow::{Context, anyhow};
use axum::{
    Json,
    body::{Body, Bytes},
    extract::State,
    response::IntoResponse,
};
use echo_memory::{ExportPage, Filter, Passphrase, Request, transfer};
use serde::Deserialize;
use tokio_util::io::ReaderStream;

use super::{Answer, Input, Refusal, Shared};
use crate::{library::SkillRequest, paths::read_text};

/// The header that says how many rows a file holds.
const ROWS: &str = "echo-rows";

pub(super) async fn request(State(site): Shared, body: Bytes) -> Answer {
    let request = tokio::task::spawn_blocking(move || Request::from_json(&body)).await??;
    Ok(Json(site.store().handle(request).await?))
}

#[derive(Deserialize)]
pub(super) struct Export {
    format: String,
    #[serde(default)]
    filter: Filter,
    /// Only these rows, such as the matches of a search.
    ids: Option<HashSet<String>>,
    /// Leaves out facts that a correction has replaced.
    #[serde(default)]
    current_only: bool,
}

pub(super) async fn export(State(site): Shared, Input(export): Input<Export>) -> Result<impl IntoResponse, Refusal> {
    let format: transfer::Format = export.format.parse().map_err(|problem| anyhow!("{problem}"))?;
    let ask = async |request| anyhow::Ok(serde_json::from_value(site.store().handle(request).await?)?);
    let mut records = ExportPage::gather(export.filter, false, ask).await?.records;
    records.retain(|record| export.ids.as_ref().is_none_or(|ids| ids.contains(&record.id)));
    records.retain(|record| !export.current_only || record.superseded_by.is_none());
    let rows = records.len().to_string();
    let encode = move || {
        let mut file = Vec::new();
        transfer::write(&records, format, &mut file).map(|()| file)
    };
    Ok(([(ROWS, rows)], tokio::task::spawn_blocking(encode).await??))
}

#[derive(Deserialize)]
pub(super) struct Backup {
    passphrase: Passphrase,
}

/// Answers with the file that `echo-loop memory backup` writes.
pub(super) async fn backup(State(site): Shared, Input(backup): Input<Backup>) -> Result<impl IntoResponse, Refusal> {
    let config = site.paths.config.exists().then(|| read_text(&site.paths.config)).transpose()?;
    let folder = tempfile::tempdir().context("could not make a temporary folder for the backup")?;
    let path = folder.path().join("backup");
    let request = Request::Backup { file: path.clone(), passphrase: backup.passphrase, config };
    let done: echo_memory::BackedUp = serde_json::from_value(site.store().handle(request).await?)?;
    // An open file stays readable when its folder has gone.
    let file = tokio::fs::File::open(path).await?;
    let headers = [(ROWS, done.rows.to_string()), ("content-length", done.bytes.to_string())];
    Ok((headers, Body::from_stream(ReaderStream::new(file))))
}

pub(super) async fn skills(State(site): Shared, Input(request): Input<SkillRequest>) -> Answer {
    let common = &site.team.common;
    Ok(Json(request.run(&common.store, &common.sandbox, &common.config().world).await?))
}

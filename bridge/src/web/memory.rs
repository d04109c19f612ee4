//! Routes into memory.

use anyhow::anyhow;
use axum::{Json, body::Bytes, extract::State};
use echo_memory::{ExportPage, Filter, Request, transfer};
use serde::Deserialize;

use super::{Answer, Input, Refusal, Shared};
use crate::library::SkillRequest;

pub(super) async fn request(State(site): Shared, body: Bytes) -> Answer {
    let request = tokio::task::spawn_blocking(move || Request::from_json(&body)).await??;
    Ok(Json(site.store().handle(request).await?))
}

#[derive(Deserialize)]
pub(super) struct Export {
    format: String,
    #[serde(default)]
    filter: Filter,
}

pub(super) async fn export(State(site): Shared, Input(export): Input<Export>) -> Result<Vec<u8>, Refusal> {
    let format: transfer::Format = export.format.parse().map_err(|problem| anyhow!("{problem}"))?;
    let ask = async |request| anyhow::Ok(serde_json::from_value(site.store().handle(request).await?)?);
    let records = ExportPage::gather(export.filter, false, ask).await?.records;
    let encode = move || {
        let mut file = Vec::new();
        transfer::write(&records, format, &mut file).map(|()| file)
    };
    Ok(tokio::task::spawn_blocking(encode).await??)
}

pub(super) async fn skills(State(site): Shared, Input(request): Input<SkillRequest>) -> Answer {
    let common = &site.team.common;
    Ok(Json(request.run(&common.store, &common.sandbox, &common.config().world).await?))
}

//! Routes into memory.

use anyhow::anyhow;
use axum::{Json, extract::State};
use echo_memory::{ExportPage, Filter, Request, transfer};
use serde::Deserialize;

use super::{Answer, Input, Refusal, Shared};
use crate::library::SkillRequest;

pub(super) async fn request(State(site): Shared, Input(request): Input<Request>) -> Answer {
    Ok(Json(site.team.common.store.handle(request).await?))
}

#[derive(Deserialize)]
pub(super) struct Export {
    format: String,
    #[serde(default)]
    filter: Filter,
}

pub(super) async fn export(State(site): Shared, Input(export): Input<Export>) -> Result<Vec<u8>, Refusal> {
    let format: transfer::Format = export.format.parse().map_err(|problem| anyhow!("{problem}"))?;
    let (mut records, mut cursor) = (Vec::new(), None);
    loop {
        let page = site.team.common.store.handle(Request::Export { filter: export.filter.clone(), cursor }).await?;
        let page: ExportPage = serde_json::from_value(page)?;
        records.extend(page.records);
        cursor = page.next;
        if cursor.is_none() {
            break;
        }
    }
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

//! Routes that read, test and change the settings.

use anyhow::{Context, anyhow};
use axum::{Json, extract::State};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Answer, Input, Shared};
use crate::{companion::find_model, config::Config, paths::write_atomically};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Changes {
    /// Dotted keys with their new values. A null goes back to the default.
    #[serde(default)]
    changes: Map<String, Value>,
    /// For the model's URL once the changes are made. It is sealed, and never sent back.
    api_key: Option<String>,
}

/// Makes the changes, if there are any, and answers with the settings.
pub(super) async fn settings(State(site): Shared, Input(input): Input<Changes>) -> Answer {
    let _alone = site.saving.lock().await;
    let common = &site.team.common;
    let (text, saved, wanted) = Config::edited(&site.paths, &site.flags, &input.changes)?;
    let mut unconfirmed = site.unconfirmed_in(&wanted)?;
    let added = unconfirmed.allow_edit(&site.paths, &saved)?;
    if let Some(key) = &input.api_key {
        unconfirmed.check_model()?;
        common.secrets.set_api_key(wanted.model.url.as_deref().unwrap_or_default(), key).await?;
    }
    if !input.changes.is_empty() {
        site.store().confirm(added).await?;
        write_atomically(&site.paths.config, &text)?;
    }
    if !input.changes.is_empty() || input.api_key.is_some() {
        site.team.reconfigure(&unconfirmed.hold_back(wanted.clone())).await?;
    }
    Ok(Json(json!({
        "file": site.paths.config,
        "config": shown(&wanted),
        "set_by_flags": saved.differences(&wanted),
        "awaiting_restart": common.config().differences(&wanted),
        "has_api_key": common.secrets.get().key_for(&wanted.model).is_some(),
    })))
}

/// Without the extra request fields, where a user may have put a key.
fn shown(config: &Config) -> Value {
    fn hide(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.remove("extra");
                fields.values_mut().for_each(hide);
            }
            Value::Array(items) => items.iter_mut().for_each(hide),
            _ => {}
        }
    }
    let mut value = json!(config);
    hide(&mut value);
    value
}

/// Tries the model that the changes would give, and saves nothing.
pub(super) async fn test_model(State(site): Shared, Input(input): Input<Changes>) -> Answer {
    let (_, saved, wanted) = Config::edited(&site.paths, &site.flags, &input.changes)?;
    let mut unconfirmed = site.unconfirmed_in(&wanted)?;
    unconfirmed.allow_edit(&site.paths, &saved)?;
    unconfirmed.check_model()?;
    let key = input.api_key.or_else(|| site.team.common.secrets.get().key_for(&wanted.model));
    let model =
        find_model(&wanted.model, key, &site.team.common.config_at_start).await.map_err(|problem| anyhow!(problem))?;
    let verdict = model.context("No model was found. Give its URL, or start Ollama.")?.check().await;
    Ok(Json(json!({ "verdict": verdict.map_err(|problem| anyhow!(problem))? })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rotation {
    #[serde(default)]
    read_only: bool,
}

/// The new tokens are not sent back, so that whoever stole the old one gains nothing by asking.
pub(super) async fn rotate_token(State(site): Shared, Input(rotation): Input<Rotation>) -> Answer {
    site.team.common.secrets.rotate(rotation.read_only).await?;
    Ok(Json(json!({})))
}

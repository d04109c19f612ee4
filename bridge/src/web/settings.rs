//! Routes that read, test and change the settings.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use axum::{Json, extract::State};
use echo_tools::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Answer, Input, Refusal, Shared, Site};
use crate::{
    companion::{Grant, find_model},
    config::{Config, read_players},
    paths::{variable, write_atomically},
};

/// In search of the one at fault. No form holds more.
const MOST_FIELDS_TRIED: usize = 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Changes {
    /// Dotted keys with their new values. A null goes back to the default.
    #[serde(default)]
    changes: Map<String, Value>,
    /// The values that the sender saw. If one has changed since, nothing is saved.
    #[serde(default)]
    expected: Map<String, Value>,
    /// For the model's URL once the changes are made. It is sealed, and never sent back.
    api_key: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Settings {
    file: PathBuf,
    config: Map<String, Value>,
    set_by_flags: Vec<String>,
    awaiting_restart: Vec<String>,
    has_api_key: bool,
    /// Whether `ECHO_LOOP_API_KEY` is set, which beats a stored key.
    has_key_variable: bool,
    /// Whether the model is off until a setting in the file is confirmed.
    model_awaits_confirmation: bool,
    /// The roles that were given in the game.
    granted: Vec<Grant>,
}

/// Makes the changes, if there are any, and answers with the settings.
pub(super) async fn settings(State(site): Shared, Input(input): Input<Changes>) -> Answer<Settings> {
    let _alone = site.saving.lock().await;
    let common = &site.team.common;
    let (text, saved, wanted) = site.edited(&input)?;
    let mut unconfirmed = site.unconfirmed_in(&wanted)?;
    let added = unconfirmed.allow_edit(&site.paths, &saved)?;
    if let Some(key) = &input.api_key {
        unconfirmed.check_model()?;
        let stored = common.secrets.set_api_key(wanted.model.url.as_deref().unwrap_or_default(), key).await;
        stored.map_err(|error| Refusal::of_field("api_key", error))?;
    }
    if !input.changes.is_empty() {
        site.store().confirm(added).await?;
        write_atomically(&site.paths.config, &text)?;
    }
    let usable = unconfirmed.hold_back(wanted.clone());
    if !input.changes.is_empty() || input.api_key.is_some() {
        site.team.reconfigure(&usable).await?;
    }
    Ok(Json(Settings {
        file: site.paths.config.clone(),
        config: serde_json::from_value(shown(&wanted))?,
        set_by_flags: wanted.keys_set_by(&site.flags),
        awaiting_restart: common.config().differences(&usable),
        has_api_key: common.secrets.get().key_for(&wanted.model).is_some(),
        has_key_variable: variable("ECHO_LOOP_API_KEY").is_some(),
        model_awaits_confirmation: unconfirmed.check_model().is_err(),
        granted: common.grants.all(),
    }))
}

impl Site {
    /// As [`Config::edited`], with a refusal that names the field at fault.
    fn edited(&self, input: &Changes) -> Result<(String, Config, Config), Refusal> {
        let now = shown(&Config::load(&self.paths, &self.flags)?);
        let value_now = |key: &str| now.pointer(&format!("/{}", key.replace('.', "/"))).unwrap_or(&Value::Null);
        if let Some((key, _)) = input.expected.iter().find(|(key, seen)| value_now(key) != *seen) {
            return Err(Refusal::stale(key));
        }
        let mut changes = input.changes.clone();
        for (key, value) in &mut changes {
            if let ("owners" | "friends", Some(typed)) = (key.rsplit('.').next().unwrap_or_default(), value.as_str()) {
                let listed: Vec<String> = serde_json::from_value(value_now(key).clone()).unwrap_or_default();
                *value = json!(read_players(typed, &listed).map_err(|why| Refusal::of_field(key, anyhow!(why)))?);
            }
        }
        Config::edited(&self.paths, &self.flags, &changes).map_err(|error| {
            let fails_alike = |(key, value): (&String, &Value)| {
                let alone = Map::from_iter([(key.clone(), value.clone())]);
                Config::edited(&self.paths, &self.flags, &alone).is_err_and(|it| it.to_string() == error.to_string())
            };
            match changes.iter().take(MOST_FIELDS_TRIED).find(|change| fails_alike(*change)) {
                Some((key, _)) => Refusal::of_field(key, error),
                None => error.into(),
            }
        })
    }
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

#[derive(Serialize, JsonSchema)]
pub(super) struct ModelVerdict {
    /// Describes the model, which has answered.
    verdict: String,
}

/// Tries the model that the changes would give, and saves nothing.
pub(super) async fn test_model(State(site): Shared, Input(input): Input<Changes>) -> Answer<ModelVerdict> {
    let common = &site.team.common;
    let (_, saved, wanted) = site.edited(&input)?;
    let mut unconfirmed = site.unconfirmed_in(&wanted)?;
    unconfirmed.allow_edit(&site.paths, &saved)?;
    unconfirmed.check_model()?;
    let key = input.api_key.or_else(|| common.secrets.get().key_for(&wanted.model));
    let model = find_model(&wanted.model, key, &common.config_at_start).await.map_err(anyhow::Error::msg)?;
    let model = model.context("No model was found. Give its URL, or start Ollama.")?;
    let verdict = model.check().await.map_err(anyhow::Error::msg)?;
    model.try_a_reply(&common.budget).await.map_err(anyhow::Error::msg)?;
    Ok(Json(ModelVerdict { verdict }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Revocation {
    player: String,
    role: Role,
}

/// Takes back a role that was given in the game.
pub(super) async fn revoke(State(site): Shared, Input(revocation): Input<Revocation>) -> Answer {
    let _alone = site.saving.lock().await;
    site.team.common.grants.revoke(&revocation.player, revocation.role).await?;
    // A bot that has lost its owner offers a claim code again.
    site.team.reconfigure(&site.team.common.config()).await?;
    Ok(Json(json!({})))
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

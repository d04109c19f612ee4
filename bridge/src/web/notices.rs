//! What an owner must be told until they act: a key with no backup, and settings that wait to be confirmed.

use axum::{Json, extract::State};
use echo_memory::Store;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Ending, Input, Shared, Site};
use crate::config::{Config, Unconfirmed};

impl Site {
    pub(super) fn store(&self) -> &Store {
        &self.team.common.store
    }

    pub(super) fn unconfirmed_in(&self, config: &Config) -> anyhow::Result<Unconfirmed> {
        Unconfirmed::among(config, &self.flags, self.store().confirmed().as_ref())
    }

    /// A file that does not parse has its own message, on the settings page.
    fn unconfirmed(&self) -> Unconfirmed {
        Config::load(&self.paths, &self.flags).and_then(|config| self.unconfirmed_in(&config)).unwrap_or_default()
    }

    /// As sentences, for a client that shows no dashboard.
    pub(crate) fn notices(&self) -> Vec<String> {
        let unconfirmed = Some(self.unconfirmed()).filter(|settings| !settings.is_empty());
        // The values are left out, since whoever wrote them may be writing to the client's model.
        let waiting =
            unconfirmed.map(|_| "Some settings are not in use until the user runs `echo-loop confirm`.".into());
        self.store().key_reminder().into_iter().chain(waiting).collect()
    }
}

pub(super) async fn notices(State(site): Shared) -> Answer {
    Ok(Json(json!({ "key_reminder": site.store().key_reminder(), "unconfirmed": site.unconfirmed() })))
}

#[derive(Deserialize)]
pub(super) struct Confirmation {
    /// Of the settings that the owner was shown, so that a later change is not confirmed with them.
    digests: Vec<String>,
}

/// Restarts the bots, which puts the settings to use.
pub(super) async fn confirm(State(site): Shared, Input(confirmation): Input<Confirmation>) -> Answer {
    site.store().confirm(confirmation.digests).await?;
    site.ending.send_replace(Some(Ending::Restart));
    Ok(Json(json!({})))
}

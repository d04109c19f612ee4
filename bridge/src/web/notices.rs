//! What an owner must be told until they act: a key with no backup, and settings that are not in use.

use axum::{Json, extract::State};
use echo_memory::Store;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Input, Shared, Site};
use crate::config::{Config, Unconfirmed};

impl Site {
    pub(super) fn store(&self) -> &Store {
        &self.team.common.store
    }

    pub(super) fn unconfirmed_in(&self, config: &Config) -> anyhow::Result<Unconfirmed> {
        Unconfirmed::among(config, &self.flags, self.store().confirmed().as_ref())
    }

    /// A file that does not parse has a notice of its own.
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

#[derive(Serialize, JsonSchema)]
pub(super) struct Notices {
    key_reminder: Option<String>,
    unconfirmed: Unconfirmed,
    /// The keys whose values in the file are not in use yet.
    awaiting_restart: Vec<String>,
    /// A mistake in the config file, or why the last restart failed.
    problem: Option<String>,
}

pub(super) async fn notices(State(site): Shared) -> Answer<Notices> {
    // A save that is under way would look like a change that waits.
    let _saved = site.saving.lock().await;
    let mut notices = Notices {
        key_reminder: site.store().key_reminder(),
        unconfirmed: site.unconfirmed(),
        awaiting_restart: Vec::new(),
        problem: site.restart_problem.clone(),
    };
    match Config::load(&site.paths, &site.flags) {
        Ok(wanted) => {
            notices.awaiting_restart = site.team.common.config().differences(&notices.unconfirmed.hold_back(wanted));
        }
        Err(mistake) => notices.problem = Some(format!("The config file has a mistake: {mistake:#}")),
    }
    Ok(Json(notices))
}

#[derive(Deserialize)]
pub(super) struct Confirmation {
    /// Of the settings that the owner was shown, so that a later change is not confirmed with them.
    digests: Vec<String>,
}

/// Restarts the bots, which puts the settings to use.
pub(super) async fn confirm(State(site): Shared, Input(confirmation): Input<Confirmation>) -> Answer {
    site.store().confirm(confirmation.digests).await?;
    site.restart()
}

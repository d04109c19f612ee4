//! Keeps the ledger of placed blocks across restarts.

use std::{sync::Arc, time::Duration};

use echo_tools::State;

use crate::{body::Commons, rules::property::Ledger};

const KEY: &str = "placed-blocks";
const SAVED_EVERY: Duration = Duration::from_secs(2);

pub(crate) struct Records {
    pub(crate) state: Arc<dyn State>,
    pub(crate) commons: Arc<Commons>,
}

impl Records {
    /// The error is a sentence for the owner. What could not be read is then never saved over.
    pub(crate) async fn load(&self) -> Result<(), String> {
        let ledger = match self.state.load(KEY).await {
            Ok(None) => return Ok(()),
            Ok(Some(value)) => {
                serde_json::from_value(value).map_err(|error| error.to_string()).and_then(Ledger::from_stored)
            }
            Err(error) => Err(error.message),
        };
        *self.commons.ledger.lock() = ledger.map_err(|cause| {
            format!(
                "My record of who placed which block cannot be read ({}), so I know buildings only by their material \
                 and form. Run `echo-loop memory check`.",
                cause.trim_end_matches('.')
            )
        })?;
        Ok(())
    }

    pub(crate) async fn keep_saving(&self) {
        loop {
            tokio::time::sleep(SAVED_EVERY).await;
            self.save().await;
        }
    }

    pub(crate) async fn save(&self) {
        if !self.commons.ledger.lock().is_unsaved() {
            return;
        }
        let copy = self.commons.ledger.lock().clone();
        let writing = tokio::task::spawn_blocking(move || (serde_json::to_value(copy.to_stored()), copy));
        let Ok((Ok(value), copy)) = writing.await else { return };
        match self.state.save(KEY, Some(value)).await {
            Ok(()) => self.commons.ledger.lock().note_saved(&copy),
            Err(error) => tracing::warn!(kind = ?error.kind, "the record of placed blocks was not saved"),
        }
    }
}

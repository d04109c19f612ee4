//! Condenses old memories for the memory store.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use echo_tools::{ErrorKind, Role, Summarizer, ToolError};
use parking_lot::Mutex;

use crate::{
    agent::Core,
    model::{Entry, Prompt, Stop, text_calls::without_thoughts},
};

const FIRST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// Nobody waits for it, so it never retries: a failure doubles the pause before the next try.
pub(crate) struct Condenser {
    core: Arc<Core>,
    failed: Mutex<Option<(Instant, Duration)>>,
}

impl Condenser {
    pub(crate) fn new(core: Arc<Core>) -> Self {
        Self { core, failed: Mutex::default() }
    }

    async fn ask(&self, text: &str, payer: Role) -> Result<String, ToolError> {
        let settings = self.core.settings();
        let model = settings.model.as_ref().ok_or_else(|| ToolError::failed("There is no model to summarise with."))?;
        if !model.wait().is_zero() {
            return Err(ToolError::new(ErrorKind::Busy, "The model's provider has asked for a pause."));
        }
        let spent = |_| ToolError::denied("Today's model budget is spent.");
        let charge = self.core.budget.begin_call(payer).map_err(spent)?;
        let entries = [Entry::User(text.into())];
        let body = model.body(&Prompt { system: include_str!("prompts/condense.txt"), tools: &[], entries: &entries });
        let patience = Duration::from_secs(settings.limits.turn_seconds);
        let reply = tokio::select! {
            reply = model.complete(body, &charge, &|_| {}) => reply.map_err(|error| ToolError::failed(error.to_string()))?,
            () = tokio::time::sleep(patience) => return Err(ToolError::new(ErrorKind::TimedOut, "The model took too long.")),
            reason = self.core.closing.stopped() => return Err(reason),
        };
        let summary = without_thoughts(&reply.text);
        if summary.is_empty() || reply.stop != Stop::Finished {
            return Err(ToolError::failed("The model gave no whole summary."));
        }
        Ok(summary)
    }
}

#[async_trait]
impl Summarizer for Condenser {
    async fn summarize(&self, text: &str, payer: Role) -> Result<String, ToolError> {
        let failed = *self.failed.lock();
        if failed.is_some_and(|(time, pause)| time.elapsed() < pause) {
            return Err(ToolError::new(ErrorKind::Busy, "Summaries are paused after a failure."));
        }
        let summary = self.ask(text, payer).await;
        // One payer's spent share is no reason to pause for the others.
        if summary.as_ref().is_err_and(|error| error.kind == ErrorKind::Denied) {
            return summary;
        }
        let pause = failed.map_or(FIRST_PAUSE, |(_, pause)| (2 * pause).min(LONGEST_PAUSE));
        *self.failed.lock() = summary.is_err().then(|| (Instant::now(), pause));
        summary
    }
}

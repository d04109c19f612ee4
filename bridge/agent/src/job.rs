//! The job in hand, checkpointed so that it can be resumed after a crash.

use std::sync::Arc;

use echo_tools::{Caller, Role, State};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const KEY: &str = "job";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    pub steps: Vec<String>,
    /// How many of the steps are finished.
    pub done: usize,
}

impl Plan {
    pub(crate) fn is_finished(&self) -> bool {
        self.done >= self.steps.len()
    }

    pub(crate) fn describe(&self) -> String {
        let step = |(index, step)| format!("{}. {step}{}", index + 1, if index < self.done { " (done)" } else { "" });
        self.steps.iter().enumerate().map(step).collect::<Vec<_>>().join("; ")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Job {
    version: u32,
    pub(crate) goal: String,
    pub(crate) plan: Option<Plan>,
    pub(crate) caller: Caller,
    pub(crate) whisper: bool,
    /// The turn that is working on it. With none, it can be resumed.
    #[serde(skip)]
    turn: Option<u64>,
}

impl Job {
    pub(crate) fn new(turn: Option<u64>, goal: String, plan: Option<Plan>, caller: Caller, whisper: bool) -> Self {
        Self { version: VERSION, goal, plan, caller, whisper, turn }
    }
}

/// The bot has one body, so it has one job: the latest.
pub(crate) struct Jobs {
    state: Arc<dyn State>,
    current: Mutex<Option<Job>>,
    /// Keeps the writes in order.
    writing: tokio::sync::Mutex<()>,
}

impl Jobs {
    pub(crate) fn new(state: Arc<dyn State>) -> Self {
        Self { state, current: Mutex::default(), writing: tokio::sync::Mutex::default() }
    }

    pub(crate) fn current(&self) -> Option<Job> {
        self.current.lock().clone()
    }

    /// The job that the last run left, unless this run already has one.
    pub(crate) async fn restore(&self) -> Option<Job> {
        let _writing = self.writing.lock().await;
        let stored =
            self.state.load(KEY).await.inspect_err(|error| tracing::warn!("Could not read the last job: {error}"));
        let job = serde_json::from_value::<Job>(stored.ok()??).ok().filter(|job| job.version == VERSION)?;
        let mut current = self.current.lock();
        current.is_none().then(|| current.insert(job).clone())
    }

    /// An idle job that `caller` asked for, or any if they are an owner.
    pub(crate) fn resumable_by(&self, caller: &Caller) -> Option<Job> {
        let may = |job: &Job| {
            caller.role == Role::Owner || (caller.role == Role::Friend && job.caller.player == caller.player)
        };
        self.current().filter(|job| job.turn.is_none() && may(job))
    }

    pub(crate) async fn checkpoint(&self, job: Job) {
        self.change(|_| Some(job)).await;
    }

    /// Ends the job of this turn, or of no turn, or leaves it to be resumed.
    pub(crate) async fn release(&self, turn: Option<u64>, keep: bool) {
        self.change(|current| match current {
            Some(job) if job.turn == turn => keep.then_some(Job { turn: None, ..job }),
            other => other,
        })
        .await;
    }

    async fn change(&self, change: impl FnOnce(Option<Job>) -> Option<Job>) {
        let _writing = self.writing.lock().await;
        let before = self.current();
        let after = change(before.clone());
        if after != before {
            let stored = after.as_ref().and_then(|job| serde_json::to_value(job).ok());
            *self.current.lock() = after;
            if let Err(error) = self.state.save(KEY, stored).await {
                tracing::warn!("Could not checkpoint the job: {error}");
            }
        }
    }
}

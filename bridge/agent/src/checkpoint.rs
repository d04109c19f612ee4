//! The request and plan in hand, stored so that they can be resumed after a crash.

use std::sync::Arc;

use echo_tools::{Caller, Channel, Eraser, Job, Origin, Role, State};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const KEY: &str = "job";
const VERSION: u32 = 2;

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
pub(crate) struct Checkpoint {
    version: u32,
    pub(crate) goal: String,
    pub(crate) plan: Option<Plan>,
    pub(crate) caller: Caller,
    /// The turn that is working on it. With none, it can be resumed.
    #[serde(skip)]
    turn: Option<u64>,
}

impl Checkpoint {
    pub(crate) fn new(turn: Option<u64>, goal: String, plan: Option<Plan>, caller: Caller) -> Self {
        Self { version: VERSION, goal, plan, caller, turn }
    }

    /// An error never quotes the job, because it goes to the log.
    fn parse(stored: &Value) -> Result<Self, String> {
        if stored["version"].as_u64() > Some(VERSION.into()) {
            return Err("A newer echo-loop stored it.".into());
        }
        let mut job = Self::deserialize(stored).map_err(|_| "It is damaged.")?;
        // Version 1 knew only whether a player had whispered.
        if job.version == 1 && (stored["whisper"] == true || job.caller.origin != Origin::Chat) {
            job.caller.channel = Channel::Whisper;
        }
        Ok(Self { version: VERSION, ..job })
    }

    /// Whether the model began that job for this request.
    pub(crate) fn led_to(&self, job: &Job) -> bool {
        let is_same_request =
            job.call().request().is_some_and(|request| request.replace('\n', " / ") == self.goal.replace('\n', " / "));
        job.call().is_chosen_by_model() && job.caller().player == self.caller.player && is_same_request
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.turn.is_none()
    }

    pub(crate) fn is_reached_by(&self, eraser: &Eraser) -> bool {
        eraser.reaches(&self.caller.audience(), &(&self.goal, &self.plan))
    }
}

/// The bot has one body, so it keeps one checkpoint: the latest.
pub(crate) struct Checkpoints {
    state: Arc<dyn State>,
    current: Mutex<Option<Checkpoint>>,
    /// Keeps the writes in order.
    writing: tokio::sync::Mutex<()>,
}

impl Checkpoints {
    pub(crate) fn new(state: Arc<dyn State>) -> Self {
        Self { state, current: Mutex::default(), writing: tokio::sync::Mutex::default() }
    }

    pub(crate) fn current(&self) -> Option<Checkpoint> {
        self.current.lock().clone()
    }

    /// The job that the last run left, unless this run already has one.
    pub(crate) async fn restore(&self) -> Option<Checkpoint> {
        let _writing = self.writing.lock().await;
        let stored = self.state.load(KEY).await.map_err(|error| error.message);
        let job = stored.and_then(|stored| stored.as_ref().map(Checkpoint::parse).transpose());
        let job = job.inspect_err(|problem| tracing::warn!("The last job cannot be resumed. {problem}")).ok()??;
        let mut current = self.current.lock();
        current.is_none().then(|| current.insert(job).clone())
    }

    /// An idle job that `caller` asked for, or any if they are an owner.
    pub(crate) fn resumable_by(&self, caller: &Caller) -> Option<Checkpoint> {
        let is_theirs = |job: &Checkpoint| caller.role == Role::Owner || caller.is(job.caller.player.as_deref());
        let may_know = |job: &Checkpoint| caller.clone().on(Channel::Whisper).may_read(&job.caller.audience());
        self.current().filter(|job| job.turn.is_none() && caller.role > Role::Guest && is_theirs(job) && may_know(job))
    }

    pub(crate) async fn erase(&self, eraser: &Eraser) {
        self.change(|current| current.filter(|job| !job.is_reached_by(eraser))).await;
    }

    pub(crate) async fn checkpoint(&self, job: Checkpoint) {
        self.change(|_| Some(job)).await;
    }

    /// Ends the job of this turn, or of no turn, or leaves it to be resumed.
    pub(crate) async fn release(&self, turn: Option<u64>, keep: bool) {
        self.change(|current| match current {
            Some(job) if job.turn == turn => keep.then_some(Checkpoint { turn: None, ..job }),
            other => other,
        })
        .await;
    }

    async fn change(&self, change: impl FnOnce(Option<Checkpoint>) -> Option<Checkpoint>) {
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

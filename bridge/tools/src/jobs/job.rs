//! One job: a tool call that can wait its turn, be paused, and carry on after it was cut off.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::sync::watch;

use crate::{Call, Caller, ErrorKind, Halt, Progress, ToolError, Words, cap_output};

/// A report quotes this much of the arguments, which can list thousands of blocks.
const SHOWN_ARGUMENT_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    /// It takes the body at once, as any call does.
    Now,
    /// It waits for the jobs ahead of it.
    After,
    /// It waits until the bot has nothing else to do, and gives way to any order.
    WhenFree,
    /// It begins at once and keeps no other job waiting, for it does its own waiting.
    Beside,
}

pub struct JobOrder {
    pub tool: String,
    pub arguments: Value,
    /// Its halt cancels the job.
    pub call: Call,
    pub timing: Timing,
    /// Whether it runs again after a death, a lost connection or a restart.
    pub carries_on: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Queued,
    Running,
    Paused,
    Done,
    Failed,
    Cancelled,
}

impl JobState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Cancelled)
    }
}

/// How a job stands.
#[derive(Clone, Debug)]
pub struct JobStatus {
    pub state: JobState,
    /// They change as the work is done, where the tool says what is left.
    pub arguments: Value,
    pub progress: Option<Progress>,
    /// The result of its last run. For a job that is paused or waits to carry on, why that run ended.
    pub outcome: Option<Result<Value, ToolError>>,
    /// What the tool said that it did, for a player.
    pub summary: Option<Words>,
    /// How many times it has begun.
    pub runs: u32,
    /// Ends the current run, and not the job.
    pub(super) run: Halt,
    /// It has begun before, so it goes ahead of the queue and waits for no turn of the model.
    pub(super) goes_first: bool,
    /// The paused job that it was queued behind.
    pub(super) behind: Option<String>,
    /// How often a death, a lost connection or a restart has cut it off.
    pub(super) cut_offs: u32,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct JobReport {
    pub job: String,
    pub tool: String,
    /// A long list is cut short.
    pub arguments: Map<String, Value>,
    pub by: String,
    pub state: JobState,
    /// The tool's latest word on how far it is.
    pub progress: Option<String>,
    /// What the tool returned, once done.
    pub result: Option<Map<String, Value>>,
    /// Why it failed, or was cancelled or paused.
    pub error: Option<String>,
    pub kind: Option<ErrorKind>,
}

/// Clones share the job.
#[derive(Clone)]
pub struct Job(pub(super) Arc<Parts>);

pub(super) struct Parts {
    pub(super) id: String,
    pub(super) tool: String,
    pub(super) call: Call,
    pub(super) timing: Timing,
    pub(super) carries_on: bool,
    pub(super) status: watch::Sender<JobStatus>,
    pub(super) is_awaited: AtomicBool,
}

impl Job {
    pub(super) fn new(order: JobOrder) -> Self {
        Self::named(format!("job-{:08x}", fastrand::u32(..)), order)
    }

    pub(super) fn named(id: String, order: JobOrder) -> Self {
        let JobOrder { tool, arguments, call, timing, carries_on } = order;
        let halt = call.halt().child();
        let call = call.with_halt(&halt).in_job(&id);
        let call = if matches!(timing, Timing::WhenFree | Timing::Beside) { call.yielding() } else { call };
        let status = JobStatus {
            state: JobState::Queued,
            arguments,
            progress: None,
            outcome: None,
            summary: None,
            runs: 0,
            run: halt.child(),
            goes_first: false,
            behind: None,
            cut_offs: 0,
        };
        let status = watch::Sender::new(status);
        Self(Arc::new(Parts { id, tool, call, timing, carries_on, status, is_awaited: AtomicBool::new(false) }))
    }

    pub fn id(&self) -> &str {
        &self.0.id
    }

    pub fn tool(&self) -> &str {
        &self.0.tool
    }

    pub fn call(&self) -> &Call {
        &self.0.call
    }

    pub fn caller(&self) -> &Caller {
        self.0.call.caller()
    }

    pub fn timing(&self) -> Timing {
        self.0.timing
    }

    pub fn state(&self) -> JobState {
        self.0.status.borrow().state
    }

    pub fn arguments(&self) -> Value {
        self.0.status.borrow().arguments.clone()
    }

    pub fn watch(&self) -> watch::Receiver<JobStatus> {
        self.0.status.subscribe()
    }

    /// Whether whoever started it still waits for it, and so will tell of its outcome.
    pub fn is_awaited(&self) -> bool {
        self.0.is_awaited.load(Ordering::Relaxed)
    }

    pub fn cancel(&self, reason: impl Into<crate::StopReason>) {
        self.0.call.halt().stop(reason);
    }

    pub async fn ended(&self) -> Result<Value, ToolError> {
        self.outcome_once(JobState::has_ended).await
    }

    pub(super) async fn outcome_once(&self, is_reached: impl Fn(JobState) -> bool) -> Result<Value, ToolError> {
        let mut changes = self.watch();
        let outcome = changes.wait_for(|status| is_reached(status.state)).await.map(|status| status.outcome.clone());
        outcome.ok().flatten().unwrap_or_else(|| Err(ToolError::new(ErrorKind::Cancelled, "It never began.")))
    }

    /// The report for `viewer`, with no word of a job that they may not read about.
    pub fn report_for(&self, viewer: &Caller) -> JobReport {
        let report = self.report();
        if viewer.may_read(&self.caller().audience()) {
            return report;
        }
        JobReport { arguments: Map::new(), progress: None, result: None, error: None, ..report }
    }

    pub fn report(&self) -> JobReport {
        let status = self.0.status.borrow();
        let error = status.outcome.as_ref().and_then(|outcome| outcome.as_ref().err());
        let arguments = cap_output(status.arguments.clone(), SHOWN_ARGUMENT_BYTES);
        JobReport {
            job: self.0.id.clone(),
            tool: self.0.tool.clone(),
            arguments: serde_json::from_value(arguments).unwrap_or_default(),
            by: self.caller().name().into(),
            state: status.state,
            progress: status.progress.as_ref().map(|progress| progress.message.clone()),
            result: status.outcome.as_ref().and_then(|outcome| outcome.as_ref().ok()?.as_object().cloned()),
            error: error.map(|error| error.message.clone()),
            kind: error.map(|error| error.kind),
        }
    }
}

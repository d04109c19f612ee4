//! Tool calls that outlive their request, for clients that time out.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use echo_tools::{Call, ErrorKind, Halt, Registry, Spec, Surface, Tool, ToolError};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::team::CallLimit;

const KEPT: usize = 64;
/// Long enough for a refusal to come back as `start_job`'s own error.
const FIRST_LOOK: Duration = Duration::from_millis(150);
/// Under the minute after which many clients give up.
const LONGEST_WAIT: Duration = Duration::from_secs(55);

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum State {
    Running,
    Done,
    Failed,
    Cancelled,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Report {
    job: String,
    tool: String,
    state: State,
    /// The tool's latest word on how far it is.
    progress: Option<String>,
    /// What the tool returned, once done.
    result: Option<Map<String, Value>>,
    /// Why it failed or was cancelled.
    error: Option<String>,
    #[serde(skip)]
    failure: Option<ErrorKind>,
}

#[derive(Clone)]
struct Job {
    halt: Halt,
    report: watch::Sender<Report>,
}

impl Job {
    /// The report once the job has ended, or after `wait`.
    async fn report_within(&self, wait: Duration) -> Report {
        let mut updates = self.report.subscribe();
        let _ = tokio::time::timeout(wait, updates.wait_for(|report| report.state != State::Running)).await;
        self.report.borrow().clone()
    }

    fn finish(&self, outcome: Result<Value, ToolError>) {
        self.report.send_modify(|report| match outcome {
            Ok(result) => (report.state, report.result) = (State::Done, serde_json::from_value(result).ok()),
            Err(ToolError { kind, message, .. }) => {
                report.state = if kind == ErrorKind::Cancelled { State::Cancelled } else { State::Failed };
                (report.failure, report.error) = (Some(kind), Some(message));
            }
        });
    }
}

/// The jobs of every bot and every client.
#[derive(Clone)]
pub(crate) struct Jobs {
    known: Arc<Mutex<VecDeque<Job>>>,
    limit: CallLimit,
    shutdown: CancellationToken,
}

impl Jobs {
    pub(crate) fn new(limit: CallLimit, shutdown: CancellationToken) -> Self {
        Self { known: Arc::default(), limit, shutdown }
    }

    pub(crate) fn tools(&self, registry: &Registry) -> Vec<Tool> {
        let start = "Run another tool in the background and return at once, for work that may outlast your timeout, such \
                     as obtain, build or ask_agent. Pass the returned `job` to job_status. It goes on if you disconnect.";
        let status = "How a job from start_job is going, with its result or error once it has ended.";
        let cancel = "Stop a job from start_job, and return what it had done.";
        // A job counts against the limit on calls for itself.
        let start = Spec::writing("start_job", start).destructive().always_admitted();
        let status = Spec::reading("job_status", status).deadline(LONGEST_WAIT * 2).always_admitted().team_wide();
        let cancel = Spec::writing("cancel_job", cancel).always_admitted().team_wide();
        vec![
            Tool::new(start, (self.clone(), registry.clone()), start_job),
            Tool::new(status, self.clone(), job_status),
            Tool::new(cancel, self.clone(), cancel_job),
        ]
    }

    fn find(&self, id: &str) -> Result<Job, ToolError> {
        self.known.lock().iter().find(|job| job.report.borrow().job == id.trim()).cloned().ok_or_else(|| {
            ToolError::invalid(format!(
                "There is no such job. Pass the `job` that start_job returned. The last {KEPT} are kept, until echo-loop ends."
            ))
        })
    }

    fn keep(&self, job: Job) {
        let mut known = self.known.lock();
        if known.len() >= KEPT
            && let Some(oldest) = known.iter().position(|job| job.report.borrow().state != State::Running)
        {
            known.remove(oldest);
        }
        known.push_back(job);
    }
}

#[derive(Deserialize, JsonSchema)]
struct Start {
    /// The tool's name.
    tool: String,
    /// That tool's arguments.
    arguments: Option<Map<String, Value>>,
}

async fn start_job((jobs, registry): (Jobs, Registry), call: Call, input: Start) -> Result<Report, ToolError> {
    let permit = jobs.limit.enter()?;
    let id = format!("job-{:08x}", uuid::Uuid::new_v4().as_fields().0);
    let tool = input.tool.clone();
    let report =
        Report { job: id, tool, state: State::Running, progress: None, result: None, error: None, failure: None };
    let job = Job { halt: Halt::new(), report: watch::Sender::new(report) };
    let updates = job.report.clone();
    let detached = Call::new(call.caller().clone(), Surface::Mcp)
        .with_halt(&job.halt)
        .with_progress(move |step| updates.send_modify(|report| report.progress = Some(step.message)));
    let (running, shutdown) = (job.clone(), jobs.shutdown.clone());
    jobs.keep(job.clone());
    tokio::spawn(async move {
        let work = registry.call(&input.tool, input.arguments.unwrap_or_default().into(), detached);
        if let Some(outcome) = shutdown.run_until_cancelled(work).await {
            drop(permit);
            running.finish(outcome);
        }
    });
    match job.report_within(FIRST_LOOK).await {
        Report { failure: Some(kind), error: Some(message), .. } => Err(ToolError::new(kind, message)),
        report => Ok(report),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Poll {
    job: String,
    /// How long to wait for the job to end: 55000 at most.
    wait_ms: Option<u64>,
}

async fn job_status(jobs: Jobs, call: Call, input: Poll) -> Result<Report, ToolError> {
    let (job, wait) = (jobs.find(&input.job)?, Duration::from_millis(input.wait_ms.unwrap_or_default()));
    tokio::select! {
        report = job.report_within(wait.min(LONGEST_WAIT)) => Ok(report),
        reason = call.halt().stopped() => Err(reason),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Cancel {
    job: String,
}

async fn cancel_job(jobs: Jobs, _: Call, input: Cancel) -> Result<Report, ToolError> {
    let job = jobs.find(&input.job)?;
    job.halt.stop("Cancelled by cancel_job.");
    Ok(job.report_within(Duration::from_secs(5)).await)
}

//! The one way to run a tool.

use std::{
    panic::AssertUnwindSafe,
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use futures::FutureExt;
use parking_lot::RwLock;
use serde_json::Value;
use tracing::Instrument;

use crate::{
    Approver, Body, Call, Caller, Effect, ErrorKind, EventLog, Halt, Jobs, Layer, Next, Refusal, Spec, StopReason,
    Summary, Surface, Tool, ToolError, Tracer, claim::Claim, coerce, did_you_mean, jobs::Keeper, output, tool::Run,
    words,
};

/// How long a stopped tool has to tell what it did.
const GRACE: Duration = Duration::from_millis(700);

/// One bot's tools, body and events. Clones share them.
#[derive(Clone, Default)]
pub struct Registry(Arc<Shared>);

#[derive(Default)]
struct Shared {
    tools: RwLock<Vec<Arc<Tool>>>,
    approver: RwLock<Option<Arc<dyn Approver>>>,
    layers: RwLock<Vec<Arc<dyn Layer>>>,
    tracer: RwLock<Option<Arc<dyn Tracer>>>,
    body: Body,
    jobs: Keeper,
    events: EventLog,
}

impl Registry {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds tools, each replacing any of the same name. The order of the list is kept.
    pub fn add(&self, tools: impl IntoIterator<Item = Tool>) {
        let mut known = self.0.tools.write();
        for tool in tools {
            known.retain(|other| other.spec.name != tool.spec.name);
            known.push(Arc::new(tool));
        }
    }

    /// Takes away the tools that `is_gone` picks. Calls that are running go on.
    pub fn remove(&self, is_gone: impl Fn(&Spec) -> bool) {
        self.0.tools.write().retain(|tool| !is_gone(&tool.spec));
    }

    pub fn set_approver(&self, approver: Arc<dyn Approver>) {
        *self.0.approver.write() = Some(approver);
    }

    pub fn set_tracer(&self, tracer: Arc<dyn Tracer>) {
        *self.0.tracer.write() = Some(tracer);
    }

    /// Wraps every later call. The first layer added is the outermost.
    pub fn add_layer(&self, layer: Arc<dyn Layer>) {
        self.0.layers.write().push(layer);
    }

    pub fn body(&self) -> &Body {
        &self.0.body
    }

    pub fn jobs(&self) -> Jobs {
        Jobs(self.clone())
    }

    pub(crate) fn job_keeper(&self) -> &Keeper {
        &self.0.jobs
    }

    /// Whether the call would be let run, for one that is to be made later. It tidies the arguments as a call does.
    pub fn check(&self, name: &str, arguments: &mut Value, call: &Call) -> Result<(), ToolError> {
        let tool = self.find(name, call.surface)?;
        authorise(&tool.spec, call.caller())?;
        coerce(&tool.input_schema, arguments);
        tool.check(arguments.clone())
    }

    pub fn events(&self) -> &EventLog {
        &self.0.events
    }

    pub fn list(&self, surface: Surface) -> Vec<Arc<Tool>> {
        self.0.tools.read().iter().filter(|tool| tool.spec.is_seen_by(surface)).cloned().collect()
    }

    pub fn get(&self, name: &str, surface: Surface) -> Option<Arc<Tool>> {
        self.0.tools.read().iter().find(|tool| tool.spec.name == name && tool.spec.is_seen_by(surface)).cloned()
    }

    /// Authorises, passes the layers, validates, takes the lease, applies the deadline, caps the output and logs.
    /// Dropping the future cancels the tool.
    pub async fn call(&self, name: &str, arguments: Value, mut call: Call) -> Result<Value, ToolError> {
        let tracer = self.0.tracer.read().clone().filter(|_| call.is_traced);
        let Some(mut traced) = tracer.and_then(|tracer| tracer.begin(name, &arguments, &call)) else {
            return self.call_untraced(name, arguments, call).await;
        };
        call.traced_in = Some(traced.number());
        let result = self.call_untraced(name, arguments, call).await;
        traced.end(&result);
        result
    }

    async fn call_untraced(&self, name: &str, arguments: Value, call: Call) -> Result<Value, ToolError> {
        let tool = self.find(name, call.surface)?;
        // Arguments and results hold players' words, so the log gets neither.
        let span = tracing::info_span!("tool", name = %tool.spec.name, role = %call.caller().role);
        let (started, surface) = (Instant::now(), call.surface);
        let result = self.admit(&tool, arguments, call).instrument(span.clone()).await;
        let failure = result.as_ref().err().map(|error| error.kind);
        tracing::debug!(parent: &span, elapsed = ?started.elapsed(), ?failure, "finished");
        result.map(|value| output::cap_result(value, surface))
    }

    fn find(&self, name: &str, surface: Surface) -> Result<Arc<Tool>, ToolError> {
        self.get(name, surface).ok_or_else(|| {
            let tools = self.list(surface);
            let hint = did_you_mean(name, tools.iter().map(|tool| &*tool.spec.name));
            let shown: String = name.chars().take(64).collect();
            ToolError::invalid(format!("There is no tool named \"{shown}\".{hint}"))
        })
    }

    async fn admit(&self, tool: &Tool, mut arguments: Value, mut call: Call) -> Result<Value, ToolError> {
        authorise(&tool.spec, call.caller())?;
        // A layer must judge the arguments as the tool will read them.
        coerce(&tool.input_schema, &mut arguments);
        call.approver = self.0.approver.read().clone();
        let layers = self.0.layers.read().clone();
        Next { registry: self, tool, layers: &layers }.run(arguments, call).await
    }

    pub(crate) async fn run(&self, tool: &Tool, arguments: Value, mut call: Call) -> Result<Value, ToolError> {
        let spec = &tool.spec;
        let needs_body = tool.needs_body_for(&arguments);
        let run = tool.prepare(arguments)?;
        call.halt = call.halt.child();
        call.halt.check()?;
        call.record = Arc::default();
        let mut running = Running { halt: Some(call.halt.clone()), claim: None };

        if needs_body {
            call.claim = Some(Claim::new(self, spec, &call).await?);
            running.claim.clone_from(&call.claim);
        }
        let (record, halt, summary) = (call.record.clone(), call.halt.clone(), call.summary.clone());
        let mut result = supervise(spec, run, call).await.map_err(|error| with_stop_reason(error, &halt));
        *summary.lock() = result.as_mut().ok().and_then(Summary::take_from);
        if result.is_ok() && record.standing.load(Ordering::Relaxed) {
            running.halt = None;
        } else if let Some(claim) = running.claim.take() {
            claim.end(&result);
        }
        result
    }
}

fn authorise(spec: &Spec, caller: &Caller) -> Result<(), Refusal> {
    let tool = || spec.name.to_string();
    if caller.read_only && spec.effect != Effect::Read {
        return Err(Refusal::ReadOnly { tool: tool() });
    }
    if caller.role < spec.role {
        return Err(Refusal::NeedsRole {
            tool: tool(),
            needed: spec.role,
            who: caller.name().into(),
            role: caller.role,
        });
    }
    Ok(())
}

/// A tool may tell of its stop in its own words. Its caller still learns why it was stopped.
fn with_stop_reason(mut error: ToolError, halt: &Halt) -> ToolError {
    if error.kind == ErrorKind::Cancelled && error.cause.is_none() {
        error.cause = halt.check().err().and_then(|stop| stop.cause);
    }
    error
}

/// Runs the tool until it ends, its deadline passes or it is stopped. A panic becomes an error.
async fn supervise(spec: &Spec, run: Run, call: Call) -> Result<Value, ToolError> {
    let (halt, record, name) = (call.halt.clone(), call.record.clone(), &spec.name);
    let deadline = call.deadline.map_or(spec.deadline, |asked| asked.min(spec.deadline));
    let give_up = async {
        if tokio::time::timeout(deadline, halt.stopped()).await.is_err() {
            halt.stop(StopReason::TimedOut { tool: name.to_string(), after: deadline });
        }
        tokio::time::sleep(GRACE).await;
        halt.stopped().await
    };
    tokio::select! {
        biased;
        outcome = AssertUnwindSafe(async { run(call).await }).catch_unwind() => outcome.unwrap_or_else(|_| {
            Err(ToolError::failed(words!("tool-fault", tool = name.to_string())))
        }),
        reason = give_up => Err(match record.last_progress.lock().take() {
            Some(progress) => reason.and(words!("last-progress", progress = progress)),
            None => reason,
        }),
    }
}

/// Ends whatever a tool started, so that nothing outlives its call, and logs the end of a job that was dropped.
struct Running {
    halt: Option<Halt>,
    claim: Option<Arc<Claim>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        let Some(halt) = &self.halt else { return };
        halt.stop("The call that started this has ended.");
        if let Some(claim) = self.claim.take() {
            claim.end(&halt.check().map(|()| Value::Null));
        }
    }
}

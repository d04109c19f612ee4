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
    Approver, Body, Call, Caller, Effect, ErrorKind, Event, EventLog, Halt, Role, Spec, Surface, Tool, ToolError,
    did_you_mean, output, tool::Run,
};

/// How much of a job's result its event quotes.
const OUTCOME_LENGTH: usize = 400;

/// How long a stopped tool has to tell what it did.
const GRACE: Duration = Duration::from_millis(700);

/// One bot's tools, body and events. Clones share them.
#[derive(Clone, Default)]
pub struct Registry(Arc<Shared>);

#[derive(Default)]
struct Shared {
    tools: RwLock<Vec<Arc<Tool>>>,
    approver: RwLock<Option<Arc<dyn Approver>>>,
    body: Body,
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

    pub fn set_approver(&self, approver: Arc<dyn Approver>) {
        *self.0.approver.write() = Some(approver);
    }

    pub fn body(&self) -> &Body {
        &self.0.body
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

    /// Authorises, validates, takes the lease, applies the deadline, caps the output and logs.
    /// Dropping the future cancels the tool.
    pub async fn call(&self, name: &str, arguments: Value, call: Call) -> Result<Value, ToolError> {
        let tool = self.find(name, call.surface)?;
        // Arguments and results hold players' words, so the log gets neither.
        let span = tracing::info_span!("tool", name = %tool.spec.name, role = %call.caller().role);
        let (started, surface) = (Instant::now(), call.surface);
        let result = self.run(&tool, arguments, call).instrument(span.clone()).await;
        let failure = result.as_ref().err().map(|error| error.kind);
        tracing::debug!(parent: &span, elapsed = ?started.elapsed(), ?failure, "finished");
        result.map(|value| output::cap(value, output::limit(surface)))
    }

    fn find(&self, name: &str, surface: Surface) -> Result<Arc<Tool>, ToolError> {
        self.get(name, surface).ok_or_else(|| {
            let tools = self.list(surface);
            let hint = did_you_mean(name, tools.iter().map(|tool| &*tool.spec.name));
            let shown: String = name.chars().take(64).collect();
            ToolError::invalid(format!("There is no tool named \"{shown}\".{hint}"))
        })
    }

    async fn run(&self, tool: &Tool, arguments: Value, mut call: Call) -> Result<Value, ToolError> {
        let spec = &tool.spec;
        authorise(spec, call.caller())?;
        let run = tool.prepare(arguments)?;
        call.halt = call.halt.child();
        call.halt.check()?;
        call.record = Arc::default();
        call.approver = self.0.approver.read().clone();
        let mut ending = StopOnDrop(Some(call.halt.clone()));

        let is_job = spec.effect == Effect::Body && call.lease.is_none();
        if spec.effect == Effect::Body {
            let body = call.lease.as_ref().map_or(&self.0.body, |outer| &outer.inner).clone();
            call.lease = Some(Arc::new(body.lease(&spec.name, call.caller(), &call.halt).await?));
        }
        let (record, by) = (call.record.clone(), call.caller().name().to_owned());
        if is_job {
            self.events().push(Event::JobStarted { tool: spec.name.to_string(), by: by.clone() });
        }
        let result = supervise(spec, run, call).await;
        if result.is_ok() && record.standing.load(Ordering::Relaxed) {
            ending.0 = None;
        } else if is_job {
            let outcome = match &result {
                Ok(value) => match value["summary"].as_str() {
                    Some(summary) => summary.chars().take(OUTCOME_LENGTH).collect(),
                    None => output::cap(value.clone(), OUTCOME_LENGTH).to_string(),
                },
                Err(error) => error.to_string(),
            };
            self.events().push(Event::JobEnded { tool: spec.name.to_string(), by, ok: result.is_ok(), outcome });
        }
        result
    }
}

fn authorise(spec: &Spec, caller: &Caller) -> Result<(), ToolError> {
    let name = &spec.name;
    if caller.read_only && spec.effect != Effect::Read {
        return Err(ToolError::denied(format!(
            "{name} changes things, and this token is read-only. Use the token that `echo-loop token` prints."
        )));
    }
    if caller.role >= spec.role {
        return Ok(());
    }
    let who = caller.name();
    let remedy = match spec.role {
        Role::Owner => "Ask an owner to do it, or to add the name to `owners` in the config.".to_owned(),
        _ => format!("An owner can allow it by saying \"trust {who}\"."),
    };
    Err(ToolError::denied(format!("{name} is for {}s, and {who} is a {}. {remedy}", spec.role, caller.role)))
}

/// Runs the tool until it ends, its deadline passes or it is stopped. A panic becomes an error.
async fn supervise(spec: &Spec, run: Run, call: Call) -> Result<Value, ToolError> {
    let (halt, record, name) = (call.halt.clone(), call.record.clone(), &spec.name);
    let deadline = call.deadline.map_or(spec.deadline, |asked| asked.min(spec.deadline));
    let give_up = async {
        if tokio::time::timeout(deadline, halt.stopped()).await.is_err() {
            let message = format!("{name} ran out of time after {} s. Try a smaller step.", deadline.as_secs());
            halt.stop_with(ToolError::new(ErrorKind::TimedOut, message));
        }
        tokio::time::sleep(GRACE).await;
        halt.stopped().await
    };
    tokio::select! {
        biased;
        outcome = AssertUnwindSafe(async { run(call).await }).catch_unwind() => outcome.unwrap_or_else(|_| {
            Err(ToolError::failed(format!("{name} hit a fault in echo-loop. Please report it, with the log.")))
        }),
        reason = give_up => Err(match record.last_progress.lock().take() {
            Some(progress) => reason.and(format!("Last progress: {progress}.")),
            None => reason,
        }),
    }
}

/// Ends whatever a tool started, so that nothing outlives its call.
struct StopOnDrop(Option<Halt>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        if let Some(halt) = &self.0 {
            halt.stop("The call that started this has ended.");
        }
    }
}

//! Answers the one function through which a script reaches anything.

use std::{collections::HashMap, sync::Arc, time::Duration};

use echo_tools::{Halt, Registry, Surface, ToolError, World, cpu_clock, did_you_mean};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use crate::{
    SandboxConfig,
    limits::{Budget, Limit, PENDING_BYTES},
    script::Ending,
    view::{self, Query},
};

/// From a script's thread to the task that runs its calls. The limits bound how many there are.
pub(crate) enum Message {
    /// The engine is ready, and the script's time starts.
    Started,
    Log(String),
    Call {
        id: u32,
        tool: String,
        arguments: Value,
    },
    Cancel {
        id: u32,
    },
    Ended(Ending),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Log(String),
    Call { id: u32, tool: String, arguments: Value },
    Cancel(u32),
    Tools(()),
    Suggest { typed: String, among: Vec<String> },
    View(Query),
}

pub(crate) struct Host {
    registry: Registry,
    world: Arc<dyn World>,
    budget: Arc<Budget>,
    halt: Halt,
    messages: UnboundedSender<Message>,
    /// The size of each call that has not ended, and whether it was cancelled.
    pending: HashMap<u32, (usize, bool)>,
    pending_bytes: usize,
    output_bytes: usize,
    cpu_mark: Duration,
}

impl Host {
    pub(crate) fn new(
        registry: Registry,
        world: Arc<dyn World>,
        budget: Arc<Budget>,
        halt: Halt,
        messages: UnboundedSender<Message>,
    ) -> Self {
        let (pending, cpu_mark) = (HashMap::new(), Duration::ZERO);
        Self { registry, world, budget, halt, messages, pending, pending_bytes: 0, output_bytes: 0, cpu_mark }
    }

    pub(crate) fn config(&self) -> &SandboxConfig {
        &self.budget.config
    }

    pub(crate) fn send(&self, message: Message) {
        // Nobody listens only once the script has been stopped.
        let _ = self.messages.send(message);
    }

    /// Counts processor time from now on.
    pub(crate) fn resume(&mut self) {
        self.cpu_mark = cpu_clock();
    }

    /// Fails if the script has been stopped, or has used up its processor time.
    pub(crate) fn check(&mut self) -> wasmtime::Result<()> {
        self.halt.check()?;
        let since = std::mem::replace(&mut self.cpu_mark, cpu_clock());
        self.budget.cpu.add(self.cpu_mark.saturating_sub(since));
        Ok(self.budget.check_cpu()?)
    }

    pub(crate) fn spend_output(&mut self, bytes: usize) -> Result<(), Limit> {
        self.output_bytes += bytes;
        if self.output_bytes > (self.config().output_kib as usize) << 10 { Err(Limit::Output) } else { Ok(()) }
    }

    pub(crate) fn is_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    pub(crate) fn call_ended(&mut self, id: u32) {
        self.pending_bytes -= self.pending.remove(&id).map_or(0, |(bytes, _)| bytes);
    }

    /// An error here ends the script. One that it may catch goes into the answer.
    pub(crate) fn answer(&mut self, request: &str) -> wasmtime::Result<String> {
        self.halt.check()?;
        let answer = match serde_json::from_str(request) {
            Ok(parsed) => self.serve(parsed, request.len())?,
            Err(error) => Err(ToolError::invalid(format!("An argument has the wrong type or is too deep ({error})."))),
        };
        Ok(match answer {
            Ok(json) => format!("{{\"value\":{json}}}"),
            Err(error) => json!({ "error": error }).to_string(),
        })
    }

    fn serve(&mut self, request: Request, bytes: usize) -> Result<Result<String, ToolError>, Limit> {
        let mut answer = Value::Null;
        match request {
            Request::Log(line) => {
                // With its quotes and comma, so that even empty lines add up.
                self.spend_output(line.len() + 3)?;
                self.send(Message::Log(line));
            }
            Request::Call { id, tool, arguments } => {
                self.budget.spend_action()?;
                self.pending_bytes += bytes;
                if self.pending_bytes > PENDING_BYTES {
                    return Err(Limit::CallSize);
                }
                self.pending.insert(id, (bytes, false));
                self.send(Message::Call { id, tool, arguments });
            }
            Request::Cancel(id) => {
                if let Some((_, cancelled @ false)) = self.pending.get_mut(&id) {
                    *cancelled = true;
                    self.send(Message::Cancel { id });
                }
            }
            Request::Tools(()) => {
                answer = self.registry.list(Surface::Script).iter().map(|tool| tool.spec.name.to_string()).collect();
            }
            Request::Suggest { typed, among } => {
                let among = among.iter().map(String::as_str).filter(|name| name.len() <= 64).take(256);
                answer = did_you_mean(&typed, among).into();
            }
            Request::View(query) => return Ok(view::answer(&*self.world, query)),
        }
        Ok(Ok(answer.to_string()))
    }
}

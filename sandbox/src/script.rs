//! A script's own thread: it runs the guest, and sleeps while the script waits.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

use echo_tools::{ErrorKind, ToolError};
use serde::Deserialize;
use serde_json::{Value, json};
use wasmtime::Trap;

use crate::{
    SandboxConfig,
    engine::{Engine, LazyEngine},
    guest::Guest,
    host::{Host, Message},
    limits::{Limit, Unread},
};

pub(crate) struct Script {
    /// Evaluates to the function that is the script.
    pub(crate) code: String,
    /// Without them, the code is only compiled.
    pub(crate) arguments: Option<Value>,
    /// The results of the script's calls. It closes when the script is stopped.
    pub(crate) results: Receiver<Unread>,
}

pub(crate) enum Ending {
    Returned(Value),
    /// An error that the script did not catch, with its line if it has one.
    Threw(ToolError, Option<usize>),
    /// A limit, a cancellation or a fault.
    Stopped(ToolError),
}

/// How the script stands when it has nothing left to run.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    /// The value as JSON.
    Returned(String),
    Threw {
        message: String,
        kind: Option<String>,
        line: Option<usize>,
    },
    /// The milliseconds until its next timer.
    Waiting(Option<f64>),
}

impl Script {
    pub(crate) fn run(self, engine: &LazyEngine, mut host: Host, end: impl FnOnce(Ending)) {
        let engine = match engine.get() {
            Ok(engine) => engine,
            Err(cause) => return end(fault(format!("The script engine did not start: {cause}. Please report it."))),
        };
        let config = host.config().clone();
        host.send(Message::Started);
        host.resume();
        match Guest::new(&engine.module, &engine.image, host) {
            // The caller hears before the instance is freed.
            Ok(mut guest) => end(self.drive(engine, &mut guest).unwrap_or_else(|error| explain(&error, &config))),
            Err(error) => end(explain(&error, &config)),
        }
    }

    fn drive(&self, engine: &Engine, guest: &mut Guest) -> wasmtime::Result<Ending> {
        let mut ticking = engine.ticking();
        guest.load(&self.code)?;
        // Every instance is a copy of one, and would otherwise draw the same random numbers.
        let seed = getrandom::u32().unwrap_or_default();
        let mut event = ("start", json!({ "args": self.arguments, "seed": seed }).to_string());
        loop {
            let status = guest.turn(event.0, &event.1)?;
            let host = guest.host()?;
            host.check()?;
            let timer = match serde_json::from_str(&status)? {
                Status::Returned(json) => {
                    host.spend_output(json.len())?;
                    let too_deep = |_| fault("The returned value is nested too deeply. Return something flatter.");
                    return Ok(serde_json::from_str(&json).map_or_else(too_deep, Ending::Returned));
                }
                Status::Threw { message, kind, line } => {
                    let kind = serde_json::from_value(kind.into()).unwrap_or(ErrorKind::Failed);
                    return Ok(Ending::Threw(ToolError::new(kind, message), line));
                }
                Status::Waiting(None) if !host.is_waiting() => {
                    return Ok(fault("The script awaits a promise that can never settle. Resolve or reject it."));
                }
                Status::Waiting(timer) => timer.and_then(|ms| Duration::try_from_secs_f64(ms / 1000.0).ok()),
            };
            drop(ticking);
            event = match self.results.recv_timeout(timer.unwrap_or(Duration::MAX)) {
                Ok(result) => {
                    host.call_ended(result.id);
                    ("settle", result.json.clone())
                }
                Err(RecvTimeoutError::Timeout) => ("timer", "null".into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(fault("The script was stopped.")),
            };
            host.resume();
            ticking = engine.ticking();
        }
    }
}

pub(crate) fn fault(message: impl Into<echo_tools::Words>) -> Ending {
    Ending::Stopped(ToolError::failed(message))
}

fn explain(error: &wasmtime::Error, config: &SandboxConfig) -> Ending {
    if let Some(limit) = error.downcast_ref::<Limit>() {
        Ending::Stopped(limit.explain(config))
    } else if let Some(reason) = error.downcast_ref::<ToolError>() {
        Ending::Stopped(reason.clone())
    } else if matches!(error.downcast_ref(), Some(Trap::StackOverflow | Trap::MemoryOutOfBounds)) {
        fault("The script overflowed its stack. Look for recursion that never ends, or data nested too deeply.")
    } else {
        let cause: String = error.to_string().chars().take(200).collect();
        fault(format!("The script broke its own runtime ({cause}). Leave the built-in objects as they are."))
    }
}

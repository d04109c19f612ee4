//! Turns one bot's calls into entries of the trace.

use std::{sync::Arc, time::Instant};

use chrono::Utc;
use echo_tools::{Call, ErrorKind, EventLog, Origin, Surface, ToolError, TracedCall, Tracer, cap_output, take_image};
use serde_json::{Value, json};

use super::Trace;

/// Room for the longest script that a model is likely to write.
const ARGUMENT_BYTES: usize = 64 * 1024;
const RESULT_BYTES: usize = 16 * 1024;

pub(crate) struct Recorder {
    pub(crate) trace: Arc<Trace>,
    pub(crate) bot: String,
    pub(crate) events: EventLog,
}

struct Running {
    trace: Arc<Trace>,
    events: EventLog,
    id: u64,
    entry: Value,
    started: Instant,
    first_tick: u64,
}

impl Tracer for Recorder {
    fn begin(&self, tool: &str, arguments: &Value, call: &Call) -> Option<Box<dyn TracedCall>> {
        let caller = call.caller();
        // The dashboard asks for these again and again, to stay fresh.
        let is_a_glance = caller.origin == Origin::Console
            && call.surface() == Surface::Order
            && ["status", "map", "stock", "find_blocks", "structures", "list_jobs", "list_standing_orders"]
                .contains(&tool);
        if is_a_glance || tool == super::tool::NAME {
            return None;
        }
        let id = self.trace.next_number();
        let first_tick = self.events.tick();
        let mut entry = json!({
            "number": null,
            "id": id,
            "time": Utc::now(),
            "tick": first_tick,
            "bot": self.bot,
            "tool": tool.chars().take(64).collect::<String>(),
            "arguments": cap_output(arguments.clone(), ARGUMENT_BYTES),
            "caller": { "player": caller.player, "role": caller.role, "origin": caller.origin, "client": caller.client },
            "chosen_by": call.surface(),
        });
        if let Some(outer) = call.traced_in() {
            entry["within"] = outer.into();
        }
        if let Some(job) = call.job() {
            entry["job"] = job.into();
        }
        let (trace, events) = (self.trace.clone(), self.events.clone());
        Some(Box::new(Running { trace, events, id, entry, started: Instant::now(), first_tick }))
    }
}

impl TracedCall for Running {
    fn number(&self) -> u64 {
        self.id
    }

    fn end(&mut self, result: &Result<Value, ToolError>) {
        let mut entry = self.entry.take();
        entry["milliseconds"] = json!(self.started.elapsed().as_micros() as f64 / 1000.0);
        entry["ticks"] = self.events.tick().saturating_sub(self.first_tick).into();
        match result.clone() {
            Ok(mut result) => {
                take_image(&mut result);
                entry["result"] = cap_output(result, RESULT_BYTES);
            }
            Err(error) => entry["error"] = cap_output(json!(error), RESULT_BYTES),
        }
        self.trace.add(self.id, entry);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.entry.is_null() {
            self.end(&Err(ToolError::new(ErrorKind::Cancelled, "Its caller no longer waited for it.")));
        }
    }
}

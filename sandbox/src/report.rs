//! What a script did, told so that a model can mend it or go on from there.

use std::{collections::VecDeque, fmt::Write};

use echo_tools::{Call, ToolError};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::script::Ending;

/// An error quotes this many log lines and actions, each cut to this many characters.
const QUOTED: usize = 12;
const QUOTE_LENGTH: usize = 160;
/// Long enough for the error of a skill that the script called.
const MESSAGE_LENGTH: usize = 1500;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Outcome {
    /// What the script returned.
    value: Value,
    logs: Vec<String>,
    summary: String,
}

#[derive(Default)]
pub(crate) struct Report {
    pub(crate) logs: Vec<String>,
    actions: u32,
    last_actions: VecDeque<String>,
    interrupted: Option<String>,
}

impl Report {
    pub(crate) fn completed(&mut self, call: &Call, tool: String, result: &Value) {
        let line = match result["summary"].as_str() {
            Some(summary) => format!("{tool}: {}", cut(summary, QUOTE_LENGTH)),
            None => tool,
        };
        self.actions += 1;
        call.progress(line.trim_end_matches('.'), self.actions, None);
        self.last_actions.push_back(line);
        if self.last_actions.len() > QUOTED {
            self.last_actions.pop_front();
        }
    }

    pub(crate) fn interrupted(&mut self, tool: &str, error: &ToolError) {
        self.interrupted.get_or_insert_with(|| cut(&format!("{tool}: {error}"), 2 * QUOTE_LENGTH));
    }

    pub(crate) fn finish(mut self, ending: Ending, code: &str) -> Result<Outcome, ToolError> {
        let mut error = match ending {
            Ending::Returned(value) => {
                let plural = if self.actions == 1 { "" } else { "s" };
                let summary = format!("The script finished after {} action{plural}.", self.actions);
                return Ok(Outcome { value, logs: self.logs, summary });
            }
            Ending::Threw(error, line) => ToolError::new(error.kind, located(&error.message, line, code)),
            Ending::Stopped(error) => error,
        };
        let last_logs = &self.logs[self.logs.len().saturating_sub(QUOTED)..];
        list(&mut error.message, "Logs", last_logs, self.logs.len());
        list(&mut error.message, "Actions completed", self.last_actions.make_contiguous(), self.actions as usize);
        if let Some(action) = self.interrupted {
            let _ = write!(error.message, "\nInterrupted {action}");
        }
        Err(error)
    }
}

fn located(message: &str, line: Option<usize>, code: &str) -> String {
    let message = cut(message, MESSAGE_LENGTH);
    // A missing bracket is noticed only after the last line.
    let quoted = line.and_then(|line| code.lines().zip(1..).take(line).last());
    match quoted {
        Some((text, line)) => format!("Line {line}: {message}\n  {line} | {}", cut(text.trim(), QUOTE_LENGTH)),
        None => message,
    }
}

fn list(message: &mut String, title: &str, lines: &[String], total: usize) {
    let _ = match total {
        0 => return,
        _ if total > lines.len() => write!(message, "\n{title} (the last {} of {total}):", lines.len()),
        _ => write!(message, "\n{title}:"),
    };
    for line in lines {
        let _ = write!(message, "\n  {}", cut(line, QUOTE_LENGTH + 40));
    }
}

pub(crate) fn cut(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

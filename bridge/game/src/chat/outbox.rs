//! Lines waiting to be sent, paced under the server's spam limit.
//!
//! Vanilla adds 20 to a counter for each line or command, takes off 1 each tick, and kicks above 200.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use echo_tools::{ErrorKind, ToolError};
use tokio::sync::oneshot;

use super::{ChatConfig, delivery::Outcome};

pub(super) const CAPACITY: usize = 32;
/// How many sent lines are kept to recognise their echo.
const REMEMBERED: usize = 8;
/// A shorter line, such as "ok", also ends lines that are not its echo.
const DISTINCTIVE: usize = 12;

#[derive(Debug)]
pub(crate) struct Outgoing {
    /// What to send. It starts with a slash exactly when it is a command, which a whisper is.
    pub(crate) wire: String,
    /// What the listener reads.
    pub(crate) text: String,
    pub(crate) to: Option<String>,
    pub(super) receipt: oneshot::Sender<Outcome>,
}

impl Outgoing {
    /// Whether it is a command other than a whisper.
    pub(super) fn is_command(&self) -> bool {
        self.to.is_none() && self.wire.starts_with('/')
    }
}

pub(super) struct Outbox {
    waiting: VecDeque<Outgoing>,
    sent: VecDeque<String>,
    interval: Duration,
    burst: u32,
    /// When every line sent so far will have been paid for, at one an interval.
    settled: Option<Instant>,
}

impl Outbox {
    pub(super) fn new(config: &ChatConfig) -> Self {
        let interval = Duration::from_secs_f64(config.line_interval_seconds);
        Self { waiting: VecDeque::new(), sent: VecDeque::new(), interval, burst: config.burst_lines, settled: None }
    }

    pub(super) fn set_pace(&mut self, config: &ChatConfig) {
        self.interval = Duration::from_secs_f64(config.line_interval_seconds);
        self.burst = config.burst_lines;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.waiting.clear();
    }

    /// Takes all of a message's lines or none.
    pub(super) fn push(&mut self, lines: Vec<Outgoing>) -> Result<(), ToolError> {
        let waiting = self.waiting.len();
        if waiting + lines.len() > CAPACITY {
            let seconds = (self.interval * waiting as u32).as_secs();
            let message = format!("Not said: {waiting} lines are waiting to be sent. Try again in {seconds} s.");
            return Err(ToolError::new(ErrorKind::Busy, message));
        }
        self.waiting.extend(lines);
        Ok(())
    }

    pub(super) fn pop(&mut self, now: Instant) -> Option<Outgoing> {
        let settled = self.settled.map_or(now, |settled| settled.max(now));
        if settled - now > self.interval * (self.burst - 1) {
            return None;
        }
        let line = self.waiting.pop_front()?;
        self.settled = Some(settled + self.interval);
        if !line.is_command() {
            self.sent.truncate(REMEMBERED - 1);
            self.sent.push_front(line.text.clone());
        }
        Some(line)
    }

    pub(super) fn sent_lately(&self, heard: &str) -> bool {
        self.sent.iter().any(|sent| sent == heard || (sent.len() >= DISTINCTIVE && heard.ends_with(sent.as_str())))
    }
}

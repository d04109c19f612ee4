//! Whether a line really went out, judged by what the server sends back.
//!
//! One line is under way at a time, so an echo or a complaint can only be about that line.

use std::time::{Duration, Instant};

use echo_tools::ToolError;
use futures::future::BoxFuture;
use tokio::sync::oneshot;

use super::{Heard, Outgoing, RawLine};

/// How long the server has to repeat a line or to answer a command.
const REPLY_WAIT: Duration = Duration::from_millis(1500);
/// An answer has ended once the server has added nothing for this long.
const ANSWER_PAUSE: Duration = Duration::from_millis(300);
const MOST_ANSWER_LINES: usize = 20;

/// How the game words it when it will not run a command. Translated text is always rendered in English.
const COMMAND_REFUSALS: [&str; 3] =
    ["Unknown or incomplete command", "Unknown command", "The command had unexpected or missing command argument"];
const OTHER_REFUSALS: [&str; 3] = ["Chat disabled", "Chat had an invalid signature", "No player was found"];

/// What the server made of a line that it did not refuse.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Receipt {
    /// Whether the server repeated the line, as it does when others get it.
    pub(crate) echoed: bool,
    /// What the server said back to a command.
    pub(crate) answer: Vec<String>,
}

pub(super) type Outcome = Result<Receipt, ToolError>;

/// Resolves once every line of a message has gone out. Dropping it does not take the message back.
#[derive(Debug)]
pub struct Delivery(pub(super) Vec<oneshot::Receiver<Outcome>>);

impl Delivery {
    pub(crate) async fn receipt(self) -> Outcome {
        let mut whole = Receipt { echoed: true, answer: Vec::new() };
        for (said, line) in self.0.into_iter().enumerate() {
            let lost = || ToolError::offline("The connection ended before the server had taken the line.");
            let receipt = line.await.unwrap_or_else(|_| Err(lost())).map_err(|error| match said {
                0 => error,
                _ => error.and(format!("The first {said} of its lines went out.")),
            })?;
            whole.echoed &= receipt.echoed;
            whole.answer.extend(receipt.answer);
        }
        Ok(whole)
    }
}

impl IntoFuture for Delivery {
    type Output = Result<(), ToolError>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.receipt().await.map(drop) })
    }
}

/// A line that has been sent, and what has come back so far.
pub(super) struct UnderWay {
    pub(super) line: Outgoing,
    sent: Instant,
    last_reply: Instant,
    receipt: Receipt,
}

/// A line whose fate is known.
pub(crate) struct Settled {
    pub(crate) line: Outgoing,
    pub(crate) outcome: Outcome,
}

impl Settled {
    /// Tells whoever waits on the line's [`Delivery`].
    pub(crate) fn finish(self) {
        let _ = self.line.receipt.send(self.outcome);
    }
}

pub(crate) fn refuses_command(text: &str) -> bool {
    COMMAND_REFUSALS.iter().any(|start| text.starts_with(start))
}

fn is_refusal(text: &str) -> bool {
    refuses_command(text) || OTHER_REFUSALS.iter().any(|start| text.starts_with(start))
}

impl UnderWay {
    pub(super) fn new(line: Outgoing, now: Instant) -> Self {
        Self { line, sent: now, last_reply: now, receipt: Receipt::default() }
    }

    pub(super) fn note(&mut self, raw: &RawLine, heard: &Heard, now: Instant) {
        match heard {
            Heard::Nothing => self.receipt.echoed |= !raw.text.trim().is_empty(),
            Heard::Server(text) if self.line.is_command() || !text.contains(&self.line.text) || is_refusal(text) => {
                let is_about_others = text.ends_with(" joined the game") || text.ends_with(" left the game");
                if !is_about_others && self.receipt.answer.len() < MOST_ANSWER_LINES {
                    self.receipt.answer.push(text.clone());
                    self.last_reply = now;
                }
            }
            // The echo, in a format that the bot does not know.
            Heard::Server(_) => self.receipt.echoed = true,
            Heard::Player(_) => {}
        }
    }

    /// `last_heard` is when the server last sent anything. One that has gone silent confirms nothing.
    pub(super) fn is_over(&self, now: Instant, last_heard: Instant) -> bool {
        let has_answered = self.line.is_command() && !self.receipt.answer.is_empty();
        if has_answered {
            return now - self.last_reply >= ANSWER_PAUSE;
        }
        self.receipt.echoed || self.refusal().is_some() || last_heard >= self.sent + REPLY_WAIT
    }

    /// Whether the server will take no whisper from the bot, whoever it is for.
    pub(super) fn shows_that_whispers_fail(&self) -> bool {
        self.line.to.is_some() && !self.receipt.echoed && self.refusal().is_some_and(|text| refuses_command(text))
    }

    pub(super) fn settle(self) -> Settled {
        let outcome = if self.line.is_command() {
            match self.refusal() {
                Some(text) => Err(ToolError::failed(format!("The server did not run the command: {text}"))),
                None => Ok(self.receipt),
            }
        } else if self.receipt.echoed || self.receipt.answer.is_empty() {
            Ok(Receipt { echoed: self.receipt.echoed, answer: Vec::new() })
        } else {
            let kind = if self.line.to.is_some() { "whisper" } else { "line" };
            let said = self.receipt.answer.join(" ");
            Err(ToolError::failed(format!("The server did not pass the {kind} on. It said: {said}")))
        };
        Settled { line: self.line, outcome }
    }

    fn refusal(&self) -> Option<&String> {
        self.receipt.answer.iter().find(|text| is_refusal(text))
    }
}

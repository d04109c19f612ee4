//! The ways in which a turn ends without an answer, and the line that each gets.

use echo_tools::{ToolError, Words, words};

use crate::{Outcome, budget::Exhausted, model::ModelError, text::one_line};

#[derive(Debug)]
pub(super) enum Ending {
    /// By `interrupt`, which its caller acknowledges.
    Stopped(ToolError),
    /// Someone else took or stopped the body.
    Displaced(ToolError),
    Limit(Limit),
    Model(ModelError),
    NoModel,
}

#[derive(Debug)]
pub(super) enum Limit {
    Steps(u32),
    Tokens(u64),
    Seconds(u64),
    Failures { tool: String, times: u32, error: ToolError },
    Repeats(String),
    Malformed,
    Budget(Exhausted),
}

impl Ending {
    pub(super) fn outcome(&self) -> Outcome {
        match self {
            Self::Stopped(_) | Self::Displaced(_) => Outcome::Stopped,
            Self::Limit(_) => Outcome::Limit,
            Self::Model(_) | Self::NoModel => Outcome::Failed,
        }
    }

    /// Whether every later turn would end the same way.
    pub(super) fn is_lasting(&self) -> bool {
        match self {
            Self::Model(error) => error.is_lasting(),
            other => matches!(other, Self::Limit(Limit::Budget(_))),
        }
    }

    pub(super) fn words(&self) -> Words {
        match self {
            Self::Stopped(reason) | Self::Displaced(reason) => reason.words.clone(),
            Self::Limit(limit) => limit.words(),
            Self::Model(error) => error.words(),
            Self::NoModel => words!("turn-has-no-model"),
        }
    }
}

impl Limit {
    fn words(&self) -> Words {
        match self {
            Self::Steps(steps) => words!("limit-steps", steps = steps),
            Self::Tokens(tokens) => words!("limit-tokens", tokens = tokens),
            Self::Seconds(seconds) => words!("limit-seconds", seconds = seconds),
            Self::Failures { tool, times, error } => {
                let cause = error.words.with_plain(|text| Some(one_line(text, 300)));
                words!("limit-failures", tool = tool, times = times).and(cause)
            }
            Self::Repeats(tool) => words!("limit-repeats", tool = tool),
            Self::Malformed => words!("limit-malformed"),
            Self::Budget(Exhausted::GuestShare) => words!("budget-guests"),
            Self::Budget(Exhausted::GoalShare) => words!("budget-goals"),
            Self::Budget(Exhausted::Calls(calls)) => words!("budget-calls", calls = calls),
            Self::Budget(Exhausted::Tokens(tokens)) => words!("budget-tokens", tokens = tokens),
        }
    }
}

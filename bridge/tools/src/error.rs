//! The failure of a tool, worded for whoever must act on it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cause, Refusal, StopReason, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The arguments or the tool's name are wrong.
    Invalid,
    /// The caller lacks the right, or an owner refused.
    Denied,
    /// The bot is not in a game.
    Offline,
    /// Someone with more rights is using the body.
    Busy,
    Cancelled,
    TimedOut,
    /// The bot died during the call.
    Died,
    Failed,
}

/// Says what happened, what was done before it, and what would help.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    pub kind: ErrorKind,
    /// In English, for a model, a script or a client.
    pub message: String,
    /// The same, for a player.
    #[serde(skip)]
    pub words: Words,
    /// The data behind the message, where code depends on it.
    #[serde(skip)]
    pub cause: Option<Box<Cause>>,
}

impl From<Cause> for ToolError {
    fn from(cause: Cause) -> Self {
        let error = Self::new(cause.kind(), cause.words());
        Self { cause: Some(cause.into()), ..error }
    }
}

impl From<StopReason> for ToolError {
    fn from(reason: StopReason) -> Self {
        Cause::Stop(reason).into()
    }
}

impl From<Refusal> for ToolError {
    fn from(refusal: Refusal) -> Self {
        Cause::Refusal(refusal).into()
    }
}

impl ToolError {
    pub fn new(kind: ErrorKind, message: impl Into<Words>) -> Self {
        let words = message.into();
        Self { kind, message: words.to_string(), words, cause: None }
    }

    pub fn invalid(message: impl Into<Words>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn denied(message: impl Into<Words>) -> Self {
        Self::new(ErrorKind::Denied, message)
    }

    pub fn offline(message: impl Into<Words>) -> Self {
        Self::new(ErrorKind::Offline, message)
    }

    pub fn failed(message: impl Into<Words>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub fn stop_reason(&self) -> Option<&StopReason> {
        match self.cause.as_deref()? {
            Cause::Stop(reason) => Some(reason),
            Cause::Refusal(_) => None,
        }
    }

    /// Appends a sentence, such as what was done before the failure.
    #[must_use]
    pub fn and(mut self, sentence: impl Into<Words>) -> Self {
        let sentence = sentence.into();
        self.message = Words::from(self.message).and(&sentence).to_string();
        self.words = self.words.and(sentence);
        self
    }
}

//! The failure of a tool, worded for whoever must act on it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    Failed,
}

/// Says what happened, what was done before it, and what would help.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    pub kind: ErrorKind,
    pub message: String,
}

impl ToolError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn denied(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Denied, message)
    }

    pub fn offline(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Offline, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    /// Appends a sentence, such as what was done before the failure.
    #[must_use]
    pub fn and(mut self, sentence: impl AsRef<str>) -> Self {
        if !self.message.ends_with(['.', '!', '?']) {
            self.message.push('.');
        }
        self.message.push(' ');
        self.message.push_str(sentence.as_ref());
        self
    }
}

//! The failure of a tool, worded for whoever must act on it.

use serde::{Deserialize, Serialize};

use crate::{Cause, Language, Refusal, StopReason};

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
    /// In English, for a model, a script or a client.
    pub message: String,
    /// The data behind the message, where code depends on it or a player may read it in another language.
    #[serde(skip)]
    pub cause: Option<Box<Cause>>,
}

impl From<Cause> for ToolError {
    fn from(cause: Cause) -> Self {
        Self { kind: cause.kind(), message: cause.word(Language::English), cause: Some(cause.into()) }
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
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), cause: None }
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

    pub fn stop_reason(&self) -> Option<&StopReason> {
        match self.cause.as_deref()? {
            Cause::Stop(reason) => Some(reason),
            Cause::Refusal(_) => None,
        }
    }

    /// The message for a player. What a tool has added to the cause stays in English.
    pub fn word(&self, language: Language) -> String {
        match &self.cause {
            Some(cause) => self.message.replacen(&cause.word(Language::English), &cause.word(language), 1),
            None => self.message.clone(),
        }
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

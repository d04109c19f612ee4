//! Why a call was stopped or refused, as data. Code decides by the variant, and words are chosen last.

use std::time::Duration;

use crate::{ErrorKind, Role, Words, words};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    Stop(StopReason),
    Refusal(Refusal),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// Someone said "stop".
    Stopped {
        by: String,
    },
    /// A later order took the body.
    Displaced {
        by: String,
        tool: String,
    },
    TimedOut {
        tool: String,
        after: Duration,
    },
    /// It is kept, and can be resumed.
    Paused {
        by: String,
    },
    /// A reason on which no code depends, as a whole sentence.
    Other(Words),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    NeedsRole {
        tool: String,
        needed: Role,
        who: String,
        role: Role,
    },
    ReadOnly {
        tool: String,
    },
    /// Someone with more rights has the body.
    Busy {
        tool: String,
        by: String,
    },
    OwnerSaidNo,
    NoAnswer {
        after: Duration,
    },
}

impl<T: Into<Words>> From<T> for StopReason {
    fn from(sentence: T) -> Self {
        Self::Other(sentence.into())
    }
}

impl Cause {
    pub(crate) fn kind(&self) -> ErrorKind {
        match self {
            Self::Stop(StopReason::TimedOut { .. }) => ErrorKind::TimedOut,
            Self::Stop(_) => ErrorKind::Cancelled,
            Self::Refusal(Refusal::Busy { .. }) => ErrorKind::Busy,
            Self::Refusal(_) => ErrorKind::Denied,
        }
    }

    pub(crate) fn words(&self) -> Words {
        match self {
            Self::Stop(reason) => reason.words(),
            Self::Refusal(refusal) => refusal.words(),
        }
    }
}

impl StopReason {
    fn words(&self) -> Words {
        match self {
            Self::Stopped { by } => words!("stopped-by", by = by),
            Self::Displaced { by, tool } => words!("displaced", by = by, tool = tool),
            Self::TimedOut { tool, after } => words!("timed-out", tool = tool, seconds = after.as_secs()),
            Self::Paused { by } => words!("paused-by", by = by),
            Self::Other(sentence) => sentence.clone(),
        }
    }
}

impl Refusal {
    fn words(&self) -> Words {
        match self {
            Self::NeedsRole { tool, needed: Role::Owner, who, role } => {
                words!("needs-owner", tool = tool, who = who, role = role.to_string())
            }
            Self::NeedsRole { tool, who, .. } => words!("needs-friend", tool = tool, who = who),
            Self::ReadOnly { tool } => format!(
                "{tool} changes things, and this token is read-only. Use the token that `echo-loop token` prints."
            )
            .into(),
            Self::Busy { tool, by } => words!("busy", tool = tool, by = by),
            Self::OwnerSaidNo => words!("owner-said-no"),
            Self::NoAnswer { after } => words!("no-answer", seconds = after.as_secs()),
        }
    }
}

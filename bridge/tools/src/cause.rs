//! Why a call was stopped or refused, as data. Code decides by the variant, and words are chosen last.

use std::time::Duration;

use crate::{ErrorKind, Language, Role};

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
    /// A reason on which no code depends, as a whole sentence.
    Other(String),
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

impl From<String> for StopReason {
    fn from(sentence: String) -> Self {
        Self::Other(sentence)
    }
}

impl From<&str> for StopReason {
    fn from(sentence: &str) -> Self {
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

    pub(crate) fn word(&self, language: Language) -> String {
        match self {
            Self::Stop(reason) => reason.word(language),
            Self::Refusal(refusal) => refusal.word(language),
        }
    }
}

impl StopReason {
    fn word(&self, language: Language) -> String {
        match self {
            Self::Stopped { by } => language.pick(format!("Stopped by {by}."), format!("{by} 让我停下了。")),
            Self::Displaced { by, tool } => language.pick(
                format!("Interrupted: {by} took the body for {tool}."),
                format!("被打断了：{by} 让我改做 {tool}。"),
            ),
            Self::TimedOut { tool, after } => language.pick(
                format!("{tool} ran out of time after {} s. Try a smaller step.", after.as_secs()),
                format!("{tool} 超过了 {} 秒的时限。请分成小一点的步骤。", after.as_secs()),
            ),
            Self::Other(sentence) => sentence.clone(),
        }
    }
}

impl Refusal {
    fn word(&self, language: Language) -> String {
        match self {
            Self::NeedsRole { tool, needed: Role::Owner, who, role } => language.pick(
                format!(
                    "{tool} is for owners, and {who} is a {role}. Ask an owner to do it, or to add the name to \
                     `owners` in the config."
                ),
                format!("只有主人能用 {tool}。请主人来做，或把 {who} 加到配置的 owners 里。"),
            ),
            Self::NeedsRole { tool, needed, who, role } => language.pick(
                format!(
                    "{tool} is for {needed}s, and {who} is a {role}. An owner can allow it by saying \"trust {who}\"."
                ),
                format!("只有朋友能用 {tool}。主人可以说“信任 {who}”。"),
            ),
            Self::ReadOnly { tool } => {
                format!(
                    "{tool} changes things, and this token is read-only. Use the token that `echo-loop token` prints."
                )
            }
            Self::Busy { tool, by } => language.pick(
                format!("Busy with {tool} for {by}. Wait for it to end, or ask an owner to stop it."),
                format!("我正在为 {by} 做 {tool}。请等它结束，或请主人叫停。"),
            ),
            Self::OwnerSaidNo => {
                language.pick("An owner said no. Do not try it again unless an owner asks.", "主人不同意。").into()
            }
            Self::NoAnswer { after } => language.pick(
                format!(
                    "No owner answered within {} seconds. An owner can say yes in chat, in the terminal or on the \
                     dashboard.",
                    after.as_secs()
                ),
                format!("{} 秒内没有主人回答。主人可以在聊天、终端或面板里同意。", after.as_secs()),
            ),
        }
    }
}

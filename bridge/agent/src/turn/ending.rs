//! The ways in which a turn ends without an answer, and the line that each gets.

use echo_tools::{Language, ToolError};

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
    Failures { tool: String, times: u32, error: String },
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

    pub(super) fn line(&self, language: Language) -> String {
        match self {
            Self::Stopped(reason) | Self::Displaced(reason) => one_line(&reason.words.in_language(language), 300),
            Self::Limit(limit) => limit.line(language),
            Self::Model(error) => error.words().in_language(language),
            Self::NoModel => language
                .pick(
                    "I have no model, so I take only built-in orders. Say \"help\" for the list.",
                    "我没有模型，只能执行内置命令。说“帮助”查看列表。",
                )
                .into(),
        }
    }
}

impl Limit {
    fn line(&self, language: Language) -> String {
        let (english, chinese) = match self {
            Self::Steps(steps) => (
                format!("I stopped unfinished at my limit of {steps} steps."),
                format!("已达到 {steps} 步的上限，我没做完就停下了。"),
            ),
            Self::Tokens(tokens) => (
                format!("I stopped unfinished at my limit of {tokens} tokens for one request."),
                format!("已达到单次请求 {tokens} token 的上限，我没做完就停下了。"),
            ),
            Self::Seconds(seconds) => (
                format!("I stopped unfinished: the model took over my time limit of {seconds} s."),
                format!("模型用时超过了 {seconds} 秒的上限，我没做完就停下了。"),
            ),
            Self::Failures { tool, times, error } => {
                let error = one_line(error, 300);
                (
                    format!("I stopped because {tool} failed {times} times in a row: {error}"),
                    format!("{tool} 连续失败了 {times} 次，我停下了：{error}"),
                )
            }
            Self::Repeats(tool) => (
                format!("I stopped because I kept repeating {tool} and nothing changed."),
                format!("我一直重复 {tool} 却没有任何变化，所以停下了。"),
            ),
            Self::Malformed => (
                "I stopped because the model kept sending replies that I could not use.".into(),
                "模型一直返回无法使用的回复，我停下了。".into(),
            ),
            Self::Budget(Exhausted::GuestShare) => (
                "Guests have used their share of today's model budget. An owner can trust you, or raise guest_percent."
                    .into(),
                "访客今天的模型额度已用完。主人可以信任你，或调高 guest_percent。".into(),
            ),
            Self::Budget(Exhausted::Calls(calls)) => spent(*calls, "calls"),
            Self::Budget(Exhausted::Tokens(tokens)) => spent(*tokens, "tokens"),
        };
        language.pick(english, chinese)
    }
}

fn spent(amount: u64, unit: &str) -> (String, String) {
    (
        format!(
            "My daily budget of {amount} model {unit} is spent until midnight UTC. Built-in orders still work, \
             and an owner can raise daily_{unit}."
        ),
        format!("今天的模型额度（daily_{unit} = {amount}）已用完，UTC 零点恢复。内置命令仍然可用。"),
    )
}

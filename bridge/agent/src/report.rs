//! What the agent tells the outside: how a turn goes, and how it ended.

use echo_tools::{Audience, Role};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Plan, Usage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The model gave its answer, which may be that it could not do the job.
    Answered,
    /// Someone stopped the turn or took the body.
    Stopped,
    /// A limit or the budget ended the turn, or kept it from starting.
    Limit,
    /// There is no model, or it could not be used.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Report {
    /// The answer, or why there is none.
    pub text: String,
    pub outcome: Outcome,
    /// Model calls.
    pub steps: u32,
    pub tokens: u64,
    /// What changed in the bot's position, health and inventory, read from the game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<String>,
    /// An offer to keep a script that succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offer: Option<String>,
}

impl Report {
    /// The report of a message that reached no model.
    pub(crate) fn plain(outcome: Outcome, text: impl Into<String>) -> Self {
        Self { text: text.into(), outcome, steps: 0, tokens: 0, changes: None, offer: None }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TurnEvent {
    pub turn: u64,
    #[serde(skip)]
    pub audience: Audience,
    #[serde(flatten)]
    pub happening: Happening,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Happening {
    Started {
        by: String,
        goal: String,
    },
    /// What the model was shown of the world, and at the start its memories and recent talk.
    Observed {
        text: String,
    },
    /// A message joined the turn.
    Steered {
        text: String,
    },
    /// A model call began.
    Step {
        step: u32,
    },
    Reasoning {
        delta: String,
    },
    Text {
        delta: String,
    },
    Retry {
        reason: String,
        seconds: f64,
    },
    ToolCall {
        name: String,
        arguments: String,
        /// The rights that it was made with.
        role: Role,
    },
    ToolResult {
        name: String,
        ok: bool,
        output: String,
    },
    /// `layer` is `trim`, `summarise` or `drop`.
    Compacted {
        layer: &'static str,
    },
    Reflecting,
    Ended(Report),
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TurnState {
    pub id: u64,
    pub by: String,
    pub goal: String,
    pub steps: u32,
    pub tokens: u64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AgentState {
    pub model: Option<String>,
    /// The turns that are running.
    pub turns: Vec<TurnState>,
    /// Messages that wait for a turn or a step.
    pub queued: usize,
    /// The job in hand, or one that can be resumed.
    pub goal: Option<String>,
    pub plan: Option<Plan>,
    pub plan_mode: bool,
    pub budget: Usage,
}

//! What the other parts need from memory. Each handle is already bound to one world and one bot.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Audience, Caller, Position, Role, ToolError};

/// Something that happened: a chat line, an event or a finished job.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Episode {
    pub text: String,
    /// Memory fills in the bot.
    pub audience: Audience,
    /// The role of the player whose words it holds. `None` for the bot's own account of something.
    pub role: Option<Role>,
    pub position: Option<Position>,
    /// Who was there.
    pub present: Vec<String>,
    /// From 0 to 1.
    pub importance: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recalled {
    pub id: String,
    /// `episodes`, `facts`, `places` or `skills`.
    pub table: String,
    pub text: String,
    pub player: Option<String>,
    pub time: DateTime<Utc>,
    /// The line that this one answers, if it is a reply.
    pub answers: Option<String>,
}

#[async_trait]
pub trait Memory: Send + Sync {
    /// The rows most relevant to `query` that `viewer` may read, from every table. They go into a model's
    /// context unasked, so only a guest is given rows that hold a guest's words.
    async fn recall(&self, viewer: &Caller, query: &str, limit: usize) -> Result<Vec<Recalled>, ToolError>;

    /// Stores the episodes in one write.
    async fn record(&self, episodes: Vec<Episode>) -> Result<(), ToolError>;

    /// Stores what a job for `caller` taught.
    async fn learn(&self, caller: &Caller, lesson: &str) -> Result<(), ToolError>;
}

/// Small sealed values that survive a restart: the goal, the budget, the last death.
/// Each value carries its own `version` field.
#[async_trait]
pub trait State: Send + Sync {
    async fn load(&self, key: &str) -> Result<Option<Value>, ToolError>;

    /// Durable on return. `None` removes the key.
    async fn save(&self, key: &str, value: Option<Value>) -> Result<(), ToolError>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    pub name: String,
    pub position: Position,
    pub dimension: String,
    /// Nothing is gathered within this many blocks.
    pub protected_radius: Option<u32>,
    /// What is there, such as a chest's contents.
    pub note: Option<String>,
}

#[async_trait]
pub trait Places: Send + Sync {
    /// Every place of every bot, for the body to respect. Nothing of them may be passed on to a caller.
    async fn places(&self) -> Result<Vec<Place>, ToolError>;

    /// The places that `caller` may read, one for each name.
    async fn places_for(&self, caller: &Caller) -> Result<Vec<Place>, ToolError>;

    /// Saves a place that is about this bot alone, such as where it died, in place of its own of that name.
    async fn save_place(&self, place: Place) -> Result<(), ToolError>;

    /// Saves what a job for `caller` found, with their audience. Replaces a place of the same name, in any letter case.
    async fn save_place_for(&self, caller: &Caller, place: Place) -> Result<(), ToolError>;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// The names that the code reads from `args`.
    pub parameters: Vec<String>,
    pub code: String,
    /// Starts at 1, and rises with each save.
    pub version: u32,
    /// The code of earlier versions, oldest first.
    pub earlier: Vec<String>,
    pub successes: u32,
    pub failures: u32,
    pub last_error: Option<String>,
    /// The player who wrote this version, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// The writer's role. It never runs with more rights. Where none is recorded, a friend's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author_role: Option<Role>,
    /// Saved in a whisper: only its author and the owners know of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub private: bool,
}

#[async_trait]
pub trait Skills: Send + Sync {
    async fn skills(&self) -> Result<Vec<Skill>, ToolError>;

    /// Replaces any skill of the same name. The caller keeps the version and the record.
    async fn save_skill(&self, skill: Skill) -> Result<(), ToolError>;

    /// False when there was no such skill.
    async fn delete_skill(&self, name: &str) -> Result<bool, ToolError>;
}

/// Condenses old episodes, within the model budget.
#[async_trait]
pub trait Summarizer: Send + Sync {
    /// The call is charged to `payer`: the lowest role among those whose lines made the summary due.
    async fn summarize(&self, text: &str, payer: Role) -> Result<String, ToolError>;
}

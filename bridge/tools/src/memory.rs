//! What the other parts need from memory. Each handle is already bound to one world and one bot.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Caller, Position, ToolError};

/// Something that happened: a chat line, an event or a finished job.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Episode {
    pub text: String,
    /// The player who said it or asked for it.
    pub player: Option<String>,
    /// A whisper: only `player` and the owners may recall it.
    pub private: bool,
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
}

#[async_trait]
pub trait Memory: Send + Sync {
    /// The rows most relevant to `query` that `viewer` may see, from every table.
    async fn recall(&self, viewer: &Caller, query: &str, limit: usize) -> Result<Vec<Recalled>, ToolError>;

    /// Stores the episodes in one write.
    async fn record(&self, episodes: Vec<Episode>) -> Result<(), ToolError>;

    /// Stores what a job taught.
    async fn learn(&self, lesson: &str) -> Result<(), ToolError>;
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
    async fn places(&self) -> Result<Vec<Place>, ToolError>;

    /// Replaces any place of the same name, in any letter case.
    async fn save_place(&self, place: Place) -> Result<(), ToolError>;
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
    async fn summarize(&self, text: &str) -> Result<String, ToolError>;
}

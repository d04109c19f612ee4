//! Who asked for a call. Rights come from here, never from text.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How far a caller is trusted. Later variants hold every right of the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Guest,
    Friend,
    Owner,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Guest => "guest",
            Self::Friend => "friend",
            Self::Owner => "owner",
        })
    }
}

/// The door a request came through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Game chat, public or whispered.
    Chat,
    /// The terminal or the dashboard.
    Console,
    Mcp,
    /// Harm or death.
    Event,
}

/// What chose the tool and its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    Model,
    Mcp,
    Script,
    /// A built-in order, the CLI or the dashboard. These see every tool.
    Order,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    /// The player behind the request, when there is one.
    pub player: Option<String>,
    pub role: Role,
    pub origin: Origin,
    /// Set by the read-only token: only reading tools run.
    pub read_only: bool,
}

impl Caller {
    pub fn player(name: impl Into<String>, role: Role) -> Self {
        Self { player: Some(name.into()), role, origin: Origin::Chat, read_only: false }
    }

    pub fn console() -> Self {
        Self { player: None, role: Role::Owner, origin: Origin::Console, read_only: false }
    }

    pub fn mcp(read_only: bool) -> Self {
        Self { player: None, role: Role::Owner, origin: Origin::Mcp, read_only }
    }

    /// The caller of a turn that harm or death started.
    pub fn event() -> Self {
        Self { player: None, role: Role::Friend, origin: Origin::Event, read_only: false }
    }

    /// A name fit for a sentence.
    pub fn name(&self) -> &str {
        self.player.as_deref().unwrap_or(match self.origin {
            Origin::Chat => "a player",
            Origin::Console => "the owner",
            Origin::Mcp => "an MCP client",
            Origin::Event => "the bot",
        })
    }
}

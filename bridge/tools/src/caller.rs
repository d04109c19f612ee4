//! Who asked for a call. Rights come from here, never from text.

use std::{collections::BTreeMap, fmt};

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Surface {
    Model,
    Mcp,
    Script,
    /// A built-in order, the CLI or the dashboard. These see every tool.
    Order,
}

/// How a request came, and so who will hear the answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// Public chat.
    #[default]
    Aloud,
    /// Public chat, while every player on the server is an owner or a friend.
    AloudAmongFriends,
    /// A whisper, or talk in the terminal or on the dashboard.
    Whisper,
    /// A tool call from outside the game. Only its caller gets the answer.
    Direct,
}

impl Channel {
    pub fn is_aloud(self) -> bool {
        matches!(self, Self::Aloud | Self::AloudAmongFriends)
    }
}

/// How far a caller's name is believed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Identity {
    /// Anyone could have used the name. It brings no rights and owns nothing.
    Doubted,
    /// Believed, though the server does not check names. It opens no other player's private rows.
    #[default]
    Unproved,
    Proved,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    /// The player behind the request, when there is one.
    pub player: Option<String>,
    /// With the bot that is asked.
    pub role: Role,
    pub origin: Origin,
    /// Set by the read-only token: only reading tools run.
    pub read_only: bool,
    #[serde(default)]
    pub channel: Channel,
    #[serde(default)]
    pub identity: Identity,
    /// The name that an MCP client gives itself. It is a label, and brings no rights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    /// The player's UUID, by which a stored request finds their rights after a restart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uuid: Option<String>,
    /// Their role with each bot of the team, by its name in lower case.
    #[serde(skip)]
    pub roles: BTreeMap<String, Role>,
}

impl Caller {
    fn new(role: Role, origin: Origin, channel: Channel) -> Self {
        let identity = Identity::Proved;
        Self {
            player: None,
            role,
            origin,
            read_only: false,
            channel,
            identity,
            client: None,
            uuid: None,
            roles: BTreeMap::new(),
        }
    }

    /// A player with a proved name, in public chat.
    pub fn player(name: impl Into<String>, role: Role) -> Self {
        Self { player: Some(name.into()), ..Self::new(role, Origin::Chat, Channel::Aloud) }
    }

    pub fn console() -> Self {
        Self::new(Role::Owner, Origin::Console, Channel::Direct)
    }

    pub fn mcp(read_only: bool) -> Self {
        Self { read_only, ..Self::new(Role::Owner, Origin::Mcp, Channel::Direct) }
    }

    /// The caller of a turn that harm or death started.
    pub fn event() -> Self {
        Self::new(Role::Friend, Origin::Event, Channel::Aloud)
    }

    #[must_use]
    pub fn on(self, channel: Channel) -> Self {
        Self { channel, ..self }
    }

    /// The same caller, with the rights of `role` at most.
    #[must_use]
    pub fn at_most(self, role: Role) -> Self {
        Self { role: self.role.min(role), ..self }
    }

    /// Their role with `bot`, and never more than with the bot that is asked.
    pub fn role_with(&self, bot: Option<&str>) -> Role {
        let listed = self.roles.iter().find(|(name, _)| bot.is_some_and(|bot| bot.eq_ignore_ascii_case(name)));
        listed.map_or(self.role, |(_, role)| self.role.min(*role))
    }

    /// Whether the caller is believed to be that player.
    pub fn is(&self, player: Option<&str>) -> bool {
        let is_same = self.player.as_deref().zip(player).is_some_and(|(own, other)| own.eq_ignore_ascii_case(other));
        is_same && self.identity != Identity::Doubted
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

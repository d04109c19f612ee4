//! The bot's body: its connection, what it perceives, and the tools that move it.
//!
//! One thread runs azalea for every bot (`net`). On each tick it applies what the server sent to each bot's
//! knowledge (`world`), lets each bot's `driver` step one job or reflex, and applies the keys that those hold.
//! Nothing else touches azalea's ECS.
//!
//! The folders are layers. Each uses only those before it in this list, and a test holds them to that:
//! `data`, `world`, `rules`, `body`, `search`, `moves`, `travel`, `tasks`, `reflexes`, `driver`.
//! `tools` and `net` are the two edges, and reach the layers through a [`Bot`].

mod address;
mod body;
mod bot;
mod chat;
mod config;
#[doc(hidden)]
pub mod data;
mod driver;
mod game;
#[cfg(test)]
mod layers;
mod moves;
mod net;
mod records;
mod reflexes;
mod rules;
mod search;
mod tasks;
mod tools;
mod travel;
mod world;

pub use address::{ServerAddress, Username};
pub use bot::Bot;
pub use chat::{ChatConfig, Delivery};
pub use config::{AttackConfig, GameConfig, ReflexConfig, WalkConfig};
pub use data::{names_block, names_item, names_mob};
pub use game::{Account, BotSetup, Game, Server};
pub use net::{LOGIN_KEY, Proxy, ServerInfo, Tunnel, check_proxy, microsoft_login, ping};

/// The game version that the bot speaks.
pub const GAME_VERSION: &str = azalea::protocol::packets::VERSION_NAME;
pub const PROTOCOL: i32 = azalea::protocol::packets::PROTOCOL_VERSION;

static MESSAGES: echo_tools::Messages = echo_tools::messages!("../../..": "body", "building", "play");

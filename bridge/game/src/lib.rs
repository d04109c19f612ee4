//! The bot's body: its connection, what it perceives, and the tools that move it.
//!
//! One thread runs azalea for every bot (`net`). On each tick it copies what the server sent into
//! the bot's session (`sense`), lets the running actions take one step (`act`), and applies the keys
//! that they hold. Nothing else touches azalea's ECS.

mod act;
mod address;
mod bot;
mod chat;
mod config;
#[doc(hidden)]
pub mod data;
mod game;
mod net;
mod path;
#[doc(hidden)]
pub mod plan;
mod sense;
mod tools;

pub use address::{ServerAddress, Username};
pub use bot::Bot;
pub use chat::ChatConfig;
pub use config::{AttackConfig, GameConfig, ReflexConfig};
pub use data::{names_item, names_mob};
pub use game::{Account, BotSetup, Game, Server};
pub use net::{LOGIN_KEY, ServerInfo, microsoft_login, ping};

/// The game version that the bot speaks.
pub const GAME_VERSION: &str = azalea::protocol::packets::VERSION_NAME;
pub const PROTOCOL: i32 = azalea::protocol::packets::PROTOCOL_VERSION;

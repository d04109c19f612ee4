//! echo-loop's tools over the Model Context Protocol. See `docs/mcp.md`.
//!
//! The resident process serves [`router`] behind a [`Guard`]. [`serve_stdio`] relays a stdio client to it.

mod calls;
mod cancels;
mod clients;
mod config;
mod elicit;
mod guard;
mod handler;
mod http;
mod listing;
mod logging;
mod ongoing;
mod outside;
mod prompts;
mod resources;
mod results;
mod stdio;
mod team;
mod waiting;
mod yuniko;

pub use clients::{Client, Launch, client_config};
pub use config::{Compat, McpConfig};
pub use guard::{Access, Guard, Tokens};
pub use http::router;
pub use outside::{ServerConfig, connect_servers};
pub use stdio::{Resident, Wishes, serve_stdio};
pub use team::Notices;

static MESSAGES: echo_tools::Messages = echo_tools::messages!("../..": "servers");

//! echo-loop's tools over the Model Context Protocol. See `docs/mcp.md`.
//!
//! The resident process serves [`router`] behind a [`Guard`]. [`serve_stdio`] relays a stdio client to it.

mod calls;
mod clients;
mod config;
mod guard;
mod handler;
mod http;
mod jobs;
mod logging;
mod prompts;
mod resources;
mod stdio;
mod team;
mod yuniko;

pub use clients::{Client, Launch, client_config};
pub use config::{Compat, McpConfig};
pub use guard::{Access, Guard, Tokens};
pub use http::router;
pub use stdio::{Resident, serve_stdio};
pub use team::Notices;

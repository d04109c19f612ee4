//! The way to a server that speaks another version of the game.

use std::{fmt::Debug, net::SocketAddr, sync::Arc};

use async_trait::async_trait;

use super::ServerInfo;
use crate::ServerAddress;

/// Something that can translate between the bot's version and a server's.
#[async_trait]
pub trait Proxy: Debug + Send + Sync {
    /// Asked before each join. `None` means to join directly, and an error is a plain sentence with the remedy.
    /// `info` is missing when the server hides its status.
    async fn open(&self, server: &ServerAddress, info: Option<&ServerInfo>) -> Result<Option<Tunnel>, String>;
}

/// A proxy's address for one server. The proxy can tell from the count of copies whether a bot still uses it.
pub type Tunnel = Arc<SocketAddr>;

//! Asking a server for its version.

use std::{
    io,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use azalea::protocol::{
    address::{ResolvedAddr, ServerAddr},
    connect::{Connection, ConnectionError},
    resolve::resolve_address,
};
use tokio::time::timeout;

use crate::{GAME_VERSION, PROTOCOL, ServerAddress};

const ANSWER_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerInfo {
    /// As the server words it, such as `Paper 26.1`.
    pub version: String,
    /// Missing when the server hides its status, and named its version only as it turned the bot away.
    pub protocol: Option<i32>,
}

impl ServerInfo {
    /// Both versions, if the bot cannot speak to this server by itself.
    pub fn mismatch(&self) -> Option<String> {
        let version = &self.version;
        let protocol = self.protocol.map(|number| format!(" (protocol {number})")).unwrap_or_default();
        (self.protocol != Some(PROTOCOL)).then(|| {
            format!("The server runs Minecraft {version}{protocol}, and echo-loop speaks {GAME_VERSION} (protocol {PROTOCOL}).")
        })
    }
}

/// The error is a plain sentence with the remedy.
pub async fn ping(address: &ServerAddress) -> Result<ServerInfo, String> {
    let (_, info) = probe(address).await?;
    info.ok_or_else(|| {
        format!("{address} accepts connections but gives no Minecraft status. Check the port, and enable-status.")
    })
}

/// Finds the socket that answers, with its status if it gives one.
pub(super) async fn probe(address: &ServerAddress) -> Result<(ResolvedAddr, Option<ServerInfo>), String> {
    let server = ServerAddr { host: address.host().into(), port: address.port() };
    let mut problem = format!("No host is named {}. Check the address, and this machine's network.", address.host());
    for socket in resolve(address).await {
        match timeout(ANSWER_WAIT, Connection::new(&socket)).await {
            Ok(Ok(connection)) => {
                let asking = azalea::ping::ping_server_with_connection(server.clone(), connection);
                let status = timeout(ANSWER_WAIT, asking).await.ok().and_then(Result::ok);
                let info = status.map(|status| ServerInfo {
                    version: status.version.name.chars().filter(|c| !c.is_control()).take(64).collect(),
                    protocol: Some(status.version.protocol),
                });
                return Ok((ResolvedAddr { server, socket }, info));
            }
            Ok(Err(ConnectionError::Io(error))) if error.kind() == io::ErrorKind::ConnectionRefused => {
                problem = format!(
                    "Nothing is listening at {address}: the connection was refused. Start the server, or check the \
                     port. A world opened to LAN gets a new port each time, which --lan follows."
                );
            }
            Ok(Err(error)) => problem = format!("Cannot reach {address}: {error}. Check the address and the network."),
            Err(_) => problem = format!("No answer from {address}. Check the address, the port and any firewall."),
        }
    }
    Err(problem)
}

pub(crate) async fn resolve(address: &ServerAddress) -> Vec<SocketAddr> {
    let server = &ServerAddr { host: address.host().into(), port: address.port() };
    if let Ok(ip) = server.host.parse::<IpAddr>() {
        return vec![SocketAddr::new(ip, server.port)];
    }
    // Only azalea follows SRV records, and only the system knows local names.
    if server.host.contains('.')
        && !server.host.ends_with(".local")
        && let Ok(Ok(socket)) = timeout(ANSWER_WAIT, resolve_address(server)).await
    {
        return vec![socket];
    }
    let found = timeout(ANSWER_WAIT, tokio::net::lookup_host((server.host.as_str(), server.port))).await;
    let mut sockets: Vec<_> = found.into_iter().flatten().flatten().collect();
    sockets.sort_by_key(SocketAddr::is_ipv6);
    sockets
}

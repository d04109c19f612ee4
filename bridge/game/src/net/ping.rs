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

const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerInfo {
    /// As the server words it, such as `Paper 26.1`.
    pub version: String,
    pub protocol: i32,
}

impl ServerInfo {
    /// Both versions and the remedy, if the bot cannot speak to this server.
    pub fn mismatch(&self) -> Option<String> {
        let Self { version, protocol } = self;
        let plugins = if *protocol > PROTOCOL { "ViaVersion and ViaBackwards" } else { "ViaVersion" };
        (*protocol != PROTOCOL).then(|| {
            format!(
                "The server runs Minecraft {version} (protocol {protocol}), and echo-loop speaks {GAME_VERSION} \
                 (protocol {PROTOCOL}). Start it with --viaproxy JAR, install {plugins} on the server, or run a \
                 {GAME_VERSION} server."
            )
        })
    }
}

/// The error is a plain sentence with the remedy.
pub async fn ping(address: &ServerAddress) -> Result<ServerInfo, String> {
    let (_, info) = probe(address, None).await?;
    info.ok_or_else(|| {
        format!("{address} accepts connections but gives no Minecraft status. Check the port, and enable-status.")
    })
}

/// Finds the socket that answers, with its status if it gives one.
pub(super) async fn probe(
    address: &ServerAddress,
    via: Option<SocketAddr>,
) -> Result<(ResolvedAddr, Option<ServerInfo>), String> {
    let server = ServerAddr { host: address.host().into(), port: address.port() };
    let sockets = match via {
        Some(socket) => vec![socket],
        None => resolve(&server).await,
    };
    let shown = via.map_or_else(|| address.to_string(), |proxy| format!("the proxy on {proxy}"));
    let mut problem = format!("No host is named {}. Check the address, and this machine's network.", address.host());
    for socket in sockets {
        match timeout(PATIENCE, Connection::new(&socket)).await {
            Ok(Ok(connection)) => {
                let asking = azalea::ping::ping_server_with_connection(server.clone(), connection);
                let status = timeout(PATIENCE, asking).await.ok().and_then(Result::ok);
                let info = status.map(|status| ServerInfo {
                    version: status.version.name.chars().filter(|c| !c.is_control()).take(64).collect(),
                    protocol: status.version.protocol,
                });
                return Ok((ResolvedAddr { server, socket }, info));
            }
            Ok(Err(ConnectionError::Io(error))) if error.kind() == io::ErrorKind::ConnectionRefused => {
                problem = format!(
                    "Nothing is listening at {shown}: the connection was refused. Start the server, or check the \
                     port. A world opened to LAN gets a new port each time."
                );
            }
            Ok(Err(error)) => problem = format!("Cannot reach {shown}: {error}. Check the address and the network."),
            Err(_) => problem = format!("No answer from {shown}. Check the address, the port and any firewall."),
        }
    }
    Err(problem)
}

async fn resolve(server: &ServerAddr) -> Vec<SocketAddr> {
    if let Ok(ip) = server.host.parse::<IpAddr>() {
        return vec![SocketAddr::new(ip, server.port)];
    }
    // Only azalea follows SRV records, and only the system knows local names.
    if server.host.contains('.')
        && !server.host.ends_with(".local")
        && let Ok(Ok(socket)) = timeout(PATIENCE, resolve_address(server)).await
    {
        return vec![socket];
    }
    let found = timeout(PATIENCE, tokio::net::lookup_host((server.host.as_str(), server.port))).await;
    let mut sockets: Vec<_> = found.into_iter().flatten().flatten().collect();
    sockets.sort_by_key(SocketAddr::is_ipv6);
    sockets
}

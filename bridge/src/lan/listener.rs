//! Hears the announcements that a world opened to LAN sends every second and a half.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use anyhow::Context;
use echo_game::ServerAddress;
use socket2::{Domain, Socket, Type};
use tokio::{net::UdpSocket, time::Instant};

use crate::paths::variable;

const GROUP: Ipv4Addr = Ipv4Addr::new(224, 0, 2, 60);
const PORT: u16 = 4445;
/// Names another `IP:PORT` to listen on, with no multicast.
const ADDRESS_VARIABLE: &str = "ECHO_LOOP_LAN_LISTEN";
/// Long enough to hear every world once.
const ROUND: Duration = Duration::from_secs(2);
const MOST_WORLDS: usize = 20;
const LONGEST_NAME: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LanWorld {
    /// The game makes it from the player's name and the world's.
    pub(crate) name: String,
    pub(crate) address: ServerAddress,
}

pub(super) struct Listener(UdpSocket);

impl fmt::Display for LanWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" at {}", self.name, self.address)
    }
}

impl Listener {
    pub(super) fn open() -> anyhow::Result<Self> {
        let named = variable(ADDRESS_VARIABLE).map(|text| text.parse()).transpose();
        let named = named.with_context(|| format!("{ADDRESS_VARIABLE} must be IP:PORT"))?;
        Self::bind(named.unwrap_or((Ipv4Addr::UNSPECIFIED, PORT).into())).context(
            "could not listen for LAN worlds. Give the port that the game showed in chat instead, with --port PORT",
        )
    }

    pub(super) fn bind(address: SocketAddr) -> std::io::Result<Self> {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        // The game listens on the same port while it shows its list of servers.
        socket.set_reuse_address(true)?;
        #[cfg(target_os = "macos")]
        socket.set_reuse_port(true)?;
        socket.bind(&address.into())?;
        if address.ip().is_unspecified() {
            socket.join_multicast_v4(&GROUP, &Ipv4Addr::UNSPECIFIED)?;
        }
        socket.set_nonblocking(true)?;
        UdpSocket::from_std(socket.into()).map(Self)
    }

    #[cfg(test)]
    pub(super) fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }

    /// Every world that announces itself within one round.
    pub(super) async fn listen(&self) -> Vec<LanWorld> {
        let end = Instant::now() + ROUND;
        let mut worlds = Vec::new();
        let mut datagram = [0; 1024];
        while Instant::now() < end {
            let Ok(Ok((length, sender))) = tokio::time::timeout_at(end, self.0.recv_from(&mut datagram)).await else {
                continue;
            };
            let world = read(&String::from_utf8_lossy(&datagram[..length]), sender.ip());
            if let Some(world) = world.filter(|world| !worlds.contains(world) && worlds.len() < MOST_WORLDS) {
                worlds.push(world);
            }
        }
        worlds
    }
}

/// Reads `[MOTD]name[/MOTD][AD]port[/AD]`. The host is always the sender.
fn read(announcement: &str, sender: IpAddr) -> Option<LanWorld> {
    let (name, rest) = announcement.split_once("[MOTD]")?.1.rsplit_once("[/MOTD]")?;
    let port = rest.split_once("[AD]")?.1.split_once("[/AD]")?.0.parse().ok()?;
    // A world on this machine keeps one name, whichever address the network hands out.
    let is_this_machine = std::net::UdpSocket::bind((sender, 0)).is_ok();
    let host = if is_this_machine { "localhost".into() } else { sender.to_string() };
    let name = name.chars().filter(|c| !c.is_control()).take(LONGEST_NAME).collect();
    Some(LanWorld { name, address: ServerAddress::new(&host, port).ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_announcement_with_a_port_is_read() {
        let from_here = |text: &str| read(text, Ipv4Addr::LOCALHOST.into()).map(|world| world.to_string());
        assert_eq!(
            from_here("[MOTD]Sam - 新的世界\x1b[/MOTD][AD]5000[/AD]").unwrap(),
            "\"Sam - 新的世界\" at localhost:5000"
        );
        for port in ["", "0", "70000", "example.org:5000"] {
            assert_eq!(from_here(&format!("[MOTD]x[/MOTD][AD]{port}[/AD]")), None, "{port}");
        }
        assert_eq!(from_here("[AD]5000[/AD]"), None);
    }
}

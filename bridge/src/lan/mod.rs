//! Worlds opened to LAN: choosing one, and following it to a new port.
//!
//! Anyone on the network can announce a world, so the bot joins one unasked only where there is no doubt.

mod listener;

use std::{convert::Infallible, io::IsTerminal, time::Duration};

use anyhow::{Context, ensure};
use echo_game::ServerAddress;
use echo_tools::State;
pub(crate) use listener::LanWorld;
use serde::{Deserialize, Serialize};
use tokio::net::TcpStream;

use self::listener::Listener;

const STATE_KEY: &str = "lan";
const STATE_VERSION: u32 = 1;
const HOW_TO_OPEN: &str = "In Minecraft, press Esc, choose Open to LAN, and then Start LAN World.";
/// How many silent rounds pass before the firewall is suspected.
const ROUNDS_BEFORE_HINT: u32 = 8;
/// Windows takes two seconds to report that nothing listens.
const KNOCK_WAIT: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
struct LastJoined {
    version: u32,
    host: String,
}

/// The world that was chosen, and the listener that follows it.
pub(crate) struct Lan {
    listener: Listener,
    pub(crate) world: LanWorld,
}

impl Lan {
    /// Waits for a world, without end if `is_patient`. With `host`, the worlds of other hosts are passed over.
    pub(crate) async fn choose(state: &dyn State, host: Option<&str>, is_patient: bool) -> anyhow::Result<Self> {
        let listener = Listener::open()?;
        tracing::info!("Looking for a world opened to LAN. {HOW_TO_OPEN}");
        let mut worlds = Vec::new();
        for round in 1.. {
            worlds = on_host(listener.listen().await, host);
            if !worlds.is_empty() {
                break;
            }
            if round == ROUNDS_BEFORE_HINT {
                ensure!(is_patient, "{} {HOW_TO_OPEN}", none_heard());
                tracing::warn!("{}", none_heard());
            }
        }
        // A record that cannot be read names no host, so the user is asked.
        let stored = state.load(STATE_KEY).await.unwrap_or_else(|_| Some(serde_json::Value::Null));
        let last_host =
            stored.map(|value| serde_json::from_value::<LastJoined>(value).map(|last| last.host).unwrap_or_default());
        let world = match doubt(&worlds, host.or(last_host.as_deref())) {
            Some(doubt) => {
                ask(&doubt, worlds).await?.context("no world was chosen. Name its host and port with --server")?
            }
            None => worlds.swap_remove(0),
        };
        Self::adopt(listener, world, state).await
    }

    /// When nothing listens at `server`, lists the LAN worlds that are heard, and lets someone at a terminal pick one.
    pub(crate) async fn offer(state: &dyn State, server: &ServerAddress) -> anyhow::Result<Option<Self>> {
        let knock = tokio::time::timeout(KNOCK_WAIT, TcpStream::connect((server.host(), server.port()))).await;
        if matches!(knock, Ok(Ok(_))) {
            return Ok(None);
        }
        let Ok(listener) = Listener::open() else { return Ok(None) };
        let Some(world) = offer_from(&listener, server).await? else { return Ok(None) };
        Self::adopt(listener, world, state).await.map(Some)
    }

    /// The world at this address, which an owner has picked from those [`heard`].
    pub(crate) async fn pick(state: &dyn State, address: &ServerAddress) -> anyhow::Result<Self> {
        let listener = Listener::open()?;
        let world = listener.listen().await.into_iter().find(|world| world.address == *address);
        let world = world.with_context(|| format!("No world is open at {address} any more. {HOW_TO_OPEN}"))?;
        Self::adopt(listener, world, state).await
    }

    /// Calls `moved` whenever the same world is opened again on another port.
    pub(crate) async fn follow(&mut self, mut moved: impl FnMut(ServerAddress)) -> Infallible {
        let mut mentioned = None;
        loop {
            let worlds = on_host(self.listener.listen().await, Some(self.world.address.host()));
            if worlds.contains(&self.world) {
                continue;
            }
            if let Some(world) = worlds.iter().find(|world| world.name == self.world.name) {
                tracing::info!("The LAN world is open again: {world}.");
                self.world = world.clone();
                moved(world.address.clone());
            } else if let Some(other) = worlds.into_iter().next().filter(|other| mentioned.as_ref() != Some(other)) {
                tracing::warn!("Another world is open, {other}. To join it, start echo-loop again.");
                mentioned = Some(other);
            }
        }
    }

    async fn adopt(listener: Listener, world: LanWorld, state: &dyn State) -> anyhow::Result<Self> {
        let last = LastJoined { version: STATE_VERSION, host: world.address.host().into() };
        if let Err(error) = state.save(STATE_KEY, Some(serde_json::to_value(last)?)).await {
            tracing::warn!("The LAN world's host was not remembered. {error}");
        }
        tracing::info!("Joining the LAN world {world}.");
        Ok(Self { listener, world })
    }
}

/// Every world that announces itself within a moment.
pub(crate) async fn heard() -> anyhow::Result<Vec<LanWorld>> {
    Ok(Listener::open()?.listen().await)
}

/// Listens for a moment and no longer, and remembers nothing.
pub(crate) async fn find_now(host: Option<&str>) -> anyhow::Result<LanWorld> {
    let mut worlds = on_host(Listener::open()?.listen().await, host);
    ensure!(!worlds.is_empty(), "{} {HOW_TO_OPEN}", none_heard());
    match doubt(&worlds, None) {
        Some(doubt) => ask(&doubt, worlds).await?.context("no world was chosen. Name its host and port with --server"),
        None => Ok(worlds.swap_remove(0)),
    }
}

async fn offer_from(listener: &Listener, server: &ServerAddress) -> anyhow::Result<Option<LanWorld>> {
    let worlds = listener.listen().await;
    if worlds.is_empty() {
        return Ok(None);
    }
    let doubt = format!("Nothing is listening at {server}, but a world is open to LAN.");
    if std::io::stdin().is_terminal() {
        return ask(&doubt, worlds).await;
    }
    let listed = worlds.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    tracing::warn!("{doubt} To join {listed}, start echo-loop with --lan.");
    Ok(None)
}

fn none_heard() -> &'static str {
    "No LAN world is heard. If one is open, a firewall or VPN may be blocking UDP port 4445: leave out --lan, and \
     give the port that the game showed in chat with --port PORT."
}

fn on_host(mut worlds: Vec<LanWorld>, host: Option<&str>) -> Vec<LanWorld> {
    let host = host.map(|host| if host == "127.0.0.1" { "localhost" } else { host });
    worlds.retain(|world| host.is_none_or(|host| world.address.host() == host));
    worlds
}

/// Why the user must choose, if they must.
fn doubt(worlds: &[LanWorld], expected_host: Option<&str>) -> Option<String> {
    if worlds.len() > 1 {
        return Some("Several worlds are open to LAN.".into());
    }
    let is_expected = !on_host(worlds.to_vec(), expected_host).is_empty();
    (!is_expected).then(|| "A world is open to LAN, but not on the computer that the bot joined before.".into())
}

/// `None` for an empty answer, or when there is nobody to give one.
async fn ask(doubt: &str, mut worlds: Vec<LanWorld>) -> anyhow::Result<Option<LanWorld>> {
    eprintln!("{doubt}");
    for (index, world) in worlds.iter().enumerate() {
        eprintln!("  {}. {world}", index + 1);
    }
    loop {
        eprintln!("Which should the bot join? Type its number, or nothing for none.");
        let answer =
            tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await?.transpose()?.unwrap_or_default();
        match answer.trim().trim_end_matches('.').parse::<usize>() {
            Ok(number) if (1..=worlds.len()).contains(&number) => return Ok(Some(worlds.swap_remove(number - 1))),
            _ if answer.trim().is_empty() => return Ok(None),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    fn world(address: &str) -> LanWorld {
        LanWorld { name: "Sam - Home".into(), address: address.parse().unwrap() }
    }

    #[test]
    fn it_asks_about_several_worlds_and_about_a_new_host() {
        let (here, there) = (world("localhost:5000"), world("192.168.1.9:5000"));
        assert_eq!(doubt(std::slice::from_ref(&there), None), None);
        assert_eq!(doubt(std::slice::from_ref(&here), Some("localhost")), None);
        assert!(doubt(std::slice::from_ref(&there), Some("localhost")).unwrap().contains("joined before"));
        assert!(doubt(&[here, there], Some("localhost")).unwrap().contains("Several"));
    }

    #[tokio::test]
    async fn it_follows_the_same_world_to_a_new_port_and_no_other() {
        let listener = Listener::bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let game = std::net::UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        for announcement in ["[MOTD]Gus - Trap[/MOTD][AD]6000[/AD]", "[MOTD]Sam - Home[/MOTD][AD]7000[/AD]"] {
            game.send_to(announcement.as_bytes(), listener.address()).unwrap();
        }
        let mut lan = Lan { listener, world: world("localhost:5000") };
        let (moves, mut moved) = tokio::sync::mpsc::unbounded_channel();
        tokio::select! {
            never = lan.follow(|address| moves.send(address).unwrap()) => match never {},
            address = moved.recv() => assert_eq!(address.unwrap().to_string(), "localhost:7000"),
        }
    }
}

//! The handle on the game thread and its bots.

use std::{io, path::PathBuf, sync::Arc, thread};

use echo_tools::{Places, Registry, State};
use parking_lot::RwLock;
use tokio::{
    runtime,
    sync::{Notify, watch},
};
use tokio_util::sync::CancellationToken;

use crate::{Bot, GameConfig, Proxy, ServerAddress, Username, body::Commons, net, records::Records};

#[derive(Clone, Debug, Default)]
pub struct Server {
    pub address: ServerAddress,
    /// What to connect through where the server speaks another version.
    pub via: Option<Arc<dyn Proxy>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Account {
    #[default]
    Offline,
    /// Uses the tokens that [`microsoft_login`](crate::microsoft_login) left in the bot's state.
    Microsoft,
}

pub struct BotSetup {
    pub username: Username,
    pub account: Account,
    /// The answer to a server's `/login` or `/register` prompt.
    pub login_password: Option<String>,
    /// Receives the bot's events.
    pub registry: Registry,
    pub places: Arc<dyn Places>,
    pub state: Arc<dyn State>,
}

/// Keeps its bots online until it is shut down or dropped.
pub struct Game {
    team: Arc<Team>,
    bots: Vec<Bot>,
    stopped: CancellationToken,
}

/// What the bots of one game share.
pub(crate) struct Team {
    pub(crate) server: watch::Sender<Server>,
    pub(crate) commons: Arc<Commons>,
    /// Wakes the engine, so that a line need not wait for the next tick.
    pub(crate) spoken: Notify,
    pub(crate) stopping: CancellationToken,
}

impl Team {
    pub(crate) fn config(&self) -> Arc<GameConfig> {
        self.commons.config()
    }
}

impl Game {
    /// Returns at once. The bots join in the background, and report to their registries' events.
    /// `world_state` is where they keep their record of who placed which block in this world.
    pub fn start(
        server: Server,
        config: GameConfig,
        bots: Vec<BotSetup>,
        world_state: Arc<dyn State>,
    ) -> io::Result<Self> {
        let invalid = |problem: String| io::Error::new(io::ErrorKind::InvalidInput, problem);
        config.validate().map_err(invalid)?;
        for (index, bot) in bots.iter().enumerate() {
            if bots[..index].iter().any(|other| other.username.as_str().eq_ignore_ascii_case(bot.username.as_str())) {
                return Err(invalid(format!("Two bots are named {}. Give each its own name.", bot.username)));
            }
        }
        let runtime = runtime::Builder::new_current_thread().enable_all().thread_name("game-search").build()?;
        let commons = Arc::new(Commons { config: RwLock::new(Arc::new(config)), ..Commons::default() });
        let team = Arc::new(Team {
            server: watch::Sender::new(server),
            commons: commons.clone(),
            spoken: Notify::new(),
            stopping: CancellationToken::new(),
        });
        let (bots, inboxes): (Vec<_>, Vec<_>) = bots.into_iter().map(|setup| Bot::new(setup, team.clone())).unzip();
        commons
            .workshop
            .open(world_state.clone(), bots.iter().map(|bot: &Bot| Arc::downgrade(&bot.0.avatar)).collect());
        let records = Records { state: world_state, commons };
        let stopped = CancellationToken::new();
        let (shared, driven, ending) = (team.clone(), bots.clone(), stopped.clone().drop_guard());
        thread::Builder::new().name("game".into()).stack_size(8 << 20).spawn(move || {
            runtime.block_on(net::run(shared, driven, inboxes, records));
            runtime.shutdown_background();
            drop(ending);
        })?;
        Ok(Self { team, bots, stopped })
    }

    /// Where the folders `schematics` and `designs` are. Without it the bots have only the designs that are shipped.
    pub fn use_data_folder(&self, folder: PathBuf) {
        let _ = self.team.commons.workshop.data_folder.set(folder);
    }

    /// In the order of their set-ups.
    pub fn bots(&self) -> &[Bot] {
        &self.bots
    }

    /// Changes the address for later joins. A bot that is waiting to rejoin tries at once.
    pub fn set_address(&self, address: ServerAddress) {
        self.team.server.send_modify(|server| server.address = address);
    }

    /// An invalid config changes nothing.
    pub fn reconfigure(&self, config: GameConfig) -> Result<(), String> {
        config.validate()?;
        if config.chat != self.team.config().chat {
            self.bots.iter().try_for_each(|bot| bot.reconfigure_chat(&config.chat))?;
        }
        *self.team.commons.config.write() = Arc::new(config);
        Ok(())
    }

    /// Leaves the server, and waits for the game thread to end.
    pub async fn shutdown(&self) {
        self.team.stopping.cancel();
        self.stopped.cancelled().await;
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        self.team.stopping.cancel();
    }
}

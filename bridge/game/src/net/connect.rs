//! Keeps one bot online: checks the server, logs in, follows transfers, and waits longer after each failure.

use std::{
    convert::Infallible,
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use azalea::auth::certs::Certificates;
use echo_tools::Event;
use tokio::{
    sync::{mpsc::UnboundedSender, oneshot, watch},
    time::{sleep, timeout},
};

use super::{
    ServerInfo, Tunnel,
    cookies::Cookies,
    kick::{Ending, Next},
    link::{JOIN_LIMIT, Join},
    login::Login,
    microsoft::Microsoft,
    ping,
};
use crate::{Account, Bot, Server, ServerAddress};

const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A connection that lasted this long was sound, so the waits start over.
const SOUND_CONNECTION: Duration = Duration::from_secs(20);
/// How many transfers in a row are followed with no sound connection between them.
const MOST_TRANSFERS: u32 = 5;
/// The least time between two requests for a chat key.
const CHAT_KEY_RETRY: Duration = Duration::from_secs(300);

struct Connector {
    bot: Bot,
    joins: UnboundedSender<Join>,
    /// Outlasts a connection, so that a rejoin needs no request.
    chat_key: watch::Sender<Option<Certificates>>,
    /// The version that a server with a hidden status named when it turned the bot away.
    hidden_version: Option<String>,
}

/// Where a server has sent the bot, and what it is to bring.
type Transfer = (ServerAddress, Box<Cookies>);

pub(super) async fn keep_online(bot: Bot, joins: UnboundedSender<Join>) {
    let mut servers = bot.0.team.server.subscribe();
    let connector =
        &mut Connector { bot: bot.clone(), joins, chat_key: watch::Sender::new(None), hidden_version: None };
    let mut wait = FIRST_WAIT;
    let mut reported = None;
    let mut transfer = None;
    let mut transfers_in_a_row = 0;
    loop {
        let server = servers.borrow_and_update().clone();
        let started = Instant::now();
        let life = bot.world().life;
        let mut ending = connector.play(&server, transfer.take()).await.unwrap_or_else(|ending| ending);
        let has_spawned = bot.world().life != life;
        if has_spawned && started.elapsed() > SOUND_CONNECTION {
            wait = FIRST_WAIT;
            transfers_in_a_row = 0;
        }
        match std::mem::replace(&mut ending.next, Next::Rejoin) {
            Next::Transfer(address, cookies) if transfers_in_a_row < MOST_TRANSFERS => {
                transfers_in_a_row += 1;
                transfer = Some((address, cookies));
                continue;
            }
            Next::Transfer(..) => ending = Ending::lasting("The server keeps sending the bot on. It will rejoin.", 30),
            Next::Translate(version) if server.via.is_some() && connector.hidden_version.is_none() => {
                connector.hidden_version = Some(version);
                continue;
            }
            // The server may have been updated since it named its version.
            Next::Translate(_) => connector.hidden_version = None,
            Next::Rejoin => {}
        }
        transfers_in_a_row = 0;
        let reason = bot.redact(&ending.reason());
        bot.0.avatar.session.write().offline = Some(reason.clone());
        if has_spawned || reported.as_ref() != Some(&reason) {
            tracing::warn!("{} is offline. {}", bot.name(), ending.cause);
            tracing::debug!("{reason}");
            bot.report(Event::Offline { reason: reason.clone() });
        }
        reported = Some(reason);
        // The jitter keeps several bots from knocking together.
        let pause = wait.max(ending.wait).mul_f64(1.0 + fastrand::f64() / 4.0);
        let _ = timeout(pause, servers.changed()).await;
        wait = (wait * 2).min(LONGEST_WAIT);
    }
}

impl Connector {
    /// One connection, from the version check to its end. An error means that it never began.
    async fn play(&self, server: &Server, transfer: Option<Transfer>) -> Result<Ending, Ending> {
        let setup = &self.bot.0.setup;
        let (address, cookies) = transfer.map_or((server.address.clone(), None), |(to, cookies)| (to, Some(*cookies)));
        let is_elsewhere = self.note_place(&server.address, &address).await?;
        let (mut resolved, info) = ping::probe(&address).await.map_err(Ending::passing)?;
        let microsoft = match setup.account {
            Account::Offline => None,
            Account::Microsoft => Some(Microsoft::open(setup.state.clone()).await?),
        };
        let tunnel = self.open_tunnel(server, &address, info).await?;
        resolved.socket = tunnel.as_deref().copied().unwrap_or(resolved.socket);
        let login = Login {
            username: self.bot.name(),
            microsoft: microsoft.as_ref(),
            address: resolved,
            through_proxy: tunnel.is_some(),
            transferred_with: cookies,
            longest_silence: Duration::from_secs(self.bot.0.team.config().watchdog_seconds),
        };
        let too_slow = |_| Ending::passing("The server never finished the login. The bot will try again.");
        let logged_in = timeout(JOIN_LIMIT, login.run()).await.map_err(too_slow)??;
        self.bot.0.standing.lock().asked_to_authenticate = logged_in.asked_to_authenticate;

        let signer = microsoft.filter(|_| logged_in.asked_to_authenticate);
        let chat_key = signer.as_ref().map(|_| self.chat_key.subscribe());
        let password = setup.login_password.clone().filter(|_| !is_elsewhere);
        let (ended, ending) = oneshot::channel();
        let _ = self.joins.send(Join { bot: self.bot.clone(), logged_in, password, chat_key, ended });
        tokio::select! {
            ending = ending => ending.map_err(|_| Ending::passing("The game engine is starting again.")),
            never = self.keep_chat_key(signer.is_some()) => match never {},
        }
    }

    /// Returns whether `address` is on another host than the one that the user named.
    async fn note_place(&self, named: &ServerAddress, address: &ServerAddress) -> Result<bool, Ending> {
        let is_elsewhere = address.host() != named.host();
        let is_public = address.is_public().await;
        if is_elsewhere && !is_public && named.is_public().await {
            let cause =
                "The server tried to send the bot to an address inside your own network. It will rejoin instead.";
            return Err(Ending::lasting(cause, 30));
        }
        self.bot.0.standing.lock().is_elsewhere = is_elsewhere;
        // It never turns false again, since a teammate may still be on the public one.
        self.bot.0.team.commons.server_is_public.fetch_or(is_public, Ordering::Relaxed);
        Ok(is_elsewhere)
    }

    async fn open_tunnel(
        &self,
        server: &Server,
        address: &ServerAddress,
        info: Option<ServerInfo>,
    ) -> Result<Option<Tunnel>, Ending> {
        let info = info.or_else(|| self.hidden_version.clone().map(|version| ServerInfo { version, protocol: None }));
        let opened = match &server.via {
            Some(proxy) => proxy.open(address, info.as_ref()).await,
            None => match info.and_then(|info| info.mismatch()) {
                Some(mismatch) => Err(format!("{mismatch} It needs a proxy that translates, such as ViaProxy.")),
                None => Ok(None),
            },
        };
        opened.map_err(|problem| Ending::lasting(problem, 60))
    }

    /// Gets the key that signs chat, and a new one whenever Mojang says that it is due.
    async fn keep_chat_key(&self, is_needed: bool) -> Infallible {
        if !is_needed {
            return std::future::pending().await;
        }
        loop {
            let is_due = self.chat_key.borrow().as_ref().is_none_or(|key| key.refresh_after <= chrono::Utc::now());
            if is_due {
                let account = Microsoft::open(self.bot.0.setup.state.clone()).await.ok();
                match futures::future::OptionFuture::from(account.as_ref().map(Microsoft::chat_key)).await.flatten() {
                    Some(key) => drop(self.chat_key.send_replace(Some(key))),
                    None => {
                        tracing::warn!("Mojang gave no key to sign chat with, so the server may drop the bot's lines.")
                    }
                }
            }
            sleep(CHAT_KEY_RETRY).await;
        }
    }
}

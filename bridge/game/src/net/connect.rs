//! Keeps one bot online: checks the server, joins, and waits longer after each failure.

use std::time::{Duration, Instant};

use azalea::account::Account;
use echo_tools::Event;
use tokio::sync::{mpsc::UnboundedSender, oneshot};

use super::{engine::Join, kick::Ending, microsoft, ping};
use crate::{Bot, Server};

const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A connection that lasted this long was sound, so the waits start over.
const SOUND: Duration = Duration::from_secs(20);

pub(super) async fn keep_online(bot: Bot, joins: UnboundedSender<Join>) {
    let mut servers = bot.0.team.server.subscribe();
    let (mut wait, mut reported) = (FIRST_WAIT, None);
    loop {
        let server = servers.borrow_and_update().clone();
        let (started, life) = (Instant::now(), bot.world().life);
        let ending = play(&bot, &server, &joins).await.unwrap_or_else(|ending| ending);
        let spawned = bot.world().life != life;
        if spawned && started.elapsed() > SOUND {
            wait = FIRST_WAIT;
        }
        bot.0.avatar.session.write().offline = Some(ending.reason.clone());
        if spawned || reported.as_ref() != Some(&ending.reason) {
            bot.report(Event::Offline { reason: ending.reason.clone() });
        }
        reported = Some(ending.reason);
        // The jitter keeps several bots from knocking together.
        let pause = wait.max(ending.wait).mul_f64(1.0 + fastrand::f64() / 4.0);
        tracing::debug!(bot = bot.name(), ?pause, "offline");
        let _ = tokio::time::timeout(pause, servers.changed()).await;
        wait = (wait * 2).min(LONGEST_WAIT);
    }
}

/// One connection, from the version check to its end. An error means that it never began.
async fn play(bot: &Bot, server: &Server, joins: &UnboundedSender<Join>) -> Result<Ending, Ending> {
    let (address, info) = ping::probe(&server.address, server.via).await.map_err(Ending::passing)?;
    // A proxy translates whatever it reports, and a server may hide its status.
    if let Some(mismatch) = info.filter(|_| server.via.is_none()).and_then(|info| info.mismatch()) {
        return Err(Ending::lasting(mismatch, 60));
    }
    let account = match bot.0.setup.account {
        crate::Account::Offline => Account::offline(bot.name()),
        crate::Account::Microsoft => {
            microsoft::account(&*bot.0.setup.state).await.map_err(|problem| Ending::lasting(problem, 60))?
        }
    };
    let (ended, ending) = oneshot::channel();
    let _ = joins.send(Join { bot: bot.clone(), account, address, ended });
    ending.await.map_err(|_| Ending::passing("The game engine is starting again."))
}

//! The game thread: joining, ticking and recovering.

mod commands;
mod connect;
mod conversation;
mod cookies;
mod decode;
mod dialog;
mod ecs;
mod effects;
mod engine;
mod items;
mod kick;
mod link;
mod login;
mod microsoft;
mod password;
mod ping;
mod proxy;
mod riding;
mod session;
mod signing;
mod socket;
mod standing;
mod water;
mod wire;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

pub use login::check_proxy;
pub use microsoft::{LOGIN_KEY, microsoft_login};
pub(crate) use ping::resolve;
pub use ping::{ServerInfo, ping};
pub use proxy::{Proxy, Tunnel};
pub(crate) use standing::Standing;
use tokio::{
    sync::mpsc,
    time::{self, MissedTickBehavior},
};

use self::engine::Engine;
use crate::{
    Bot,
    driver::{Driver, Inbox},
    game::Team,
    records::Records,
};

const TICK: Duration = Duration::from_millis(50);
/// A handshake has many round trips, so packets are read more often during one.
const HANDSHAKE_POLL: Duration = Duration::from_millis(5);
/// How long the lines that are waiting may hold up the end.
const FAREWELL_TICKS: u32 = 10;

/// Runs until the team stops.
pub(crate) async fn run(team: Arc<Team>, bots: Vec<Bot>, inboxes: Vec<Inbox>, records: Records) {
    let loaded = records.load().await;
    if let (Err(text), Some(bot)) = (&loaded, bots.first()) {
        tracing::warn!("{text}");
        bot.report(echo_tools::Event::notice(text));
    }
    let playing = play(team, bots, inboxes.into_iter().map(Driver::new).collect());
    if loaded.is_err() {
        return playing.await;
    }
    tokio::select! {
        () = playing => records.save().await,
        () = records.keep_saving() => {}
    }
}

async fn play(team: Arc<Team>, bots: Vec<Bot>, mut drivers: Vec<Driver>) {
    let (joins, mut asked) = mpsc::unbounded_channel();
    for bot in &bots {
        tokio::spawn(connect::keep_online(bot.clone(), joins.clone()));
    }
    // Lets the first pings leave before the ECS is built.
    tokio::task::yield_now().await;
    let mut engine = Engine::new();
    let mut clock = time::interval(TICK);
    // Ticks made up in a burst would look like a speed cheat.
    clock.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            biased;
            () = team.stopping.cancelled() => break,
            _ = clock.tick() => {
                supervise(&mut engine, Engine::receive);
                drivers.iter_mut().for_each(Driver::tick);
                supervise(&mut engine, Engine::tick);
            }
            () = team.spoken.notified() => supervise(&mut engine, Engine::receive),
            Some(join) = asked.recv() => engine.join(join),
            () = time::sleep(HANDSHAKE_POLL), if engine.is_shaking_hands() => supervise(&mut engine, Engine::receive),
        }
    }
    for _ in 0..FAREWELL_TICKS {
        supervise(&mut engine, Engine::receive);
        supervise(&mut engine, Engine::tick);
        // The pause lets what was sent leave the socket.
        time::sleep(TICK).await;
        if !engine.has_lines_waiting() {
            break;
        }
    }
    engine.end_all("It has shut down.");
}

/// A panic inside azalea costs every bot a reconnection, and nothing more.
fn supervise(engine: &mut Engine, step: impl FnOnce(&mut Engine)) {
    if catch_unwind(AssertUnwindSafe(|| step(engine))).is_err() {
        tracing::error!("the game engine failed, and is starting again");
        engine.end_all("The game engine failed on something that the server sent. If this repeats, please report it.");
        *engine = Engine::new();
    }
}

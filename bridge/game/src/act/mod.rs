//! What the body does. Each action is a future on the game thread that takes one step for each tick.
//!
//! An action succeeds only when the session shows that the server agreed.

mod build;
mod chest;
mod craft;
mod dig;
mod farm;
mod fight;
mod follow;
mod gather;
mod hands;
mod obtain;
mod place;
mod reflex;
mod scaffold;
mod smelt;
mod stride;
mod travel;
mod window;

use std::{
    ops::Deref,
    sync::atomic::{AtomicBool, Ordering},
};

use azalea::{
    Vec3, WalkDirection,
    entity::LookDirection,
    protocol::packets::{
        Packet,
        game::{ServerboundGamePacket, ServerboundPlayerCommand, s_player_command},
    },
};
pub(crate) use chest::Amount;
pub(crate) use dig::unloaded;
use echo_tools::{Call, ErrorKind, Role, ToolError};
pub(crate) use gather::Quarry;
pub(crate) use hands::Wear;
use parking_lot::Mutex;
pub(crate) use place::Piece;
pub(crate) use reflex::idle;
pub(crate) use scaffold::Scaffold;
use tokio::sync::OwnedMutexGuard;
pub(crate) use travel::Way;

use crate::{
    Bot,
    sense::{Me, Session, Terrain, Wilds},
};

pub(crate) type Outcome<T = ()> = Result<T, ToolError>;

/// How many ticks the server has to answer.
const PATIENCE: u32 = 100;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Keys {
    pub(crate) walk: WalkDirection,
    pub(crate) sprint: bool,
    pub(crate) jump: bool,
    pub(crate) sneak: bool,
}

/// What the actions ask of the engine on the next tick, and what they keep for one connection.
#[derive(Default)]
pub(crate) struct Controls {
    pub(crate) keys: Keys,
    pub(crate) look: Option<LookDirection>,
    pub(crate) packets: Vec<ServerboundGamePacket>,
    sequence: u32,
    /// The tick of the last blow, or of the last change of weapon.
    last_swing: u64,
    reflexes: reflex::Memory,
}

impl Controls {
    pub(crate) fn send(&mut self, packet: impl Packet<ServerboundGamePacket>) {
        self.packets.push(packet.into_variant());
    }
}

/// The sole use of the body. Dropping it lets go of everything.
pub(crate) struct Act {
    bot: Bot,
    /// `None` for the reflexes of an idle bot.
    call: Option<Call>,
    life: u64,
    in_reflex: AtomicBool,
    wilds: Mutex<Wilds>,
    /// Tables and furnaces that the job put down, and will take along.
    stations: Mutex<Vec<azalea::BlockPos>>,
    /// Cells on the job's way down, highest first.
    trail: Mutex<Vec<azalea::BlockPos>>,
    odometer: Mutex<Option<travel::Odometer>>,
    _turn: OwnedMutexGuard<()>,
}

impl Deref for Act {
    type Target = Bot;

    fn deref(&self) -> &Bot {
        &self.bot
    }
}

impl Act {
    /// Waits for the previous action to let go, and for a respawn to end.
    pub(crate) async fn begin(bot: Bot, call: Call) -> Outcome<Self> {
        drop(bot.online()?);
        bot.0.waiting.fetch_add(1, Ordering::Relaxed);
        let turn = bot.0.turn.clone().lock_owned().await;
        bot.0.waiting.fetch_sub(1, Ordering::Relaxed);
        for _ in 0..PATIENCE {
            call.halt().check()?;
            if bot.online()?.is_alive() {
                break;
            }
            next_tick(&bot).await;
        }
        let act = Self::new(bot, Some(call), turn);
        act.check()?;
        // After a teleport, the land takes a moment to arrive.
        act.wait_for(PATIENCE, Session::is_settled).await?;
        act.get_up().await?;
        Ok(act)
    }

    fn new(bot: Bot, call: Option<Call>, turn: OwnedMutexGuard<()>) -> Self {
        let life = bot.see().life;
        let (in_reflex, wilds, stations, trail, odometer) = Default::default();
        Self { bot, call, life, in_reflex, wilds, stations, trail, odometer, _turn: turn }
    }

    async fn get_up(&self) -> Outcome {
        if self.me().sleeping {
            let id = self.me().id.into();
            self.send(ServerboundPlayerCommand { id, action: s_player_command::Action::StopSleeping, data: 0 });
            self.wait_for(PATIENCE, |session| !session.me.sleeping).await?;
        }
        Ok(())
    }

    /// Fails once the job is stopped, or the bot has died, left or changed dimension.
    pub(crate) fn check(&self) -> Outcome {
        match &self.call {
            Some(call) => call.halt().check()?,
            None if self.0.waiting.load(Ordering::Relaxed) > 0 => {
                return Err(ToolError::new(ErrorKind::Cancelled, "A job took the body."));
            }
            None => {}
        }
        let session = self.online()?;
        if session.is_dead() {
            return Err(ToolError::failed("I died. My things lie at the saved place \"last death\"."));
        }
        if session.life != self.life || !session.is_alive() {
            return Err(ToolError::failed("I was moved to another world. Look around, and start again."));
        }
        Ok(())
    }

    pub(crate) async fn tick(&self) -> Outcome {
        next_tick(&self.bot).await;
        self.check()
    }

    pub(crate) async fn wait(&self, ticks: u32) -> Outcome {
        self.wait_for(ticks, |_| false).await.map(drop)
    }

    /// Returns whether `holds` came true within so many ticks.
    pub(crate) async fn wait_for(&self, ticks: u32, holds: impl Fn(&Session) -> bool) -> Outcome<bool> {
        for _ in 0..ticks {
            if holds(&self.see()) {
                return Ok(true);
            }
            self.tick().await?;
        }
        Ok(holds(&self.see()))
    }

    /// Waits for the server to deal with the numbered action, and returns whether `holds` then.
    pub(crate) async fn confirmed(&self, sequence: u32, holds: impl Fn(&Session) -> bool) -> Outcome<bool> {
        self.wait_for(PATIENCE, |session| holds(session) || session.acknowledged >= sequence).await?;
        // A change can follow its acknowledgement by a tick or two.
        self.wait_for(10, holds).await
    }

    /// Runs slow work off the game thread, while the bot stands still.
    async fn think<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Outcome<T> {
        let mut thinking = tokio::task::spawn_blocking(work);
        loop {
            self.release();
            tokio::select! {
                thought = &mut thinking => {
                    return thought.map_err(|_| ToolError::failed("A search hit a fault in echo-loop. Please report it."));
                }
                ticked = self.tick() => ticked?,
            }
        }
    }

    pub(crate) fn me(&self) -> Me {
        self.see().me
    }

    pub(crate) fn terrain(&self) -> Terrain {
        self.see().terrain.clone()
    }

    pub(crate) fn count(&self, items: &[&str]) -> u32 {
        self.see().inventory.count(items)
    }

    pub(crate) fn send(&self, packet: impl Packet<ServerboundGamePacket>) {
        self.0.controls.lock().send(packet);
    }

    fn next_sequence(&self) -> u32 {
        let mut controls = self.0.controls.lock();
        controls.sequence += 1;
        controls.sequence
    }

    pub(crate) fn press(&self, keys: Keys) {
        self.0.controls.lock().keys = keys;
    }

    /// Lets go of the keys, but keeps the head above water.
    pub(crate) fn release(&self) {
        let me = self.me();
        let sinking = me.in_water && self.terrain().is(me.position.up(1.2).into(), crate::sense::blocks::WATER);
        self.press(Keys { jump: sinking, ..Keys::default() });
    }

    /// The server learns of it at the end of the tick.
    pub(crate) fn look_at(&self, point: Vec3) {
        let me = self.me();
        let Vec3 { x, y, z } = point - me.eye();
        let yaw = if x.hypot(z) < 1e-4 { me.yaw } else { (-x).atan2(z).to_degrees() as f32 };
        self.0.controls.lock().look = Some(LookDirection::new(yaw, -y.atan2(x.hypot(z)).to_degrees() as f32));
    }

    pub(crate) fn progress(&self, message: impl Into<String>, done: u32, total: u32) {
        if let Some(call) = self.call.as_ref().filter(|_| !self.in_reflex.load(Ordering::Relaxed)) {
            call.progress(message, done, Some(total));
        }
    }

    /// Asks an owner. `act` completes "May I …?". The reflexes go on meanwhile.
    pub(crate) async fn confirm(&self, act: &str) -> Outcome {
        let Some(call) = &self.call else { return Err(ToolError::denied("A reflex never does that.")) };
        let mut asking = std::pin::pin!(call.confirm(act));
        loop {
            self.release();
            tokio::select! {
                biased;
                answer = &mut asking => return answer,
                ticked = self.tick() => ticked?,
            }
            self.heed().await?;
        }
    }

    /// Learns which places are protected. Every job that digs starts with this.
    pub(crate) async fn learn_bounds(&self) -> Outcome {
        let wilds = self.bot.wilds().await?;
        *self.wilds.lock() = wilds;
        Ok(())
    }

    pub(crate) fn is_for_owner(&self, player: &str) -> bool {
        self.call.as_ref().is_some_and(|call| call.caller().role == Role::Owner)
            && self.caller().is_some_and(|name| name.eq_ignore_ascii_case(player))
    }

    pub(crate) fn caller(&self) -> Option<&str> {
        self.call.as_ref()?.caller().player.as_deref()
    }
}

impl Bot {
    async fn wilds(&self) -> Outcome<Wilds> {
        let places = self.0.setup.places.places().await?;
        let dimension = self.see().dimension.clone();
        let here = places.iter().filter(|place| crate::sense::plain(&place.dimension) == dimension);
        let mut wilds = Wilds::default();
        for place in here {
            if let (Some(radius), Ok(centre)) = (place.protected_radius, crate::sense::point_in(place.position)) {
                wilds.protected.push((centre.into(), radius));
            }
        }
        wilds.own = self.0.placed.lock().clone();
        Ok(wilds)
    }
}

impl Drop for Act {
    fn drop(&mut self) {
        self.press(Keys::default());
        if self.see().inventory.is_in_use() {
            self.shut_window();
        }
        self.0.route.lock().clear();
        self.0.team.claims.lock().remove(self.name());
    }
}

/// Ends after a tick that began later, so that whatever was asked of the engine has been done.
async fn next_tick(bot: &Bot) {
    let mut ticks = bot.0.team.ticks.subscribe();
    let played = *ticks.borrow();
    let _ = ticks.wait_for(|now| *now > played).await;
}

/// `3 oak_log`, or `3 log` for a whole group.
pub(crate) fn amount(count: u32, items: &[&'static str]) -> String {
    format!("{count} {}", crate::data::label(items))
}

//! The body: keys, a look, two hands and a window. It acts on what is within reach, and never walks a route.
//!
//! Only this folder builds the packets that change the world, and each of those acts first asks the
//! [policy](crate::rules::property::Policy). An act succeeds only when the server's word shows it.

mod archery;
mod avatar;
mod boat;
mod buckets;
mod controls;
mod dig;
mod hands;
mod interact;
mod keys;
mod menus;
pub(crate) mod packets;
mod permission;
mod place;
mod strike;
mod windows;
mod workshop;

use std::{
    cell::{Cell, RefCell},
    pin::pin,
    rc::Rc,
    sync::Arc,
    task::Poll,
};

pub(crate) use avatar::{Avatar, Commons, Danger, Foe, Notes, Whereabouts};
use azalea::BlockPos;
pub(crate) use boat::OwnBoat;
pub(crate) use controls::{Controls, Keys};
pub(crate) use dig::unloaded;
use echo_tools::{Call, Channel, ErrorKind, Event, Place, ToolError, Words, words};
use futures::future::OptionFuture;
pub(crate) use menus::Press;
use parking_lot::{MutexGuard, RwLockReadGuard};
pub(crate) use permission::Recipient;
pub(crate) use workshop::Shift;

use crate::{
    config::GameConfig,
    data::Stock,
    world::{Me, Session, Stack, Terrain},
};

pub(crate) type Outcome<T = ()> = Result<T, ToolError>;

/// How long the server has to answer.
pub(crate) const SERVER_ANSWER_TICKS: u32 = 100;
const MOST_ATTEMPTS: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tick {
    Next,
    /// A reflex had the body meanwhile. The bot may be elsewhere, with its window shut, so look again.
    Resumed,
}

/// The use of the body by one job or one reflex. The driver keeps a clone, to suspend it with.
#[derive(Clone)]
pub(crate) struct Body(Rc<Hold>);

struct Hold {
    avatar: Arc<Avatar>,
    /// `None` for a reflex.
    call: Option<Call>,
    /// The spawn that it began in.
    life: Cell<u64>,
    is_suspended: Cell<bool>,
    interruptions: Cell<u32>,
    guards: Cell<u32>,
    /// Items that the job needs, and a walk must not build with.
    reserved: RefCell<Stock>,
    permissions: RefCell<permission::Permissions>,
    /// Words that say which of several items of a kind the job means, such as `mending`.
    singled_out: RefCell<Option<String>>,
    /// It wants leaves and grass themselves, which only shears give.
    wants_cuttings: Cell<bool>,
    /// The job leaves its window open for the next call.
    keeps_window: Cell<bool>,
    /// The wild blocks that it has dug, in order.
    dug: RefCell<Vec<BlockPos>>,
}

/// While it lives, reflexes wait a moment if they can.
pub(crate) struct Uninterrupted<'a>(&'a Cell<u32>);

impl Drop for Uninterrupted<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() - 1);
    }
}

/// For the driver.
impl Body {
    /// It starts suspended.
    pub(crate) fn new(avatar: Arc<Avatar>, call: Option<Call>) -> Self {
        let life = Cell::new(avatar.world().life);
        Self(Rc::new(Hold {
            avatar,
            call,
            life,
            is_suspended: Cell::new(true),
            interruptions: Cell::default(),
            guards: Cell::default(),
            reserved: RefCell::default(),
            permissions: RefCell::default(),
            singled_out: RefCell::default(),
            keeps_window: Cell::default(),
            wants_cuttings: Cell::default(),
            dug: RefCell::default(),
        }))
    }

    /// Waits for a respawn to end and for the land to arrive, and gets out of bed.
    pub(crate) async fn begin(&self) -> Outcome {
        for _ in 0..SERVER_ANSWER_TICKS {
            self.check_call()?;
            if self.0.avatar.online()?.is_alive() {
                break;
            }
            futures::pending!();
        }
        self.0.life.set(self.world().life);
        self.check()?;
        self.wait_for(SERVER_ANSWER_TICKS, Session::is_settled).await?;
        self.get_up().await
    }

    /// Lets go of the keys, the window, and any dig or meal. From then on its commands go nowhere.
    pub(crate) fn suspend(&self) {
        if !self.0.is_suspended.replace(true) {
            let window = self.open_window_id().filter(|_| !self.0.keeps_window.get());
            self.0.avatar.controls.lock().let_go(window);
            self.0.interruptions.set(self.0.interruptions.get() + 1);
        }
    }

    pub(crate) fn resume(&self) {
        self.0.is_suspended.set(false);
    }

    pub(crate) fn is_mid_act(&self) -> bool {
        self.0.guards.get() > 0 || !self.world().is_supported()
    }
}

/// Time.
impl Body {
    /// Fails once the job is stopped, or the bot has died, left or changed dimension.
    pub(crate) fn check(&self) -> Outcome {
        self.check_call()?;
        let world = self.0.avatar.online()?;
        if world.is_dead() {
            return Err(ToolError::new(ErrorKind::Died, words!("died")));
        }
        if world.life != self.0.life.get() || !world.is_alive() {
            return Err(ToolError::failed(words!("moved-to-another-world")));
        }
        Ok(())
    }

    pub(crate) fn check_call(&self) -> Outcome {
        self.0.call.as_ref().map_or(Ok(()), |call| call.halt().check())
    }

    /// Ends once the server has been sent this tick's keys and packets, and its answers so far have been read.
    pub(crate) async fn tick(&self) -> Outcome<Tick> {
        self.check()?;
        let before = self.0.interruptions.get();
        // The driver polls once for each tick.
        futures::pending!();
        self.check()?;
        Ok(if self.0.interruptions.get() == before { Tick::Next } else { Tick::Resumed })
    }

    /// Stands still until the server has put the bot in another dimension, and carries the job on there.
    /// Returns false if that does not happen within so many ticks.
    pub(crate) async fn wait_for_crossing(&self, from: &str, ticks: u32) -> Outcome<bool> {
        let has_left = || self.world().dimension != from;
        self.press(Keys::default());
        for _ in 0..ticks {
            if has_left() {
                break;
            }
            self.check()?;
            futures::pending!();
        }
        if !has_left() {
            return Ok(false);
        }
        self.0.permissions.take();
        self.0.dug.take();
        self.begin().await.map(|()| true)
    }

    /// Stands still.
    pub(crate) async fn pause(&self, ticks: u32) -> Outcome {
        for _ in 0..ticks {
            self.release();
            self.tick().await?;
        }
        Ok(())
    }

    /// Keeps the keys as they are, and returns whether `holds` came true within so many ticks.
    pub(crate) async fn wait_for(&self, ticks: u32, holds: impl Fn(&Session) -> bool) -> Outcome<bool> {
        for _ in 0..ticks {
            if holds(&self.world()) {
                return Ok(true);
            }
            self.tick().await?;
        }
        Ok(holds(&self.world()))
    }

    /// Waits for the server to deal with the numbered action, and returns whether `holds` then.
    pub(crate) async fn confirmed(&self, sequence: u32, holds: impl Fn(&Session) -> bool) -> Outcome<bool> {
        self.wait_for(SERVER_ANSWER_TICKS, |world| holds(world) || world.acknowledged >= sequence).await?;
        // A change can follow its acknowledgement by a tick or two.
        self.wait_for(10, holds).await
    }

    /// Stands still until something outside the game has happened.
    pub(crate) async fn wait_on<T>(&self, event: impl Future<Output = T>) -> Outcome<T> {
        let mut event = pin!(event);
        loop {
            if let Poll::Ready(value) = futures::poll!(&mut event) {
                return Ok(value);
            }
            self.pause(1).await?;
        }
    }

    /// Runs slow work off the game thread.
    pub(crate) async fn think<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Outcome<T> {
        let thought = self.wait_on(tokio::task::spawn_blocking(work)).await?;
        thought.map_err(|_| ToolError::failed("A search hit a fault in echo-loop. Please report it."))
    }

    pub(crate) fn uninterrupted(&self) -> Uninterrupted<'_> {
        self.0.guards.set(self.0.guards.get() + 1);
        Uninterrupted(&self.0.guards)
    }

    /// How often a reflex has cut in.
    pub(crate) fn interruptions(&self) -> u32 {
        self.0.interruptions.get()
    }

    /// Starts `attempt` over when it fails after a reflex cut in. If that keeps happening, the attempt is the cause.
    pub(crate) async fn resuming<T>(&self, mut attempt: impl AsyncFnMut() -> Outcome<T>) -> Outcome<T> {
        for _ in 1..MOST_ATTEMPTS {
            let before = self.0.interruptions.get();
            let outcome = attempt().await;
            if outcome.is_ok() || self.0.interruptions.get() == before || self.check().is_err() {
                return outcome;
            }
        }
        attempt().await
    }
}

/// Senses, and who is asking.
impl Body {
    pub(crate) fn avatar(&self) -> &Arc<Avatar> {
        &self.0.avatar
    }

    pub(crate) fn world(&self) -> RwLockReadGuard<'_, Session> {
        self.0.avatar.world()
    }

    pub(crate) fn me(&self) -> Me {
        self.world().me
    }

    pub(crate) fn now(&self) -> u64 {
        self.world().ticks
    }

    pub(crate) fn terrain(&self) -> Terrain {
        self.world().terrain.clone()
    }

    pub(crate) fn count(&self, items: &[&str]) -> u32 {
        self.world().inventory.count(items)
    }

    /// What is in the pockets.
    pub(crate) fn carried(&self) -> Vec<Stack> {
        self.world().inventory.pockets().map(|(_, stack)| stack).collect()
    }

    pub(crate) fn config(&self) -> Arc<GameConfig> {
        self.0.avatar.commons.config()
    }

    pub(crate) fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.avatar.notes.lock()
    }

    pub(crate) fn call(&self) -> Option<&Call> {
        self.0.call.as_ref()
    }

    /// The player who asked for the job, if one did.
    pub(crate) fn asker(&self) -> Option<&str> {
        self.call()?.caller().player.as_deref()
    }

    /// The saved places that whoever asked may know of. They may name aloud one that they saved in a whisper.
    pub(crate) async fn known_places(&self) -> Outcome<Vec<Place>> {
        let Some(call) = self.call() else { return Ok(Vec::new()) };
        let caller = call.caller().clone().on(Channel::Whisper);
        // A respawn can be quicker than the store, which would then give the death before this one.
        let death_saved = self.notes().death_saved.clone();
        self.wait_on(OptionFuture::from(death_saved)).await?;
        self.wait_on(self.0.avatar.places.places_for(&caller)).await?
    }

    pub(crate) fn report(&self, event: Event) {
        self.0.avatar.report(event);
    }

    pub(crate) fn progress(&self, message: impl Into<Words>, done: u32, total: u32) {
        if let Some(call) = self.call() {
            call.progress(message, done, Some(total));
        }
    }

    pub(crate) fn reserve(&self, items: Stock) {
        self.0.reserved.replace(items);
    }

    pub(crate) fn reserved(&self) -> Stock {
        self.0.reserved.borrow().clone()
    }

    /// The wild blocks that this job has dug in this dimension, in order.
    pub(crate) fn dug(&self) -> Vec<BlockPos> {
        self.0.dug.borrow().clone()
    }

    fn control(&self, change: impl FnOnce(&mut Controls)) {
        if !self.0.is_suspended.get() {
            change(&mut self.0.avatar.controls.lock());
        }
    }
}

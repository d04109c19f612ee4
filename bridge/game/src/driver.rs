//! Decides who has one bot's body on each tick.
//!
//! Jobs and reflexes are futures that take one step each time that they are polled, and only the driver polls them.
//! So to pre-empt a job is just to poll a reflex instead. No job can forget to look out for danger, or refuse to.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    task::{Context, Poll, Waker},
};

use echo_tools::{Call, Event, ToolError};
use futures::{FutureExt, future::LocalBoxFuture};
use tokio::sync::{mpsc, oneshot};

use crate::{
    body::{Avatar, Body, Outcome, Whereabouts},
    reflexes::{REFLEXES, Reaction, Urgency},
    rules::gear::Wear,
    world::Stack,
};

/// How long a reflex that failed is left alone, so that it does not keep a job from the body.
const REST_TICKS: u64 = 100;
const SURVIVAL_REST_TICKS: u64 = 20;

type Work = LocalBoxFuture<'static, Outcome>;

struct Order {
    call: Call,
    start: Box<dyn FnOnce(Body) -> Work + Send>,
}

/// Gives jobs to the driver, from any thread.
#[derive(Clone)]
pub(crate) struct Orders(mpsc::UnboundedSender<Order>);

impl Orders {
    /// The job runs until it ends or its call is halted, whether or not the result is awaited.
    pub(crate) fn run<T, F>(&self, call: Call, job: F) -> impl Future<Output = Outcome<T>> + Send + use<T, F>
    where
        T: Send + 'static,
        F: AsyncFnOnce(&Body) -> Outcome<T> + Send + 'static,
    {
        let (reply, result) = oneshot::channel();
        let start = move |body: Body| {
            let work = async move {
                let outcome = match body.begin().await {
                    Ok(()) => job(&body).await,
                    Err(error) => Err(error),
                };
                let _ = reply.send(outcome);
                Ok(())
            };
            work.boxed_local()
        };
        let orders = self.0.clone();
        let _ = orders.send(Order { call, start: Box::new(start) });
        async move {
            result.await.unwrap_or_else(|_| match orders.is_closed() {
                true => Err(ToolError::offline("The bot has shut down.")),
                false => Err(ToolError::failed("The job hit a fault in echo-loop. Please report it, with the log.")),
            })
        }
    }
}

/// The end of the channel that becomes a [`Driver`] on the game thread.
pub(crate) struct Inbox {
    avatar: Arc<Avatar>,
    orders: mpsc::UnboundedReceiver<Order>,
}

pub(crate) fn channel(avatar: Arc<Avatar>) -> (Orders, Inbox) {
    let (sender, orders) = mpsc::unbounded_channel();
    (Orders(sender), Inbox { avatar, orders })
}

struct Running {
    body: Body,
    work: Work,
}

impl Running {
    /// Takes one step. A panic ends this one job or reflex, and nothing more.
    fn poll(&mut self) -> Poll<Outcome> {
        let step = || self.work.poll_unpin(&mut Context::from_waker(Waker::noop()));
        catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Poll::Ready(Err(ToolError::failed("It panicked."))))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.body.suspend();
    }
}

struct RunningReflex {
    /// Its place in [`REFLEXES`].
    index: usize,
    running: Running,
    /// What the hand held before any reflex began.
    held: Option<Stack>,
}

pub(crate) struct Driver {
    inbox: Inbox,
    /// The first has the body, unless a reflex does. The lease has already halted all but the last.
    jobs: VecDeque<Running>,
    reflex: Option<RunningReflex>,
    /// Reflexes look through this one, which can never act.
    watcher: Body,
    ticks: u64,
    /// For each reflex, the tick until which it rests.
    resting_until: [u64; REFLEXES.len()],
    /// How long a reflex has been waiting for a job to finish an act.
    waited_ticks: u32,
}

impl Driver {
    pub(crate) fn new(inbox: Inbox) -> Self {
        let watcher = Body::new(inbox.avatar.clone(), None);
        Self { inbox, jobs: VecDeque::new(), reflex: None, watcher, ticks: 0, resting_until: [0; _], waited_ticks: 0 }
    }

    /// Runs after the server's packets have been read, and before this tick's keys are applied.
    pub(crate) fn tick(&mut self) {
        self.ticks += 1;
        self.share_whereabouts();
        while let Ok(Order { call, start }) = self.inbox.orders.try_recv() {
            let body = Body::new(self.inbox.avatar.clone(), Some(call));
            self.jobs.push_back(Running { work: start(body.clone()), body });
        }
        // A stopped job owes its caller an account at once, whoever has the body.
        self.jobs.retain_mut(|job| job.body.check_call().is_ok() || job.poll().is_pending());
        if !self.jobs.is_empty() {
            self.reflex.take_if(|reflex| REFLEXES[reflex.index].urgency < Urgency::Upkeep);
        }
        match catch_unwind(AssertUnwindSafe(|| self.most_urgent())).unwrap_or_default() {
            Some((index, _)) if self.should_wait(REFLEXES[index].urgency) => self.waited_ticks += 1,
            Some((index, reaction)) => self.start_reflex(index, reaction),
            None => self.waited_ticks = 0,
        }
        if !self.step_reflex() {
            self.step_job();
        }
    }

    fn share_whereabouts(&self) {
        let avatar = &self.inbox.avatar;
        let mut everyone = avatar.commons.whereabouts.lock();
        match avatar.online() {
            Ok(world) => {
                let place = Whereabouts { dimension: world.dimension.clone(), position: world.me.position };
                everyone.insert(avatar.name.clone(), place)
            }
            Err(_) => everyone.remove(&avatar.name),
        };
    }

    /// The first reflex that is needed, of those that come before whatever has the body.
    fn most_urgent(&self) -> Option<(usize, Reaction)> {
        let avatar = &self.inbox.avatar;
        let is_asleep = avatar.online().ok().filter(|world| world.is_alive())?.me.sleeping;
        let least = if !self.jobs.is_empty() || is_asleep {
            Urgency::Upkeep
        } else if avatar.registry.body().job().is_some() {
            Urgency::Waiting
        } else {
            Urgency::Leisure
        };
        let switches =
            &avatar.commons.config().reflexes.with(|name| avatar.notes.lock().switched_reflexes.get(name).copied());
        let before = self.reflex.as_ref().map_or(REFLEXES.len(), |reflex| reflex.index);
        let is_eligible = |index: &usize| {
            REFLEXES[*index].urgency >= least
                && (REFLEXES[*index].is_on)(switches)
                && self.resting_until[*index] <= self.ticks
        };
        (0..before).filter(is_eligible).find_map(|index| Some((index, (REFLEXES[index].check)(&self.watcher)?)))
    }

    fn should_wait(&self, urgency: Urgency) -> bool {
        let holder = self.reflex.as_ref().map(|reflex| &reflex.running).or(self.jobs.front());
        let most_ticks = match urgency {
            Urgency::Survival => 5,
            Urgency::Danger => 20,
            _ => u32::MAX,
        };
        holder.is_some_and(|holder| holder.body.is_mid_act()) && self.waited_ticks < most_ticks
    }

    fn start_reflex(&mut self, index: usize, Reaction { action, run }: Reaction) {
        self.waited_ticks = 0;
        self.jobs.iter().for_each(|job| job.body.suspend());
        // A reflex that is pre-empted is dropped. If it is still needed afterwards, it starts again.
        let held = self.reflex.take().and_then(|reflex| reflex.held).or(self.watcher.world().inventory.held());
        let held = held.filter(|_| REFLEXES[index].urgency >= Urgency::Upkeep);
        if let Some(action) = action {
            self.inbox.avatar.report(Event::Reflex { action });
        }
        let body = Body::new(self.inbox.avatar.clone(), None);
        body.resume();
        let reaction = run(body.clone());
        let work = react(body.clone(), REFLEXES[index].urgency, reaction, held).boxed_local();
        self.reflex = Some(RunningReflex { index, running: Running { body, work }, held });
    }

    /// Returns whether a reflex had this tick.
    fn step_reflex(&mut self) -> bool {
        let Some(reflex) = &mut self.reflex else { return false };
        if let Poll::Ready(outcome) = reflex.running.poll() {
            if outcome.is_err() {
                let is_survival = REFLEXES[reflex.index].urgency == Urgency::Survival;
                self.resting_until[reflex.index] =
                    self.ticks + if is_survival { SURVIVAL_REST_TICKS } else { REST_TICKS };
            }
            self.reflex = None;
        }
        true
    }

    fn step_job(&mut self) {
        let Some(job) = self.jobs.front_mut() else { return };
        job.body.resume();
        if job.poll().is_ready() {
            self.jobs.pop_front();
        }
    }
}

/// What every reflex does before and after its own part.
async fn react(body: Body, urgency: Urgency, reaction: Work, held: Option<Stack>) -> Outcome {
    body.get_up().await?;
    if urgency == Urgency::Upkeep {
        body.brake().await?;
    }
    let outcome = reaction.await;
    // Whoever chose what the bot holds expects it to stay.
    if let Some(held) = held.filter(|held| body.count(&[held.name]) > 0) {
        body.equip_matching(|stack| (stack.kind, stack.spells) == (held.kind, held.spells), Wear::Hand).await?;
    }
    outcome
}

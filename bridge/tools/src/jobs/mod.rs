//! One bot's jobs: which runs, which wait, and which are paused.
//!
//! To pause a job is to stop its call and keep its arguments. To resume it is to make the call again.

mod job;
mod life;
mod stored;
mod tools;

use std::sync::{Arc, atomic::Ordering};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, watch};

pub use self::{
    job::{Job, JobOrder, JobReport, JobState, JobStatus, Timing},
    tools::job_tools,
};
use crate::{Caller, Eraser, ErrorKind, Refusal, Registry, Role, State, StopReason, ToolError, words};

/// Jobs that have not ended, for each role.
const MOST_OPEN: usize = 32;
/// Jobs that have ended, and can still be asked about.
const MOST_ENDED: usize = 64;

/// Gives a caller as they are trusted now, which may be less than when they asked.
pub type Rights = dyn Fn(&Caller) -> Caller + Send + Sync;

/// The part of a [`Registry`] that keeps jobs.
#[derive(Clone)]
pub struct Jobs(pub(crate) Registry);

#[derive(Default)]
pub(crate) struct Keeper {
    board: watch::Sender<Board>,
    rights: Mutex<Option<Arc<Rights>>>,
    state: Mutex<Option<Arc<dyn State>>>,
    /// What is on disk. The lock keeps the writes in order.
    saved: tokio::sync::Mutex<Option<Value>>,
    watcher: Mutex<Option<mpsc::UnboundedSender<Job>>>,
}

/// Every change to a job's state is made under the board's lock.
#[derive(Default)]
struct Board {
    /// Oldest first.
    jobs: Vec<Job>,
    holds: usize,
    is_closed: bool,
}

/// Keeps the queue waiting, as between two actions of a turn.
pub struct Hold(Jobs);

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.keeper().board.send_modify(|board| board.holds -= 1);
    }
}

impl Jobs {
    fn keeper(&self) -> &Keeper {
        self.0.job_keeper()
    }

    /// Refuses at once what the tool would refuse: its name, the caller's role or the arguments.
    pub fn start(&self, order: JobOrder) -> Result<Job, ToolError> {
        let job = self.checked(order)?;
        self.add(job.clone());
        Ok(job)
    }

    /// Starts a job at once. The future waits until it ends or is paused, which is an error.
    pub fn run(&self, order: JobOrder) -> impl Future<Output = Result<Value, ToolError>> + use<> {
        let job = self.checked(order).inspect(|job| {
            job.0.is_awaited.store(true, Ordering::Relaxed);
            self.add(job.clone());
        });
        async move {
            let job = job?;
            job.outcome_once(|state| state.has_ended() || !job.is_awaited()).await
        }
    }

    fn checked(&self, mut order: JobOrder) -> Result<Job, ToolError> {
        self.0.check(&order.tool, &mut order.arguments, &order.call)?;
        let role = order.call.caller().role;
        if self.open().iter().filter(|job| job.caller().role == role).count() >= MOST_OPEN {
            return Err(ToolError::new(ErrorKind::Busy, words!("too-many-jobs", most = MOST_OPEN)));
        }
        Ok(Job::new(order))
    }

    fn add(&self, job: Job) {
        self.keeper().board.send_modify(|board| {
            let ended = board.jobs.iter().filter(|job| job.state().has_ended()).count();
            let oldest = board.jobs.iter().position(|job| job.state().has_ended()).filter(|_| ended >= MOST_ENDED);
            oldest.map(|oldest| board.jobs.remove(oldest));
            board.jobs.push(job.clone());
        });
        self.launch(job);
    }

    fn launch(&self, job: Job) {
        self.keeper().watcher.lock().as_ref().map(|watcher| watcher.send(job.clone()));
        tokio::spawn(self.clone().live(job));
    }

    /// Every job from now on. There is one such reader.
    pub fn watch_new(&self) -> mpsc::UnboundedReceiver<Job> {
        let (watcher, jobs) = mpsc::unbounded_channel();
        *self.keeper().watcher.lock() = Some(watcher);
        jobs
    }

    /// Checked each time that a job which had to wait begins.
    pub fn set_rights(&self, rights: Arc<Rights>) {
        *self.keeper().rights.lock() = Some(rights);
    }

    pub fn hold(&self) -> Hold {
        self.keeper().board.send_modify(|board| board.holds += 1);
        Hold(self.clone())
    }

    pub fn find(&self, id: &str) -> Option<Job> {
        self.keeper().board.borrow().jobs.iter().find(|job| job.id() == id.trim()).cloned()
    }

    /// The jobs that have not ended: those that run, then the queue, then the paused.
    pub fn open(&self) -> Vec<Job> {
        let mut open = self.keeper().board.borrow().jobs.clone();
        open.retain(|job| !job.state().has_ended());
        open.sort_by_cached_key(|job| (job.state() == JobState::Paused, job.state() != JobState::Running));
        open
    }

    /// Whether nothing has the body, and no job or turn is about to take it.
    pub fn is_idle(&self) -> bool {
        let board = self.keeper().board.borrow();
        let is_active = |job: &Job| job.timing() != Timing::Beside && board.is_active(job);
        board.holds == 0 && !board.jobs.iter().any(is_active) && self.0.body().job().is_none()
    }

    pub async fn until_idle(&self) {
        self.until(|| self.is_idle()).await;
    }

    async fn until(&self, mut holds: impl FnMut() -> bool) {
        let mut board = self.keeper().board.subscribe();
        let mut body = self.0.body().changes();
        while !holds() {
            tokio::select! {
                _ = board.changed() => {}
                _ = body.changed() => {}
            }
        }
    }

    pub fn pause(&self, job: &Job, by: &Caller) -> Result<(), ToolError> {
        may_steer(job, by)?;
        let reason = StopReason::Paused { by: by.name().into() };
        self.keeper().board.send_modify(|board| match job.state() {
            JobState::Running => job.0.status.borrow().run.stop(reason),
            JobState::Queued => board.set_aside(job, reason.into()),
            _ => {}
        });
        Ok(())
    }

    /// It goes to the front of the queue.
    pub fn resume(&self, job: &Job, by: &Caller) -> Result<(), ToolError> {
        may_steer(job, by)?;
        self.keeper().board.send_modify(|_| {
            job.0.status.send_modify(|status| {
                if status.state == JobState::Paused {
                    status.state = JobState::Queued;
                    status.goes_first = status.runs > 0;
                    status.cut_offs = 0;
                }
            });
        });
        Ok(())
    }

    pub fn cancel(&self, job: &Job, by: &Caller) -> Result<(), ToolError> {
        may_steer(job, by)?;
        job.cancel(StopReason::Stopped { by: by.name().into() });
        Ok(())
    }

    /// Cancels what `by` may of the queue, and of the jobs that work without the body. Paused jobs stay.
    pub fn clear(&self, by: &Caller) -> bool {
        let is_due = |job: &Job| match job.state() {
            JobState::Queued => self.keeper().board.borrow().is_active(job),
            // One that has an outcome waits for the bot to be back.
            JobState::Running => job.timing() == Timing::Beside || job.0.status.borrow().outcome.is_some(),
            _ => false,
        };
        self.open().iter().filter(|job| is_due(job) && self.cancel(job, by).is_ok()).count() > 0
    }

    /// The job that "resume" means: of those that `by` may resume, the one that was paused last.
    pub fn last_paused(&self, by: &Caller) -> Option<Job> {
        self.open().into_iter().rfind(|job| job.state() == JobState::Paused && may_steer(job, by).is_ok())
    }

    pub async fn erase(&self, eraser: &Eraser) {
        let is_reached = |job: &mut Job| {
            let report = job.report();
            // The job that asked for this erasure quotes it, and must be let finish.
            let may_be_its_cause = report.state == JobState::Running && job.tool() == "forget";
            !may_be_its_cause
                && eraser.reaches(&job.caller().audience(), &(job.arguments(), job.call().request(), report))
        };
        self.keeper().board.send_modify(|board| {
            board.jobs.extract_if(.., is_reached).for_each(|job| job.cancel_if_open("Its request has been forgotten."));
        });
        self.save().await;
    }
}

impl Job {
    /// A `follow` outlives its job, and is left alone.
    fn cancel_if_open(&self, reason: &str) {
        if !self.state().has_ended() {
            self.cancel(reason);
        }
    }
}

/// Nobody steers the job of someone with more rights.
fn may_steer(job: &Job, by: &Caller) -> Result<(), Refusal> {
    let role = if job.call().is_yielding() { job.caller().role.min(Role::Friend) } else { job.caller().role };
    let is_theirs = by.is(job.caller().player.as_deref());
    if by.role >= role && (by.role > Role::Guest || is_theirs) {
        return Ok(());
    }
    Err(Refusal::Busy { tool: job.tool().into(), by: job.caller().name().into() })
}

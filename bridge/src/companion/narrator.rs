//! Says what the bot is doing, with no model call: a word when a long job starts, rare progress lines, and the outcome.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use echo_agent::PURSUE_GOAL;
use echo_tools::{
    Caller, ErrorKind, Job, JobState, JobStatus, Origin, StopReason, Surface, Timing, ToolError, Words, words,
};
use tokio::sync::mpsc;

use super::{Companion, errands::TAKE_UP, replies};

/// A job that ends sooner needs no word before its outcome.
const LONG_JOB: Duration = Duration::from_secs(3);
const LONG_ERRAND: Duration = Duration::from_secs(12);
/// The gap between progress lines doubles from the first to the last of these.
const FIRST_GAP: Duration = Duration::from_secs(60);
const LONGEST_GAP: Duration = Duration::from_secs(300);
/// A model may start one job after another, and not each is worth a line.
const MODELS_GAP: Duration = Duration::from_secs(30);

impl Companion {
    pub(super) async fn narrate(self: &Arc<Self>, mut jobs: mpsc::UnboundedReceiver<Job>) {
        while let Some(job) = jobs.recv().await {
            // A client reads the job's state, and a standing order speaks only when it fails.
            let is_a_players = matches!(job.caller().origin, Origin::Chat | Origin::Console);
            let was_asked_for = !job.call().is_yielding() || job.tool() == PURSUE_GOAL;
            if is_a_players && was_asked_for && job.tool() != TAKE_UP {
                tokio::spawn(self.clone().tell_story(job));
            }
        }
    }

    async fn tell_story(self: Arc<Self>, job: Job) {
        let mut changes = job.watch();
        let is_errand = self.registry.get(job.tool(), Surface::Order).is_some_and(|tool| tool.spec.is_errand);
        let wait_until = async |changes: &mut tokio::sync::watch::Receiver<JobStatus>, holds: fn(JobState) -> bool| {
            changes.wait_for(|status| holds(status.state)).await.map_or(JobState::Cancelled, |status| status.state)
        };
        while wait_until(&mut changes, |state| state == JobState::Running || state.has_ended()).await
            == JobState::Running
        {
            let mut gap = if is_errand { LONG_ERRAND } else { LONG_JOB };
            let state = loop {
                match tokio::time::timeout(gap, wait_until(&mut changes, |state| state != JobState::Running)).await {
                    Ok(state) => break state,
                    Err(_) => self.say_progress(&job, gap < FIRST_GAP),
                }
                gap = (gap * 2).clamp(FIRST_GAP, LONGEST_GAP);
            };
            if state == JobState::Paused {
                self.say_why_paused(&job);
            }
        }
        if !job.is_awaited() {
            self.say_outcome(&job).await;
        }
    }

    fn say_progress(&self, job: &Job, is_first: bool) {
        let caller = job.caller();
        let doing = replies::doing_job(job, caller);
        let status = job.watch().borrow().clone();
        if job.timing() == Timing::Beside || status.outcome.is_some() {
            return;
        } else if !is_first {
            let progress = status.progress.map(|progress| words!("sentence", text = progress.words));
            return self.presence.tell(caller, words!("still-doing", doing = doing).and(progress.unwrap_or_default()));
        }
        let mut last = self.last_narrated.lock();
        if !job.call().is_chosen_by_model() || last.is_none_or(|last| last.elapsed() > MODELS_GAP) {
            *last = Some(Instant::now());
            self.presence.tell(caller, words!("now-doing", doing = doing));
        }
    }

    /// Whoever pauses a job is answered there and then.
    fn say_why_paused(&self, job: &Job) {
        let caller = job.caller();
        let Some(Err(cause)) = job.watch().borrow().outcome.clone() else { return };
        let cause = match cause.stop_reason() {
            Some(StopReason::Paused { by }) if by == caller.name() => return,
            Some(StopReason::Displaced { by, .. }) if by == caller.name() => Words::default(),
            _ => cause.words,
        };
        self.presence.tell(caller, cause.and(words!("set-aside", doing = replies::doing_job(job, caller))));
    }

    async fn say_outcome(&self, job: &Job) {
        let caller = job.caller();
        let JobStatus { outcome: Some(result), summary, runs, .. } = job.watch().borrow().clone() else { return };
        let outcome = replies::outcome(job.tool(), &result, summary);
        let is_cancelled = result.as_ref().is_err_and(|error| error.kind == ErrorKind::Cancelled);
        if runs > 0 {
            self.agent.note(
                &format!("Your job {} for {} has ended. {outcome}", job.tool(), caller.name()),
                caller.audience(),
            );
        }
        // The model that began the job may have had more in mind, and then it tells of it all.
        if let Some(message) = self.agent.after_job(job, !is_cancelled).await {
            drop(self.submit(message));
        } else if !is_cancelled || (runs > 0 && !result.as_ref().is_err_and(|error| is_own_doing(error, caller))) {
            let line = self.presence.word_outcome(caller, &outcome, &replies::doing_job(job, caller), result.is_ok());
            self.presence.reply(caller, &line);
        }
    }

    /// Whether an order's error needs no line, because the job is kept and its story says so.
    pub(super) fn is_told_otherwise(&self, error: &ToolError, caller: &Caller, request: &str) -> bool {
        let is_kept = |job: &Job| {
            job.state() == JobState::Paused && job.call().request() == Some(request) && job.caller() == caller
        };
        matches!(error.stop_reason(), Some(StopReason::Paused { .. }))
            || self.registry.jobs().open().iter().any(is_kept)
    }

    /// What the last run left unfinished.
    pub(super) fn say_restored(&self, jobs: &[Job]) {
        for job in jobs {
            self.presence.note_language(job.caller(), job.call().request().unwrap_or_default());
        }
        let is_a_players = |job: &&Job| matches!(job.caller().origin, Origin::Chat | Origin::Console);
        let Some(job) = jobs.iter().find(is_a_players) else { return };
        let doing = replies::doing_job(job, job.caller());
        let line = match job.state() {
            JobState::Paused => words!("restarted-and-waiting", doing = doing),
            _ => words!("restarted-and-carrying-on", doing = doing),
        };
        self.presence.tell(job.caller(), line);
    }
}

fn is_own_doing(error: &ToolError, caller: &Caller) -> bool {
    matches!(error.stop_reason(), Some(StopReason::Stopped { by } | StopReason::Displaced { by, .. }) if by == caller.name())
}

//! The life of a job: it waits its turn, runs, and then ends, pauses or carries on.

use std::{sync::atomic::Ordering, time::Duration};

use serde_json::Value;

use super::{Board, Job, JobState, Jobs, Timing};
use crate::{Activity, Call, ErrorKind, Event, Origin, StopReason, Surface, ToolError};

/// A job that kills the bot, or the process, would do so again and again.
pub(super) const MOST_CUT_OFFS: u32 = 1;
/// How long a job waits for the bot to be back in the game, before it is paused.
const REJOIN_TIME: Duration = Duration::from_secs(300);
/// The game logs a lost connection a moment after the job feels it.
const LOGGING_TIME: Duration = Duration::from_millis(250);
const MOST_PAUSED: usize = 8;

impl Jobs {
    pub(super) async fn live(self, job: Job) {
        let halt = job.call().halt().clone();
        loop {
            let mut begun = None;
            tokio::select! {
                biased;
                reason = halt.stopped() => return self.end(&job, Err(reason)),
                () = self.until(|| { begun = self.try_begin(&job); begun.is_some() }) => {}
            }
            let Some(call) = begun else { return };
            let cursor = self.0.events().cursor();
            let result = self.0.call(job.tool(), job.arguments(), call.clone()).await;
            job.note_run(&call);
            let error = match result {
                Err(error) if !halt.is_stopped() => error,
                result => return self.end(&job, result),
            };
            if self.keeper().board.borrow().is_closed {
                self.queue_again(&job);
            } else if self.is_to_be_kept(&job, &call, &error) {
                self.keeper().board.send_modify(|board| board.set_aside(&job, error));
            } else if self.may_carry_on(&job, &error, cursor).await {
                self.carry_on(&job, &call, error, cursor).await;
            } else {
                return self.end(&job, Err(error));
            }
        }
    }

    /// The call for the job's next run, if its turn has come.
    fn try_begin(&self, job: &Job) -> Option<Call> {
        let run = job.call().halt().child();
        let has_begun = self.keeper().board.send_if_modified(|board| {
            let may_begin = board.may_begin(job, self.0.body().job());
            job.0.status.send_if_modified(|status| {
                if may_begin {
                    status.state = JobState::Running;
                    status.runs += 1;
                    status.run = run.clone();
                    status.outcome = None;
                }
                may_begin
            })
        });
        if !has_begun {
            return None;
        }
        let watched = job.0.status.clone();
        let call =
            job.call().again(&run, move |progress| watched.send_modify(|status| status.progress = Some(progress)));
        let has_waited = job.timing() != Timing::Now || job.0.status.borrow().runs > 1;
        let rights = self.keeper().rights.lock().clone().filter(|_| has_waited);
        Some(match rights {
            Some(rights) => call.for_caller(rights(job.caller())),
            None => call,
        })
    }

    fn end(&self, job: &Job, outcome: Result<Value, ToolError>) {
        let state = match outcome.as_ref().map_err(|error| error.kind) {
            Ok(_) => JobState::Done,
            Err(ErrorKind::Cancelled) => JobState::Cancelled,
            Err(_) => JobState::Failed,
        };
        self.keeper().board.send_modify(|_| {
            job.0.status.send_modify(|status| {
                status.state = state;
                status.outcome = Some(outcome);
            });
        });
    }

    /// A paused job is kept. So is a player's job that another order pushed aside, unless it is a mere errand.
    fn is_to_be_kept(&self, job: &Job, run: &Call, error: &ToolError) -> bool {
        let stop = run.halt().check().err();
        match stop.as_ref().unwrap_or(error).stop_reason() {
            Some(StopReason::Paused { .. }) => true,
            Some(StopReason::Displaced { .. }) => {
                let is_a_players = matches!(job.caller().origin, Origin::Chat | Origin::Console) && !run.is_yielding();
                let is_errand = self.0.get(job.tool(), Surface::Order).is_none_or(|tool| tool.spec.is_errand);
                // The model has then changed the job for its speaker, and the old one is not wanted.
                let is_its_successor = |other: &Job| {
                    other.id() != job.id()
                        && other.state() == JobState::Running
                        && other.call().is_chosen_by_model()
                        && other.tool() == job.tool()
                        && other.caller().player == job.caller().player
                };
                is_a_players && job.0.carries_on && !is_errand && !self.open().iter().any(is_its_successor)
            }
            _ => false,
        }
    }

    async fn may_carry_on(&self, job: &Job, error: &ToolError, cursor: u64) -> bool {
        let left = self.logged(cursor, |event| matches!(event, Event::Offline { .. }));
        let is_errand = self.0.get(job.tool(), Surface::Order).is_none_or(|tool| tool.spec.is_errand);
        match error.kind {
            _ if !job.0.carries_on || job.0.status.borrow().cut_offs >= MOST_CUT_OFFS => false,
            ErrorKind::Died => true,
            ErrorKind::Offline => !is_errand && tokio::time::timeout(LOGGING_TIME, left).await.is_ok(),
            _ => false,
        }
    }

    /// Waits for the bot to be back. The job counts as running meanwhile, so that it keeps its place.
    async fn carry_on(&self, job: &Job, run: &Call, cause: ToolError, cursor: u64) {
        job.0.status.send_modify(|status| {
            status.cut_offs += 1;
            status.outcome = Some(Err(cause.clone()));
        });
        let spawned = self.logged(cursor, |event| matches!(event, Event::Spawn { .. }));
        let stop = tokio::select! {
            reason = run.halt().stopped() => Some(reason),
            back = tokio::time::timeout(REJOIN_TIME, spawned) => back.err().map(|_| cause),
        };
        match stop {
            Some(reason) if !self.keeper().board.borrow().is_closed && !job.call().halt().is_stopped() => {
                self.keeper().board.send_modify(|board| board.set_aside(job, reason));
            }
            _ => self.queue_again(job),
        }
    }

    fn queue_again(&self, job: &Job) {
        self.keeper().board.send_modify(|_| {
            job.0.status.send_modify(|status| {
                status.state = JobState::Queued;
                status.goes_first = true;
            });
        });
    }

    async fn logged(&self, mut cursor: u64, is_it: impl Fn(&Event) -> bool) {
        loop {
            let page = self.0.events().next(cursor, usize::MAX).await;
            if page.events.iter().any(|logged| is_it(&logged.event)) {
                return;
            }
            cursor = page.cursor;
        }
    }
}

impl Job {
    fn note_run(&self, run: &Call) {
        self.0.status.send_modify(|status| {
            status.summary = run.summary();
            if let Value::Object(arguments) = &mut status.arguments {
                arguments.extend(run.take_what_is_left());
            }
        });
    }
}

impl Board {
    /// Whether the job runs, or waits only for its turn.
    pub(super) fn is_active(&self, job: &Job) -> bool {
        let (state, behind) = {
            let status = job.0.status.borrow();
            (status.state, status.behind.clone())
        };
        let is_held_up =
            || self.jobs.iter().any(|it| Some(it.id()) == behind.as_deref() && it.state() == JobState::Paused);
        state == JobState::Running || (state == JobState::Queued && !is_held_up())
    }

    fn may_begin(&self, job: &Job, body: Option<Activity>) -> bool {
        let goes_first = |job: &Job| job.0.status.borrow().goes_first;
        if self.is_closed || job.state() != JobState::Queued || !self.is_active(job) {
            return false;
        } else if job.timing() == Timing::Beside || (job.timing() == Timing::Now && !goes_first(job)) {
            return true;
        }
        let rivals = self.jobs.iter().filter(|other| other.timing() != Timing::Beside && self.is_active(other));
        let first = rivals.min_by_key(|other| {
            let is_running = other.state() == JobState::Running;
            (!is_running, other.timing() == Timing::WhenFree, !goes_first(other))
        });
        let is_body_free = body.is_none_or(|activity| match job.timing() {
            Timing::WhenFree => activity.yields && activity.standing,
            _ => activity.yields || activity.standing,
        });
        first.is_some_and(|first| first.id() == job.id()) && is_body_free && (self.holds == 0 || goes_first(job))
    }

    /// What was queued behind a running job may build on it, so that waits too.
    pub(super) fn set_aside(&mut self, job: &Job, reason: ToolError) {
        if job.state() == JobState::Running {
            // What was queued after the order that replaces it waits for that order instead.
            let later = self.jobs.iter().skip_while(|it| it.id() != job.id()).skip(1);
            let successor = later.filter(|it| it.timing() == Timing::Now && self.is_active(it)).map(Job::id).next();
            let earlier = self.jobs.iter().take_while(|it| Some(it.id()) != successor);
            for follower in earlier.filter(|it| it.timing() == Timing::After && it.state() == JobState::Queued) {
                follower.0.status.send_modify(|status| _ = status.behind.get_or_insert(job.id().into()));
            }
        }
        job.0.is_awaited.store(false, Ordering::Relaxed);
        job.0.status.send_modify(|status| {
            status.state = JobState::Paused;
            status.outcome = Some(Err(reason));
        });
        if let Some(index) = self.jobs.iter().position(|other| other.id() == job.id()).filter(|_| job.has_begun()) {
            self.jobs[index..].rotate_left(1);
        }
        let paused: Vec<_> = self.jobs.iter().filter(|job| job.state() == JobState::Paused).collect();
        if let Some(oldest) = paused.first().filter(|_| paused.len() > MOST_PAUSED) {
            let follows_it = |other: &&Job| other.0.status.borrow().behind.as_deref() == Some(oldest.id());
            self.jobs
                .iter()
                .filter(follows_it)
                .chain([*oldest])
                .for_each(|job| job.cancel_if_open("Too many jobs are paused."));
        }
    }
}

impl Job {
    fn has_begun(&self) -> bool {
        self.0.status.borrow().runs > 0
    }
}

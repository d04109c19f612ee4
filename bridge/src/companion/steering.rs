//! The built-in orders that ask about jobs and steer them, and the cry for help that cuts in on any.

use std::sync::LazyLock;

use echo_tools::{Caller, Job, JobState, Role, Timing, ToolError, Words, World, words};
use regex::Regex;

use super::{Companion, replies, request::Request};

impl Companion {
    /// Has the bot defend a player who cries for help. True if the line was that and nothing more.
    pub(super) fn answer_cry(&self, request: &Request, is_addressed: bool) -> bool {
        static CRY: LazyLock<Regex> = LazyLock::new(|| {
            let cry = "^(?i:(?:h+e+l+p+|save me|i'?m (?:under attack|being attacked|dying))(?-u:\\b)|救命|救救?我)";
            Regex::new(cry).expect("the pattern is valid")
        });
        let Request { caller, bare, .. } = request;
        let Some(player) = caller.player.as_deref().filter(|_| caller.role > Role::Guest && CRY.is_match(bare)) else {
            return false;
        };
        let is_only_a_cry = bare.contains(['!', '！']) || bare.split_whitespace().count() <= 3;
        // The bot cannot see what threatens a player who is out of sight, so it takes an urgent word for it.
        let is_urgent = is_addressed && (bare.ends_with(['!', '！']) || bare.starts_with('救'));
        let is_here = self.presence.people().iter().any(|other| other == player);
        if !self
            .presence
            .bot
            .is_threatened(player)
            .unwrap_or(is_urgent && is_here && bare.split_whitespace().count() <= 3)
        {
            return false;
        }
        if !self.presence.bot.defend(Some(player)) {
            self.presence.note_language(caller, bare);
            self.presence.tell(caller, words!("coming-to-help"));
        }
        is_only_a_cry
    }

    pub(super) fn status(&self, viewer: &Caller) -> Words {
        let now = match self.presence.bot.snapshot() {
            Ok(now) => now,
            Err(offline) => return words!("offline").and(offline.message),
        };
        let at = now.me.position.block();
        let vitals =
            words!("status", at = format!("{}, {}, {}", at.x, at.y, at.z), health = now.health.ceil(), food = now.food);
        let jobs = self.registry.jobs().open();
        let running = jobs.iter().filter(|job| job.state() == JobState::Running);
        let doing = match (running.min_by_key(|job| job.timing() == Timing::Beside), self.registry.body().job()) {
            (Some(job), _) => {
                let progress = job.watch().borrow().progress.clone().filter(|_| may_know(viewer, job));
                let doing = words!("status-doing", doing = replies::doing_job(job, viewer), by = job.caller().name());
                doing.and(progress.map(|progress| words!("sentence", text = progress.words)).unwrap_or_default())
            }
            (None, Some(activity)) => {
                words!("status-doing", doing = replies::doing_activity(&activity), by = activity.by)
            }
            (None, None) if self.agent.state().turns.is_empty() => words!("status-idle"),
            (None, None) => words!("status-thinking"),
        };
        match jobs.iter().filter(|job| job.state() != JobState::Running).count() {
            0 => vitals.and(doing),
            count => vitals.and(doing).and(words!("status-waiting", count = count)),
        }
    }

    pub(super) fn list_jobs(&self, viewer: &Caller) -> Words {
        let line = |(index, job): (usize, &Job)| {
            let doing = replies::doing_job(job, viewer);
            match job.state() {
                JobState::Running => words!("listed-running", number = index + 1, doing = doing),
                JobState::Paused => words!("listed-paused", number = index + 1, doing = doing),
                _ => words!("listed-queued", number = index + 1, doing = doing),
            }
        };
        match &self.registry.jobs().open()[..] {
            [] => words!("no-jobs"),
            jobs => words!("sentence", text = Words::clauses(jobs.iter().enumerate().map(line))),
        }
    }

    /// Pauses whatever runs, the bot's own goal too.
    pub(super) fn pause(&self, by: &Caller) -> Words {
        let jobs = self.registry.jobs();
        let running: Vec<_> = jobs.open().into_iter().filter(|job| job.state() == JobState::Running).collect();
        let Some(first) = running.first() else { return words!("nothing-to-pause") };
        let paused = running.iter().try_for_each(|job| jobs.pause(job, by));
        or_refusal(paused, || words!("paused", doing = replies::doing_job(first, by)))
    }

    /// `None` if there is no job to speak of, and the model may have a goal to take up.
    pub(super) fn resume(&self, by: &Caller, number: Option<usize>) -> Option<Words> {
        let jobs = self.registry.jobs();
        let job = match number {
            Some(number) => self.numbered(number),
            None => jobs.last_paused(by),
        };
        let Some(job) = job else {
            let is_under_way = jobs.open().iter().any(|job| job.state() != JobState::Paused);
            return match number {
                Some(_) => Some(words!("no-such-job")),
                None if is_under_way => Some(self.list_jobs(by)),
                None => (!self.has_model()).then(|| words!("nothing-to-resume")),
            };
        };
        Some(or_refusal(jobs.resume(&job, by), || words!("resumed", doing = replies::doing_job(&job, by))))
    }

    /// With no number, it takes back the speaker's latest order.
    pub(super) async fn cancel(&self, by: &Caller, number: Option<usize>) -> Words {
        let jobs = self.registry.jobs();
        let theirs = || jobs.open().into_iter().filter(|job| job.caller().player == by.player);
        let job = match number {
            Some(number) => self.numbered(number),
            None => theirs().rfind(|job| job.state() == JobState::Queued).or_else(|| theirs().next()),
        };
        match job {
            Some(job) => {
                or_refusal(jobs.cancel(&job, by), || words!("cancelled", doing = replies::doing_job(&job, by)))
            }
            None if number.is_some() => words!("no-such-job"),
            None => self.stop(by).await.unwrap_or_else(|refusal| refusal),
        }
    }

    pub(super) async fn cancel_all(&self, by: &Caller) -> Words {
        let jobs = self.registry.jobs();
        // The last first, or each would begin as the one before it ends.
        let refusals: Vec<_> = jobs.open().iter().rev().filter_map(|job| jobs.cancel(job, by).err()).collect();
        match (self.stop(by).await, refusals.into_iter().next()) {
            (Err(refusal), _) | (_, Some(ToolError { words: refusal, .. })) => refusal,
            (Ok(_), None) => words!("all-cancelled"),
        }
    }

    fn numbered(&self, number: usize) -> Option<Job> {
        self.registry.jobs().open().into_iter().nth(number.checked_sub(1)?)
    }
}

pub(super) fn may_know(viewer: &Caller, job: &Job) -> bool {
    viewer.may_read(&job.caller().audience())
}

fn or_refusal(outcome: Result<(), ToolError>, done: impl FnOnce() -> Words) -> Words {
    outcome.map_or_else(|refusal| refusal.words, |()| done())
}

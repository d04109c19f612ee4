//! The open jobs, sealed on disk so that they carry on after a restart.

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Job, JobOrder, JobState, Jobs, Timing, life::MOST_CUT_OFFS};
use crate::{Call, ErrorKind, KeptCall, State, StopReason, ToolError, words};

const KEY: &str = "jobs";
const VERSION: u32 = 1;
/// A job that ends sooner is never written.
const SAVE_DELAY: Duration = Duration::from_millis(500);
/// How long a stopped job has to say what is left of it.
const CLOSING_TIME: Duration = Duration::from_secs(2);
/// After longer than this the world may have changed, so a job waits to be resumed.
const FRESH_FOR: TimeDelta = TimeDelta::hours(2);

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    time: DateTime<Utc>,
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    job: String,
    tool: String,
    arguments: Value,
    #[serde(flatten)]
    call: KeptCall,
    timing: Timing,
    has_begun: bool,
    is_paused: bool,
    behind: Option<String>,
    cut_offs: u32,
}

impl Entry {
    fn of(job: &Job) -> Self {
        let status = job.0.status.borrow();
        Self {
            job: job.id().into(),
            tool: job.tool().into(),
            arguments: status.arguments.clone(),
            call: job.call().kept(),
            timing: job.timing(),
            has_begun: status.runs > 0,
            is_paused: status.state == JobState::Paused,
            behind: status.behind.clone(),
            // One that is found running was cut off by a crash, which it may have caused.
            cut_offs: status.cut_offs + u32::from(status.state == JobState::Running),
        }
    }

    fn into_job(self, is_fresh: bool) -> Job {
        let Self { job, tool, arguments, call, timing, has_begun, is_paused, behind, cut_offs } = self;
        let job = Job::named(job, JobOrder { tool, arguments, call: Call::from(call), timing, carries_on: true });
        job.0.status.send_modify(|status| {
            status.runs = has_begun.into();
            status.goes_first = has_begun || timing == Timing::Now;
            status.behind = behind;
            status.cut_offs = cut_offs;
            status.outcome = Some(Err(ToolError::new(ErrorKind::Cancelled, words!("restarted"))));
            if is_paused || !is_fresh || cut_offs > MOST_CUT_OFFS {
                status.state = JobState::Paused;
            }
        });
        job
    }
}

/// An error never quotes a job, because it goes to the log.
fn parse(value: Value) -> Result<Stored, String> {
    if value["version"].as_u64() > Some(VERSION.into()) {
        return Err("A newer echo-loop stored them.".into());
    }
    serde_json::from_value(value).map_err(|_| "They are damaged.".into())
}

impl Jobs {
    /// Takes up the jobs that the last run left, returns them, and keeps this run's in `state` from now on.
    pub async fn restore(&self, state: Arc<dyn State>) -> Vec<Job> {
        let loaded = state.load(KEY).await.map_err(|error| error.message);
        let stored = loaded.and_then(|value| value.map(parse).transpose()).unwrap_or_else(|problem| {
            tracing::warn!("The last run's jobs cannot be resumed. {problem}");
            None
        });
        let mut jobs = Vec::new();
        if let Some(Stored { time, entries, .. }) = stored {
            *self.keeper().saved.lock().await = serde_json::to_value(&entries).ok();
            jobs.extend(entries.into_iter().map(|entry| entry.into_job(Utc::now() - time < FRESH_FOR)));
        }
        self.keeper().board.send_modify(|board| board.jobs.extend(jobs.iter().cloned()));
        jobs.iter().for_each(|job| self.launch(job.clone()));
        *self.keeper().state.lock() = Some(state);
        self.keeper().board.send_modify(|_| {});
        jobs
    }

    /// Runs for as long as the bot does.
    pub async fn keep_saving(&self) {
        let mut changes = self.keeper().board.subscribe();
        while changes.changed().await.is_ok() {
            tokio::time::sleep(SAVE_DELAY).await;
            changes.mark_unchanged();
            self.save().await;
        }
    }

    /// Stops every job and stores what is left of each. None begins afterwards.
    pub async fn close(&self) {
        self.keeper().board.send_modify(|board| board.is_closed = true);
        for job in self.open() {
            job.0.status.borrow().run.stop(StopReason::from("echo-loop is shutting down."));
        }
        let all_stopped = self.until(|| self.open().iter().all(|job| job.state() != JobState::Running));
        let _ = tokio::time::timeout(CLOSING_TIME, all_stopped).await;
        self.save().await;
        *self.keeper().state.lock() = None;
    }

    pub(super) async fn save(&self) {
        let mut saved = self.keeper().saved.lock().await;
        let Some(state) = self.keeper().state.lock().clone() else { return };
        let entries: Vec<_> = self.open().iter().filter(|job| job.0.carries_on).map(Entry::of).collect();
        let listed = serde_json::to_value(&entries).ok().filter(|_| !entries.is_empty());
        if listed == *saved {
            return;
        }
        let stored = serde_json::to_value(Stored { version: VERSION, time: Utc::now(), entries }).ok();
        match state.save(KEY, stored.filter(|_| listed.is_some())).await {
            Ok(()) => *saved = listed,
            Err(error) => tracing::warn!("Could not store the jobs, so a restart would lose them: {error}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Role;

    fn sample() -> Value {
        json!({ "version": 1, "time": "2026-12-30T01:00:00Z", "entries": [{
            "job": "job-00000001", "tool": "collect", "arguments": { "block": "log", "count": 3 },
            "caller": { "player": "Sam", "role": "friend", "origin": "chat", "read_only": false, "channel": "whisper" },
            "surface": "model", "chosen_by": "model", "request": "get some wood",
            "timing": "now", "has_begun": true, "is_paused": false, "behind": null, "cut_offs": 1,
        }] })
    }

    #[test]
    fn version_1_opens_with_its_rights_and_a_stale_job_waits_to_be_resumed() {
        let open = |is_fresh| parse(sample()).unwrap().entries.remove(0).into_job(is_fresh);
        let job = open(true);
        assert_eq!((job.id(), job.state(), job.caller().role), ("job-00000001", JobState::Queued, Role::Friend));
        assert_eq!(job.arguments(), json!({ "block": "log", "count": 3 }));
        assert!(job.call().is_chosen_by_model());
        assert_eq!(open(false).state(), JobState::Paused);
        assert!(parse(json!({ "version": 2 })).is_err_and(|problem| problem.contains("newer")));
    }
}

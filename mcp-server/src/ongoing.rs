//! The jobs that clients' calls have started, as the tasks extension shows them.
//!
//! A task is a job by another name, with the same id. rmcp's own task store would abort it at a time limit.

use std::collections::VecDeque;

use chrono::{DateTime, SecondsFormat, Utc};
use echo_tools::{Job, JobState};
use parking_lot::Mutex;
use rmcp::{
    ErrorData,
    model::{CallToolResult, DetailedTask, JsonObject, Task, TaskPayload},
};

use crate::{Access, elicit::Asker, results};

const MOST_ENDED: usize = 64;
const POLL_INTERVAL_MS: u64 = 1000;

#[derive(Clone)]
pub(crate) struct Ongoing {
    pub(crate) job: Job,
    pub(crate) asker: Asker,
    started: DateTime<Utc>,
}

#[derive(Default)]
pub(crate) struct OngoingCalls(Mutex<VecDeque<Ongoing>>);

impl OngoingCalls {
    pub(crate) fn keep(&self, job: Job, asker: Asker) -> Ongoing {
        let mut kept = self.0.lock();
        let has_ended = |ongoing: &Ongoing| ongoing.job.state().has_ended();
        if kept.iter().filter(|ongoing| has_ended(ongoing)).count() >= MOST_ENDED
            && let Some(oldest) = kept.iter().position(has_ended)
        {
            kept.remove(oldest);
        }
        let ongoing = Ongoing { job, asker, started: Utc::now() };
        kept.push_back(ongoing.clone());
        ongoing
    }

    /// The read-only token starts none, and is shown none.
    pub(crate) fn find(&self, id: &str, access: Access) -> Result<Ongoing, ErrorData> {
        let found = self.0.lock().iter().find(|ongoing| ongoing.job.id() == id && access == Access::Full).cloned();
        let message =
            format!("There is no such task. The last {MOST_ENDED} that ended are kept, until echo-loop ends.");
        found.ok_or_else(|| ErrorData::invalid_params(message, None))
    }

    /// Drops the calls whose jobs their bots no longer know, as after an erasure.
    pub(crate) fn retain(&self, is_known: impl Fn(&str) -> bool) {
        self.0.lock().retain(|ongoing| is_known(ongoing.job.id()));
    }
}

impl Ongoing {
    pub(crate) fn task(&self) -> DetailedTask {
        let status = self.job.watch().borrow().clone();
        let input_requests = self.asker.open_requests();
        // A tool's failure is a result too. `Failed` is for the protocol's errors.
        let payload = match (status.state, &status.outcome) {
            (JobState::Cancelled, _) if self.job.call().halt().is_stopped() => TaskPayload::Cancelled,
            (state, Some(Ok(result))) if state.has_ended() => completed(&results::success(result.clone(), false)),
            (state, Some(Err(error))) if state.has_ended() => completed(&results::failure(error, false)),
            _ if !input_requests.is_empty() => TaskPayload::InputRequired { input_requests },
            _ => TaskPayload::Working,
        };
        let stamp = |time: DateTime<Utc>| time.to_rfc3339_opts(SecondsFormat::Millis, true);
        let mut task = Task::new(self.job.id(), payload.status(), stamp(self.started), stamp(Utc::now()));
        task.poll_interval_ms = Some(POLL_INTERVAL_MS);
        task.status_message = match status.outcome {
            Some(Err(error)) => Some(error.message),
            _ => status.progress.map(|progress| progress.message),
        };
        DetailedTask::new(task, payload)
    }
}

fn completed(result: &CallToolResult) -> TaskPayload {
    let result = serde_json::to_value(result).and_then(serde_json::from_value::<JsonObject>);
    TaskPayload::Completed { result: result.unwrap_or_default() }
}

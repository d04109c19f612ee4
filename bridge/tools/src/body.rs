//! The lease on the bot's one body.
//!
//! The latest order wins, unless the running job's caller has a higher role. Calls made under a
//! lease, as a script's are, take turns instead.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::OwnedMutexGuard;

use crate::{Audience, Caller, Halt, Refusal, Role, StopReason, ToolError};

/// What the body is doing.
#[derive(Clone, Debug, Serialize)]
pub struct Job {
    pub tool: String,
    pub by: String,
    pub since: DateTime<Utc>,
    /// True for `follow` and `guard`, which run on after their call has returned.
    pub standing: bool,
    pub progress: Option<String>,
    /// Who may read `progress`, which can name a private place.
    #[serde(skip)]
    pub audience: Audience,
}

#[derive(Clone, Default)]
pub struct Body(Arc<Shared>);

#[derive(Default)]
struct Shared {
    takes_turns: bool,
    turn: Arc<tokio::sync::Mutex<()>>,
    holder: Mutex<Option<Holder>>,
}

struct Holder {
    job: Job,
    role: Role,
    halt: Halt,
}

pub(crate) struct Lease {
    body: Body,
    halt: Halt,
    /// The body as the calls made under this lease see it.
    pub(crate) inner: Body,
    _turn: Option<OwnedMutexGuard<()>>,
}

impl Body {
    pub fn job(&self) -> Option<Job> {
        self.0.holder.lock().as_ref().map(|holder| holder.job.clone())
    }

    /// Stops the running job, and returns what it was.
    pub fn stop(&self, reason: impl Into<StopReason>) -> Option<Job> {
        let holder = self.0.holder.lock().take()?;
        holder.halt.stop(reason);
        Some(holder.job)
    }

    /// Stops the running job, if `caller` could take the body from it.
    pub fn stop_for(&self, caller: &Caller) -> Result<Option<Job>, ToolError> {
        let mut holder = self.0.holder.lock();
        if let Some(holder) = holder.as_ref() {
            holder.give_way(caller, StopReason::Stopped { by: caller.name().into() })?;
        }
        Ok(holder.take().map(|holder| holder.job))
    }

    pub(crate) async fn lease(&self, tool: &str, caller: &Caller, halt: &Halt) -> Result<Lease, ToolError> {
        let inner = Body(Arc::new(Shared { takes_turns: true, ..Shared::default() }));
        let mut lease = Lease { body: self.clone(), halt: halt.clone(), inner, _turn: None };
        if !self.0.takes_turns {
            self.take_over(tool, caller, halt)?;
        } else if self.job().is_some_and(|job| job.standing) {
            self.stop(format!("Replaced by {tool}."));
        }
        tokio::select! {
            biased;
            reason = halt.stopped() => return Err(reason),
            turn = self.0.turn.clone().lock_owned() => lease._turn = Some(turn),
        }
        if self.0.takes_turns {
            self.take_over(tool, caller, halt)?;
        }
        Ok(lease)
    }

    fn take_over(&self, tool: &str, caller: &Caller, halt: &Halt) -> Result<(), ToolError> {
        let mut holder = self.0.holder.lock();
        if let Some(holder) = holder.as_ref() {
            holder.give_way(caller, StopReason::Displaced { by: caller.name().into(), tool: tool.into() })?;
        }
        let job = Job {
            tool: tool.into(),
            by: caller.name().into(),
            since: Utc::now(),
            standing: false,
            progress: None,
            audience: caller.audience(),
        };
        *holder = Some(Holder { job, role: caller.role, halt: halt.clone() });
        Ok(())
    }
}

impl Holder {
    fn give_way(&self, to: &Caller, reason: StopReason) -> Result<(), Refusal> {
        if self.role > to.role && !self.halt.is_stopped() {
            return Err(Refusal::Busy { tool: self.job.tool.clone(), by: self.job.by.clone() });
        }
        self.halt.stop(reason);
        Ok(())
    }
}

impl Lease {
    pub(crate) fn update(&self, change: impl FnOnce(&mut Job)) {
        if let Some(holder) = self.body.0.holder.lock().as_mut().filter(|holder| holder.halt.same_as(&self.halt)) {
            change(&mut holder.job);
        }
    }

    pub(crate) fn stand(&self) {
        self.update(|job| job.standing = true);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.body.0.holder.lock().take_if(|holder| holder.halt.same_as(&self.halt));
    }
}

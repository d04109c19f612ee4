//! The lease on the bot's one body.
//!
//! The latest order wins, unless the running job's caller has a higher role. Calls made under a
//! lease, as a script's are, take turns instead.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::OwnedMutexGuard;

use crate::{Caller, ErrorKind, Halt, Role, ToolError};

/// What the body is doing.
#[derive(Clone, Debug, Serialize)]
pub struct Job {
    pub tool: String,
    pub by: String,
    pub since: DateTime<Utc>,
    /// True for `follow` and `guard`, which run on after their call has returned.
    pub standing: bool,
    pub progress: Option<String>,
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
    pub fn stop(&self, reason: impl Into<String>) -> Option<Job> {
        let holder = self.0.holder.lock().take()?;
        holder.halt.stop(reason);
        Some(holder.job)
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
        if let Some(Holder { job, role, halt }) = holder.as_ref() {
            if *role > caller.role && !halt.is_stopped() {
                let message =
                    format!("Busy with {} for {}. Wait for it to end, or ask an owner to stop it.", job.tool, job.by);
                return Err(ToolError::new(ErrorKind::Busy, message));
            }
            halt.stop(format!("Interrupted: {} took the body for {tool}.", caller.name()));
        }
        let job =
            Job { tool: tool.into(), by: caller.name().into(), since: Utc::now(), standing: false, progress: None };
        *holder = Some(Holder { job, role: caller.role, halt: halt.clone() });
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

//! The lease on the bot's one body.
//!
//! The latest order wins, unless the running one's caller has a higher role. Calls made under a
//! lease, as a script's are, take turns instead.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::{OwnedMutexGuard, watch};

use crate::{Audience, Caller, Halt, Refusal, Role, StopReason, ToolError};

/// Each script has a thread and a heap of its own.
const MOST_STANDING_BY: usize = 8;

/// What the body is doing.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Activity {
    pub tool: String,
    pub by: String,
    pub since: DateTime<Utc>,
    /// True for `follow`, `guard` and `stay`, which run on after their call has returned.
    pub standing: bool,
    pub progress: Option<String>,
    /// Who may read `progress`, which can name a private place.
    #[serde(skip)]
    pub audience: Audience,
    /// Nobody asked for it just now, so it gives way to any order.
    #[serde(skip)]
    pub yields: bool,
}

#[derive(Clone, Default)]
pub struct Body(Arc<Shared>);

#[derive(Default)]
struct Shared {
    takes_turns: bool,
    turn: Arc<tokio::sync::Mutex<()>>,
    holder: Mutex<Option<Holder>>,
    /// Scripts that have not acted yet. No order ends them, but `stop` does.
    standing_by: Mutex<Vec<Holder>>,
    changes: watch::Sender<()>,
}

pub(crate) struct Holder {
    pub(crate) activity: Activity,
    pub(crate) role: Role,
    pub(crate) halt: Halt,
}

pub(crate) struct Lease {
    body: Body,
    halt: Halt,
    /// The body as the calls made under this lease see it.
    pub(crate) inner: Body,
    _turn: Option<OwnedMutexGuard<()>>,
}

impl Body {
    pub fn job(&self) -> Option<Activity> {
        self.0.holder.lock().as_ref().map(|holder| holder.activity.clone())
    }

    /// Stops whatever has the body, and returns what it was.
    pub fn stop(&self, reason: impl Into<StopReason>) -> Option<Activity> {
        let holder = self.0.holder.lock().take()?;
        holder.halt.stop(reason);
        self.0.changes.send_replace(());
        Some(holder.activity)
    }

    /// Stops whatever has the body, if `caller` could take it, and their equals' scripts that have yet to act.
    pub fn stop_for(&self, caller: &Caller) -> Result<Option<Activity>, ToolError> {
        self.stop_all_but(caller, None)
    }

    /// Like [`Body::stop_for`], but spares the script that asks.
    pub fn stop_all_but(&self, caller: &Caller, asking: Option<&Halt>) -> Result<Option<Activity>, ToolError> {
        let reason = || StopReason::Stopped { by: caller.name().into() };
        let may_stop = |script: &mut Holder| {
            script.role <= caller.role && !asking.is_some_and(|asking| asking.descends_from(&script.halt))
        };
        let mut scripts: Vec<_> = self.0.standing_by.lock().extract_if(.., may_stop).collect();
        scripts.iter().for_each(|script| script.halt.stop(reason()));

        let mut holder = self.0.holder.lock();
        if let Some(holder) = holder.as_ref() {
            holder.give_way(caller.role, reason())?;
        }
        let stopped = holder.take().or(scripts.pop());
        self.0.changes.send_replace(());
        Ok(stopped.map(|holder| holder.activity))
    }

    /// Tells of each time that the body may have come free.
    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.0.changes.subscribe()
    }

    pub(crate) fn stand_by(&self, script: Holder) -> Result<(), ToolError> {
        let mut scripts = self.0.standing_by.lock();
        let mut peers = scripts.iter().filter(|other| other.role == script.role);
        if let Some(other) = peers.nth(MOST_STANDING_BY - 1) {
            return Err(other.refusal().into());
        }
        scripts.push(script);
        Ok(())
    }

    pub(crate) fn stop_standing_by(&self, halt: &Halt) {
        self.0.standing_by.lock().retain(|script| !script.halt.same_as(halt));
    }

    pub(crate) async fn lease(&self, next: Holder) -> Result<Lease, ToolError> {
        let inner = Body(Arc::new(Shared { takes_turns: true, ..Shared::default() }));
        let halt = next.halt.clone();
        let mut lease = Lease { body: self.clone(), halt: halt.clone(), inner, _turn: None };
        let take_turn = async || {
            tokio::select! {
                biased;
                reason = halt.stopped() => Err(reason),
                turn = self.0.turn.clone().lock_owned() => Ok(Some(turn)),
            }
        };
        if self.0.takes_turns {
            if self.job().is_some_and(|job| job.standing) {
                self.stop(format!("Replaced by {}.", next.activity.tool));
            }
            lease._turn = take_turn().await?;
            *self.0.holder.lock() = Some(next);
        } else {
            self.take_over(next)?;
            self.stop_standing_by(&halt);
            lease._turn = take_turn().await?;
        }
        Ok(lease)
    }

    fn take_over(&self, next: Holder) -> Result<(), ToolError> {
        let mut holder = self.0.holder.lock();
        if let Some(holder) = holder.as_ref().filter(|holder| !holder.halt.is_stopped()) {
            let is_newer = holder.activity.since > next.activity.since && !holder.activity.yields;
            if is_newer {
                // A script that acts late must not undo an order that came after it.
                return Err(holder.as_displacer().into());
            } else if next.activity.yields && !(holder.activity.yields && holder.activity.standing) {
                return Err(holder.refusal().into());
            }
            holder.give_way(next.role, next.as_displacer())?;
        }
        *holder = Some(next);
        Ok(())
    }
}

impl Holder {
    fn give_way(&self, to: Role, reason: StopReason) -> Result<(), Refusal> {
        if self.role > to && !self.halt.is_stopped() {
            return Err(self.refusal());
        }
        self.halt.stop(reason);
        Ok(())
    }

    fn refusal(&self) -> Refusal {
        Refusal::Busy { tool: self.activity.tool.clone(), by: self.activity.by.clone() }
    }

    fn as_displacer(&self) -> StopReason {
        StopReason::Displaced { by: self.activity.by.clone(), tool: self.activity.tool.clone() }
    }
}

impl Lease {
    pub(crate) fn update(&self, change: impl FnOnce(&mut Activity)) {
        if let Some(holder) = self.body.0.holder.lock().as_mut().filter(|holder| holder.halt.same_as(&self.halt)) {
            change(&mut holder.activity);
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.body.0.holder.lock().take_if(|holder| holder.halt.same_as(&self.halt));
        self.body.0.changes.send_replace(());
    }
}

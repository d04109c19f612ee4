//! One call's claim on the body. Most tools take the body at once. A script takes it with its first action, so one
//! that only reads leaves the running job alone.

use std::sync::{Arc, Weak};

use chrono::{DateTime, Utc};
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OnceCell;

use crate::{
    Activity, Body, Call, Caller, Event, EventLog, Halt, Registry, Role, Spec, ToolError,
    body::{Holder, Lease},
    cap_output,
};

/// How much of a result its event quotes.
const OUTCOME_LENGTH: usize = 400;

pub(crate) struct Claim {
    tool: String,
    caller: Caller,
    job: Option<String>,
    halt: Halt,
    yields: bool,
    since: DateTime<Utc>,
    /// The claim of the call that this one is nested in.
    outer: Option<Weak<Claim>>,
    body: Body,
    log: EventLog,
    lease: OnceCell<Lease>,
    /// Whether its start is in the event log, and its end is not.
    is_logged: Mutex<bool>,
}

impl Claim {
    pub(crate) async fn new(registry: &Registry, spec: &Spec, call: &Call) -> Result<Arc<Self>, ToolError> {
        let claim = Arc::new(Self {
            tool: spec.name.to_string(),
            caller: call.caller().clone(),
            job: call.job().map(Into::into),
            halt: call.halt.clone(),
            yields: call.is_yielding(),
            since: Utc::now(),
            outer: call.claim.as_ref().map(Arc::downgrade),
            body: registry.body().clone(),
            log: registry.events().clone(),
            lease: OnceCell::new(),
            is_logged: Mutex::new(false),
        });
        if !spec.takes_body_late {
            claim.take().await?;
        } else if claim.outer.is_none() {
            claim.body.stand_by(claim.holder())?;
        }
        Ok(claim)
    }

    fn holder(&self) -> Holder {
        let activity = Activity {
            tool: self.tool.clone(),
            by: self.caller.name().into(),
            since: self.since,
            standing: false,
            progress: None,
            audience: self.caller.audience(),
            yields: self.yields,
        };
        let role = if self.yields { self.caller.role.min(Role::Friend) } else { self.caller.role };
        Holder { activity, role, halt: self.halt.clone() }
    }

    fn take(&self) -> BoxFuture<'_, Result<&Lease, ToolError>> {
        Box::pin(self.lease.get_or_try_init(|| async {
            if let Some(outer) = &self.outer {
                let outer =
                    outer.upgrade().ok_or_else(|| ToolError::failed("The call that started this has ended."))?;
                let inner = outer.take().await?.inner.clone();
                // Under one lease, the order of calls is that of their turns.
                let mut holder = self.holder();
                holder.activity.yields = false;
                return inner.lease(holder).await;
            }
            let lease = self.body.lease(self.holder()).await?;
            *self.is_logged.lock() = true;
            self.log(Event::JobStarted { tool: self.tool.clone(), by: self.caller.name().into() });
            Ok(lease)
        }))
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut Activity)) {
        if let Some(lease) = self.lease.get() {
            lease.update(change);
        }
    }

    /// Logs how the call ended, if it had the body.
    pub(crate) fn end(&self, result: &Result<Value, ToolError>) {
        self.body.stop_standing_by(&self.halt);
        if !std::mem::take(&mut *self.is_logged.lock()) {
            return;
        }
        let outcome = match result {
            Ok(value) => match value["summary"].as_str() {
                Some(summary) => summary.chars().take(OUTCOME_LENGTH).collect(),
                None => cap_output(value.clone(), OUTCOME_LENGTH).to_string(),
            },
            Err(error) => error.to_string(),
        };
        self.log(Event::JobEnded {
            tool: self.tool.clone(),
            by: self.caller.name().into(),
            ok: result.is_ok(),
            outcome,
        });
    }

    fn log(&self, event: Event) {
        self.log.push_by(&self.caller, self.job.as_deref(), event);
    }
}

//! Runs a reply's tool calls: reading ones together, acting ones in order.

use std::time::Duration;

use echo_tools::{Call, Effect, JobOrder, Role, Spec, Surface, Timing, ToolError, words};
use futures::future::{join, join_all};
use serde_json::Value;

use super::{Context, Ending, Turn};
use crate::{Happening, Plan, checkpoint::Checkpoint, model::ToolCall, text::clip, tools::UPDATE_PLAN};

const MAX_CALLS: usize = 32;
/// A message that arrives during work this quick joins the turn afterwards, which saves a model call.
const QUICK_WORK: Duration = Duration::from_secs(1);
/// How long another turn's action waits for a turn that is answering danger.
const DANGER_PRECEDENCE: Duration = Duration::from_secs(10);

/// One call of a reply.
pub(super) struct Slot {
    pub(super) call: ToolCall,
    /// `None` for a tool that does not exist.
    pub(super) spec: Option<Spec>,
    pub(super) fate: Fate,
    /// The lowest role whose words its result holds.
    pub(super) quoted: Role,
    pub(super) image: Option<String>,
}

pub(super) enum Fate {
    Pending,
    Ran(Result<Value, ToolError>),
    /// Not run, and why.
    Skipped(String),
}

impl Slot {
    pub(super) fn is(&self, holds: impl FnOnce(&Spec) -> bool) -> bool {
        self.spec.as_ref().is_some_and(holds)
    }

    fn is_reading(&self) -> bool {
        !self.is(|spec| spec.effect != Effect::Read)
    }

    pub(super) fn acts(&self) -> bool {
        self.is(|spec| spec.effect != Effect::Read && !spec.harmless)
    }

    /// Whether it needs a body, this bot's or a teammate's.
    pub(super) fn is_work(&self) -> bool {
        self.is(|spec| spec.effect == Effect::Body || spec.uses_teammate)
    }

    pub(super) fn error(&self) -> Option<&ToolError> {
        if let Fate::Ran(Err(error)) = &self.fate { Some(error) } else { None }
    }
}

impl Turn {
    pub(super) async fn act(&mut self, calls: Vec<ToolCall>, context: &mut Context) -> Result<(), Ending> {
        let cursor = self.core.registry.events().cursor();
        let mut slots: Vec<_> = calls.into_iter().enumerate().map(|(index, call)| self.slot(index, call)).collect();

        // A plan comes first, since in plan mode the rest depend on it.
        for slot in slots.iter_mut().filter(|slot| slot.call.name == UPDATE_PLAN) {
            self.run_slot(slot).await;
            if let Fate::Ran(Ok(plan)) = &slot.fate
                && let Err(refusal) = self.adopt(plan.clone()).await
            {
                slot.fate = Fate::Ran(Err(refusal));
            }
        }
        if slots.iter().any(|slot| slot.is_work() && matches!(slot.fate, Fate::Pending)) && self.may_act() {
            self.checkpoint().await;
        }
        let (delegations, own) = slots.iter_mut().partition::<Vec<_>, _>(|slot| slot.is(|spec| spec.uses_teammate));
        let work = join(join_all(delegations.into_iter().map(|slot| self.run_slot(slot))), self.run_in_order(own));
        self.while_listening(work).await;

        slots.iter().for_each(|slot| self.note_work(slot));
        self.halt.check().map_err(Ending::Stopped)?;
        if let Some(reason) = self.displacement(&slots, cursor) {
            return Err(Ending::Displaced(reason));
        }
        self.check_progress(&slots)?;
        let images: Vec<_> = slots.iter_mut().filter_map(|slot| slot.image.take()).collect();
        context.add_results(self.meter.steps, self.observe(slots));
        context.add_images(images);
        Ok(())
    }

    fn slot(&self, index: usize, call: ToolCall) -> Slot {
        let fate = match &call.arguments {
            _ if index >= MAX_CALLS => {
                Fate::Skipped(format!("A reply may hold {MAX_CALLS} calls. Use run_script for more."))
            }
            Err(problem) => Fate::Skipped(problem.clone()),
            Ok(_) => Fate::Pending,
        };
        let spec = self.core.registry.get(&call.name, Surface::Model).map(|tool| tool.spec.clone());
        Slot { spec, call, fate, quoted: Role::Owner, image: None }
    }

    async fn run_in_order(&self, mut slots: Vec<&mut Slot>) {
        let mut failed: Option<String> = None;
        for group in slots.chunk_by_mut(|a, b| a.is_reading() && b.is_reading()) {
            // Later calls were written on the assumption that the earlier ones would work.
            if let Some(tool) = &failed
                && !group[0].is_reading()
                && matches!(group[0].fate, Fate::Pending)
            {
                group[0].fate = Fate::Skipped(format!("{tool} failed before it."));
                continue;
            }
            join_all(group.iter_mut().map(|slot| self.run_slot(slot))).await;
            if group[0].is_work() && !matches!(group[0].fate, Fate::Ran(Ok(_))) {
                failed = Some(group[0].call.name.clone());
            }
        }
    }

    async fn run_slot(&self, slot: &mut Slot) {
        let (Fate::Pending, Ok(arguments), name) = (&slot.fate, &slot.call.arguments, &slot.call.name) else { return };
        let shown = clip(&arguments.to_string(), 4000);
        self.emit(Happening::ToolCall { name: name.clone(), arguments: shown, role: self.caller.role });
        if let Some(task) = &self.task {
            task.call.progress(format!("{}: {name}", self.core.name), self.meter.steps, None);
        }
        let result = if slot.acts() && !self.may_act() && self.caller.role > Role::Guest {
            Err(ToolError::denied("Plan mode is on. Call update_plan, which asks an owner to approve the plan."))
        } else {
            if slot.is_work() && !self.is_danger && self.task.is_none() {
                let mut in_danger = self.core.in_danger.subscribe();
                let safe = async { _ = in_danger.wait_for(|in_danger| !in_danger).await };
                let _ = self.unless_stopped(tokio::time::timeout(DANGER_PRECEDENCE, safe)).await;
            }
            let call = self.call_for(slot);
            let mut result = self.run_call(name, arguments.clone(), call.clone()).await;
            slot.image = result.as_mut().ok().and_then(echo_tools::take_image);
            slot.quoted = call.lowest_quoted();
            result
        };
        let output = result.as_ref().map_or_else(ToolError::to_string, Value::to_string);
        self.emit(Happening::ToolResult { name: name.clone(), ok: result.is_ok(), output: clip(&output, 4000) });
        slot.fate = Fate::Ran(result);
    }

    /// A player's action is a job, which can be listed and paused, and which carries on after a death or a restart.
    async fn run_call(&self, tool: &str, arguments: Value, call: Call) -> Result<Value, ToolError> {
        let registry = &self.core.registry;
        let needs_body = registry.get(tool, Surface::Model).is_some_and(|tool| tool.needs_body_for(&arguments));
        if needs_body && self.task.is_none() && !self.is_danger {
            return registry
                .jobs()
                .run(JobOrder { tool: tool.into(), arguments, call, timing: Timing::Now, carries_on: true })
                .await;
        } else if needs_body && call.is_yielding() {
            let _ = self.unless_stopped(registry.jobs().until_idle()).await;
        }
        registry.call(tool, arguments, call).await
    }

    /// Once `work` proves long, the speaker's messages no longer wait for it, but start a turn beside this one.
    async fn while_listening(&self, work: impl Future) {
        let mut work = std::pin::pin!(work);
        if tokio::time::timeout(QUICK_WORK, &mut work).await.is_ok() {
            return;
        }
        let may_share = !self.is_danger && self.caller.role > Role::Guest;
        self.core.inbox.lock().set_at_work(self.id, may_share);
        self.core.start_turns();
        work.await;
        self.core.inbox.lock().set_at_work(self.id, false);
    }

    fn may_act(&self) -> bool {
        !self.settings.config.plan_mode || self.work.approved.is_some()
    }

    /// Takes up a plan. In plan mode an owner must approve any change to its steps.
    async fn adopt(&mut self, plan: Value) -> Result<(), ToolError> {
        let plan: Plan = serde_json::from_value(plan).map_err(|error| ToolError::failed(error.to_string()))?;
        if self.settings.config.plan_mode && self.work.approved.as_ref() != Some(&plan.steps) {
            self.work.approved = None;
            let act = words!("follow-this-plan", plan = plan.describe());
            self.call().ask(&*self.core.approver, &act).await?;
            self.work.approved = Some(plan.steps.clone());
        }
        self.work.plan = Some(plan);
        self.checkpoint().await;
        Ok(())
    }

    pub(super) async fn checkpoint(&self) {
        let job = Checkpoint::new(Some(self.id), self.goal(), self.work.plan.clone(), self.caller.clone());
        let is_erased = self.core.inbox.lock().erased_during(self.id).iter().any(|eraser| job.is_reached_by(eraser));
        if !self.is_danger && !self.is_fresh() && self.caller.role > Role::Guest && !is_erased {
            self.core.checkpoints.checkpoint(job).await;
        }
    }
}

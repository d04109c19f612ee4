//! Runs a reply's tool calls: reading ones together, acting ones in order.

use std::time::Duration;

use echo_tools::{Effect, Role, Spec, Surface, ToolError};
use futures::future::{join, join_all};
use serde_json::Value;

use super::{Context, Ending, Turn};
use crate::{Happening, Plan, job::Job, model::ToolCall, text::clip, tools::UPDATE_PLAN};

const MAX_CALLS: usize = 32;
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
        join(join_all(delegations.into_iter().map(|slot| self.run_slot(slot))), self.run_in_order(own)).await;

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
            let mut result = self.core.registry.call(name, arguments.clone(), call.clone()).await;
            slot.image = result.as_mut().ok().and_then(echo_tools::take_image);
            slot.quoted = call.lowest_quoted();
            result
        };
        let output = result.as_ref().map_or_else(ToolError::to_string, Value::to_string);
        self.emit(Happening::ToolResult { name: name.clone(), ok: result.is_ok(), output: clip(&output, 4000) });
        slot.fate = Fate::Ran(result);
    }

    fn may_act(&self) -> bool {
        !self.settings.config.plan_mode || self.work.approved.is_some()
    }

    /// Takes up a plan. In plan mode an owner must approve any change to its steps.
    async fn adopt(&mut self, plan: Value) -> Result<(), ToolError> {
        let plan: Plan = serde_json::from_value(plan).map_err(|error| ToolError::failed(error.to_string()))?;
        if self.settings.config.plan_mode && self.work.approved.as_ref() != Some(&plan.steps) {
            self.work.approved = None;
            let act = format!("follow this plan: {}", plan.describe()).into();
            self.call().ask(&*self.core.approver, &act).await?;
            self.work.approved = Some(plan.steps.clone());
        }
        self.work.plan = Some(plan);
        self.checkpoint().await;
        Ok(())
    }

    pub(super) async fn checkpoint(&self) {
        let job = Job::new(Some(self.id), self.goal(), self.work.plan.clone(), self.caller.clone());
        let is_erased = self.core.inbox.lock().erased_during(self.id).iter().any(|eraser| job.is_reached_by(eraser));
        if !self.is_danger && !self.is_fresh() && self.caller.role > Role::Guest && !is_erased {
            self.core.jobs.checkpoint(job).await;
        }
    }
}

//! How a turn gets from a request to its acts. Every strategy runs in the same loop, so it has the same limits.

use echo_tools::{Effect, Role, Surface};

use super::{Context, Ending, Turn, tree};
use crate::{
    Strategy,
    model::{Listing, ToolCall},
    search::Search,
    tools::UPDATE_PLAN,
};

#[derive(Default)]
pub(super) struct Planning {
    /// Whether the plan has met a failure since it was written.
    is_stale: bool,
    pub(super) search: Search,
}

impl Turn {
    /// Danger leaves no time to plan, and a guest's turn has nothing to plan.
    fn strategy(&self) -> Strategy {
        if self.is_danger || self.speaker.role == Role::Guest { Strategy::React } else { self.settings.config.strategy }
    }

    pub(super) fn strategy_prompt(&self) -> &'static str {
        match self.strategy() {
            Strategy::React => "",
            Strategy::Plan => include_str!("../prompts/strategy_plan.txt"),
            Strategy::Tree => include_str!("../prompts/strategy_tree.txt"),
        }
    }

    /// The tool that the strategy cannot do without.
    pub(super) fn strategy_tool(&self) -> Option<Listing> {
        match self.strategy() {
            Strategy::React => None,
            Strategy::Plan => self.core.registry.get(UPDATE_PLAN, Surface::Model).map(|tool| Listing::of(&tool)),
            Strategy::Tree => Some(tree::listing()),
        }
    }

    /// Runs those of a reply's calls that the strategy allows.
    pub(super) async fn carry_out(&mut self, mut calls: Vec<ToolCall>, context: &mut Context) -> Result<(), Ending> {
        match self.strategy() {
            Strategy::React => self.act(calls, context).await,
            Strategy::Plan => self.act_on_plan(calls, context).await,
            Strategy::Tree if calls.iter().any(|call| call.name == tree::PROPOSE) => self.search(calls, context).await,
            Strategy::Tree => {
                self.hold_back(&mut calls, "Only a plan acts. Put this call in a plan for propose_plans.");
                self.act(calls, context).await
            }
        }
    }

    async fn act_on_plan(&mut self, mut calls: Vec<ToolCall>, context: &mut Context) -> Result<(), Ending> {
        let has_steps =
            |arguments: &serde_json::Value| arguments["steps"].as_array().is_some_and(|all| !all.is_empty());
        if calls.iter().any(|call| call.name == UPDATE_PLAN && call.arguments.as_ref().is_ok_and(has_steps)) {
            self.planning.is_stale = false;
        } else if self.planning.is_stale {
            self.hold_back(&mut calls, "A step failed. First call update_plan with steps that get around it.");
        } else if self.work.plan.is_none() {
            self.hold_back(&mut calls, "First write the steps with update_plan. Then make this call again.");
        }
        let earlier_failure = self.reflection.failure.take();
        let acted = self.act(calls, context).await;
        if self.reflection.failure.is_some() {
            self.planning.is_stale = true;
            context.add_prompt("That step failed. Plan again with update_plan, or say why it cannot be done.".into());
        } else {
            self.reflection.failure = earlier_failure;
        }
        acted
    }

    /// Keeps the calls that would touch the world from running, and tells the model why.
    fn hold_back(&self, calls: &mut [ToolCall], why: &str) {
        for call in calls {
            let Some(tool) = self.core.registry.get(&call.name, Surface::Model) else { continue };
            if tool.spec.effect == Effect::Body || tool.spec.uses_teammate {
                call.arguments = Err(why.into());
            }
        }
    }
}

//! The team's tools: `delegate` and `list_bots`.

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_agent::{BuiltInOrders, Outcome, Report};
use echo_tools::{
    Call, Caller, ErrorKind, Group, Halt, NoInput, Position, Role, Spec, StopReason, Surface, Tool, ToolError, World,
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Companion, Team, replies};

/// A leader may delegate, and so may its teammate, but no further.
const MOST_DEPTH: usize = 2;
const DEADLINE: Duration = Duration::from_secs(30 * 60);

#[derive(Deserialize, JsonSchema)]
struct Goal {
    /// The teammate.
    bot: String,
    /// All that it needs to know: it sees nothing else.
    goal: String,
}

#[derive(Serialize, JsonSchema)]
struct Bots {
    bots: Vec<Listed>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    name: String,
    online: bool,
    position: Option<Position>,
    /// The tool that its body is running.
    job: Option<String>,
}

/// The goals that one bot has handed out, by the teammate that has each.
#[derive(Default)]
pub(super) struct Delegations(Mutex<HashMap<String, (Role, Halt)>>);

impl Delegations {
    /// Stops those that were asked for with no higher role. True if there were any.
    pub(super) fn stop_for(&self, caller: &Caller) -> bool {
        let mut running = self.0.lock();
        let stopped = running.extract_if(|_, (role, halt)| *role <= caller.role && !halt.is_stopped());
        stopped.map(|(_, (_, halt))| halt.stop(StopReason::Stopped { by: caller.name().into() })).count() > 0
    }
}

/// Who works for whom: each busy teammate, with the bot that gave it its goal.
#[derive(Clone, Default)]
struct Chain(Arc<Mutex<HashMap<String, String>>>);

/// Frees the teammate when dropped.
struct Link(Chain, String);

impl Drop for Link {
    fn drop(&mut self) {
        self.0.0.lock().remove(&self.1);
    }
}

impl Chain {
    fn link(&self, leader: &str, teammate: &str) -> Result<Link, ToolError> {
        let mut leaders = self.0.lock();
        let above: Vec<&str> =
            std::iter::successors(Some(leader), |bot| leaders.get(*bot).map(String::as_str)).collect();
        if above.contains(&teammate) {
            return Err(ToolError::invalid(format!(
                "That goal would come back to {teammate}, in a circle. Do it yourself."
            )));
        }
        if above.len() > MOST_DEPTH {
            return Err(ToolError::invalid(format!(
                "A goal can be handed on {MOST_DEPTH} times at most. Do it yourself."
            )));
        }
        if let Some(other) = leaders.get(teammate) {
            return Err(ToolError::new(
                ErrorKind::Busy,
                format!("{teammate} is working for {other}. Wait for it, or choose another bot."),
            ));
        }
        leaders.insert(teammate.into(), leader.into());
        Ok(Link(self.clone(), teammate.into()))
    }
}

pub(super) fn add_tools(team: &Arc<Team>) {
    let chain = Chain::default();
    for companion in &team.companions {
        companion.agent.set_built_in_orders(companion.clone());
        let teammates: Vec<_> = team.names().into_iter().filter(|name| name != companion.name()).collect();
        let description = "Give a goal to a teammate and wait for its report, whose `changes` are read from the game. \
                           Calls in one reply run in parallel.";
        // A request that names a teammate calls for this tool.
        let group =
            Group::new(Group::TEAM.name, format!("{} {}", Group::TEAM.cues, teammates.join(" ").to_lowercase()));
        let mut spec = Spec::writing("delegate", description).deadline(DEADLINE).uses_teammate().group(group);
        spec.model_note = Some(format!("Teammates: {}.", teammates.join(", ")));
        // A lone bot's model is spared the tokens.
        let spec = if teammates.is_empty() { spec.only(&[Surface::Mcp, Surface::Script]) } else { spec };
        let listing =
            Spec::reading("list_bots", "The bots of this process. With several, other tools take a name as `bot`.");
        companion.registry.add([
            Tool::new(spec, (team.clone(), companion.clone(), chain.clone()), delegate),
            Tool::new(
                listing.group(Group::TEAM).team_wide().only(&[Surface::Mcp, Surface::Script]),
                team.clone(),
                list_bots,
            ),
        ]);
    }
}

async fn delegate(
    (team, leader, chain): (Arc<Team>, Arc<Companion>, Chain),
    call: Call,
    input: Goal,
) -> Result<Report, ToolError> {
    let teammate = team.companion(Some(&input.bot)).map_err(|error| ToolError::invalid(error.to_string()))?;
    let _link = chain.link(leader.name(), teammate.name())?;
    teammate.presence.bot.snapshot().map_err(|offline| offline.and("Choose another bot."))?;
    // Owning one bot gives no rights over a teammate that has other owners.
    let caller = call.caller().clone().at_most(call.caller().role_with(Some(teammate.name())));
    let model = match &team.common.config().delegate_model {
        Some(cheaper) => team.common.model(cheaper).await,
        None => None,
    };
    // It ends with this call at the latest.
    let halt = call.halt().child();
    leader.delegations.0.lock().insert(teammate.name().into(), (call.caller().role, halt.clone()));
    // A new call, because the leader's lease is on another body.
    let own_call = Call::new(caller, Surface::Model).with_halt(&halt).part_of(&call);
    let report = match teammate.agent.run_built_in(&own_call, &input.goal).await {
        Some(outcome) => outcome,
        None => Ok(teammate.agent.run_task(&own_call, &input.goal, model).await),
    };
    call.quotes(own_call.lowest_quoted());
    let report = report.map_err(|error| ToolError::new(error.kind, format!("{}: {error}", teammate.name())))?;
    if report.outcome == Outcome::Answered {
        return Ok(report);
    }
    let error = halt
        .check()
        .err()
        .unwrap_or_else(|| ToolError::failed(format!("{} did not finish: {}", teammate.name(), report.text)));
    Err(report.changes.into_iter().fold(error, ToolError::and))
}

#[async_trait]
impl BuiltInOrders for Companion {
    async fn carry_out(&self, call: &Call, text: &str) -> Option<Result<String, ToolError>> {
        let (tool, arguments) = self.built_in(call.caller(), text).await?;
        // Not a child of the call's halt: a `follow` must outlast the call.
        let halt = Halt::new();
        // A model's words stay a model's choice, so what is destructive still waits for an owner.
        let order = call.nested(Surface::Order).with_halt(&halt).with_request(text);
        let mut running = std::pin::pin!(self.registry.call(tool, arguments, order.clone()));
        let result = tokio::select! {
            result = &mut running => result,
            stop = call.halt().stopped() => {
                halt.stop(stop.stop_reason().cloned().unwrap_or_else(|| stop.message.into()));
                running.await
            }
        };
        let told = replies::outcome(tool, &result, order.summary()).to_string();
        Some(result.map(|output| if told.is_empty() { output.to_string() } else { told }))
    }
}

async fn list_bots(team: Arc<Team>, _: Call, _: NoInput) -> Result<Bots, ToolError> {
    let listed = |companion: &Arc<Companion>| {
        let position = companion.presence.bot.snapshot().ok().map(|view| view.me.position);
        let job = companion.registry.body().job().map(|job| job.tool);
        Listed { name: companion.name().into(), online: position.is_some(), position, job }
    };
    Ok(Bots { bots: team.companions.iter().map(listed).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cycles_depth_and_busy_teammates_are_refused() {
        let chain = Chain::default();
        let refusal =
            |leader, teammate| chain.link(leader, teammate).err().map(|error| error.message).unwrap_or_default();
        assert!(refusal("A", "A").contains("circle"));
        let links = [chain.link("A", "B"), chain.link("B", "C")];
        assert!(refusal("C", "A").contains("circle"));
        assert!(refusal("C", "D").contains("2 times at most"));
        assert!(refusal("A", "C").contains("working for B"));
        assert_eq!(refusal("A", "D"), "");
        drop(links);
        assert_eq!(refusal("C", "A"), "");
    }
}

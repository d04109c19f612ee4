//! `stop`: ends the body's job, the queue, the mind's turns and the goals handed to teammates, as far as the caller's role reaches.

use std::sync::Arc;

use echo_tools::{Call, NoInput, Refusal, Role, Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::Serialize;

use super::Companion;

#[derive(Serialize, JsonSchema)]
struct Stopped {
    summary: String,
}

pub(super) fn tool(companion: &Arc<Companion>) -> Tool {
    let spec = Spec::writing("stop", "Stops whatever the body is doing. From a client, it also empties the queue.")
        .role(Role::Guest)
        .group(echo_tools::Group::JOBS);
    Tool::new(spec.harmless().always_admitted(), companion.clone(), stop)
}

async fn stop(companion: Arc<Companion>, call: Call, _: NoInput) -> Result<Stopped, ToolError> {
    let caller = call.caller();
    // A model or a script that stops the body goes on thinking.
    let is_chosen_by_a_person = matches!(call.surface(), Surface::Order | Surface::Mcp);
    // The queue comes first, or its next job would begin. Then the body, because a turn that is stopped lets go of it.
    let had_queue = is_chosen_by_a_person && companion.registry.jobs().clear(caller);
    let was_defending = is_chosen_by_a_person && caller.role > Role::Guest && companion.presence.bot.defend(None);
    let job = companion.registry.body().stop_all_but(caller, Some(call.halt()));
    let had_turns = is_chosen_by_a_person && companion.agent.interrupt(caller);
    let had_delegated = companion.delegations.stop_for(caller);
    let refusal = match job {
        Ok(Some(job)) => return Ok(Stopped { summary: format!("Stopped {}.", job.tool) }),
        _ if had_turns || had_delegated || had_queue || was_defending => {
            return Ok(Stopped { summary: "Stopped.".into() });
        }
        Err(busy) => busy,
        Ok(None) => match companion.agent.state().turns.pop().filter(|_| is_chosen_by_a_person) {
            Some(turn) => Refusal::Busy { tool: "a request".into(), by: turn.by }.into(),
            None => return Ok(Stopped { summary: "I was not doing anything.".into() }),
        },
    };
    if caller.role > Role::Guest {
        return Err(refusal);
    }
    Err(Refusal::NeedsRole { tool: "stop".into(), needed: Role::Friend, who: caller.name().into(), role: caller.role }
        .into())
}

//! `stop`: ends the body's job, the mind's turns and the goals handed to teammates, as far as the caller's role reaches.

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
    let spec =
        Spec::writing("stop", "Stops whatever the body is doing.").role(Role::Guest).group(echo_tools::Group::JOBS);
    Tool::new(spec.harmless().always_admitted(), companion.clone(), stop)
}

async fn stop(companion: Arc<Companion>, call: Call, _: NoInput) -> Result<Stopped, ToolError> {
    let caller = call.caller();
    // The body comes first, because a turn that is stopped lets go of it.
    let job = companion.registry.body().stop_for(caller);
    // A model or a script that stops the body goes on thinking.
    let is_chosen_by_a_person = matches!(call.surface(), Surface::Order | Surface::Mcp);
    let had_turns = is_chosen_by_a_person && companion.agent.interrupt(caller);
    let had_delegated = companion.delegations.stop_for(caller);
    let refusal = match job {
        Ok(Some(job)) => return Ok(Stopped { summary: format!("Stopped {}.", job.tool) }),
        _ if had_turns || had_delegated => return Ok(Stopped { summary: "Stopped.".into() }),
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

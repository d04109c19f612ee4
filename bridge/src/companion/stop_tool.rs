//! Makes `stop` end the mind's turns and the team's delegated goals, as well as the body's job.

use std::sync::Arc;

use echo_tools::{Call, NoInput, Registry, Surface, Tool};
use serde_json::json;

use super::Companion;

pub(super) fn widen(companion: &Arc<Companion>) {
    let body_only = Registry::new();
    body_only.add(companion.presence.bot.tools().into_iter().filter(|tool| tool.spec.name == "stop"));
    let Some(original) = body_only.get("stop", Surface::Order) else { return };
    let state = (companion.clone(), body_only);
    let mut stop =
        Tool::new(original.spec.clone(), state, |(companion, body_only), call: Call, _: NoInput| async move {
            // A model or a script that stops the body goes on thinking.
            if matches!(call.surface(), Surface::Order | Surface::Mcp) {
                companion.agent.interrupt(call.caller());
            }
            std::mem::take(&mut *companion.delegations.lock()).stop(format!("Stopped by {}.", call.caller().name()));
            body_only.call("stop", json!({}), call.nested(call.surface())).await
        });
    stop.output_schema = original.output_schema.clone();
    companion.registry.add([stop]);
}

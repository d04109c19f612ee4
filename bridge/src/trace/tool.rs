//! The `trace` tool.

use std::sync::Arc;

use echo_tools::{Call, Group, Role, Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Trace;

pub(super) const NAME: &str = "trace";

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// The `number` of the last call that you have. Without it, the oldest that are kept.
    after: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct Calls {
    #[schemars(with = "Vec<Map<String, Value>>")]
    calls: Vec<Value>,
}

pub(crate) fn tool(trace: &Arc<Trace>) -> Tool {
    let manual = "Every bot's tool calls, with arguments, results and times, in the order of their ends. A script's calls \
                  name its `id` in `within`. Ask again with `after` until none come.";
    let spec = Spec::reading(NAME, manual).role(Role::Owner).group(Group::JOBS).team_wide().only(&[Surface::Mcp]);
    Tool::new(spec, trace.clone(), read)
}

async fn read(trace: Arc<Trace>, call: Call, input: Input) -> Result<Calls, ToolError> {
    let caller = call.caller();
    // It holds what was whispered, and what the owners of other bots asked for.
    if caller.read_only || caller.player.is_some() {
        return Err(ToolError::denied("The trace needs the token that `echo-loop token` prints."));
    }
    Ok(Calls { calls: trace.after(input.after.unwrap_or_default()).await? })
}

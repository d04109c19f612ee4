//! The `events` tool.

use std::time::Duration;

use echo_tools::{Call, EventLog, EventPage, Role, Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

const PAGE: usize = 100;
/// Under the minute after which many clients give up.
const LONGEST_WAIT: Duration = Duration::from_secs(55);

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// The `cursor` of the last call. Without it, the latest events.
    after: Option<u64>,
    /// How long to wait for an event when there is none yet: 55000 at most.
    wait_ms: Option<u64>,
}

pub(super) fn tool(log: &EventLog) -> Tool {
    let description = "Chat, harm, deaths, joins and finished jobs, oldest first, 100 at most. Pass the returned `cursor` \
                       as `after` to continue, with `wait_ms` to wait for the next one. `dropped` counts events that were \
                       lost because you fell behind.";
    // For owners, because it shows everyone's whispers.
    let spec = Spec::reading("events", description).role(Role::Owner).only(&[Surface::Mcp, Surface::Script]);
    Tool::new(spec.deadline(LONGEST_WAIT * 2), log.clone(), events)
}

async fn events(log: EventLog, call: Call, input: Input) -> Result<EventPage, ToolError> {
    let after = input.after.unwrap_or_else(|| log.cursor().saturating_sub(PAGE as u64));
    let wait = Duration::from_millis(input.wait_ms.unwrap_or_default()).min(LONGEST_WAIT);
    tokio::select! {
        page = log.poll(after, PAGE, wait) => Ok(page),
        reason = call.halt().stopped() => Err(reason),
    }
}

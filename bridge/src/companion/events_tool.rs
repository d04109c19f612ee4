//! The `events` tool.

use std::time::Duration;

use echo_tools::{Call, Event, EventLog, EventPage, Role, Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::presence::Presence;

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

pub(super) fn tool(log: &EventLog, presence: &Presence) -> Tool {
    let description = "Chat, harm, deaths, joins and finished jobs, oldest first, 100 at most. Pass the returned `cursor` \
                       as `after` to continue, with `wait_ms` to wait for the next one. `dropped` counts events that were \
                       lost because you fell behind.";
    let spec = Spec::reading("events", description).role(Role::Owner).only(&[Surface::Mcp, Surface::Script]);
    Tool::new(spec.deadline(LONGEST_WAIT * 2), (log.clone(), presence.clone()), events)
}

async fn events((log, presence): (EventLog, Presence), call: Call, input: Input) -> Result<EventPage, ToolError> {
    let log = log.seen_by(call.caller());
    let after = input.after.unwrap_or_else(|| log.cursor().saturating_sub(PAGE as u64));
    let wait = Duration::from_millis(input.wait_ms.unwrap_or_default()).min(LONGEST_WAIT);
    let page = tokio::select! {
        page = log.poll(after, PAGE, wait) => page,
        reason = call.halt().stopped() => return Err(reason),
    };
    let is_a_guests = |event: &Event| matches!(event, Event::Chat(line) if presence.role(line) == Role::Guest);
    if call.is_chosen_by_model() && page.events.iter().any(|logged| is_a_guests(&logged.event)) {
        call.quotes(Role::Guest);
    }
    Ok(page)
}

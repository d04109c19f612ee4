//! Tools on demand: which tools a request lists, and how the model reaches the others.
//!
//! A turn's list never changes, because providers bind caches and reasoning to it. So `more_tools` answers with
//! manuals, and `use_tool` carries a call past a server that lets a model call only what is listed.

mod cues;
mod more;

use std::sync::Arc;

use echo_tools::{Caller, Effect, Group, Registry, Surface, Tool};
use serde_json::json;

pub(crate) use self::{
    cues::Wants,
    more::{MORE_TOOLS, more_tools},
};
use crate::model::{ANSWER, FILLER, Listing, Reply, ToolCall, read_arguments};

pub(crate) const USE_TOOL: &str = "use_tool";
/// The names of the groups fill at most this much of `more_tools`' description.
const GROUP_NAMES_BYTES: usize = 220;

/// The tools that `caller` may have a model call.
pub(crate) fn permitted(registry: &Registry, caller: &Caller) -> Vec<Arc<Tool>> {
    let mut tools = registry.list(Surface::Model);
    tools.retain(|tool| caller.role >= tool.spec.role && (!caller.read_only || tool.spec.effect == Effect::Read));
    tools.retain(|tool| tool.spec.name != MORE_TOOLS);
    tools
}

/// The tools that are wanted most, within `room` bytes, after those that are listed in any case.
pub(crate) fn choose(
    mut listed: Vec<Listing>,
    tools: &[Arc<Tool>],
    wants: &Wants,
    room: usize,
    is_small: bool,
) -> Vec<Listing> {
    listed.extend(ways_to_the_rest(tools));
    let mut room = room.saturating_sub(listed.iter().map(Listing::bytes).sum());

    let is_core = |index: usize| tools[index].spec.group == Group::CORE;
    let mut ranked: Vec<_> = wants.rank(tools, is_small).into_iter().enumerate().collect();
    ranked.retain(|(index, rank)| *rank > 0 && listed.iter().all(|listing| listing.name != tools[*index].spec.name));
    ranked.sort_by_key(|(_, rank)| std::cmp::Reverse(*rank));
    // Only the best match may push the core out, however many tools match well.
    if let Some(rest) = ranked.get_mut(1..) {
        rest.sort_by_key(|(index, _)| !is_core(*index));
    }
    let mut chosen = Vec::new();
    for (index, _) in ranked {
        let listing = Listing::of(&tools[index]);
        let listing = if is_small || listing.bytes() > room { listing.shortened() } else { listing };
        if let Some(left) = room.checked_sub(listing.bytes()) {
            room = left;
            chosen.push((index, listing));
        }
    }
    // A fixed order, with the core first, lets a server reuse what it has cached of another turn.
    chosen.sort_by_key(|(index, _)| (!is_core(*index), *index));
    listed.extend(chosen.into_iter().map(|(_, listing)| listing));
    listed
}

fn ways_to_the_rest(tools: &[Arc<Tool>]) -> [Listing; 2] {
    let text = json!({ "type": "string" });
    let groups = crate::text::clip(&more::group_names(tools).join(", "), GROUP_NAMES_BYTES);
    [
        Listing::new(
            MORE_TOOLS,
            format!("Shows tools that are not listed here. Groups: {groups}."),
            json!({ "type": "object", "properties": { "group": text }, "required": ["group"] }),
        ),
        Listing::new(
            USE_TOOL,
            "Calls a tool that is not listed here.",
            json!({ "type": "object", "properties": { "tool": text, "arguments": { "type": "object" } }, "required": ["tool"] }),
        ),
    ]
}

pub(crate) fn answer_tool() -> Listing {
    let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] });
    Listing::new(ANSWER, "Says your answer and ends your turn.", schema)
}

/// Turns a reply's calls into those that the registry knows, and a lone `answer` into plain words.
pub(crate) fn unwrap_calls(mut reply: Reply, registry: &Registry) -> Reply {
    if let [ToolCall { name, arguments: Ok(arguments), .. }] = reply.calls.as_slice()
        && name == ANSWER
    {
        let text = arguments["text"].as_str().unwrap_or_default().to_owned();
        return Reply { raw: json!({ "role": "assistant", "content": text }), text, calls: Vec::new(), ..reply };
    }
    reply.calls.iter_mut().for_each(|call| unwrap_call(call, registry));
    reply
}

fn unwrap_call(call: &mut ToolCall, registry: &Registry) {
    if call.name == ANSWER {
        call.arguments = Err("Answer in a reply of its own, once you have seen the results.".into());
    }
    if let (USE_TOOL, Ok(wrapper)) = (call.name.as_str(), &call.arguments) {
        match wrapper["tool"].as_str().or(wrapper["name"].as_str()) {
            Some(inner) => {
                call.name = inner.trim().chars().take(64).collect();
                call.arguments = read_arguments(&wrapper["arguments"]);
            }
            None => call.arguments = Err("Name the tool to call in `tool`.".into()),
        }
    }
    if let Ok(serde_json::Value::Object(arguments)) = &mut call.arguments {
        arguments.values_mut().for_each(drop_role);
    }
    let takes_none = |tool: Arc<Tool>| tool.input_schema["properties"].as_object().is_some_and(|all| all.is_empty());
    if let Ok(serde_json::Value::Object(arguments)) = &mut call.arguments
        && registry.get(&call.name, Surface::Model).is_some_and(takes_none)
    {
        arguments.shift_remove(FILLER);
    }
}

/// A request names its speaker as "Sam (owner)", and a small model copies all of that.
fn drop_role(argument: &mut serde_json::Value) {
    if let Some((name, "(owner)" | "(friend)" | "(guest)")) = argument.as_str().and_then(|text| text.split_once(' ')) {
        *argument = name.into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_is_dropped_from_a_name_and_from_nothing_longer() {
        let mut arguments = [json!("Sam (owner)"), json!("Ask Sam (owner)"), json!(3)];
        arguments.iter_mut().for_each(drop_role);
        assert_eq!(arguments, [json!("Sam"), json!("Ask Sam (owner)"), json!(3)]);
    }
}

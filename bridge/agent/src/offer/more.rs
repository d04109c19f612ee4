//! `more_tools`: the manuals of a group that the request did not list.

use std::sync::Arc;

use echo_tools::{Call, Group, Registry, Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{USE_TOOL, cues, permitted};
use crate::model::{Listing, text_calls};

pub(crate) const MORE_TOOLS: &str = "more_tools";
const MANUALS_BYTES: usize = 6000;

#[derive(Deserialize, JsonSchema)]
struct Need {
    /// A group, a tool's name, or a few words on what is needed.
    group: String,
}

#[derive(Serialize, JsonSchema)]
struct Manuals {
    how: String,
    tools: Vec<String>,
    /// Those whose manuals did not fit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ask_by_name: Vec<String>,
}

pub(crate) fn more_tools(registry: &Registry) -> Tool {
    let spec = Spec::reading(MORE_TOOLS, "Shows tools that are not listed.").only(&[Surface::Model]);
    Tool::new(spec, registry.clone(), show)
}

pub(super) fn group_names(tools: &[Arc<Tool>]) -> Vec<&str> {
    let mut names = Vec::new();
    for group in tools.iter().map(|tool| &tool.spec.group) {
        if *group != Group::CORE && !names.contains(&&*group.name) {
            names.push(&*group.name);
        }
    }
    names
}

async fn show(registry: Registry, call: Call, need: Need) -> Result<Manuals, ToolError> {
    let tools = permitted(&registry, call.caller());
    let need = need.group.trim().to_lowercase();
    let is_named = |tool: &&Arc<Tool>| tool.spec.group.name == need || tool.spec.name.eq_ignore_ascii_case(&need);
    let mut found: Vec<_> = tools.iter().filter(is_named).collect();
    if found.is_empty() {
        let mut ranked: Vec<_> = tools.iter().zip(cues::search(&need, &tools)).filter(|(_, rank)| *rank > 0).collect();
        ranked.sort_by_key(|(_, rank)| std::cmp::Reverse(*rank));
        found = ranked.into_iter().map(|(tool, _)| tool).collect();
    }
    if found.is_empty() {
        let groups = group_names(&tools).join(", ");
        return Err(ToolError::invalid(format!(
            "No tool that this speaker may use fits that. The groups are: {groups}."
        )));
    }
    let how = format!("Call these by name or through {USE_TOOL}. ? marks an optional argument.");
    let mut manuals = Manuals { how, tools: Vec::new(), ask_by_name: Vec::new() };
    let mut bytes = 0;
    for tool in found {
        let manual = text_calls::describe(&Listing::of(tool));
        bytes += manual.len();
        if bytes <= MANUALS_BYTES || manuals.tools.is_empty() {
            manuals.tools.push(manual);
        } else {
            manuals.ask_by_name.push(tool.spec.name.to_string());
        }
    }
    Ok(manuals)
}

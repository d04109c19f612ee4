//! The tools as `tools/list` shows them.

use std::sync::Arc;

use echo_tools::{Effect, Group, IMAGE_FIELD, Spec, Tool};
use rmcp::{
    ErrorData,
    model::{self, JsonObject, ToolAnnotations},
};
use serde_json::{Value, json};

use crate::{
    Access,
    calls::may_take_long,
    team::{Team, View, has_own_argument},
};

pub(crate) fn list_tools(team: &Team, view: &View) -> Result<Vec<model::Tool>, ErrorData> {
    let mut tools = team.bots.first().map(|bot| bot.tools(view)).unwrap_or_default();
    let mut groups: Vec<_> = tools.iter().map(|tool| &*tool.spec.group.name).collect();
    groups.sort_unstable();
    groups.dedup();
    if let Some(unknown) = view.groups.iter().find(|name| !groups.contains(&name.as_str())) {
        let message =
            format!("There is no group of tools named \"{unknown:.64}\". The groups are: {}.", groups.join(", "));
        return Err(ErrorData::invalid_params(message, None));
    }
    tools.retain(|tool| view.access == Access::Full || tool.spec.effect == Effect::Read);
    tools.retain(|tool| is_asked_for(&tool.spec, view));
    Ok(tools.iter().map(|tool| describe(tool, team.bots.len() > 1)).collect())
}

/// Any call may be handed back as a job, so the tools that follow and stop one are always listed.
fn is_asked_for(spec: &Spec, view: &View) -> bool {
    let is_always_listed = spec.group == Group::CORE || (spec.always_admitted && (spec.team_wide || spec.harmless));
    view.groups.is_empty()
        || is_always_listed
        || spec.answers_in_text
        || view.groups.iter().any(|it| *it == spec.group.name)
}

fn describe(tool: &Tool, has_team: bool) -> model::Tool {
    let spec = &tool.spec;
    let mut input = tool.input_schema.clone();
    // The instructions explain these two once. The bots' names here would make the list grow with the team.
    if has_team && !has_own_argument(tool, "bot") && !spec.team_wide {
        input["properties"]["bot"] = json!({ "type": "string" });
    }
    if may_take_long(tool) && !has_own_argument(tool, "wait_ms") {
        input["properties"]["wait_ms"] = json!({ "type": "integer" });
    }
    let annotations = ToolAnnotations::new().read_only(spec.effect == Effect::Read).destructive(spec.destructive);
    let described = model::Tool::new(spec.name.clone(), spec.description.clone(), input)
        .with_title(title(&spec.name))
        .with_annotations(annotations);
    if spec.answers_in_text {
        return described;
    }
    described.with_raw_output_schema(Arc::new(output_schema(tool)))
}

fn title(name: &str) -> String {
    let mut title = name.replace(['_', '-'], " ");
    if let Some(first) = title.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    title
}

/// A picture travels as image content, not as a field. A job may come in place of the result.
fn output_schema(tool: &Tool) -> JsonObject {
    let mut schema = tool.output_schema.clone();
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| name != IMAGE_FIELD);
    }
    let mut added = Vec::new();
    if tool.spec.effect == Effect::Body {
        added.extend([("inventory_change", "object"), ("ticks", "integer")]);
    }
    if may_take_long(tool) {
        added.push(("job", "string"));
        let required = schema.shift_remove("required").unwrap_or_else(|| json!([]));
        let either = json!([{ "type": "object", "required": required }, { "type": "object", "required": ["job"] }]);
        schema.insert("anyOf".into(), either);
    }
    if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        fields.shift_remove(IMAGE_FIELD);
        for (name, kind) in added {
            fields.entry(name).or_insert_with(|| json!({ "type": kind }));
        }
    }
    schema
}

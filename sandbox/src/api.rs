//! The script API as TypeScript, for a model that asks.

use echo_tools::{Registry, Surface};
use serde_json::{Map, Value};

pub(crate) const DECLARATIONS: &str = include_str!("../types/api.d.ts");

/// One line for each tool that scripts can call. Only those that the model has not met are described.
pub(crate) fn tool_declarations(registry: &Registry) -> String {
    let mut text = String::from("// await tools.NAME({...})\n");
    for tool in registry.list(Surface::Script) {
        let (input, output) = (type_of(&tool.input_schema, 3), type_of(&tool.output_schema, 3));
        text += &format!("{}({input}): {output}", tool.spec.name);
        if !tool.spec.is_seen_by(Surface::Model) {
            text += &format!(" // {}", tool.spec.description.split(". ").next().unwrap_or_default());
        }
        text.push('\n');
    }
    // The commonest type is left out, to fit the answer into one result.
    text.replace(": number", "").replacen('\n', " A field without a type is a number.\n", 1)
}

/// Objects deeper than `depth` are only named.
fn type_of(schema: &Map<String, Value>, depth: u8) -> String {
    let inner = |schema: &Value, depth| schema.as_object().map_or("any".into(), |schema| type_of(schema, depth));
    let list = |keyword: &str| schema.get(keyword).and_then(Value::as_array);
    if let Some(arms) = list("anyOf").or(list("oneOf")) {
        return arms.iter().map(|arm| inner(arm, depth)).collect::<Vec<_>>().join("|");
    }
    if let Some(choices) = list("enum").map(Vec::as_slice).or(schema.get("const").map(std::slice::from_ref)) {
        return choices.iter().map(|choice| choice.to_string().replace('"', "'")).collect::<Vec<_>>().join("|");
    }
    match (schema.get("type").and_then(Value::as_str), schema.get("properties")) {
        (Some("object"), Some(Value::Object(fields))) if depth > 0 => {
            let fields = fields.iter().map(|(name, field)| {
                let required = list("required").is_some_and(|names| names.iter().any(|other| other == name));
                format!("{name}{}: {}", if required { "" } else { "?" }, inner(field, depth - 1))
            });
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        (Some("array"), _) => format!("{}[]", inner(schema.get("items").unwrap_or(&Value::Null), depth)),
        (Some("integer"), _) => "number".into(),
        (name, _) => name.unwrap_or("any").into(),
    }
}

//! JSON schemas that strict clients accept, and forgiving parsing against them.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::{ToolError, did_you_mean};

type Schema = Map<String, Value>;

/// The schema of a tool's arguments: inline, with optional fields absent rather than null.
pub fn input_schema<T: JsonSchema>() -> Schema {
    generate::<T>(SchemaSettings::draft2020_12().for_deserialize(), false)
}

pub fn output_schema<T: JsonSchema>() -> Schema {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize(), true)
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings, keep_null: bool) -> Schema {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    tidy(settings.into_generator().into_root_schema_for::<T>().to_value(), keep_null)
}

pub(crate) fn tidy(mut root: Value, keep_null: bool) -> Schema {
    simplify(&mut root, keep_null);
    let Value::Object(mut schema) = root else { return Schema::new() };
    schema.shift_remove("description");
    schema.insert("type".into(), "object".into());
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

fn simplify(node: &mut Value, keep_null: bool) {
    if node.is_boolean() {
        *node = json!({});
    }
    let Value::Object(schema) = node else { return };
    for keyword in ["title", "format", "$schema"] {
        schema.shift_remove(keyword);
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.shift_remove("default");
    }
    for (keyword, value) in schema.iter_mut() {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(|field| simplify(field, keep_null)),
            ("anyOf" | "oneOf" | "allOf", Value::Array(arms)) => {
                arms.iter_mut().for_each(|arm| simplify(arm, keep_null))
            }
            ("items", item) | ("additionalProperties", item @ Value::Object(_)) => simplify(item, keep_null),
            ("enum", Value::Array(choices)) if !keep_null => choices.retain(|choice| !choice.is_null()),
            _ => {}
        }
    }
    // Several clients reject a list of types.
    if let Some(Value::Array(types)) = schema.get("type").cloned() {
        schema.shift_remove("type");
        schema.insert("anyOf".into(), types.iter().map(|name| json!({ "type": name })).collect());
    }
    if !keep_null && let Some(Value::Array(arms)) = schema.get_mut("anyOf") {
        arms.retain(|arm| arm["type"] != "null");
        if let [Value::Object(only)] = arms.as_slice() {
            let only = only.clone();
            schema.shift_remove("anyOf");
            for (keyword, value) in only {
                schema.entry(keyword).or_insert(value);
            }
        }
    }
}

/// Repairs what models and clients commonly send: numbers, booleans and lists as strings, `3.0`
/// for `3`, and null for a missing argument.
pub fn coerce(schema: &Map<String, Value>, value: &mut Value) {
    let wanted = schema.get("type").and_then(Value::as_str).unwrap_or_default();
    if let Value::String(text) = value
        && matches!(wanted, "integer" | "number" | "boolean" | "array" | "object")
        && let Ok(parsed) = serde_json::from_str(text.trim())
    {
        *value = parsed;
    }
    match value {
        Value::Number(number) if wanted == "string" => *value = number.to_string().into(),
        Value::Number(number) if wanted == "integer" && number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 1e15) {
                *value = (whole as i64).into();
            }
        }
        Value::Array(items) => {
            if let Some(Value::Object(item_schema)) = schema.get("items") {
                items.iter_mut().for_each(|item| coerce(item_schema, item));
            }
        }
        Value::Object(fields) => {
            let Some(known) = schema.get("properties") else { return };
            fields.retain(|_, field| !field.is_null());
            for (name, field) in fields {
                if let Value::Object(field_schema) = &known[name] {
                    coerce(field_schema, field);
                }
            }
        }
        _ => {}
    }
}

/// Parses a tool's arguments. An error names the argument and shows the tool's signature.
pub fn parse_input<T: DeserializeOwned>(
    tool: &str,
    schema: &Map<String, Value>,
    mut arguments: Value,
) -> Result<T, ToolError> {
    if arguments.is_null() {
        arguments = json!({});
    }
    coerce(schema, &mut arguments);
    let known: Vec<&str> = schema
        .get("properties")
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(Map::keys)
        .map(String::as_str)
        .collect();
    let refuse = |problem: String| {
        let required =
            |name: &str| schema.get("required").and_then(Value::as_array).is_some_and(|all| all.contains(&name.into()));
        let signature: Vec<_> =
            known.iter().map(|name| format!("{name}{}", if required(name) { "" } else { "?" })).collect();
        let problem: String = problem.chars().take(300).collect();
        ToolError::invalid(problem).and(format!("Call it as {tool}({}).", signature.join(", ")))
    };
    let Value::Object(fields) = &arguments else {
        return Err(refuse("The arguments must be a JSON object".into()));
    };
    if let Some(unknown) = fields.keys().find(|name| !known.contains(&name.as_str())) {
        return Err(refuse(format!(
            "There is no argument \"{unknown}\".{}",
            did_you_mean(unknown, known.iter().copied())
        )));
    }
    serde_path_to_error::deserialize(arguments).map_err(|error| refuse(format!("Bad arguments: {error}")))
}

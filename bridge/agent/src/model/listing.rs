//! A tool as a request lists it, with a schema that every provider takes.

use echo_tools::Tool;
use serde_json::{Map, Value, json};

use crate::text::clip;

/// The argument that a tool with none is given, since Gemini refuses an object with no properties.
/// It is a boolean, because a small model would fill a string with prose.
pub(crate) const FILLER: &str = "unused";
/// Where calls are held to their schemas, every reply is a call, and this one carries the answer.
pub(crate) const ANSWER: &str = "answer";
const SHORT_DESCRIPTION_BYTES: usize = 140;

#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) schema: Value,
}

impl Listing {
    pub(crate) fn new(name: &str, description: impl Into<String>, schema: Value) -> Self {
        Self { name: name.into(), description: description.into(), schema }
    }

    pub(crate) fn of(tool: &Tool) -> Self {
        let spec = &tool.spec;
        // It comes first, so that a shortened description keeps it.
        let note = spec.model_note.as_ref().map(|note| format!("{note} ")).unwrap_or_default();
        Self::new(&spec.name, format!("{note}{}", spec.description), tool.input_schema.clone().into())
    }

    /// For a small context: the sentences that fit in a line, and no notes on the arguments.
    pub(crate) fn shortened(mut self) -> Self {
        if self.description.len() > SHORT_DESCRIPTION_BYTES {
            let start = clip(&self.description, SHORT_DESCRIPTION_BYTES);
            self.description = start.rfind(". ").map_or(start.clone(), |end| start[..=end].into());
        }
        for_each_schema(&mut self.schema, &mut |schema| _ = schema.shift_remove("description"));
        self
    }

    /// The schema to send. An object of any shape travels as JSON text, which the registry reads back.
    pub(crate) fn parameters(&self) -> Value {
        let mut parameters = self.schema.clone();
        if is_open(&parameters["properties"]) {
            parameters["properties"] = json!({ FILLER: { "type": "boolean" } });
        }
        for_each_schema(&mut parameters, &mut |schema| {
            if schema.get("type").is_some_and(|kind| kind == "object") && schema.get("properties").is_none_or(is_open) {
                let note = schema.get("description").and_then(Value::as_str).unwrap_or_default();
                let description = format!("A JSON object, as text. {note}");
                *schema = Map::from_iter([
                    ("type".into(), "string".into()),
                    ("description".into(), description.trim_end().into()),
                ]);
            }
            // Every unsigned number has this, and it tells a model nothing.
            if schema.get("minimum").is_some_and(|least| least == 0) {
                schema.shift_remove("minimum");
            }
        });
        parameters
    }

    /// What it adds to a request, in the wordiest of the APIs.
    pub(crate) fn bytes(&self) -> usize {
        const FRAME: usize = r#"{"type":"function","name":,"description":,"parameters":,"strict":false},"#.len();
        FRAME + json!([self.name, self.description, self.parameters()]).to_string().len()
    }
}

fn is_open(properties: &Value) -> bool {
    properties.as_object().is_none_or(Map::is_empty)
}

/// Visits a schema, and then each schema within it.
fn for_each_schema(node: &mut Value, visit: &mut impl FnMut(&mut Map<String, Value>)) {
    let Value::Object(schema) = node else { return };
    visit(schema);
    for (keyword, value) in schema.iter_mut() {
        match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(fields)) => {
                fields.values_mut().for_each(|field| for_each_schema(field, visit));
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(arms)) => {
                arms.iter_mut().for_each(|arm| for_each_schema(arm, visit));
            }
            ("items" | "additionalProperties", inner) => for_each_schema(inner, visit),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_object_is_sent_without_properties() {
        let open = json!({ "type": "object", "additionalProperties": true });
        let schema =
            json!({ "type": "object", "properties": { "args": open, "all": { "type": "array", "items": open } } });
        let sent = Listing::new("tool", "", schema).parameters();
        assert_eq!([&sent["properties"]["args"]["type"], &sent["properties"]["all"]["items"]["type"]], ["string"; 2]);

        let none = Listing::new("tool", "", json!({ "type": "object", "properties": {} })).parameters();
        assert_eq!(none, json!({ "type": "object", "properties": { "unused": { "type": "boolean" } } }));
    }
}

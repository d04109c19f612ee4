//! Requests and replies, in no particular API.

use serde_json::Value;

use super::Listing;

pub(crate) struct Prompt<'a> {
    pub(crate) system: &'a str,
    pub(crate) tools: &'a [Listing],
    pub(crate) entries: &'a [Entry],
}

#[derive(Clone, Debug)]
pub(crate) enum Entry {
    User(String),
    /// A reply as the provider sent it, since providers refuse reasoning that was touched.
    Assistant(Value),
    /// A reply of which only the words are kept.
    Said(String),
    Results(Vec<ToolResult>),
    /// A PNG in base64, which the results before it brought.
    Image(String),
}

#[derive(Clone, Debug)]
pub(crate) struct ToolResult {
    pub(crate) id: String,
    pub(crate) output: String,
    pub(crate) is_error: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ToolCall {
    /// `None` for a call that was written as text.
    pub(crate) id: Option<String>,
    pub(crate) name: String,
    /// An error says why they cannot be read.
    pub(crate) arguments: Result<Value, String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Reply {
    /// For [`Entry::Assistant`].
    pub(crate) raw: Value,
    pub(crate) text: String,
    pub(crate) calls: Vec<ToolCall>,
    pub(crate) stop: Stop,
    /// In and out. 0 when the server did not say.
    pub(crate) tokens: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stop {
    #[default]
    Finished,
    /// At the token limit.
    CutOff,
    Refused,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Delta<'a> {
    Text(&'a str),
    Reasoning(&'a str),
}

impl ToolCall {
    /// Reads a native call, and repairs in place whatever a provider would refuse to be sent back:
    /// a missing or repeated id, and an illegal name. `earlier` holds the reply's calls so far.
    pub(super) fn native(id: &mut Value, name: &mut Value, arguments: &Value, earlier: &[Self]) -> Self {
        let is_free = |id: &&str| !id.is_empty() && earlier.iter().all(|call| call.id.as_deref() != Some(id));
        // Nine letters and digits is the one shape that every provider takes.
        let fresh = || std::iter::repeat_with(fastrand::alphanumeric).take(9).collect();
        let own_id: String = id.as_str().filter(is_free).map_or_else(fresh, Into::into);
        let typed = name.as_str().unwrap_or_default();
        let is_legal = |c: &char| c.is_ascii_alphanumeric() || "_-".contains(*c);
        let legal: String = typed.trim_start_matches("functions.").chars().filter(is_legal).take(64).collect();
        let own_name = if legal.is_empty() { "unnamed".to_owned() } else { legal };
        (*id, *name) = (own_id.as_str().into(), own_name.as_str().into());
        Self { id: Some(own_id), name: own_name, arguments: read_arguments(arguments) }
    }

    /// The arguments to send back: those that could be read, or none.
    pub(super) fn replayed_arguments(&self) -> Value {
        self.arguments.clone().unwrap_or_else(|_| serde_json::json!({}))
    }
}

/// Takes an object, or one that was encoded as a string once or twice.
pub(crate) fn read_arguments(arguments: &Value) -> Result<Value, String> {
    match arguments {
        Value::Object(_) => Ok(arguments.clone()),
        Value::Null => Ok(serde_json::json!({})),
        Value::String(text) if text.trim().is_empty() => Ok(serde_json::json!({})),
        Value::String(text) => match serde_json::from_str(text) {
            Ok(parsed) => read_arguments(&parsed),
            Err(error) => Err(format!("The arguments are not valid JSON: {error}.")),
        },
        _ => Err("The arguments must be a JSON object.".into()),
    }
}

pub(super) fn data_url(png: &str) -> String {
    format!("data:image/png;base64,{png}")
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The sum of these counts in a usage object.
pub(super) fn total(usage: &Value, fields: &[&str]) -> u64 {
    fields.iter().filter_map(|field| usage[field].as_u64()).fold(0, u64::saturating_add)
}

/// Adds a streamed fragment to a string.
pub(super) fn append(target: &mut Value, fragment: &str) {
    match target {
        Value::String(so_far) => so_far.push_str(fragment),
        other => *other = fragment.into(),
    }
}

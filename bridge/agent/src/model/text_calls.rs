//! Reads what a model wrote: its reasoning tags, tool calls written as text, and its answer.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{
    Listing, ToolCall,
    transcript::{list, read_arguments},
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Written {
    Answer(String),
    Calls(Vec<ToolCall>),
    /// What is wrong with it, for the model.
    Malformed(String),
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static THOUGHT: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?is)<(?:think|thinking|thought|reasoning)>.*?(?:</(?:think|thinking|thought|reasoning)>|\z)")
});
/// Some templates open the tag in the prompt, so only its end arrives.
static OPENED_THOUGHT: LazyLock<Regex> = LazyLock::new(|| regex(r"(?is)\A.*</(?:think|thinking|thought|reasoning)>"));
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?im)^[ \t*#]*(thought|action input|action|observation|final answer|final)\**[ \t]*[:：](?:\*\*)?")
});
static WRAPPING: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\A(?:\s|```\w*|</?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|[;,])*"));

pub(crate) fn without_thoughts(text: &str) -> String {
    OPENED_THOUGHT.replace(&THOUGHT.replace_all(text, ""), "").trim().into()
}

/// Reads the text of a reply that has no native calls. `text` has had its thoughts removed.
pub(crate) fn read(text: &str, is_offered: &dyn Fn(&str) -> bool, text_mode: bool) -> Written {
    // With native calls, "Action: dig a moat" in an answer is only words.
    let uses_labels = text_mode || LABEL.captures(text).is_some_and(|label| label.get_match().start() == 0);
    if uses_labels && let Some(written) = labelled(text, is_offered, text_mode) {
        return written;
    }
    let from_tag = text.find("<tool_call>").map(|at| &text[at..]);
    match json_calls(from_tag.unwrap_or(text), is_offered) {
        Some(calls) => Written::Calls(calls),
        None if from_tag.is_some() || is_broken_call(text) => {
            Written::Malformed("That tool call could not be read, and nothing ran.".into())
        }
        None => Written::Answer(text.into()),
    }
}

/// The text up to any observation, which a model can only have made up.
pub(crate) fn before_observation(text: &str) -> &str {
    let made_up = LABEL.captures_iter(text).find(|label| label[1].eq_ignore_ascii_case("observation"));
    made_up.map_or(text, |label| text[..label.get_match().start()].trim_end())
}

fn labelled(text: &str, is_offered: &dyn Fn(&str) -> bool, text_mode: bool) -> Option<Written> {
    LABEL.find(text)?;
    let text = before_observation(text);
    let mut calls = Vec::new();
    for label in LABEL.captures_iter(text) {
        let rest = &text[label.get_match().end()..];
        match label[1].to_lowercase().as_str() {
            "action" => calls.extend(action(rest, is_offered)),
            "final" | "final answer" if calls.is_empty() => return Some(Written::Answer(rest.trim().into())),
            _ => {}
        }
    }
    let is_only_words = text.is_empty() || !calls.iter().all(|call| is_offered(&call.name));
    if !text_mode && is_only_words {
        return None;
    }
    Some(if calls.is_empty() {
        Written::Malformed("The reply has no Action and no Final.".into())
    } else {
        Written::Calls(calls)
    })
}

/// `name {…}`, `name({…})`, a name with an `Action Input` line, or a JSON call.
fn action(text: &str, is_offered: &dyn Fn(&str) -> bool) -> Option<ToolCall> {
    let text = unwrapped(text).trim_start_matches('`');
    if text.starts_with('{') {
        return json_call(&first_json(text).ok()?.0, is_offered);
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()));
    if name.is_empty() || name.eq_ignore_ascii_case("none") {
        return None;
    }
    let mut rest = rest.trim_start_matches(['`', '(', ')', ' ', '\t', '\r', '\n']);
    match LABEL.captures(rest).filter(|label| label.get_match().start() == 0) {
        Some(label) if label[1].eq_ignore_ascii_case("action input") => rest = &rest[label.get_match().end()..],
        Some(_) => rest = "",
        None => {}
    }
    let arguments = match unwrapped(rest) {
        "" => read_arguments(&Value::Null),
        rest => first_json(rest).and_then(|(value, _)| read_arguments(&value)),
    };
    Some(ToolCall { id: None, name: name.chars().take(64).collect(), arguments })
}

fn unwrapped(text: &str) -> &str {
    &text[WRAPPING.find(text).map_or(0, |wrapping| wrapping.end())..]
}

/// The JSON value at the start of `text`, and what follows it.
fn first_json(text: &str) -> Result<(Value, &str), String> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    match values.next() {
        Some(Ok(value)) => Ok((value, text.get(values.byte_offset()..).unwrap_or_default())),
        Some(Err(error)) => Err(format!("The arguments are not valid JSON: {error}.")),
        None => Err("The arguments are missing.".into()),
    }
}

/// The calls, if `text` holds calls and nothing else.
fn json_calls(text: &str, is_offered: &dyn Fn(&str) -> bool) -> Option<Vec<ToolCall>> {
    let (mut calls, mut rest) = (Vec::new(), unwrapped(text));
    while !rest.is_empty() {
        let (value, after) = first_json(rest).ok()?;
        let value = value.get("tool_calls").unwrap_or(&value);
        for item in if value.is_array() { list(value) } else { std::slice::from_ref(value) } {
            calls.push(json_call(item, is_offered)?);
        }
        rest = unwrapped(after);
    }
    (!calls.is_empty()).then_some(calls)
}

fn json_call(value: &Value, is_offered: &dyn Fn(&str) -> bool) -> Option<ToolCall> {
    let value = value.get("function").filter(|function| function.is_object()).unwrap_or(value);
    let name = ["name", "tool", "function", "action"].iter().find_map(|field| value[field].as_str())?;
    let arguments =
        ["arguments", "parameters", "args", "input", "action_input"].iter().find_map(|field| value.get(field));
    // `{"name": "Sam"}` is data, but with arguments even an unknown tool is a call, to be refused.
    (arguments.is_some() || is_offered(name)).then(|| ToolCall {
        id: None,
        name: name.chars().take(64).collect(),
        arguments: read_arguments(arguments.unwrap_or(&Value::Null)),
    })
}

fn is_broken_call(text: &str) -> bool {
    unwrapped(text).starts_with(['{', '['])
        && ["\"arguments\"", "\"parameters\""].iter().any(|field| text.contains(field))
}

/// A tool as a line of text, for a model that is not given it natively.
pub(crate) fn describe(tool: &Listing) -> String {
    format!("{} {}: {}", tool.name, shape(&tool.schema), tool.description)
}

fn shape(schema: &Value) -> String {
    let joined = |parts: Vec<String>, separator| parts.join(separator);
    let mut shown = if let Some(fields) = schema["properties"].as_object() {
        let mark = |name: &str| if list(&schema["required"]).contains(&name.into()) { "" } else { "?" };
        let fields = fields.iter().map(|(name, field)| format!("{name}{}: {}", mark(name), shape(field)));
        format!("{{{}}}", joined(fields.collect(), ", "))
    } else if let Some(choices) = schema["enum"].as_array() {
        joined(choices.iter().map(Value::to_string).collect(), "|")
    } else if let Some(arms) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        joined(arms.iter().map(shape).collect(), "|")
    } else if let Some(items) = schema.get("items") {
        format!("[{}]", shape(items))
    } else {
        schema.get("const").map_or_else(|| schema["type"].as_str().unwrap_or("any").into(), Value::to_string)
    };
    if let Some(description) = schema["description"].as_str() {
        shown.push_str(&format!(" ({description})"));
    }
    shown
}

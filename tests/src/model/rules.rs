//! What the real servers refuse. Chat completions follow the strictest of several providers.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Api, Reply, Request, list, wire};

type Verdict = Result<(), String>;

/// The reasoning sent so far, by the id of the call that it led to.
#[derive(Default)]
pub(super) struct Issued(HashMap<String, Thought>);

struct Thought {
    text: String,
    signature: String,
    /// The system prompt, tools and messages that it answered.
    prefix: Value,
}

impl Issued {
    pub(super) fn note(&mut self, request: &Request, reply: &Reply, number: usize) {
        if let Some(text) = reply.thinking.clone() {
            let prefix = prefix(request, request.messages().len());
            self.0.insert(wire::call_id(number, 0), Thought { text, signature: wire::signature(number), prefix });
        }
    }

    fn before(&self, call_id: &Value) -> Option<&Thought> {
        self.0.get(call_id.as_str()?)
    }
}

fn prefix(request: &Request, messages: usize) -> Value {
    json!([request.body["system"], request.body["tools"], request.messages()[..messages]])
}

fn require(holds: bool, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(rule.into()) }
}

fn has_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.trim().is_empty())
}

fn is_tool_name(name: &Value) -> bool {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    name.as_str().is_some_and(|name| (1..=64).contains(&name.len()) && name.chars().all(is_legal))
}

fn is_json_object(text: &Value) -> bool {
    serde_json::from_str::<Value>(text.as_str().unwrap_or_default()).is_ok_and(|value| value.is_object())
}

/// Gemini refuses these.
fn has_open_object(schema: &Value) -> bool {
    let fields: Vec<_> = schema["properties"].as_object().into_iter().flat_map(|fields| fields.values()).collect();
    let inner =
        fields.iter().copied().chain(schema.get("items")).chain(list(&schema["anyOf"])).chain(list(&schema["oneOf"]));
    (schema["type"] == "object" && fields.is_empty()) || inner.into_iter().any(has_open_object)
}

fn only_fields(value: &Value, known: &str) -> Verdict {
    let mut names = value.as_object().ok_or("expected a JSON object")?.keys();
    let unknown = names.find(|name| !known.split(' ').any(|known| known == *name));
    unknown.map_or(Ok(()), |name| Err(format!("unknown parameter: {name}")))
}

pub(super) fn check(request: &Request, issued: &Issued) -> Verdict {
    let body = &request.body;
    require(has_text(&body["model"]), "model is required")?;
    require(body["stream"] == true, "this server only streams")?;
    require(!request.messages().is_empty(), "at least one message is required")?;
    require(body.get("tools").is_none_or(|tools| !list(tools).is_empty()), "tools must not be empty")?;
    for tool in list(&body["tools"]) {
        let (name, schema) = match request.api {
            Api::Chat => (&tool["function"]["name"], &tool["function"]["parameters"]),
            Api::Responses => (&tool["name"], &tool["parameters"]),
            Api::Anthropic => (&tool["name"], &tool["input_schema"]),
        };
        require(is_tool_name(name), "a tool's name must match [A-Za-z0-9_-]{1,64}")?;
        require(schema["type"] == "object", "a tool's schema must be of type object")?;
        require(!has_open_object(schema), "an object's properties must not be empty")?;
        let combined = ["anyOf", "oneOf", "allOf"].iter().any(|keyword| schema.get(keyword).is_some());
        require(!combined, "a tool's schema must not have anyOf, oneOf or allOf at the top level")?;
        require(request.api == Api::Anthropic || tool["type"] == "function", "a tool must be of type function")?;
    }
    match request.api {
        Api::Chat => chat(request, issued),
        Api::Responses => responses(request, issued),
        Api::Anthropic => anthropic(request, issued),
    }
}

fn chat(request: &Request, issued: &Issued) -> Verdict {
    let fields = "model messages tools stream stream_options max_tokens max_completion_tokens reasoning_effort";
    only_fields(&request.body, &format!("{fields} temperature top_p tool_choice parallel_tool_calls"))?;
    let (mut open, mut previous) = (Vec::new(), "");
    for message in request.messages() {
        let role = message["role"].as_str().unwrap_or_default();
        require(role == "tool" || open.is_empty(), "each tool call must be followed by a tool message")?;
        require(role == "tool" || role != previous, "roles must alternate")?;
        require(role != "system" || previous.is_empty(), "the system message must come first")?;
        previous = role;
        match role {
            "user" if message["content"].is_array() => {}
            "system" | "user" => require(has_text(&message["content"]), "content must not be empty")?,
            "tool" => {
                let call = open.iter().position(|id| *id == &message["tool_call_id"]);
                open.remove(call.ok_or("a tool message must answer a tool call")?);
                require(message["content"].is_string(), "a tool message's content must be a string")?;
            }
            "assistant" => {
                let calls = list(&message["tool_calls"]);
                require(message.get("tool_calls").is_none() || !calls.is_empty(), "tool_calls must not be empty")?;
                require(has_text(&message["content"]) || !calls.is_empty(), "content or tool_calls is required")?;
                for call in calls {
                    only_fields(call, "id type function extra_content")?;
                    require(has_text(&call["id"]) && !open.contains(&&call["id"]), "each tool call needs its own id")?;
                    require(is_tool_name(&call["function"]["name"]), "a tool call's name is invalid")?;
                    require(is_json_object(&call["function"]["arguments"]), "arguments must be a JSON object")?;
                    if let Some(thought) = issued.before(&call["id"]) {
                        require(message["reasoning_content"] == thought.text, "reasoning_content must be passed back")?;
                        let signature = &call["extra_content"]["google"]["thought_signature"];
                        require(*signature == thought.signature, "a function call is missing its thought_signature")?;
                    }
                    open.push(&call["id"]);
                }
            }
            _ => return Err(format!("unknown role: {role}")),
        }
    }
    require(open.is_empty() && previous != "assistant", "the last message must be a user's or a tool's")
}

fn responses(request: &Request, issued: &Issued) -> Verdict {
    let fields = "model instructions input tools stream store include reasoning max_output_tokens temperature";
    only_fields(&request.body, fields)?;
    let lenient = list(&request.body["tools"]).iter().all(|tool| tool["strict"] == false);
    require(lenient, "a strict schema must require every property")?;
    let (items, mut open) = (request.messages(), Vec::new());
    for (index, item) in items.iter().enumerate() {
        match item["type"].as_str().unwrap_or("message") {
            "message" => require(has_text(&item["role"]), "a message needs a role")?,
            "reasoning" => {
                require(request.body["store"] != false || has_text(&item["encrypted_content"]), "item not found")?;
                let followed = items.get(index + 1).is_some_and(|next| next["role"] != "user");
                require(followed, "a reasoning item was provided without its required following item")?;
            }
            "function_call" => {
                require(is_tool_name(&item["name"]), "a function call's name is invalid")?;
                if let Some(thought) = issued.before(&item["call_id"]) {
                    let replayed = items[..index].iter().any(|item| item["encrypted_content"] == thought.signature);
                    require(replayed, "a function call was provided without its required reasoning item")?;
                }
                open.push(&item["call_id"]);
            }
            "function_call_output" => {
                let call = open.iter().position(|id| *id == &item["call_id"]);
                open.remove(call.ok_or("no tool call found for a function call output")?);
            }
            other => return Err(format!("unknown item type: {other}")),
        }
    }
    require(open.is_empty(), "no tool output found for a function call")
}

fn anthropic(request: &Request, issued: &Issued) -> Verdict {
    let body = &request.body;
    only_fields(body, "model system messages tools stream max_tokens cache_control thinking output_config")?;
    require(request.headers.contains_key("anthropic-version"), "the anthropic-version header is required")?;
    require(body["max_tokens"].is_u64(), "max_tokens is required")?;
    require(body["thinking"].get("budget_tokens").is_none(), "budget_tokens is not supported")?;
    let mut open: Vec<&Value> = Vec::new();
    for (index, message) in request.messages().iter().enumerate() {
        require(message["role"] == ["user", "assistant"][index % 2], "roles must alternate, starting with user")?;
        let blocks = list(&message["content"]);
        require(!blocks.is_empty() || has_text(&message["content"]), "content must not be empty")?;
        let results = blocks.iter().take_while(|block| block["type"] == "tool_result");
        let answered: Vec<_> = results.map(|block| &block["tool_use_id"]).collect();
        require(answered == open, "each tool_use needs its tool_result at the start of the next message")?;
        open.clear();
        for block in &blocks[answered.len()..] {
            match block["type"].as_str().unwrap_or_default() {
                "text" => require(has_text(&block["text"]), "text blocks must not be blank")?,
                "image" => require(has_text(&block["source"]["data"]), "an image needs its data")?,
                "thinking" => require(has_text(&block["signature"]), "a thinking block needs its signature")?,
                "tool_use" => {
                    only_fields(block, "type id name input")?;
                    require(block["input"].is_object() && is_tool_name(&block["name"]), "a tool_use is invalid")?;
                    if let Some(thought) = issued.before(&block["id"]) {
                        let sent =
                            json!({ "type": "thinking", "thinking": thought.text, "signature": thought.signature });
                        require(blocks[0] == sent, "thinking blocks cannot be modified")?;
                        require(prefix(request, index) == thought.prefix, "a thinking block's prefix has changed")?;
                    }
                    open.push(&block["id"]);
                }
                other => return Err(format!("unexpected block: {other}")),
            }
        }
    }
    require(request.messages().len() % 2 == 1, "the last message must be a user's")
}

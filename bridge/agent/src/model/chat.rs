//! OpenAI-compatible chat completions.

use serde_json::{Map, Value, json};

use super::{
    ANSWER, Delta, Entry, Fault, Listing, Model, ModelError, Prompt, Reply, Stop, ToolCall,
    stream::{Decoder, MAX_PARTS, OnDelta},
    transcript::{append, data_url, list, text, total},
};

pub(super) fn body(model: &Model, prompt: &Prompt) -> Value {
    let mut messages = vec![json!({ "role": "system", "content": prompt.system })];
    for entry in prompt.entries {
        match entry {
            // Many local templates insist that roles alternate.
            Entry::User(words) => match messages.last_mut().filter(|last| last["role"] == "user") {
                Some(last) => match &mut last["content"] {
                    Value::Array(parts) => parts.push(json!({ "type": "text", "text": words })),
                    content => append(content, &format!("\n\n{words}")),
                },
                None => messages.push(json!({ "role": "user", "content": words })),
            },
            Entry::Image(png) if model.takes_images() => add_image(&mut messages, png),
            Entry::Image(_) => {}
            Entry::Said(words) => messages.push(json!({ "role": "assistant", "content": words })),
            Entry::Assistant(raw) => messages.push(raw.clone()),
            Entry::Results(results) => messages.extend(
                results
                    .iter()
                    .map(|result| json!({ "role": "tool", "tool_call_id": result.id, "content": result.output })),
            ),
        }
    }
    let config = &model.server.config;
    let at_openai = model.server.address.host() == "api.openai.com";
    let usual_field = if at_openai { "max_completion_tokens" } else { "max_tokens" };
    let mut body = json!({ "messages": messages, "stream_options": { "include_usage": true } });
    body[config.max_tokens_field.as_deref().unwrap_or(usual_field)] = model.max_output_tokens().into();
    if let Some(effort) = &config.effort {
        body["reasoning_effort"] = effort.as_str().into();
    }
    if !prompt.tools.is_empty() {
        let describe = |tool: &Listing| json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters() });
        body["tools"] =
            prompt.tools.iter().map(|tool| json!({ "type": "function", "function": describe(tool) })).collect();
    }
    if prompt.tools.iter().any(|tool| tool.name == ANSWER) {
        // llama.cpp and vLLM then sample from a grammar. Left free, a small model repeats its call to the token limit.
        body["tool_choice"] = "required".into();
        body["parallel_tool_calls"] = false.into();
    }
    body
}

/// A tool's message cannot hold a picture, so a user's message follows it.
fn add_image(messages: &mut Vec<Value>, png: &str) {
    let mut parts = match messages.pop_if(|last| last["role"] == "user").map(|mut last| last["content"].take()) {
        Some(Value::Array(parts)) => parts,
        Some(words) => vec![json!({ "type": "text", "text": words })],
        None => vec![json!({ "type": "text", "text": "The picture from that call:" })],
    };
    parts.push(json!({ "type": "image_url", "image_url": { "url": data_url(png) } }));
    messages.push(json!({ "role": "user", "content": parts }));
}

#[derive(Default)]
pub(super) struct ChatDecoder {
    /// The content, and each vendor's reasoning fields.
    message: Map<String, Value>,
    calls: Vec<PartialCall>,
    details: Vec<Value>,
    finish: Option<String>,
    tokens: u64,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: Value,
    name: Value,
    arguments: Value,
    /// Gemini's thought signature.
    extra_content: Value,
}

impl ChatDecoder {
    fn add_text(&mut self, field: &str, fragment: &str) {
        append(self.message.entry(field).or_insert(Value::Null), fragment);
    }

    /// Some servers send no index, and some give every call index 0, so a new id starts a new call.
    fn add_call(&mut self, fragment: &Value) {
        let (index, id, name) =
            (fragment["index"].as_u64(), text(&fragment["id"]), text(&fragment["function"]["name"]));
        let is_whole = |call: &PartialCall| serde_json::from_str::<Value>(text(&call.arguments)).is_ok();
        let continues =
            |call: &PartialCall| name.is_empty() || call.name.is_null() || (call.id == id && !is_whole(call));
        let latest = self.calls.iter().rposition(|call| index.is_none() || call.index == index);
        let position = latest.filter(|at| continues(&self.calls[*at])).unwrap_or_else(|| {
            self.calls.push(PartialCall { index, id: id.into(), ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[position];
        if !name.is_empty() {
            call.name = name.into();
        }
        match &fragment["function"]["arguments"] {
            Value::String(part) => append(&mut call.arguments, part),
            Value::Null => {}
            whole => call.arguments = whole.to_string().into(),
        }
        if !fragment["extra_content"].is_null() {
            call.extra_content = fragment["extra_content"].clone();
        }
    }

    /// OpenRouter streams each reasoning block in fragments, and wants it back whole.
    fn add_detail(&mut self, fragment: &Value) {
        let Some(fields) = fragment.as_object() else { return };
        let same_block = |last: &&mut Value| {
            last["type"] == fragment["type"] && last["index"] == fragment["index"] && last.get("data").is_none()
        };
        let Some(last) = self.details.last_mut().filter(same_block) else { return self.details.push(fragment.clone()) };
        for (name, value) in fields {
            match (name.as_str(), value) {
                ("text" | "summary", Value::String(part)) => append(&mut last[name], part),
                (_, Value::Null) => {}
                _ => last[name] = value.clone(),
            }
        }
    }
}

impl Decoder for ChatDecoder {
    fn event(&mut self, event: &Value, on_delta: OnDelta) -> Result<bool, ModelError> {
        if event == "[DONE]" {
            let has_content = !self.message.is_empty() || !self.calls.is_empty();
            self.finish = self.finish.take().or_else(|| has_content.then(String::new));
            return Ok(true);
        }
        let counted = total(&event["usage"], &["prompt_tokens", "completion_tokens"]);
        self.tokens = self.tokens.max(counted).max(total(&event["usage"], &["total_tokens"]));
        let choice = &event["choices"][0];
        let delta = choice.get("delta").unwrap_or(&choice["message"]);
        let parts = list(&delta["content"]).iter().map(|part| &part["text"]);
        for fragment in parts.chain([&delta["content"], &delta["refusal"]]).filter_map(Value::as_str) {
            self.add_text("content", fragment);
            on_delta(Delta::Text(fragment));
        }
        for field in ["reasoning_content", "reasoning"] {
            if let Some(fragment) = delta[field].as_str() {
                self.add_text(field, fragment);
                on_delta(Delta::Reasoning(fragment));
            }
        }
        list(&delta["reasoning_details"]).iter().for_each(|fragment| self.add_detail(fragment));
        for fragment in list(&delta["tool_calls"]) {
            self.add_call(fragment);
            if self.calls.len() > MAX_PARTS {
                return Err(ModelError::new(Fault::Garbled, "it has too many tool calls"));
            }
        }
        match text(&choice["finish_reason"]) {
            "" => {}
            "error" => return Err(ModelError::from_event(choice)),
            reason if reason.contains("MALFORMED_FUNCTION_CALL") => return Err(ModelError::new(Fault::BadCall, "")),
            reason => self.finish = Some(reason.into()),
        }
        Ok(false)
    }

    fn whole(&mut self, body: &Value, on_delta: OnDelta) -> Result<(), ModelError> {
        self.event(body, on_delta)?;
        self.event(&"[DONE]".into(), on_delta).map(drop)
    }

    fn finish(self: Box<Self>) -> Option<Reply> {
        let stop = match self.finish?.as_str() {
            "length" => Stop::CutOff,
            "content_filter" => Stop::Refused,
            _ => Stop::Finished,
        };
        let mut raw = json!({ "role": "assistant", "content": "" });
        raw.as_object_mut()?.extend(self.message);
        let (mut calls, mut replayed) = (Vec::new(), Vec::new());
        for mut partial in self.calls {
            let call = ToolCall::native(&mut partial.id, &mut partial.name, &partial.arguments, &calls);
            let function = json!({ "name": partial.name, "arguments": call.replayed_arguments().to_string() });
            let mut sent = json!({ "id": partial.id, "type": "function", "function": function });
            if !partial.extra_content.is_null() {
                sent["extra_content"] = partial.extra_content;
            }
            replayed.push(sent);
            calls.push(call);
        }
        for (field, items) in [("tool_calls", replayed), ("reasoning_details", self.details)] {
            if !items.is_empty() {
                raw[field] = items.into();
            }
        }
        Some(Reply { text: text(&raw["content"]).into(), raw, calls, stop, tokens: self.tokens })
    }
}

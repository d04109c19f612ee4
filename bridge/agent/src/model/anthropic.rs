//! Anthropic Messages.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    Delta, Entry, Fault, Listing, Model, ModelError, Prompt, Reply, Stop, ToolCall,
    stream::{Decoder, MAX_PARTS, OnDelta},
    transcript::{ToolResult, append, list, text, total},
};

const COUNTS: [&str; 4] = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];

pub(super) fn body(model: &Model, prompt: &Prompt) -> Value {
    let result_block = |result: &ToolResult| json!({ "type": "tool_result", "tool_use_id": result.id, "content": result.output, "is_error": result.is_error });
    let mut messages: Vec<(&str, Vec<Value>)> = Vec::new();
    for entry in prompt.entries {
        let (role, blocks) = match entry {
            Entry::User(words) => ("user", vec![json!({ "type": "text", "text": words })]),
            Entry::Image(png) if model.takes_images() => {
                let source = json!({ "type": "base64", "media_type": "image/png", "data": png });
                ("user", vec![json!({ "type": "image", "source": source })])
            }
            Entry::Image(_) => continue,
            Entry::Said(words) => ("assistant", vec![json!({ "type": "text", "text": words })]),
            Entry::Assistant(raw) => ("assistant", list(raw).to_vec()),
            Entry::Results(results) => ("user", results.iter().map(result_block).collect()),
        };
        match messages.last_mut().filter(|(last, _)| *last == role) {
            Some((_, earlier)) => earlier.extend(blocks),
            None => messages.push((role, blocks)),
        }
    }
    let config = &model.server.config;
    let cached = json!({ "type": "ephemeral" });
    // One marker keeps the tools and the system prompt between turns; the other follows the transcript.
    let mut body = json!({
        "system": [{ "type": "text", "text": prompt.system, "cache_control": cached }],
        "messages": messages.iter().map(|(role, content)| json!({ "role": role, "content": content })).collect::<Value>(),
        "max_tokens": model.max_output_tokens(),
        "cache_control": cached,
    });
    if config.thinking {
        body["thinking"] = json!({ "type": "adaptive", "display": "summarized" });
    }
    if let Some(effort) = &config.effort {
        body["output_config"] = json!({ "effort": effort });
    }
    if !prompt.tools.is_empty() {
        let describe = |tool: &Listing| json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters() });
        body["tools"] = prompt.tools.iter().map(describe).collect();
    }
    body
}

#[derive(Default)]
pub(super) struct AnthropicDecoder {
    /// Each is an object. A call's streamed `input` is a string until the end.
    blocks: BTreeMap<u64, Value>,
    usage: Value,
    stop: Option<Stop>,
}

impl AnthropicDecoder {
    fn start_block(&mut self, index: u64, block: &Value) -> Result<(), ModelError> {
        if !block.is_object() || self.blocks.len() == MAX_PARTS {
            return Err(ModelError::new(Fault::Garbled, "a content block is invalid"));
        }
        self.blocks.insert(index, block.clone());
        Ok(())
    }

    /// Counts are cumulative, and a later event may leave some out.
    fn count(&mut self, usage: &Value) {
        for field in COUNTS.into_iter().filter(|field| usage[field].is_u64()) {
            self.usage[field] = usage[field].clone();
        }
    }

    fn stop_for(&mut self, reason: &Value) {
        self.stop = match text(reason) {
            "" => self.stop,
            "max_tokens" | "model_context_window_exceeded" => Some(Stop::CutOff),
            "refusal" => Some(Stop::Refused),
            _ => Some(Stop::Finished),
        };
    }
}

impl Decoder for AnthropicDecoder {
    fn event(&mut self, event: &Value, on_delta: OnDelta) -> Result<bool, ModelError> {
        let (index, delta) = (event["index"].as_u64().unwrap_or_default(), &event["delta"]);
        match text(&event["type"]) {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" => self.start_block(index, &event["content_block"])?,
            "content_block_delta" => {
                let (from, to) = match text(&delta["type"]) {
                    "text_delta" => ("text", "text"),
                    "thinking_delta" => ("thinking", "thinking"),
                    "signature_delta" => ("signature", "signature"),
                    "input_json_delta" => ("partial_json", "input"),
                    _ => return Ok(false),
                };
                let fragment = text(&delta[from]);
                let block = self.blocks.get_mut(&index);
                append(
                    &mut block.ok_or_else(|| ModelError::new(Fault::Garbled, "a delta has no block"))?[to],
                    fragment,
                );
                match to {
                    "text" => on_delta(Delta::Text(fragment)),
                    "thinking" => on_delta(Delta::Reasoning(fragment)),
                    _ => {}
                }
            }
            "message_delta" => {
                self.count(&event["usage"]);
                self.stop_for(&delta["stop_reason"]);
            }
            "message_stop" => return Ok(true),
            _ => {}
        }
        Ok(false)
    }

    fn whole(&mut self, message: &Value, _: OnDelta) -> Result<(), ModelError> {
        self.count(&message["usage"]);
        self.stop_for(&message["stop_reason"]);
        (0..).zip(list(&message["content"])).try_for_each(|(index, block)| self.start_block(index, block))
    }

    fn finish(self: Box<Self>) -> Option<Reply> {
        let mut reply = Reply { stop: self.stop?, tokens: total(&self.usage, &COUNTS), ..Reply::default() };
        let mut blocks: Vec<Value> = self.blocks.into_values().collect();
        // The API sends blank text blocks, and refuses to get them back.
        blocks.retain(|block| block["type"] != "text" || !text(&block["text"]).trim().is_empty());
        for block in &mut blocks {
            if block["type"] == "tool_use" {
                let (mut id, mut name) = (block["id"].take(), block["name"].take());
                let call = ToolCall::native(&mut id, &mut name, &block["input"], &reply.calls);
                (block["id"], block["name"], block["input"]) = (id, name, call.replayed_arguments());
                reply.calls.push(call);
            } else if block["type"] == "text" {
                reply.text.push_str(text(&block["text"]));
            }
        }
        Some(Reply { raw: blocks.into(), ..reply })
    }
}

//! OpenAI Responses, with nothing stored at the provider.

use serde_json::{Value, json};

use super::{
    Delta, Entry, Fault, Listing, Model, ModelError, Prompt, Reply, Stop, ToolCall,
    stream::{Decoder, MAX_PARTS, OnDelta},
    transcript::{data_url, list, text, total},
};

pub(super) fn body(model: &Model, prompt: &Prompt) -> Value {
    let mut input = Vec::new();
    for entry in prompt.entries {
        match entry {
            Entry::User(words) => input.push(json!({ "role": "user", "content": words })),
            Entry::Image(png) if model.takes_images() => {
                let image = json!({ "type": "input_image", "image_url": data_url(png), "detail": "auto" });
                input.push(json!({ "role": "user", "content": [image] }));
            }
            Entry::Image(_) => {}
            Entry::Said(words) => input.push(json!({ "role": "assistant", "content": words })),
            Entry::Assistant(raw) => input.extend_from_slice(list(raw)),
            Entry::Results(results) => input.extend(results.iter().map(
                |result| json!({ "type": "function_call_output", "call_id": result.id, "output": result.output }),
            )),
        }
    }
    let config = &model.server.config;
    let mut body = json!({
        "instructions": prompt.system,
        "input": input,
        "store": false,
        "include": ["reasoning.encrypted_content"],
        "max_output_tokens": model.max_output_tokens(),
    });
    if let Some(effort) = &config.effort {
        body["reasoning"]["effort"] = effort.as_str().into();
    }
    if config.thinking {
        body["reasoning"]["summary"] = "auto".into();
    }
    if !prompt.tools.is_empty() {
        // Strict mode, the default, has no optional arguments.
        let describe = |tool: &Listing| {
            json!({
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters(),
                "strict": false,
            })
        };
        body["tools"] = prompt.tools.iter().map(describe).collect();
    }
    body
}

#[derive(Default)]
pub(super) struct ResponsesDecoder {
    items: Vec<Value>,
    stop: Option<Stop>,
    tokens: u64,
}

impl Decoder for ResponsesDecoder {
    fn event(&mut self, event: &Value, on_delta: OnDelta) -> Result<bool, ModelError> {
        match text(&event["type"]).trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => on_delta(Delta::Text(text(&event["delta"]))),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                on_delta(Delta::Reasoning(text(&event["delta"])))
            }
            "output_item.done" => self.items.push(event["item"].clone()),
            "failed" => return Err(ModelError::from_event(&json!({ "error": event["response"]["error"] }))),
            "completed" | "incomplete" => self.whole(&event["response"], on_delta)?,
            _ => {}
        }
        Ok(self.stop.is_some())
    }

    fn whole(&mut self, response: &Value, _: OnDelta) -> Result<(), ModelError> {
        if !list(&response["output"]).is_empty() {
            self.items = list(&response["output"]).to_vec();
        }
        if self.items.len() > MAX_PARTS {
            return Err(ModelError::new(Fault::Garbled, "it has too many parts"));
        }
        self.tokens = total(&response["usage"], &["input_tokens", "output_tokens"]);
        self.stop = match (text(&response["status"]), text(&response["incomplete_details"]["reason"])) {
            (_, "content_filter") => Some(Stop::Refused),
            ("incomplete", _) => Some(Stop::CutOff),
            ("", _) if self.items.is_empty() => None,
            _ => Some(Stop::Finished),
        };
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Option<Reply> {
        let mut reply = Reply { stop: self.stop?, tokens: self.tokens, ..Reply::default() };
        self.items.retain(Value::is_object);
        for item in &mut self.items {
            if item["type"] == "function_call" {
                let (mut id, mut name) = (item["call_id"].take(), item["name"].take());
                let call = ToolCall::native(&mut id, &mut name, &item["arguments"], &reply.calls);
                (item["call_id"], item["name"]) = (id, name);
                item["arguments"] = call.replayed_arguments().to_string().into();
                reply.calls.push(call);
            } else if item["type"] == "message" {
                if !reply.text.is_empty() {
                    reply.text.push('\n');
                }
                reply.text.extend(
                    list(&item["content"]).iter().map(|part| text(part.get("text").unwrap_or(&part["refusal"]))),
                );
            }
        }
        Some(Reply { raw: self.items.into(), ..reply })
    }
}

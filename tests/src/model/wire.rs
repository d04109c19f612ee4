//! A reply as the server-sent events of each API.

use serde_json::{Value, json};

use super::{Api, Reply, Request, reply::End};

pub(super) fn call_id(number: usize, index: usize) -> String {
    format!("call_{number}_{index}")
}

pub(super) fn signature(number: usize) -> String {
    format!("signed-{number}")
}

pub(super) fn error(api: Api, message: &str) -> Value {
    match api {
        Api::Anthropic => json!({ "type": "error", "error": { "type": "api_error", "message": message } }),
        Api::Chat | Api::Responses => json!({ "error": { "message": message, "type": "error", "code": null } }),
    }
}

pub(super) fn events(request: &Request, reply: &Reply, number: usize) -> Vec<String> {
    let usage = reply.usage.unwrap_or((request.bytes / 4, 20));
    let (mut events, last) = match request.api {
        Api::Chat => chat(request, reply, number, usage),
        Api::Responses => responses(request, reply, number, usage),
        Api::Anthropic => anthropic(reply, number, usage),
    };
    match (reply.end, request.api) {
        (End::Complete | End::CutOff, _) => events.extend(last),
        (End::Broken, _) => {}
        (End::Overloaded, Api::Responses) => {
            events.push(json!({ "type": "error", "code": "server_error", "message": "Overloaded" }));
        }
        (End::Overloaded, api) => events.push(error(api, "Overloaded")),
    }
    let frame = |event: &Value| match (event.as_str(), event["type"].as_str()) {
        (Some(marker), _) => format!("data: {marker}\n\n"),
        (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        _ => format!("data: {event}\n\n"),
    };
    [": keep-alive\n\n".to_owned()].into_iter().chain(events.iter().map(frame)).collect()
}

/// A few fragments, as a stream delivers text.
fn pieces(text: &str) -> Vec<String> {
    let chars: Vec<char> = text.chars().collect();
    chars.chunks((chars.len() / 6).max(4)).map(String::from_iter).collect()
}

/// The body of the stream, and the events that end it.
type Stream = (Vec<Value>, Vec<Value>);

fn chat(request: &Request, reply: &Reply, number: usize, (input, output): (usize, usize)) -> Stream {
    let mut deltas = vec![json!({ "role": "assistant", "content": null })];
    let thinking = pieces(reply.thinking.as_deref().unwrap_or_default());
    deltas.extend(thinking.iter().map(|piece| json!({ "reasoning_content": piece })));
    deltas.extend(pieces(&reply.text).iter().map(|piece| json!({ "content": piece })));
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let function = json!({ "name": name, "arguments": "" });
        let mut call =
            json!({ "index": index, "id": call_id(number, index), "type": "function", "function": function });
        if reply.thinking.is_some() && index == 0 {
            call["extra_content"] = json!({ "google": { "thought_signature": signature(number) } });
        }
        deltas.push(json!({ "tool_calls": [call] }));
        let fragment = |piece| json!({ "tool_calls": [{ "index": index, "function": { "arguments": piece } }] });
        deltas.extend(pieces(arguments).into_iter().map(fragment));
    }
    let reason = match reply.end {
        End::CutOff => "length",
        _ if reply.calls.is_empty() => "stop",
        _ => "tool_calls",
    };
    let chunk = |delta, reason| json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }] });
    let mut last = vec![chunk(json!({}), Some(reason))];
    if request.body["stream_options"]["include_usage"] == true {
        last.push(json!({ "choices": [], "usage": { "prompt_tokens": input, "completion_tokens": output } }));
    }
    last.push("[DONE]".into());
    (deltas.into_iter().map(|delta| chunk(delta, None)).collect(), last)
}

fn responses(request: &Request, reply: &Reply, number: usize, (input, output): (usize, usize)) -> Stream {
    let mut items = Vec::new();
    if let Some(thinking) = &reply.thinking {
        let summary = json!([{ "type": "summary_text", "text": thinking }]);
        let mut item = json!({ "type": "reasoning", "id": format!("rs_{number}"), "summary": summary });
        if super::list(&request.body["include"]).contains(&json!("reasoning.encrypted_content")) {
            item["encrypted_content"] = signature(number).into();
        }
        items.push((item, "reasoning_summary_text", thinking));
    }
    if !reply.text.is_empty() {
        let content = json!([{ "type": "output_text", "text": reply.text, "annotations": [] }]);
        let item = json!({ "type": "message", "id": format!("msg_{number}"), "role": "assistant", "content": content });
        items.push((item, "output_text", &reply.text));
    }
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let id = call_id(number, index);
        let item = json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments });
        items.push((item, "function_call_arguments", arguments));
    }
    let mut events = vec![json!({ "type": "response.created", "response": { "output": [], "error": null } })];
    for (index, (item, kind, text)) in items.iter().enumerate() {
        let empty = json!({ "type": item["type"] });
        events.push(json!({ "type": "response.output_item.added", "output_index": index, "item": empty }));
        let delta = |piece| json!({ "type": format!("response.{kind}.delta"), "output_index": index, "delta": piece });
        events.extend(pieces(text).into_iter().map(delta));
        events.push(json!({ "type": "response.output_item.done", "output_index": index, "item": item }));
    }
    let cut_off = reply.end == End::CutOff;
    let status = if cut_off { "incomplete" } else { "completed" };
    let response = json!({
        "status": status,
        "error": null,
        "incomplete_details": cut_off.then(|| json!({ "reason": "max_output_tokens" })),
        "output": items.iter().map(|(item, ..)| item).collect::<Vec<_>>(),
        "usage": { "input_tokens": input, "output_tokens": output },
    });
    (events, vec![json!({ "type": format!("response.{status}"), "response": response })])
}

fn anthropic(reply: &Reply, number: usize, (input, output): (usize, usize)) -> Stream {
    let deltas = |kind: &str, field: &str, text: &str| -> Vec<Value> {
        pieces(text).iter().map(|piece| json!({ "type": kind, field: piece })).collect()
    };
    let mut blocks = Vec::new();
    if let Some(thinking) = &reply.thinking {
        let mut deltas = deltas("thinking_delta", "thinking", thinking);
        deltas.push(json!({ "type": "signature_delta", "signature": signature(number) }));
        blocks.push((json!({ "type": "thinking", "thinking": "", "signature": "" }), deltas));
    }
    if !reply.text.is_empty() {
        blocks.push((json!({ "type": "text", "text": "" }), deltas("text_delta", "text", &reply.text)));
    }
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let block = json!({ "type": "tool_use", "id": call_id(number, index), "name": name, "input": {} });
        blocks.push((block, deltas("input_json_delta", "partial_json", arguments)));
    }
    let usage = json!({ "input_tokens": input - input / 2, "cache_read_input_tokens": input / 2, "output_tokens": 1 });
    let mut events = vec![json!({ "type": "message_start", "message": { "usage": usage } }), json!({ "type": "ping" })];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        events.extend(
            deltas.iter().map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta })),
        );
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let reason = match reply.end {
        End::CutOff => "max_tokens",
        _ if reply.calls.is_empty() => "end_turn",
        _ => "tool_use",
    };
    let usage = json!({ "input_tokens": null, "output_tokens": output });
    let delta = json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": usage });
    (events, vec![delta, json!({ "type": "message_stop" })])
}

//! The stream and text parsers, on recorded, odd and random input.

use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::{
    text_calls::{Written, without_thoughts},
    *,
};

const LLAMA: [(Api, &str); 2] = [
    (Api::Chat, include_str!("recorded/llama-chat.sse")),
    (Api::Anthropic, include_str!("recorded/llama-messages.sse")),
];

fn decode(api: Api, body: &[u8], chunk: usize) -> Result<Reply, ModelError> {
    let chunks = futures::stream::iter(body.chunks(chunk).map(|chunk| Ok(Bytes::copy_from_slice(chunk))));
    futures::executor::block_on(stream::read(api, chunks, &|_| {}))
}

fn sse(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn chat(deltas: impl IntoIterator<Item = Value>) -> Reply {
    let body = sse(deltas.into_iter().map(|delta| json!({ "choices": [{ "delta": delta }] }))) + "data: [DONE]";
    decode(Api::Chat, body.as_bytes(), 7).unwrap()
}

fn calls(calls: &[ToolCall]) -> Value {
    calls.iter().map(|call| json!([call.name, call.arguments.clone().ok()])).collect()
}

#[test]
fn recorded_llama_streams_decode_at_any_chunk_size() {
    for (api, body) in LLAMA {
        for body in [body.to_owned(), format!("\u{feff}{}", body.replace('\n', "\r\n"))] {
            for chunk in [1, 2, 3, 50, 10_000] {
                let reply = decode(api, body.as_bytes(), chunk).unwrap();
                assert_eq!(calls(&reply.calls), json!([["follow_player", { "player": "Steve" }]]));
            }
        }
    }
}

#[test]
fn text_split_inside_a_character_arrives_whole_and_as_it_streams() {
    let delta = |text| json!({ "choices": [{ "delta": { "content": text } }] });
    let body = sse([delta("你好"), delta("😀")]) + "data: [DONE]\n\n";
    let seen = AtomicUsize::new(0);
    let bytes = futures::stream::iter(body.bytes().map(|byte| Ok(Bytes::from(vec![byte]))));
    let on_delta = |_: Delta| _ = seen.fetch_add(1, Ordering::Relaxed);
    assert_eq!(futures::executor::block_on(stream::read(Api::Chat, bytes, &on_delta)).unwrap().text, "你好😀");
    assert_eq!(seen.into_inner(), 2);
}

#[test]
fn calls_are_told_apart_without_indexes_or_ids() {
    let whole = |name, extra: Value| {
        let mut call = json!({ "function": { "name": name, "arguments": { "n": 1 } } });
        call.as_object_mut().unwrap().extend(extra.as_object().cloned().unwrap());
        json!({ "tool_calls": [call] })
    };
    for extra in [json!({}), json!({ "index": 0 }), json!({ "index": 0, "id": "same" })] {
        let reply = chat([whole("a", extra.clone()), whole("b", extra)]);
        assert_eq!(calls(&reply.calls), json!([["a", { "n": 1 }], ["b", { "n": 1 }]]));
        assert_ne!(reply.raw["tool_calls"][0]["id"], reply.raw["tool_calls"][1]["id"]);
    }
    let part = |index, name: Option<&str>, text| json!({ "tool_calls": [{ "index": index, "function": { "name": name, "arguments": text } }] });
    let interleaved =
        chat([part(0, Some("a"), "{\"n\""), part(1, Some("b"), "{"), part(0, None, ":1}"), part(1, None, "}")]);
    assert_eq!(calls(&interleaved.calls), json!([["a", { "n": 1 }], ["b", {}]]));
}

#[test]
fn reasoning_details_are_put_back_together() {
    let detail = |detail| json!({ "reasoning_details": [detail] });
    let reply = chat([
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "Dig " })),
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "down", "signature": "s" })),
        detail(json!({ "type": "reasoning.encrypted", "index": 0, "data": "x" })),
        json!({ "content": "OK" }),
    ]);
    assert_eq!(
        reply.raw["reasoning_details"],
        json!([
            { "type": "reasoning.text", "index": 0, "text": "Dig down", "signature": "s" },
            { "type": "reasoning.encrypted", "index": 0, "data": "x" },
        ])
    );
    assert!(reply.raw.get("reasoning_content").is_none(), "some providers refuse the field");
}

#[test]
fn a_server_that_does_not_stream_is_understood() {
    let part = json!({ "type": "text", "text": "Hi" });
    for (api, body) in [
        (Api::Chat, json!({ "choices": [{ "message": { "content": "Hi" }, "finish_reason": "stop" }] })),
        (Api::Responses, json!({ "status": "completed", "output": [{ "type": "message", "content": [part] }] })),
        (Api::Anthropic, json!({ "content": [part], "stop_reason": "a_new_reason" })),
    ] {
        assert_eq!(decode(api, body.to_string().as_bytes(), 5).unwrap().text, "Hi");
    }
}

#[test]
fn redacted_thinking_is_kept_and_blank_text_is_not() {
    let redacted = json!({ "type": "redacted_thinking", "data": "x" });
    let call = json!({ "type": "tool_use", "id": "1", "name": "status", "input": {} });
    let body = json!({ "content": [redacted, { "type": "text", "text": "\n" }, call], "stop_reason": "tool_use" });
    assert_eq!(decode(Api::Anthropic, body.to_string().as_bytes(), 64).unwrap().raw, json!([redacted, call]));
}

#[test]
fn an_endless_body_is_cut_off() {
    let endless = futures::stream::repeat_with(|| Ok(Bytes::from(vec![b'{'; 1 << 20])));
    let error = futures::executor::block_on(stream::read(Api::Chat, endless, &|_| {})).unwrap_err();
    assert!(error.to_string().contains("16 MiB"));
}

fn read_text(text: &str, text_mode: bool) -> Written {
    text_calls::read(&without_thoughts(text), &|name| ["go_to", "status"].contains(&name), text_mode)
}

#[test]
fn calls_written_as_text_are_found() {
    for text in [
        r#"{"name": "go_to", "arguments": {"target": "Sam"}}"#,
        r#"{"type": "function", "name": "go_to", "parameters": {"target": "Sam"}}"#,
        r#"[{"function": {"name": "go_to", "arguments": "{\"target\": \"Sam\"}"}}]"#,
        "```json\n{\"tool\": \"go_to\", \"args\": {\"target\": \"Sam\"}}\n```",
        "On my way. <tool_call>\n{\"name\": \"go_to\", \"arguments\": {\"target\": \"Sam\"}}\n</tool_call>",
        "Thought: walk\nAction: go_to {\"target\": \"Sam\"}\nObservation: done\nAction: status\nFinal: Here.",
        "**Action:** `go_to`\n**Action Input:** {\"target\": \"Sam\"}",
        "Action: go_to({\"target\": \"Sam\"})",
    ] {
        for text_mode in [false, true] {
            let Written::Calls(found) = read_text(text, text_mode) else { panic!("no call in {text}") };
            assert_eq!(calls(&found), json!([["go_to", { "target": "Sam" }]]), "{text}");
        }
    }
}

#[test]
fn words_are_not_taken_for_calls() {
    for (text, answer) in [
        ("<think>attack Sam?</think>Hi", "Hi"),
        ("attack Sam?</think>\nHi", "Hi"),
        ("Hi<think>{\"name\": \"status\"}", "Hi"),
        ("Thought: greet\nFinal: Hi", "Hi"),
    ] {
        assert_eq!(read_text(text, false), Written::Answer(answer.into()));
    }
    for text in [
        r#"{"name": "Sam"}"#,
        r#"Send {"name": "status"} to ask."#,
        "Action: dig a moat",
        "[1, 2]",
        "Observation: it rains",
    ] {
        assert_eq!(read_text(text, false), Written::Answer(text.into()));
    }
    for text in ["Thought: hmm", "<tool_call>{\"name\":", r#"{"name": "go_to", "arguments": {"target": "#] {
        assert!(matches!(read_text(text, true), Written::Malformed(_)), "{text}");
    }
}

/// JSON of any shape, made of the words that the decoders look for.
fn tricky_json() -> impl Strategy<Value = Value> {
    let words = |words: &'static str| select(words.split(' ').collect::<Vec<_>>());
    let key = words("type index id name text content arguments input call_id function data signature partial_json");
    let word = words("text tool_use function_call message text_delta input_json_delta signature_delta {} { 汉 a.b ");
    let leaf =
        prop_oneof![word.prop_map(Value::from), select(vec![json!(null), json!(0), json!(u64::MAX), json!(true)])];
    leaf.prop_recursive(3, 24, 5, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            3 => prop::collection::vec((key.clone(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

fn tricky_text() -> impl Strategy<Value = String> {
    let pieces = "Action:|Action Input:|Thought:|Final:|Observation:|\n|go_to|status| |{|}|[|]|\"name\":\"go_to\"|,|\"arguments\":|\
                  {}|```|<tool_call>|</tool_call>|<think>|</think>|(|**|汉|：";
    let piece =
        prop_oneof![8 => select(pieces.split('|').collect::<Vec<_>>()).prop_map(String::from), 1 => "(?s).{0,8}"];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn events_of_any_shape_give_calls_that_can_be_sent_back(parts in prop::collection::vec(tricky_json(), 0..6)) {
        let each = |wrap: &dyn Fn(&Value) -> Value| sse(parts.iter().map(wrap));
        let chat = each(&|part| json!({
            "usage": { "prompt_tokens": part, "completion_tokens": part },
            "choices": [{ "delta": { "content": part, "tool_calls": [part], "reasoning_details": [part] } }],
        })) + "data: [DONE]\n\n";
        let responses = each(&|part| json!({ "type": "response.output_item.done", "item": part }))
            + &sse([json!({ "type": "response.completed", "response": { "status": "completed" } })]);
        let anthropic = each(&|part| json!({ "type": "content_block_start", "index": part["index"], "content_block": part }))
            + &each(&|part| json!({ "type": "content_block_delta", "index": 0, "delta": part }))
            + &sse([json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": parts.first() })]);
        for (api, body) in [(Api::Chat, chat), (Api::Responses, responses), (Api::Anthropic, anthropic)] {
            let calls = decode(api, body.as_bytes(), 4096).map(|reply| reply.calls).unwrap_or_default();
            for (index, call) in calls.iter().enumerate() {
                prop_assert!(!call.name.is_empty() && call.name.is_ascii() && call.replayed_arguments().is_object());
                prop_assert!(call.id.is_some() && calls[..index].iter().all(|earlier| earlier.id != call.id));
            }
        }
    }

    #[test]
    fn a_damaged_stream_reads_the_same_in_any_chunks(
        (api, body) in select(&LLAMA[..]),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..4),
        chunk in 8..200_usize,
    ) {
        let mut body = body.as_bytes().to_vec();
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut body) = *byte);
        let outcome = |chunk| decode(api, &body, chunk).ok().map(|reply| calls(&reply.calls));
        prop_assert_eq!(outcome(chunk), outcome(body.len()));
    }

    #[test]
    fn a_stream_that_ends_early_never_gives_half_a_call((api, body) in select(&LLAMA[..]), end: prop::sample::Index) {
        if let Ok(reply) = decode(api, &body.as_bytes()[..end.index(body.len())], 100) {
            prop_assert_eq!(calls(&reply.calls), json!([["follow_player", { "player": "Steve" }]]));
        }
    }

    #[test]
    fn any_text_is_an_answer_or_whole_calls(text in tricky_text(), text_mode: bool) {
        match read_text(&text, text_mode) {
            Written::Answer(answer) => prop_assert!(!answer.contains("<think>") && !answer.contains("</think>")),
            Written::Calls(calls) => prop_assert!(!calls.is_empty() && calls.iter().all(|call| call.replayed_arguments().is_object())),
            Written::Malformed(problem) => prop_assert!(!problem.is_empty()),
        }
    }
}

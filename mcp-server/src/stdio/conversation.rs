//! What the relay remembers of a conversation, to carry it over to a new resident.

use rmcp::model::ErrorCode;
use serde_json::{Value, json};

/// Begins the ids of replayed requests, whose answers the client must not see.
const REPLAY: &str = "echo-loop-replay-";

#[derive(Default)]
pub(super) struct Conversation {
    /// Requests that await an answer.
    open: Vec<Value>,
    /// The accepted messages that set up the session.
    standing: Vec<Value>,
}

pub(super) fn failure(id: &Value, code: ErrorCode, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code.0, "message": message } })
}

/// A line's message, `None` for a blank line, or the error to answer it with.
pub(super) fn parse(line: &[u8]) -> Result<Option<Value>, Value> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    let message: Value = serde_json::from_slice(line)
        .map_err(|error| failure(&Value::Null, ErrorCode::PARSE_ERROR, &format!("The line is not JSON: {error}.")))?;
    let id = message.get("id").filter(|id| id.is_string() || id.is_i64());
    let is_call = message["method"].is_string() && (id.is_some() || message.get("id").is_none());
    let is_answer = message.get("result").or(message.get("error")).is_some();
    if message["jsonrpc"] != "2.0" || !(is_call || is_answer) {
        let problem = "Send one JSON-RPC 2.0 message on each line, with a method. Batches are not supported.";
        return Err(failure(id.unwrap_or(&Value::Null), ErrorCode::INVALID_REQUEST, problem));
    }
    Ok(Some(message))
}

pub(super) fn request_id(message: &Value) -> Option<&Value> {
    message.get("method").and(message.get("id"))
}

impl Conversation {
    pub(super) fn sent(&mut self, message: Value) {
        if request_id(&message).is_some() {
            self.open.push(message);
        } else if message["method"] == "notifications/cancelled" {
            self.open.retain(|request| request["id"] != message["params"]["requestId"]);
        }
    }

    /// Returns whether the client should see the message.
    pub(super) fn received(&mut self, message: &Value) -> bool {
        let Some(id) = message.get("id").filter(|_| message.get("method").is_none()) else { return true };
        let Some(index) = self.open.iter().position(|request| request["id"] == *id) else {
            return !id.as_str().is_some_and(|id| id.starts_with(REPLAY));
        };
        let request = self.open.remove(index);
        if message.get("result").is_some() {
            self.note_accepted(request);
        }
        true
    }

    fn note_accepted(&mut self, request: Value) {
        let (method, uri) = (request["method"].as_str().unwrap_or_default(), &request["params"]["uri"]);
        match method {
            "initialize" => self.standing = vec![json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })],
            "logging/setLevel" => self.standing.retain(|earlier| earlier["method"] != method),
            "resources/subscribe" | "resources/unsubscribe" => {
                self.standing.retain(|earlier| earlier["params"]["uri"] != *uri)
            }
            _ => return,
        }
        match method {
            "initialize" => self.standing.insert(0, request),
            "resources/unsubscribe" => {}
            _ => self.standing.push(request),
        }
    }

    /// The messages that bring a new resident to where the old one was.
    pub(super) fn replay(&self) -> Vec<Value> {
        let mut messages = self.standing.clone();
        for (i, id) in messages.iter_mut().filter_map(|message| message.get_mut("id")).enumerate() {
            *id = format!("{REPLAY}{i}").into();
        }
        messages
    }

    /// The ids of the requests that will never be answered.
    pub(super) fn abandon(&mut self) -> Vec<Value> {
        self.open.drain(..).map(|mut request| request["id"].take()).collect()
    }

    /// A subscription is answered only when it ends.
    pub(super) fn awaits_answers(&self) -> bool {
        self.open.iter().any(|request| request["method"] != "subscriptions/listen")
    }
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;

    #[test]
    fn a_new_resident_gets_the_handshake_and_the_live_subscriptions() {
        let mut conversation = Conversation::default();
        let accepted = [
            ("initialize", json!({})),
            ("resources/subscribe", json!({ "uri": "a" })),
            ("resources/subscribe", json!({ "uri": "b" })),
            ("resources/unsubscribe", json!({ "uri": "a" })),
            ("tools/call", json!({ "name": "say" })),
        ];
        for (method, params) in accepted {
            conversation.sent(json!({ "id": 1, "method": method, "params": params }));
            assert!(conversation.received(&json!({ "id": 1, "result": {} })));
        }
        let replay = conversation.replay();
        let methods: Vec<_> = replay.iter().map(|message| &message["method"]).collect();
        assert_eq!(methods, ["initialize", "notifications/initialized", "resources/subscribe"]);
        assert_eq!(replay[2]["params"]["uri"], "b");
        assert!(!conversation.received(&json!({ "id": replay[0]["id"], "result": {} })));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_line_is_passed_on_or_refused_in_json_rpc(
            line in r#"\PC{0,20}|\[?\{("jsonrpc":"2\.0",)?("id":(1|null|1\.5|"a"|\[\]),)?"(method|result|x)":("ping"|7|\{\})\}\]?"#
        ) {
            let mut conversation = Conversation::default();
            match parse(line.as_bytes()) {
                Ok(Some(message)) => {
                    let is_request = request_id(&message).is_some();
                    conversation.sent(message);
                    prop_assert_eq!(conversation.abandon().len(), usize::from(is_request));
                }
                Ok(None) => prop_assert_eq!(line.trim_start_matches('\u{feff}').trim(), ""),
                Err(refusal) => prop_assert!(refusal["jsonrpc"] == "2.0" && refusal["error"]["code"].is_i64()),
            }
        }
    }
}

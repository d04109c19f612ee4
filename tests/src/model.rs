//! A model server that follows a script. It speaks chat completions, Responses and Anthropic
//! Messages, and refuses the requests that the real ones refuse.

mod reply;
mod rules;
mod wire;

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{Arc, Mutex},
    time::Instant,
};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures::StreamExt;
pub use reply::Reply;
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinHandle};

use self::reply::Kind;
use crate::app::eventually;

const NAME: &str = "scripted";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Chat,
    Responses,
    Anthropic,
}

/// A request as it arrived.
#[derive(Clone, Debug)]
pub struct Request {
    pub api: Api,
    pub body: Value,
    pub bytes: usize,
    pub time: Instant,
    pub headers: HeaderMap,
}

impl Request {
    /// Whether any string in the request contains `text`.
    pub fn contains(&self, text: &str) -> bool {
        strings(&self.body).contains(text)
    }

    pub fn messages(&self) -> &[Value] {
        list(&self.body[if self.api == Api::Responses { "input" } else { "messages" }])
    }

    /// Every string in the newest message, one a line.
    pub fn last_message(&self) -> String {
        self.messages().last().map(strings).unwrap_or_default()
    }

    /// The text of each tool result, oldest first.
    pub fn tool_results(&self) -> Vec<String> {
        self.messages().iter().flat_map(results_in).collect()
    }

    /// Whether the newest message carries a tool's result.
    pub fn follows_tools(&self) -> bool {
        self.messages().last().is_some_and(|message| !results_in(message).is_empty())
    }

    pub fn tool_names(&self) -> Vec<&str> {
        let tools = list(&self.body["tools"]).iter();
        tools.filter_map(|tool| tool.get("function").unwrap_or(tool)["name"].as_str()).collect()
    }
}

fn results_in(message: &Value) -> Vec<String> {
    if message["role"] == "tool" {
        vec![strings(&message["content"])]
    } else if message["type"] == "function_call_output" {
        vec![strings(&message["output"])]
    } else {
        let results = list(&message["content"]).iter().filter(|block| block["type"] == "tool_result");
        results.map(|block| strings(&block["content"])).collect()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(strings).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.values().map(strings).collect::<Vec<_>>().join("\n"),
        _ => String::new(),
    }
}

type Responder = Box<dyn FnMut(&Request) -> Reply + Send>;

#[derive(Default)]
struct Script {
    replies: VecDeque<Reply>,
    cued: Vec<(String, VecDeque<Reply>)>,
    otherwise: Option<Responder>,
    requests: Vec<Request>,
    issued: rules::Issued,
    refusals: Vec<String>,
}

impl Script {
    fn next(&mut self, request: &Request) -> Reply {
        let last = request.last_message();
        let mut cued = self.cued.iter_mut().filter(|(cue, _)| last.contains(cue.as_str()));
        cued.find_map(|(_, replies)| replies.pop_front())
            .or_else(|| self.replies.pop_front())
            .or_else(|| Some(self.otherwise.as_mut()?(request)))
            .unwrap_or_else(|| Reply::text("OK."))
    }
}

/// Stops on drop, and then fails the test if it had to refuse a request.
pub struct ScriptedModel {
    url: String,
    script: Arc<Mutex<Script>>,
    server: JoinHandle<()>,
}

impl ScriptedModel {
    pub async fn start(replies: impl IntoIterator<Item = Reply>) -> Self {
        let script = Arc::new(Mutex::new(Script { replies: replies.into_iter().collect(), ..Script::default() }));
        let route = |api| post(move |State(script), headers, body| answer(api, script, headers, body));
        let router = Router::new()
            .route("/v1/chat/completions", route(Api::Chat))
            .route("/v1/responses", route(Api::Responses))
            .route("/v1/messages", route(Api::Anthropic))
            .route("/v1/models", get(async || Json(json!({ "data": [{ "id": NAME }] }))))
            .with_state(script.clone());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let listener = axum::serve::ListenerExt::tap_io(listener, |socket| _ = socket.set_nodelay(true));
        Self { url, script, server: tokio::spawn(async { axum::serve(listener, router).await.unwrap() }) }
    }

    /// With its `/v1`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What points the binary at this server.
    pub fn flags(&self) -> [&str; 4] {
        ["--llm-url", &self.url, "--llm-model", NAME]
    }

    pub fn push(&self, replies: impl IntoIterator<Item = Reply>) {
        self.script.lock().unwrap().replies.extend(replies);
    }

    /// Replies for the requests whose newest message contains `cue`. They come before the script.
    pub fn when(&self, cue: &str, replies: impl IntoIterator<Item = Reply>) {
        self.script.lock().unwrap().cued.push((cue.into(), replies.into_iter().collect()));
    }

    /// Answers once the script has run out.
    pub fn otherwise(&self, responder: impl FnMut(&Request) -> Reply + Send + 'static) {
        self.script.lock().unwrap().otherwise = Some(Box::new(responder));
    }

    pub fn requests(&self) -> Vec<Request> {
        self.script.lock().unwrap().requests.clone()
    }

    /// Waits for request number `count`, counted from 1.
    pub async fn wait_for(&self, count: usize) -> Request {
        let probe = async || self.script.lock().unwrap().requests.get(count - 1).cloned();
        eventually(&format!("model request {count}"), probe).await
    }

    /// Waits for a request that contains `text`.
    pub async fn request_with(&self, text: &str) -> Request {
        let probe = async || self.script.lock().unwrap().requests.iter().find(|seen| seen.contains(text)).cloned();
        eventually(&format!("a model request with {text:?}"), probe).await
    }

    /// Why requests were refused. Taking them lets the test pass.
    pub fn take_refusals(&self) -> Vec<String> {
        std::mem::take(&mut self.script.lock().unwrap().refusals)
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.server.abort();
        if !std::thread::panicking() {
            let refusals = self.take_refusals();
            assert!(refusals.is_empty(), "a real provider would have refused: {refusals:#?}");
        }
    }
}

async fn answer(api: Api, script: Arc<Mutex<Script>>, headers: HeaderMap, body: Bytes) -> Response {
    let time = Instant::now();
    let request =
        Request { api, bytes: body.len(), body: serde_json::from_slice(&body).unwrap_or_default(), time, headers };
    let (reply, events) = {
        let mut script = script.lock().unwrap();
        script.requests.push(request.clone());
        if let Err(problem) = rules::check(&request, &script.issued) {
            script.refusals.push(problem.clone());
            return (StatusCode::BAD_REQUEST, Json(wire::error(api, &problem))).into_response();
        }
        let (reply, number) = (script.next(&request), script.requests.len());
        script.issued.note(&request, &reply, number);
        let events = wire::events(&request, &reply, number);
        (reply, events)
    };
    tokio::time::sleep(reply.delay).await;
    let mut response = match reply.kind {
        Kind::Hang => std::future::pending().await,
        Kind::Status(status, message) => {
            (StatusCode::from_u16(status).unwrap(), Json(wire::error(api, &message))).into_response()
        }
        Kind::Error(status, body) => (StatusCode::from_u16(status).unwrap(), Json(body)).into_response(),
        Kind::Raw(bytes) => ([("content-type", "text/event-stream")], bytes).into_response(),
        Kind::Message => {
            let pause = reply.pause;
            let chunks = futures::stream::iter(events).then(move |event| async move {
                if !pause.is_zero() {
                    tokio::time::sleep(pause).await;
                }
                Ok::<_, Infallible>(event)
            });
            ([("content-type", "text/event-stream")], Body::from_stream(chunks)).into_response()
        }
    };
    for (name, value) in reply.headers {
        response.headers_mut().insert(name, value.parse().unwrap());
    }
    response
}

//! A model behind one of three HTTP APIs.

mod anthropic;
mod chat;
mod check;
mod config;
mod context;
mod discover;
mod error;
mod listing;
mod responses;
mod stream;
#[cfg(test)]
mod tests;
pub(crate) mod text_calls;
mod transcript;
mod trial;

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use bytes::Bytes;
pub use config::{Api, ModelConfig, ToolCalls};
pub use discover::provider_names;
use echo_tools::is_public_host;
pub(crate) use error::{Fault, ModelError};
use futures::{Stream, TryStreamExt};
pub(crate) use listing::{ANSWER, FILLER, Listing};
use parking_lot::Mutex;
use reqwest::{Method, Response};
use serde_json::{Value, json};
use tokio::sync::OnceCell;
pub(crate) use transcript::{Delta, Entry, Prompt, Reply, Stop, ToolCall, ToolResult, read_arguments};

use self::{config::Address, stream::OnDelta};
use crate::budget::Charge;

/// A rough measure, for where the server gives none.
pub(crate) const BYTES_PER_TOKEN: usize = 4;
/// A server that asks for a longer wait is not waited for.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Clones share one connection pool.
#[derive(Clone)]
pub struct Model {
    server: Arc<Server>,
    name: Arc<str>,
    learnt: Arc<Mutex<Learnt>>,
    /// Set once the server has been asked for the context size.
    measured: Arc<OnceCell<()>>,
}

/// What the server has shown about this model.
#[derive(Default)]
struct Learnt {
    has_no_tools: bool,
    /// Fields of ours that it refuses.
    refused: Vec<&'static str>,
    context_tokens: Option<u64>,
    /// That size is a plan's limit of tokens a minute, against which the longest reply counts too.
    is_rationed: bool,
    is_ollama: bool,
    refuses_images: bool,
}

/// Fields that a request can do without, each with the words in which servers refuse it.
const DISPENSABLE: [(&str, &str); 6] = [
    ("tool_choice", "tool_choice"),
    ("parallel_tool_calls", "parallel_tool_calls"),
    ("stream_options", "stream_options"),
    ("include", "encrypted content is not supported"),
    ("cache_control", "cache_control"),
    ("max_tokens", "max_completion_tokens"),
];

struct Server {
    config: ModelConfig,
    api: Api,
    address: Address,
    key: Option<String>,
    /// Made on first use, since loading the system's certificates would slow the start.
    http: OnceCell<reqwest::Client>,
    /// Which of the address's two bases answers.
    base: AtomicUsize,
    /// From the last `Retry-After`, which binds every caller.
    not_before: Mutex<Option<Instant>>,
}

impl Model {
    /// `config` must name the url and the model; [`Model::discover`] finds them. Makes no request.
    pub fn new(config: ModelConfig, key: Option<String>) -> Result<Self, String> {
        let name = config.model.clone().ok_or("No model is named. Set --llm-model.")?;
        Ok(Self::on(Server::new(config, key)?.into(), &name))
    }

    fn on(server: Arc<Server>, name: &str) -> Self {
        Self { server, name: name.trim().into(), learnt: Arc::default(), measured: Arc::default() }
    }

    /// Another model on the same server.
    #[must_use]
    pub fn renamed(&self, name: &str) -> Self {
        Self::on(self.server.clone(), name)
    }

    pub(crate) fn config(&self) -> &ModelConfig {
        &self.server.config
    }

    pub(crate) fn takes_images(&self) -> bool {
        self.config().images && !self.learnt.lock().refuses_images && !self.is_small()
    }

    pub(crate) fn uses_text_calls(&self) -> bool {
        self.config().tool_calls == ToolCalls::Text || self.learnt.lock().has_no_tools
    }

    /// Learns from a refusal what to leave out of later requests.
    pub(crate) fn adapt(&self, error: &ModelError) {
        let (mut learnt, detail) = (self.learnt.lock(), error.detail.to_lowercase());
        learnt.has_no_tools |= error.fault == Fault::NoTools && self.config().tool_calls == ToolCalls::Auto;
        learnt.refuses_images |= error.fault == Fault::NoImages;
        if let Some(limit) = error.tokens_a_minute() {
            learnt.context_tokens = Some(learnt.context_tokens.map_or(limit, |known| known.min(limit)));
            learnt.is_rationed = true;
        }
        for (field, words) in DISPENSABLE {
            if error.fault == Fault::Rejected && detail.contains(words) && !learnt.refused.contains(&field) {
                learnt.refused.push(field);
            }
        }
    }

    /// What is left of the wait that the server asked for.
    pub(crate) fn wait(&self) -> Duration {
        self.server.not_before.lock().map_or(Duration::ZERO, |time| time.saturating_duration_since(Instant::now()))
    }

    pub(crate) fn body(&self, prompt: &Prompt) -> Bytes {
        let fields = match self.server.api {
            Api::Chat => chat::body(self, prompt),
            Api::Responses => responses::body(self, prompt),
            Api::Anthropic => anthropic::body(self, prompt),
        };
        let mut body = json!({ "model": &*self.name, "stream": true });
        let refused = self.learnt.lock().refused.clone();
        for (name, value) in fields.as_object().into_iter().flatten() {
            if !refused.contains(&name.as_str()) {
                body[name] = value.clone();
            } else if name == "max_tokens" {
                body["max_completion_tokens"] = value.clone();
            }
        }
        for (name, value) in &self.config().extra {
            body[name] = value.clone();
        }
        body.to_string().into()
    }

    /// One try. `charge` follows its cost, so that a call that breaks or is abandoned is paid for too.
    pub(crate) async fn complete(
        &self,
        body: Bytes,
        charge: &Charge,
        on_delta: OnDelta<'_>,
    ) -> Result<Reply, ModelError> {
        let server = &self.server;
        let sent = tokens_in(body.len());
        charge.set_tokens(sent);
        let response = server.request(Method::POST, server.api.path(), Some(body)).await.inspect_err(|error| {
            // A server that refuses a request, or cannot be reached, bills nothing.
            if error.fault != Fault::Silent {
                charge.set_tokens(0);
            }
        })?;
        let mut received = 0;
        let metered = chunks(response).inspect_ok(|chunk| {
            received += chunk.len();
            // Most of a stream is its framing, and no reply is longer than its limit.
            charge.set_tokens(sent + tokens_in(received).min(server.config.max_output_tokens.into()));
        });
        let reply = stream::read(server.api, metered, on_delta).await.map_err(|error| server.without_key(error))?;
        charge.set_tokens(if reply.tokens > 0 { reply.tokens } else { sent + tokens_in(reply.raw.to_string().len()) });
        Ok(reply)
    }
}

pub(crate) fn tokens_in(bytes: usize) -> u64 {
    (bytes / BYTES_PER_TOKEN) as u64
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {} ({} API)", self.name, self.server.address.origin(), self.server.api)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Server {
    fn new(config: ModelConfig, key: Option<String>) -> Result<Self, String> {
        config.validate()?;
        let address = Address::parse(config.url.as_deref().ok_or("The model has no url. Set --llm-url.")?)?;
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.as_ref().is_some_and(|key| !key.chars().all(|c| c.is_ascii_graphic())) {
            return Err("The model's API key holds a space or an unusual character. Copy it again.".into());
        }
        if key.is_some() && !address.is_secure() && is_public_host(address.host()) {
            return Err(format!(
                "The API key would cross the internet unencrypted to {}. Use https://, or the server's address on \
                 your own network.",
                address.origin()
            ));
        }
        let api = config.api.or(address.api).unwrap_or_default();
        Ok(Self { config, api, address, key, http: OnceCell::new(), base: 0.into(), not_before: None.into() })
    }

    async fn http(&self) -> Result<&reqwest::Client, ModelError> {
        let build = async || {
            // A redirect would carry `x-api-key` to another host.
            let mut builder = reqwest::Client::builder()
                .user_agent(concat!("echo-loop/", env!("CARGO_PKG_VERSION")))
                .redirect(reqwest::redirect::Policy::none())
                .connect_timeout(Duration::from_secs(10))
                .read_timeout(Duration::from_secs(self.config.silence_seconds));
            // A proxy could read a key in a plain request.
            if self.address.is_loopback() || (self.key.is_some() && !self.address.is_secure()) {
                builder = builder.no_proxy();
            }
            if !self.address.is_secure() {
                // llama-server closes a connection just after a stream, while we would be reusing it.
                builder = builder.tls_certs_only([]).pool_max_idle_per_host(0);
            }
            builder.build().map_err(|error| ModelError::from_transport(&error))
        };
        self.http.get_or_try_init(build).await
    }

    /// Requests a path of the API. If it is not found, tries with `/v1` added or removed.
    async fn request(&self, method: Method, path: &str, body: Option<Bytes>) -> Result<Response, ModelError> {
        let (bases, chosen) = (self.address.bases(), self.base.load(Ordering::Relaxed));
        match self.send(method.clone(), &format!("{}{path}", bases[chosen]), body.clone()).await {
            Err(error) if error.fault == Fault::NotFound && !error.detail.to_lowercase().contains("model") => {
                let other = self.send(method, &format!("{}{path}", bases[1 - chosen]), body).await;
                if !other.as_ref().is_err_and(|other| other.fault == Fault::NotFound) {
                    self.base.store(1 - chosen, Ordering::Relaxed);
                }
                other
            }
            outcome => outcome,
        }
    }

    async fn send(&self, method: Method, path: &str, body: Option<Bytes>) -> Result<Response, ModelError> {
        let mut request = self.http().await?.request(method, self.address.at(path));
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        request = match (&self.key, self.api) {
            (Some(key), Api::Anthropic) => request.header("x-api-key", key),
            (Some(key), _) => request.bearer_auth(key),
            (None, _) => request,
        };
        if let Some(body) = body {
            request = request.header("content-type", "application/json").body(body);
        }
        let response = request.send().await.map_err(|error| ModelError::from_transport(&error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let body = stream::collect(chunks(response)).await.unwrap_or_default();
        let error = ModelError::from_response(status, &headers, &String::from_utf8_lossy(&body));
        if let Some(wait) = error.retry_after.filter(|_| error.is_passing()) {
            *self.not_before.lock() = Some(Instant::now() + wait.min(LONGEST_WAIT));
        }
        Err(self.without_key(error))
    }

    /// Servers quote the key in their errors, and errors go to chat.
    fn without_key(&self, mut error: ModelError) -> ModelError {
        if let Some(key) = self.key.as_ref().filter(|key| key.len() >= 8) {
            error.detail = error.detail.replace(key, "[key]");
        }
        error
    }
}

fn chunks(response: Response) -> impl Stream<Item = Result<Bytes, ModelError>> {
    response.bytes_stream().map_err(|error| ModelError::from_transport(&error))
}

/// The JSON that a side request, such as the list of models, gives within `patience`.
async fn json_within(
    patience: Duration,
    request: impl Future<Output = Result<Response, ModelError>>,
) -> Result<Value, ModelError> {
    let read = async { stream::collect(chunks(request.await?)).await };
    let body = tokio::time::timeout(patience, read).await.map_err(|_| ModelError::new(Fault::Silent, ""))??;
    serde_json::from_slice(&body).map_err(|_| ModelError::new(Fault::Garbled, "it is not JSON"))
}

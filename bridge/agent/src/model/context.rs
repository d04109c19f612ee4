//! How much a model can take: asked of its server, and kept to.

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use super::{Api, BYTES_PER_TOKEN, Fault, Model, Server, json_within, transcript::list};

/// With a context of this many tokens or fewer, requests are cut down.
const SMALL_CONTEXT: u64 = 8192;
const PATIENCE: Duration = Duration::from_secs(10);
/// Ollama knows its context size only once the model is loaded.
const LOADING: Duration = Duration::from_secs(120);

/// A context size, and how to raise it on this kind of server.
pub(super) type Measure = (u64, &'static str);

impl Server {
    pub(super) async fn models(&self) -> Result<Vec<Value>, super::ModelError> {
        let listing = json_within(PATIENCE, self.request(Method::GET, "/models", None)).await?;
        Ok(list(listing.get("data").unwrap_or(&listing)).to_vec())
    }

    /// A path beside the API, such as llama.cpp's `/props`.
    async fn beside(&self, path: &str, body: Option<Value>, patience: Duration) -> Option<Value> {
        let path = format!("{}{path}", self.address.bases()[0].trim_end_matches("/v1"));
        let method = if body.is_some() { Method::POST } else { Method::GET };
        json_within(patience, self.send(method, &path, body.map(|body| body.to_string().into()))).await.ok()
    }
}

impl Model {
    /// Asks the server for the model's context, unless that has been done. It spends no tokens.
    pub async fn measure(&self) {
        // A hosted provider has none of the routes, and more context than a turn uses.
        if self.server.key.is_some() && echo_tools::is_public_host(self.server.address.host()) {
            return;
        }
        let ask = async || {
            let listed = match self.server.models().await {
                // A server that is down, or is still loading the model, may be up by the next turn.
                Err(error) if matches!(error.fault, Fault::Unreachable | Fault::Unavailable) => return Err(()),
                listed => listed.unwrap_or_default(),
            };
            let found = self.find_context(self.llama_context().await, &listed).await;
            if let Some((tokens, remedy)) = found.filter(|_| self.is_small()) {
                tracing::warn!("{self} has a context of {tokens} tokens, so it gets short requests. {remedy}.");
            }
            Ok(())
        };
        let _ = self.measured.get_or_try_init(ask).await;
    }

    /// Later requests keep within the size that this finds.
    pub(super) async fn find_context(&self, llama: Option<Measure>, listed: &[Value]) -> Option<Measure> {
        let entry = listed.iter().find(|model| self.is_named(&model["id"]));
        let found = match llama.or_else(|| listed_context(entry?)) {
            Some(found) => found,
            None => self.ollama_context().await?,
        };
        self.learnt.lock().context_tokens = Some(found.0);
        Some(found)
    }

    pub(super) fn is_named(&self, id: &Value) -> bool {
        let bare = |name: &str| name.trim_start_matches("models/").trim_end_matches(":latest").to_lowercase();
        id.as_str().is_some_and(|id| bare(id) == bare(&self.name))
    }

    pub(super) async fn llama_context(&self) -> Option<Measure> {
        let props = self.server.beside("/props", None, PATIENCE).await?;
        let tokens = props["default_generation_settings"]["n_ctx"].as_u64().filter(|tokens| *tokens > 0)?;
        Some((tokens, "For more, start llama-server with --ctx-size 32768"))
    }

    pub(super) async fn ollama_details(&self) -> Option<Value> {
        self.server.beside("/api/show", Some(json!({ "model": &*self.name })), PATIENCE).await
    }

    async fn ollama_context(&self) -> Option<Measure> {
        let running = || self.server.beside("/api/ps", None, PATIENCE);
        let size = |running: Value| {
            let model = list(&running["models"]).iter().find(|model| self.is_named(&model["name"]))?;
            model["context_length"].as_u64().filter(|tokens| *tokens > 0)
        };
        let first = running().await.filter(|running| running.get("models").is_some())?;
        self.learnt.lock().is_ollama = true;
        let tokens = match size(first) {
            Some(tokens) => tokens,
            None => {
                // With no prompt, this only loads the model.
                let load = json!({ "model": &*self.name, "stream": false });
                self.server.beside("/api/generate", Some(load), LOADING).await?;
                size(running().await?)?
            }
        };
        Some((tokens, "For more, restart Ollama with OLLAMA_CONTEXT_LENGTH=32768"))
    }

    fn context_tokens(&self) -> u64 {
        self.learnt.lock().context_tokens.unwrap_or(u64::MAX).min(self.config().context_tokens.into())
    }

    pub(crate) fn is_small(&self) -> bool {
        self.context_tokens() <= SMALL_CONTEXT
    }

    /// Whether the server is told to let the model write nothing but calls that fit their schemas.
    /// Ollama takes the field and ignores it.
    pub(crate) fn holds_calls(&self) -> bool {
        let is_able = {
            let learnt = self.learnt.lock();
            !learnt.is_ollama && !learnt.refused.contains(&"tool_choice")
        };
        is_able && self.is_small() && self.server.api == Api::Chat && !self.uses_text_calls()
    }

    /// The reply shares the context with the request.
    pub(super) fn max_output_tokens(&self) -> u64 {
        let wanted = self.config().max_output_tokens.into();
        if self.is_small() || self.learnt.lock().is_rationed { (self.context_tokens() / 3).min(wanted) } else { wanted }
    }

    /// The size in bytes at which a transcript is compacted.
    pub(crate) fn fullest_request(&self) -> usize {
        let tokens = self.context_tokens() as usize;
        if self.is_small() {
            // JSON and coordinates take more tokens than prose, and Ollama cuts what does not fit without a word.
            (tokens - self.max_output_tokens() as usize) * 3
        } else {
            tokens * BYTES_PER_TOKEN * 3 / 4
        }
    }
}

/// vLLM and OpenRouter give the size in their list of models.
fn listed_context(entry: &Value) -> Option<Measure> {
    let tokens = entry["max_model_len"].as_u64().or(entry["context_length"].as_u64()).filter(|tokens| *tokens > 0)?;
    Some((tokens, "For more, raise it on the server, or choose another model"))
}

//! Checks a model without spending a token: is it there, and does our prompt fit its context?

use std::time::Duration;

use echo_tools::did_you_mean;
use reqwest::Method;
use serde_json::{Value, json};

use super::{Api, Fault, Model, ModelError, Server, json_within, transcript::list};

const PATIENCE: Duration = Duration::from_secs(10);
/// Ollama knows its context size only once the model is loaded.
const LOADING: Duration = Duration::from_secs(120);
/// The first request is about half of this, and a turn needs as much again.
const LEAST_CONTEXT: u64 = 8192;

/// A context size, and how to raise it on this kind of server.
type Context = (u64, &'static str);

impl Server {
    pub(super) async fn models(&self) -> Result<Vec<Value>, ModelError> {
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
    /// Describes a usable model, or says what is wrong and the remedy. Later turns keep within the
    /// context size that it finds.
    pub async fn check(&self) -> Result<String, String> {
        let listed = match self.server.models().await {
            Ok(listed) => listed,
            Err(error) if error.fault == Fault::NotFound => {
                return Ok(format!(
                    "{self}: the server answers but lists no models, so the name and url are unchecked"
                ));
            }
            Err(error) => return Err(format!("{self}: {error}")),
        };
        let entry = listed.iter().find(|model| self.is_named(&model["id"]));
        // llama.cpp serves its one model under any name, and Anthropic lists no aliases.
        let llama = self.llama_context().await;
        if entry.is_none() && llama.is_none() && self.server.api != Api::Anthropic && !listed.is_empty() {
            let hint = did_you_mean(&self.name, listed.iter().filter_map(|model| model["id"].as_str()));
            return Err(format!("{self}: the server does not list that model.{hint} Set --llm-model, or install it."));
        }
        let context = match llama.or_else(|| listed_context(entry?)) {
            Some(context) => Some(context),
            None => self.ollama_context().await,
        };
        self.learnt.lock().context_tokens = context.map(|(tokens, _)| tokens);
        match context {
            Some((tokens, remedy)) if tokens < LEAST_CONTEXT => Err(format!(
                "{self}: its context of {tokens} tokens is too small, as a turn needs at least {LEAST_CONTEXT}. {remedy}."
            )),
            Some((tokens, _)) => Ok(format!("{self}, with a context of {tokens} tokens")),
            None => Ok(self.to_string()),
        }
    }

    fn is_named(&self, id: &Value) -> bool {
        let bare = |name: &str| name.trim_start_matches("models/").trim_end_matches(":latest").to_lowercase();
        id.as_str().is_some_and(|id| bare(id) == bare(&self.name))
    }

    async fn llama_context(&self) -> Option<Context> {
        let props = self.server.beside("/props", None, PATIENCE).await?;
        let tokens = props["default_generation_settings"]["n_ctx"].as_u64().filter(|tokens| *tokens > 0)?;
        Some((tokens, "Start llama-server with --ctx-size 32768"))
    }

    pub(super) async fn ollama_details(&self) -> Option<Value> {
        self.server.beside("/api/show", Some(json!({ "model": &*self.name })), PATIENCE).await
    }

    async fn ollama_context(&self) -> Option<Context> {
        let running = || self.server.beside("/api/ps", None, PATIENCE);
        let size = |running: Value| {
            list(&running["models"]).iter().find(|model| self.is_named(&model["name"]))?["context_length"].as_u64()
        };
        let tokens = match size(running().await?) {
            Some(tokens) => tokens,
            None => {
                // With no prompt, this only loads the model.
                let load = json!({ "model": &*self.name, "stream": false });
                self.server.beside("/api/generate", Some(load), LOADING).await?;
                size(running().await?)?
            }
        };
        Some((tokens, "Ollama cuts a longer prompt without a word: restart it with OLLAMA_CONTEXT_LENGTH=32768"))
    }
}

/// vLLM and OpenRouter give the size in their list of models.
fn listed_context(entry: &Value) -> Option<Context> {
    let tokens = entry["max_model_len"].as_u64().or(entry["context_length"].as_u64())?;
    Some((tokens, "Raise it on the server, or choose another model"))
}

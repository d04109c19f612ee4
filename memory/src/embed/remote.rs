//! An OpenAI-compatible `/embeddings` endpoint.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::OnceCell;
use url::Url;

use super::to_unit_length;
use crate::{
    Error, Result,
    error::with_causes,
    http::{self, Failure},
};

const KEY_VARIABLE: &str = "ECHO_LOOP_EMBEDDINGS_KEY";
const MAX_DIMENSIONS: usize = 16_384;

pub(super) struct Endpoint {
    url: Url,
    model: String,
    client: OnceCell<reqwest::Client>,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    embedding: Numbers,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Numbers {
    Base64(String),
    Listed(Vec<f32>),
}

impl Endpoint {
    /// Takes the URL with or without `/v1`, `/embeddings` and a trailing slash.
    pub(super) fn new(base: &Url, model: &str) -> Self {
        let mut url = base.clone();
        let path = base.path().trim_end_matches('/').trim_end_matches("/embeddings");
        url.set_path(&format!("{}/embeddings", if path.is_empty() { "/v1" } else { path }));
        Self { url, model: model.trim().into(), client: OnceCell::new() }
    }

    /// Without the parts of the URL that may hold a secret.
    pub(super) fn name(&self) -> String {
        format!("{} at {}", self.model, self.url.host_str().unwrap_or_default())
    }

    pub(super) async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        self.ask(texts).await.map_err(|error| {
            Error::Failed(format!(
                "The embedding model {} failed: {}. Check `embeddings` and `embedding_model` under [memory], \
                 and {KEY_VARIABLE}.",
                self.name(),
                with_causes(&*error)
            ))
        })
    }

    async fn ask(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        let client = self.client.get_or_try_init(async || http::client(Duration::from_secs(120))).await?;
        let mut request = client.post(self.url.clone()).json(&json!({ "model": self.model, "input": texts }));
        if let Some(key) = self.key() {
            request = request.bearer_auth(key.trim());
        }
        let mut items = http::json::<Reply>(request).await?.data;
        items.sort_by_key(|item| item.index);
        let vectors: Vec<_> = items.into_iter().map(|item| item.embedding.decode()).collect();
        let width = vectors.first().map_or(0, Vec::len);
        let is_sound = |vector: &Vec<f32>| vector.len() == width && vector.iter().all(|value| value.is_finite());
        if vectors.len() != texts.len() || !(1..=MAX_DIMENSIONS).contains(&width) || !vectors.iter().all(is_sound) {
            return Err("the reply does not hold one vector for each text".into());
        }
        Ok(vectors.into_iter().map(to_unit_length).collect())
    }

    /// OpenAI's key goes to OpenAI alone.
    fn key(&self) -> Option<String> {
        let variable = |name| std::env::var(name).ok().filter(|key| !key.trim().is_empty());
        let is_openai = self.url.scheme() == "https" && self.url.host_str() == Some("api.openai.com");
        variable(KEY_VARIABLE).or_else(|| variable("OPENAI_API_KEY").filter(|_| is_openai))
    }
}

impl Numbers {
    fn decode(self) -> Vec<f32> {
        match self {
            Self::Listed(numbers) => numbers,
            Self::Base64(text) => {
                let bytes = BASE64_STANDARD.decode(text).unwrap_or_default();
                bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
            }
        }
    }
}

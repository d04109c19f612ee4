//! An OpenAI-compatible `/embeddings` endpoint.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::OnceCell;
use url::Url;

use super::{BATCH, to_unit_length};
use crate::{
    Error, Result,
    error::with_causes,
    http::{self, Failure, Refused},
    record::first_chars,
};

const KEY_VARIABLE: &str = "ECHO_LOOP_EMBEDDINGS_KEY";
const MAX_DIMENSIONS: usize = 16_384;
/// How endpoints refuse a request with too many texts, or too long a text. llama.cpp answers 500.
const TOO_LARGE: [u16; 4] = [400, 413, 422, 500];
/// Every model takes this much.
const SHORT_TEXT_CHARS: usize = 200;

pub(super) struct Endpoint {
    url: Url,
    model: String,
    client: OnceCell<reqwest::Client>,
    /// Lowered when the endpoint takes a small batch after refusing a larger one.
    most_texts: AtomicUsize,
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
        Self { url, model: model.trim().into(), client: OnceCell::new(), most_texts: BATCH.into() }
    }

    /// Without the parts of the URL that may hold a secret.
    pub(super) fn name(&self) -> String {
        format!("{} at {}", self.model, self.url.host_str().unwrap_or_default())
    }

    pub(super) async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        self.ask_in_batches(texts).await.map_err(|error| {
            Error::Failed(format!(
                "The embedding model {} failed: {}. Check `embeddings` and `embedding_model` under [memory], \
                 and {KEY_VARIABLE}.",
                self.name(),
                with_causes(&*error)
            ))
        })
    }

    /// No API says how large a request may be, so one that is refused is halved.
    async fn ask_in_batches(&self, mut texts: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        let is_too_large =
            |error: &Failure| error.downcast_ref::<Refused>().is_some_and(|it| TOO_LARGE.contains(&it.status.as_u16()));
        let mut vectors = Vec::new();
        let usual = self.most_texts.load(Ordering::Relaxed);
        let mut most = usual;
        while let Some(first) = texts.first() {
            let batch = &texts[..most.min(texts.len())];
            match self.ask(batch).await {
                Ok(embedded) => vectors.extend(embedded),
                Err(error) if is_too_large(&error) && batch.len() > 1 => {
                    most = batch.len() / 2;
                    continue;
                }
                Err(error) if is_too_large(&error) && first.chars().count() > SHORT_TEXT_CHARS => {
                    // The fault was this text's, and not the batch's.
                    vectors.extend(self.ask(&[first_chars(first, SHORT_TEXT_CHARS).to_owned()]).await?);
                    most = usual;
                }
                Err(error) => return Err(error),
            }
            texts = &texts[batch.len()..];
        }
        self.most_texts.store(most, Ordering::Relaxed);
        Ok(vectors)
    }

    async fn ask(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        let client = self.client.get_or_try_init(async || http::client(Duration::from_secs(120))).await?;
        let mut request = client.post(self.url.clone()).json(&json!({ "model": self.model, "input": texts }));
        if let Some(key) = self.key() {
            if self.url.scheme() == "http" && echo_tools::is_public_host(self.url.host_str().unwrap_or_default()) {
                return Err("its key would cross the internet unencrypted, so its URL needs https".into());
            }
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

//! Turns text into vectors, with a local model or an endpoint.

mod bert;
mod download;
mod local;
mod remote;
mod vector;

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
pub use vector::StoredVector;
pub(crate) use vector::Vector;

use self::{download::Published, local::Local, remote::Endpoint};
use crate::{Embeddings, Error, MemoryConfig, Result, record::first_chars};

/// The most texts in one request to an endpoint.
pub(crate) const BATCH: usize = 256;
const MAX_CHARS: usize = 2000;
/// After a failure, callers get the same error for this long instead of waiting for another.
pub(crate) const REST: Duration = Duration::from_secs(60);

pub(crate) struct Embedder {
    /// Stored beside each vector.
    pub(crate) name: String,
    source: Option<Source>,
    failure: Mutex<Option<(Instant, String)>>,
}

enum Source {
    Local(Local),
    Remote(Endpoint),
}

impl Embedder {
    /// Loads nothing.
    pub(crate) fn new(config: &MemoryConfig, model_dir: &Path) -> Self {
        let local = |published: &'static Published| {
            (published.name.to_owned(), Some(Source::Local(Local::new(published, model_dir))))
        };
        let (name, source) = match &config.embeddings {
            Embeddings::English => local(&download::ENGLISH),
            Embeddings::Multilingual => local(&download::MULTILINGUAL),
            Embeddings::None => ("none".into(), None),
            Embeddings::Url(url) => {
                let endpoint = Endpoint::new(url, &config.embedding_model);
                (endpoint.name(), Some(Source::Remote(endpoint)))
            }
        };
        Self { name, source, failure: Mutex::default() }
    }

    pub(crate) fn is_on(&self) -> bool {
        self.source.is_some()
    }

    /// Whether a vector can be had without downloading a model, or trying what has just failed.
    pub(crate) fn is_ready(&self) -> bool {
        let is_loaded = match &self.source {
            Some(Source::Local(model)) => model.has_loaded(),
            other => other.is_some(),
        };
        is_loaded && self.failure.lock().is_none()
    }

    /// Whether the wait for a vector is at worst that of loading a model from disk again.
    pub(crate) fn is_at_hand(&self) -> bool {
        matches!(&self.source, Some(Source::Local(model)) if model.has_loaded())
    }

    #[cfg(test)]
    pub(crate) async fn is_in_ram(&self) -> bool {
        matches!(&self.source, Some(Source::Local(model)) if model.is_in_ram().await)
    }

    /// Vectors of length 1. The work goes on if the caller stops waiting, so a slow download is never thrown away.
    pub(crate) async fn embed<T: AsRef<str>>(self: &Arc<Self>, texts: &[T]) -> Result<Vec<Vec<f32>>> {
        let texts: Vec<_> = texts.iter().map(|text| first_chars(text.as_ref(), MAX_CHARS).to_owned()).collect();
        let embedder = self.clone();
        tokio::spawn(async move {
            embedder.check_rested()?;
            let outcome = embedder.run(texts).await;
            *embedder.failure.lock() = outcome.as_ref().err().map(|error| (Instant::now(), error.to_string()));
            outcome
        })
        .await?
    }

    pub(crate) async fn vectors<T: AsRef<str>>(self: &Arc<Self>, texts: &[T]) -> Result<Vec<Vector>> {
        Ok(self.embed(texts).await?.iter().map(|exact| Vector::quantise(exact)).collect())
    }

    fn check_rested(&self) -> Result<()> {
        match &*self.failure.lock() {
            Some((when, reason)) if when.elapsed() < REST => Err(Error::Failed(reason.clone())),
            _ => Ok(()),
        }
    }

    async fn run(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        match &self.source {
            None => Err(Error::Invalid("Embeddings are off. Choose english, multilingual or a URL.".into())),
            Some(Source::Remote(endpoint)) => endpoint.embed(&texts).await,
            Some(Source::Local(model)) => model.embed(texts, || self.check_rested()).await,
        }
    }
}

fn to_unit_length(mut vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}

/// Whether most of the letters are outside the Latin script.
pub(crate) fn is_beyond_english_model(text: &str) -> bool {
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    let foreign = letters().filter(|c| *c > '\u{36f}' && !('\u{1e00}'..='\u{1eff}').contains(c));
    // One Chinese character says as much as several letters.
    let weight: usize = foreign.map(|c| if c >= '\u{2e80}' { 3 } else { 1 }).sum();
    weight >= 6 && weight * 2 > letters().count()
}

//! A sentence-transformers model on the CPU. It is in RAM only while it is in use.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use tokenizers::{Tokenizer, TruncationParams};
use tokio::{sync::Mutex, time::Instant};

use super::{
    bert::Bert,
    download::{Published, TOKENIZER},
    to_unit_length,
};
use crate::{Error, Result, http::Failure};

const MAX_TOKENS: usize = 256;
/// Longer than a pause in a conversation.
const UNLOAD_AFTER: Duration = Duration::from_secs(if cfg!(test) { 1 } else { 60 });
/// A process cannot exit during a step.
const TEXTS_IN_A_STEP: usize = 32;

pub(super) struct Local {
    published: &'static Published,
    folder: PathBuf,
    loaded: Arc<Mutex<Option<Loaded>>>,
    /// Once it has, loading it again takes a moment and no download.
    has_loaded: AtomicBool,
}

struct Loaded {
    model: Arc<Model>,
    last_used: Instant,
}

struct Model {
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Local {
    pub(super) fn new(published: &'static Published, model_dir: &Path) -> Self {
        Self { published, folder: model_dir.join(published.name), loaded: Arc::default(), has_loaded: false.into() }
    }

    pub(super) fn has_loaded(&self) -> bool {
        self.has_loaded.load(Ordering::Relaxed)
    }

    #[cfg(test)]
    pub(super) async fn is_in_ram(&self) -> bool {
        self.loaded.lock().await.is_some()
    }

    /// `may_try` is asked once any other caller's try at loading has ended.
    pub(super) async fn embed(
        &self,
        texts: Vec<String>,
        may_try: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<Vec<f32>>> {
        let model = self.model(may_try).await?;
        let mut vectors = Vec::new();
        for step in texts.chunks(TEXTS_IN_A_STEP).map(<[_]>::to_vec) {
            let model = model.clone();
            let embedded = tokio::task::spawn_blocking(move || model.embed(&step)).await?;
            vectors.extend(embedded.map_err(|error| self.failure(&error))?);
        }
        Ok(vectors)
    }

    async fn model(&self, may_try: impl FnOnce() -> Result<()>) -> Result<Arc<Model>> {
        let mut loaded = self.loaded.lock().await;
        if let Some(loaded) = &mut *loaded {
            loaded.last_used = Instant::now();
            return Ok(loaded.model.clone());
        }
        may_try()?;
        self.published.download_missing(&self.folder).await?;
        let folder = self.folder.clone();
        let model = tokio::task::spawn_blocking(move || Model::load(&folder)).await?;
        let model = Arc::new(model.map_err(|error| self.failure(&error))?);
        *loaded = Some(Loaded { model: model.clone(), last_used: Instant::now() });
        self.has_loaded.store(true, Ordering::Relaxed);
        tokio::spawn(unload_when_idle(Arc::downgrade(&self.loaded)));
        Ok(model)
    }

    fn failure(&self, error: &Failure) -> Error {
        let folder = self.folder.display();
        Error::Failed(format!(
            "The embedding model in {folder} failed: {error}. Delete that folder to download it again."
        ))
    }
}

async fn unload_when_idle(slot: Weak<Mutex<Option<Loaded>>>) {
    while let Some(slot) = slot.upgrade() {
        let mut loaded = slot.lock().await;
        let Some(due) = loaded.as_ref().map(|loaded| loaded.last_used + UNLOAD_AFTER) else { return };
        if due <= Instant::now() {
            let model = loaded.take();
            tokio::task::spawn_blocking(move || {
                drop(model);
                crate::return_free_memory();
            });
            return;
        }
        drop(loaded);
        drop(slot);
        tokio::time::sleep_until(due).await;
    }
}

impl Model {
    fn load(folder: &Path) -> Result<Self, Failure> {
        let mut tokenizer = Tokenizer::from_file(folder.join(TOKENIZER))?;
        tokenizer.with_padding(None);
        tokenizer.with_truncation(Some(TruncationParams { max_length: MAX_TOKENS, ..Default::default() }))?;
        Ok(Self { tokenizer, bert: Bert::load(folder)? })
    }

    /// Texts of the same length run together, so that no time goes on padding.
    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        let mut by_length = BTreeMap::<usize, (Vec<usize>, Vec<u32>)>::new();
        for (at, text) in texts.iter().enumerate() {
            let tokens = self.tokenizer.encode_fast(text.as_str(), true)?;
            let (places, ids) = by_length.entry(tokens.len()).or_default();
            places.push(at);
            ids.extend(tokens.get_ids());
        }
        let mut vectors = vec![Vec::new(); texts.len()];
        for (length, (places, ids)) in by_length {
            for (at, mean) in places.into_iter().zip(self.bert.means(&ids, length)?) {
                vectors[at] = to_unit_length(mean);
            }
        }
        Ok(vectors)
    }
}

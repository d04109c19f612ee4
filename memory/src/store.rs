//! The store: what a process opens, and what its parts share.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use echo_tools::Summarizer;
use parking_lot::{Mutex, RwLock};
use serde_json::Value;
use tokio::sync::{Notify, broadcast};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    Error, KeySource, MemoryConfig, Request, Result, Scope, SealedState, database::Database, embed::Embedder,
    index::Index, seal::Vault,
};

/// One data folder's memory. Clones share it.
#[derive(Clone)]
pub struct Store {
    pub(crate) shared: Arc<Shared>,
    /// Ends the background work when the last clone goes.
    _alive: Arc<DropGuard>,
}

pub(crate) struct Shared {
    pub(crate) config: MemoryConfig,
    pub(crate) vault: Arc<Vault>,
    pub(crate) embedder: Arc<Embedder>,
    /// Whoever holds this is the one writer, of the index too.
    pub(crate) database: Arc<tokio::sync::Mutex<Database>>,
    pub(crate) index: RwLock<Index>,
    pub(crate) is_loaded: AtomicBool,
    pub(crate) closing: CancellationToken,
    /// Held while missing vectors are filled in, so that none is computed twice.
    pub(crate) filling: tokio::sync::Mutex<()>,
    pub(crate) vectors_wanted: Notify,
    pub(crate) summarizer: RwLock<Option<Arc<dyn Summarizer>>>,
    /// Held while condensing. Holds the time before which a failure is not tried again.
    pub(crate) condensing: tokio::sync::Mutex<Option<tokio::time::Instant>>,
    pub(crate) has_suggested_multilingual: AtomicBool,
    is_warm: AtomicBool,
    notices: broadcast::Sender<String>,
    last_notice: Mutex<String>,
}

impl Store {
    /// Takes the writer lock and unwraps the key, making both on first use. Rows and the model load when needed.
    pub async fn open(data_dir: &Path, key: KeySource, config: MemoryConfig, model_dir: &Path) -> Result<Self> {
        config.validate().map_err(Error::Invalid)?;
        let data_dir = data_dir.to_owned();
        let vault = Arc::new(tokio::task::spawn_blocking(move || Vault::open(&data_dir, &key)).await??);
        let (embedder, closing) = (Arc::new(Embedder::new(&config, model_dir)), CancellationToken::new());
        let shared = Arc::new(Shared {
            database: Arc::new(Database::new(vault.clone(), embedder.name.clone()).into()),
            config,
            vault,
            embedder,
            index: RwLock::default(),
            is_loaded: false.into(),
            closing: closing.clone(),
            filling: Default::default(),
            vectors_wanted: Notify::new(),
            summarizer: RwLock::default(),
            condensing: Default::default(),
            has_suggested_multilingual: false.into(),
            is_warm: false.into(),
            notices: broadcast::channel(16).0,
            last_notice: Mutex::default(),
        });
        Ok(Self { shared, _alive: Arc::new(closing.drop_guard()) })
    }

    /// What the user must back up, when this opening made a new key.
    pub fn new_key_advice(&self) -> Option<&str> {
        self.shared.vault.new_key_advice.as_deref()
    }

    /// In the background: loads the rows and the model, then fills in missing vectors until the store closes.
    pub fn warm_up(&self) {
        if self.shared.is_warm.swap(true, Ordering::Relaxed) {
            return;
        }
        let shared = self.shared.clone();
        tokio::spawn(self.shared.closing.clone().run_until_cancelled_owned(async move {
            match shared.read(Index::prepare_search).await {
                Ok(()) => shared.keep_vectors_filled().await,
                Err(error) => shared.notice(error.to_string()),
            }
        }));
    }

    /// Things that the owner should hear of, such as a failed download. With no receiver they are logged.
    pub fn notices(&self) -> broadcast::Receiver<String> {
        self.shared.notices.subscribe()
    }

    /// Without one, no episode is condensed.
    pub fn set_summarizer(&self, summarizer: Arc<dyn Summarizer>) {
        *self.shared.summarizer.write() = Some(summarizer);
    }

    /// One bot's view of one world.
    pub fn scope(&self, world: &str, bot: &str) -> Scope {
        Scope::new(self.clone(), world, bot)
    }

    /// Keys in different namespaces never meet.
    pub fn state(&self, namespace: &str) -> SealedState {
        SealedState { vault: self.shared.vault.clone(), namespace: namespace.into() }
    }

    /// Answers the owner, with the type that the request names.
    pub async fn handle(&self, request: Request) -> Result<Value> {
        self.shared.answer(request).await
    }

    /// Vectors of length 1 from the configured model, which is downloaded and loaded if need be.
    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        self.shared.embedder.embed(&texts).await
    }

    /// Authenticates every file and loads the rows. Answers with the number of sealed files.
    pub async fn check(&self) -> Result<usize> {
        let verify = |vault: &Vault| vault.names().and_then(|names| vault.verify(&names).map(|()| names.len()));
        let _no_writes = self.shared.writer().await?;
        self.shared.vault.run(verify).await
    }

    /// Waits for the write in progress, wipes the keys and frees the lock. Later calls fail.
    pub async fn close(&self) {
        let _no_writes = self.shared.database.lock().await;
        self.shared.closing.cancel();
        self.shared.vault.close();
    }
}

impl Shared {
    /// A notice that repeats the last is dropped.
    pub(crate) fn notice(&self, text: String) {
        if std::mem::replace(&mut *self.last_notice.lock(), text.clone()) != text
            && let Err(unheard) = self.notices.send(text)
        {
            tracing::warn!("{}", unheard.0);
        }
    }
}

//! The store: what a process opens, and what its parts share.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use echo_tools::{Forgetful, Role, Summarizer};
use parking_lot::{Mutex, RwLock};
use serde_json::Value;
use tokio::sync::{Notify, broadcast};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    Error, KeySource, MemoryConfig, Record, Request, Result, Scope, SealedState,
    database::{Damage, Database},
    embed::Embedder,
    index::Index,
    seal::Vault,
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
    /// A copy of the database's, for readers, who do not wait for the writer.
    pub(crate) damage: Mutex<Option<Damage>>,
    pub(crate) forgetful: RwLock<Option<Arc<dyn Forgetful>>>,
    pub(crate) closing: CancellationToken,
    /// Held while missing vectors are filled in, so that none is computed twice.
    pub(crate) filling: tokio::sync::Mutex<()>,
    pub(crate) vectors_wanted: Notify,
    pub(crate) summarizer: RwLock<Option<Arc<dyn Summarizer>>>,
    /// Held while condensing. For each payer, holds the time before which a failure is not tried again.
    pub(crate) condensing: tokio::sync::Mutex<BTreeMap<Role, tokio::time::Instant>>,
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
            database: Arc::new(Database::new(vault.clone(), embedder.is_on().then(|| embedder.name.clone())).into()),
            config,
            vault,
            embedder,
            index: RwLock::default(),
            is_loaded: false.into(),
            damage: Mutex::default(),
            forgetful: RwLock::default(),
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

    /// What to tell the user about the key file, until they have made a backup.
    pub fn key_reminder(&self) -> Option<String> {
        let file = self.shared.vault.key_file().filter(|_| !self.shared.vault.head().is_backed_up)?;
        Some(format!(
            "The bot's memory is encrypted with the key file {}, and has no backup. If that file is lost, so is the \
             memory. Run `echo-loop memory backup FILE`, and keep the file on another disk.",
            file.display()
        ))
    }

    /// As [`read_confirmed`](crate::read_confirmed).
    pub fn confirmed(&self) -> Option<BTreeSet<String>> {
        self.shared.vault.head().confirmed
    }

    /// Seals the digests of settings that an owner has confirmed, beside the earlier ones.
    pub async fn confirm(&self, digests: Vec<String>) -> Result<()> {
        let confirm = |vault: &Vault| vault.change_head(|head| head.confirmed.get_or_insert_default().extend(digests));
        self.shared.vault.run(confirm).await
    }

    /// In the background: loads the rows and the model, then fills in missing vectors until the store closes.
    pub fn warm_up(&self) {
        if self.shared.is_warm.swap(true, Ordering::Relaxed) {
            return;
        }
        let shared = self.shared.clone();
        tokio::spawn(self.shared.closing.clone().run_until_cancelled_owned(async move {
            if let Err(error) = shared.read(Index::prepare_search).await {
                return shared.notice(error.to_string());
            }
            if let Err(error) = shared.repair_if_nothing_is_lost().await {
                shared.notice(error.to_string());
            }
            shared.keep_vectors_filled().await;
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

    /// Whoever holds copies of players' words, and is told of each erasure.
    pub fn set_forgetful(&self, forgetful: Arc<dyn Forgetful>) {
        *self.shared.forgetful.write() = Some(forgetful);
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

    /// Stores new rows with vectors that the configured model has made elsewhere.
    pub async fn insert_embedded(&self, rows: Vec<(Record, Vec<f32>)>) -> Result<()> {
        self.shared.insert_embedded(rows).await
    }

    /// Authenticates every file and loads the rows. Answers with the number of sealed files, or with the first fault.
    pub async fn check(&self) -> Result<usize> {
        let checked = self.shared.check().await?;
        match checked.damage.first() {
            Some(fault) => Err(Error::Failed(format!("{fault} Run `echo-loop memory repair`."))),
            None => Ok(checked.files),
        }
    }

    /// Waits for the write in progress, wipes the keys and frees the lock. Later calls fail.
    pub async fn close(&self) {
        let _no_writes = self.shared.database.lock().await;
        self.shared.closing.cancel();
        self.shared.vault.close();
        // These hold the store in turn, so neither would ever be freed.
        self.shared.forgetful.write().take();
        self.shared.summarizer.write().take();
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

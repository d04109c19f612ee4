//! Reaches memory from a command: through the running process, or by opening the store.

use std::time::{Duration, Instant};

use echo_memory::{Embeddings, Error, MemoryConfig, Request, Store};
use serde::de::DeserializeOwned;

use crate::{config::seal_first_settings, paths::Paths, resident::Resident};

/// How long to wait for another command to finish with the store.
const PATIENCE: Duration = Duration::from_secs(20);

pub(super) async fn open(paths: &Paths, config: &MemoryConfig) -> anyhow::Result<Store> {
    let started = Instant::now();
    loop {
        match try_open(paths, config).await? {
            Some(store) => return Ok(store),
            None if started.elapsed() > PATIENCE => return Err(Error::Locked(paths.data.clone()).into()),
            None => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

pub(super) async fn open_for_state(paths: &Paths) -> anyhow::Result<Store> {
    open(paths, &without_embeddings()).await
}

pub(super) fn without_embeddings() -> MemoryConfig {
    MemoryConfig { embeddings: Embeddings::None, ..MemoryConfig::default() }
}

/// `None` while another process holds the store.
async fn try_open(paths: &Paths, config: &MemoryConfig) -> anyhow::Result<Option<Store>> {
    paths.create_data_folder()?;
    match Store::open(&paths.data, paths.key(), config.clone(), &paths.cache.join("models")).await {
        Ok(store) => {
            if let Some(advice) = store.new_key_advice() {
                eprintln!("{advice}");
            }
            seal_first_settings(paths, &store).await?;
            Ok(Some(store))
        }
        Err(Error::Locked(_)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

pub(super) enum Access {
    Running(Resident),
    Opened(Store),
}

impl Access {
    pub(super) async fn new(paths: &Paths, config: &MemoryConfig) -> anyhow::Result<Self> {
        let started = Instant::now();
        loop {
            if let Some(resident) = Resident::find(paths).await? {
                return Ok(Self::Running(resident));
            }
            if let Some(store) = try_open(paths, config).await? {
                return Ok(Self::Opened(store));
            }
            anyhow::ensure!(started.elapsed() < PATIENCE, Error::Locked(paths.data.clone()));
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    pub(super) async fn ask<T: DeserializeOwned>(&self, request: Request) -> anyhow::Result<T> {
        match self {
            Self::Running(resident) => resident.post("memory", &request).await,
            Self::Opened(store) => Ok(serde_json::from_value(store.handle(request).await?)?),
        }
    }

    pub(super) async fn close(self) {
        if let Self::Opened(store) = self {
            store.close().await;
        }
    }
}

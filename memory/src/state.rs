//! Small values, each in a sealed file of its own, so that reading one needs no database.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use echo_tools::{State, ToolError};
use serde_json::Value;

use crate::{Error, KeySource, Result, seal::Vault};

pub(crate) const FOLDER: &str = "state/";

#[derive(Clone)]
pub struct SealedState {
    pub(crate) vault: Arc<Vault>,
    pub(crate) namespace: String,
}

#[async_trait]
impl State for SealedState {
    async fn load(&self, key: &str) -> Result<Option<Value>, ToolError> {
        let (namespace, key) = (self.namespace.clone(), key.to_owned());
        Ok(self.vault.run(move |vault| load(vault, &namespace, &key)).await?)
    }

    async fn save(&self, key: &str, value: Option<Value>) -> Result<(), ToolError> {
        let (namespace, key) = (self.namespace.clone(), key.to_owned());
        let json = value.map(|value| value.to_string().into_bytes());
        Ok(self.vault.run(move |vault| vault.write(&file(vault, &namespace, &key)?, json.as_deref())).await?)
    }
}

/// Reads one value without the writer lock, so it works beside a running bot. Creates nothing.
pub async fn read_state(data_dir: &Path, source: KeySource, namespace: &str, key: &str) -> Result<Option<Value>> {
    let (data_dir, namespace, key) = (data_dir.to_owned(), namespace.to_owned(), key.to_owned());
    let read = move || match Vault::open_unlocked(&data_dir, &source)? {
        Some(vault) => load(&vault, &namespace, &key),
        None => Ok(None),
    };
    tokio::task::spawn_blocking(move || match read() {
        // A rekey may have resealed the file since the keyring was read.
        Err(Error::Damaged { .. }) => read(),
        outcome => outcome,
    })
    .await?
}

fn file(vault: &Vault, namespace: &str, key: &str) -> Result<String> {
    Ok(format!("{FOLDER}{}", vault.hidden_name(&[namespace, key])?))
}

fn load(vault: &Vault, namespace: &str, key: &str) -> Result<Option<Value>> {
    let name = file(vault, namespace, key)?;
    let parse =
        |json: Vec<u8>| serde_json::from_slice(&json).map_err(|_| Error::damaged(vault.path(&name), "is not JSON"));
    vault.read(&name)?.map(parse).transpose()
}

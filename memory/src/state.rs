//! Small values, each in a sealed file of its own, so that reading one needs no database.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use async_trait::async_trait;
use echo_tools::{Eraser, State, ToolError};
use serde_json::Value;

use crate::{
    Error, KeySource, Result,
    seal::{Vault, layout::STATE},
};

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
        let save = move |vault: &Vault| {
            vault.write_state(&file(vault, &namespace, &key)?, &format!("{namespace}/{key}"), json.as_deref())
        };
        Ok(self.vault.run(save).await?)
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

/// The digests of the settings that an owner has confirmed, read as [`read_state`] reads.
/// `None` until [`Store::confirm`](crate::Store::confirm) has been called once.
pub async fn read_confirmed(data_dir: &Path, source: KeySource) -> Result<Option<BTreeSet<String>>> {
    let data_dir = data_dir.to_owned();
    let read = move || Ok(Vault::open_unlocked(&data_dir, &source)?.and_then(|vault| vault.head().confirmed));
    tokio::task::spawn_blocking(read).await?
}

/// Removes each stored request that has been erased, such as a job or a standing order.
pub(crate) fn erase(vault: &Vault, eraser: &Eraser) -> Result<()> {
    for name in vault.names()?.iter().filter(|name| name.starts_with(STATE)) {
        // What cannot be read tells nobody anything.
        let value = vault.read_state(name).ok().flatten().and_then(|json| serde_json::from_slice(&json).ok());
        let Some::<Value>(value) = value else { continue };
        match eraser.rest_of_state(value.clone()) {
            None => vault.write_state(name, "", None)?,
            Some(rest) if rest != value => {
                let label = vault.head().state.remove(name).unwrap_or_default();
                vault.write_state(name, &label, Some(rest.to_string().as_bytes()))?;
            }
            Some(_) => {}
        }
    }
    Ok(())
}

fn file(vault: &Vault, namespace: &str, key: &str) -> Result<String> {
    Ok(format!("{STATE}{}", vault.hidden_name(&[namespace, key])?))
}

fn load(vault: &Vault, namespace: &str, key: &str) -> Result<Option<Value>> {
    let name = file(vault, namespace, key)?;
    let parse =
        |json: Vec<u8>| serde_json::from_slice(&json).map_err(|_| Error::damaged(vault.path(&name), "is not JSON"));
    vault.read_state(&name)?.map(parse).transpose()
}

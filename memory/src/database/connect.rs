//! Puts the sealed store beneath Lance.

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use lance_io::object_store::{
    ObjectStore, ObjectStoreParams, ObjectStoreProvider, providers::local::FileStoreProvider,
};
use lancedb::{Connection, ObjectStoreRegistry, Session};
use url::Url;

use crate::{
    Error, Result,
    seal::{SealedObjects, Vault, layout::DATABASE},
};

/// The one scheme for which Lance both commits safely and sends every byte through our store.
const SCHEME: &str = "file-object-store";
const CACHE_BYTES: usize = 1 << 20;

/// Lance never sees the real path, so no character in it can change the URI's meaning.
fn address() -> String {
    format!("{SCHEME}:///{DATABASE}")
}

pub(super) async fn connect(vault: &Arc<Vault>, mends: bool) -> Result<Connection> {
    // With no other scheme registered, Lance has no way to write a plain file.
    let registry = ObjectStoreRegistry::empty();
    registry.insert(SCHEME, Arc::new(Provider::new(vault, mends)?));
    let session = Session::new(CACHE_BYTES, CACHE_BYTES, Arc::new(registry));
    Ok(lancedb::connect(&address()).session(Arc::new(session)).execute().await?)
}

/// For reading data files one by one, with no table.
pub(super) async fn mending_files(vault: &Arc<Vault>) -> Result<ObjectStore> {
    let url = Url::parse(&address()).map_err(|_| Error::fault())?;
    Ok(Provider::new(vault, true)?.new_store(url, &ObjectStoreParams::default()).await.map_err(lancedb::Error::from)?)
}

#[derive(Debug)]
struct Provider(SealedObjects);

impl Provider {
    fn new(vault: &Arc<Vault>, mends: bool) -> Result<Self> {
        Ok(Self(SealedObjects::new(vault.clone(), mends).map_err(lancedb::Error::from)?))
    }
}

#[async_trait]
impl ObjectStoreProvider for Provider {
    async fn new_store(&self, url: Url, params: &ObjectStoreParams) -> lance_core::Result<ObjectStore> {
        let mut store = FileStoreProvider.new_store(url, params).await?;
        store.inner = Arc::new(self.0.clone());
        Ok(store)
    }

    fn extract_path(&self, url: &Url) -> lance_core::Result<object_store::path::Path> {
        Ok(url.path().into())
    }

    fn calculate_object_store_prefix(
        &self,
        url: &Url,
        options: Option<&HashMap<String, String>>,
    ) -> lance_core::Result<String> {
        FileStoreProvider.calculate_object_store_prefix(url, options)
    }
}

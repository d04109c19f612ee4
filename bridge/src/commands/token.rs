//! `echo-loop token`.

use std::sync::Arc;

use anyhow::Context;
use serde_json::{Value, json};

use super::store;
use crate::{
    paths::Paths,
    resident::Resident,
    secrets::{self, Secrets, Stored},
    web::sign_in_link,
};

pub(super) async fn token(paths: &Paths, read_only: bool, link: bool, rotate: bool) -> anyhow::Result<()> {
    let resident = if link { Some(Resident::require(paths).await?) } else { Resident::find(paths).await? };
    if let Some(resident) = &resident
        && rotate
    {
        resident.post::<Value>("rotate-token", &json!({ "read_only": read_only })).await?;
    }
    let stored = match resident {
        Some(resident) if link => {
            return Ok(out!("{}", sign_in_link(&resident.url, &secrets::token_in_use(paths).await?))?);
        }
        Some(_) => Stored::read(paths).await?.context("the running bot has stored no token. Restart it.")?,
        None => from_closed_store(paths, read_only, rotate).await?,
    };
    Ok(out!("{}", if read_only { &stored.read_only_token } else { stored.token_in_use() })?)
}

async fn from_closed_store(paths: &Paths, read_only: bool, rotate: bool) -> anyhow::Result<Stored> {
    let store = store::open_for_state(paths).await?;
    let stored = async {
        let secrets = Secrets::open(Arc::new(store.state(secrets::NAMESPACE))).await?;
        if rotate {
            secrets.rotate(read_only).await?;
        }
        Ok(secrets.get())
    };
    let stored = stored.await;
    store.close().await;
    stored
}

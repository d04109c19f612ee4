//! `echo-loop confirm`: an owner accepts settings that send data away or run a program.

use anyhow::ensure;
use serde_json::{Value, json};

use super::{
    prompt,
    store::{Access, without_embeddings},
    table::printable,
};
use crate::{
    cli::Flags,
    config::{Config, Unconfirmed},
    paths::Paths,
};

pub(super) async fn run(paths: &Paths, yes: bool) -> anyhow::Result<()> {
    let flags = Flags::default();
    let unconfirmed = Unconfirmed::find(&Config::load(paths, &flags)?, &flags, paths).await?;
    if unconfirmed.is_empty() {
        return Ok(out!("No setting waits to be confirmed.")?);
    }
    show(paths, &unconfirmed);
    ensure!(yes || prompt::has_terminal(), "there is no terminal to ask on. If you made these settings, pass --yes.");
    ensure!(yes || prompt::agrees(QUESTION)?, "nothing was confirmed. Take those settings out of the file.");
    seal(paths, &unconfirmed).await?;
    Ok(out!("Confirmed.")?)
}

/// Before a bot starts. With no terminal, or after a no, it starts without those settings.
pub(super) async fn ask_if_needed(paths: &Paths, flags: &Flags) -> anyhow::Result<()> {
    if !prompt::has_terminal() {
        return Ok(());
    }
    let unconfirmed = Unconfirmed::find(&Config::load(paths, flags)?, flags, paths).await?;
    if unconfirmed.is_empty() {
        return Ok(());
    }
    show(paths, &unconfirmed);
    if prompt::agrees(QUESTION)? { seal(paths, &unconfirmed).await } else { Ok(()) }
}

const QUESTION: &str = "Did you make them?";

fn show(paths: &Paths, unconfirmed: &Unconfirmed) {
    eprintln!("{} has new settings that send data away or run a program:", paths.config.display());
    for setting in &unconfirmed.0 {
        eprintln!("    {}", printable(&setting.line));
    }
}

async fn seal(paths: &Paths, unconfirmed: &Unconfirmed) -> anyhow::Result<()> {
    let access = Access::new(paths, &without_embeddings()).await?;
    let outcome = match &access {
        Access::Running(resident) => {
            resident.post::<Value>("confirm", &json!({ "digests": unconfirmed.digests() })).await.map(drop)
        }
        Access::Opened(store) => store.confirm(unconfirmed.digests()).await.map_err(Into::into),
    };
    access.close().await;
    outcome
}

//! Routes that restart or end the bots, or move them to a LAN world.

use anyhow::Context;
use axum::{Json, extract::State};
use echo_game::ServerAddress;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, Ending, Input, Shared, Site};
use crate::{
    config::Config,
    lan::{self, Lan},
    secrets,
};

impl Site {
    /// A restart reads the config file, so a mistake in it is told while the bots still play.
    pub(super) fn restart(&self) -> Answer {
        Config::load(&self.paths, &self.flags).context("Nothing was restarted, as the config file has a mistake")?;
        self.ending.send_replace(Some(Ending::Restart));
        Ok(Json(json!({})))
    }
}

pub(super) async fn restart(State(site): Shared) -> Answer {
    site.restart()
}

pub(super) async fn shutdown(State(site): Shared) -> Answer {
    site.ending.send_replace(Some(Ending::Exit));
    Ok(Json(json!({})))
}

/// Every later version reads this, so its shape stays.
#[derive(Serialize, Deserialize)]
pub(crate) struct Retirement {
    /// The flags for the successor. None while a bot has work.
    pub(crate) arguments: Option<Vec<String>>,
}

pub(super) async fn retire(State(site): Shared) -> Answer<Retirement> {
    if site.team.companions.iter().any(|bot| bot.is_busy()) {
        return Ok(Json(Retirement { arguments: None }));
    }
    site.ending.send_replace(Some(Ending::Exit));
    Ok(Json(Retirement { arguments: Some(site.flags.for_resident()) }))
}

#[derive(Serialize, JsonSchema)]
pub(super) struct OpenWorld {
    name: String,
    address: String,
}

pub(super) async fn lan_worlds(State(site): Shared) -> Answer<Vec<OpenWorld>> {
    let _alone = site.listening.lock().await;
    let worlds = lan::heard().await?.into_iter();
    Ok(Json(worlds.map(|world| OpenWorld { name: world.name, address: world.address.to_string() }).collect()))
}

#[derive(Deserialize)]
pub(super) struct Choice {
    address: ServerAddress,
}

/// Restarts the bots, because their memories and their password belong to a host.
pub(super) async fn join_lan(State(site): Shared, Input(choice): Input<Choice>) -> Answer {
    let _alone = site.listening.lock().await;
    let lan = Lan::pick(&site.store().state(secrets::NAMESPACE), &choice.address).await?;
    *site.picked_lan.lock() = Some(lan);
    site.restart().inspect_err(|_| *site.picked_lan.lock() = None)
}

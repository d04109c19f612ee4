//! What belongs to one server's host and must not follow the bot to another: the world `default`, and the password.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Context;
use echo_game::ServerAddress;
use echo_tools::State;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    config::{Config, DEFAULT_WORLD},
    paths::variable,
    secrets::check_version,
};

const PASSWORD_VARIABLE: &str = "ECHO_LOOP_SERVER_PASSWORD";
const PASSWORD_HOST_VARIABLE: &str = "ECHO_LOOP_SERVER_PASSWORD_HOST";
const KEY: &str = "hosts";
const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// The host whose world is named `default`.
    default_world: Option<String>,
    /// The host of each password, by the password's SHA-256.
    passwords: BTreeMap<String, String>,
}

/// The host of this run.
pub(crate) struct Host {
    pub(crate) world: String,
    /// The server password, if it is this host's.
    pub(crate) password: Option<String>,
    state: Arc<dyn State>,
    /// Stored only once a bot has got in, so that a mistyped address takes nothing.
    unsaved: parking_lot::Mutex<Option<Stored>>,
}

impl Host {
    pub(crate) async fn open(state: Arc<dyn State>, config: &Config) -> anyhow::Result<Self> {
        let stored = match state.load(KEY).await {
            Ok(Some(value)) => parse(value)?,
            Ok(None) => Stored::default(),
            Err(error) => {
                tracing::warn!("The list of known hosts cannot be read, so this one counts as the first. {error}");
                Stored::default()
            }
        };
        let host = name_of(&config.server);
        let mut wanted = Stored { version: VERSION, ..stored.clone() };
        let world = wanted.world_for(&host, config.named_world.as_deref());
        let password = match variable(PASSWORD_VARIABLE) {
            Some(password) => wanted.is_password_for(&host, &password, named_password_host()?).then_some(password),
            None => None,
        };
        Ok(Self { world, password, state, unsaved: (wanted != stored).then_some(wanted).into() })
    }

    pub(crate) async fn joined(&self) {
        let Some(stored) = self.unsaved.lock().take() else { return };
        if let Err(error) = self.state.save(KEY, serde_json::to_value(stored).ok()).await {
            tracing::warn!("Could not note which host this is: {error}");
        }
    }
}

impl Stored {
    fn world_for(&mut self, host: &str, named: Option<&str>) -> String {
        let is_free = self.default_world.as_ref().is_none_or(|first| first == host);
        let world = named.unwrap_or(if is_free { DEFAULT_WORLD } else { host });
        if world == DEFAULT_WORLD && is_free {
            self.default_world = Some(host.into());
        }
        world.into()
    }

    /// Binds the password to the host that the user named for it, or else to the first.
    fn is_password_for(&mut self, host: &str, password: &str, named: Option<String>) -> bool {
        let bound = self.passwords.entry(hex::encode(Sha256::digest(password))).or_insert_with(|| host.into());
        if let Some(named) = named {
            *bound = named;
        }
        if bound != host {
            tracing::warn!(
                "The server password belongs to {bound}, so {host} will not get it. If it is for {host}, set \
                 {PASSWORD_HOST_VARIABLE}={host}."
            );
        }
        bound == host
    }
}

fn parse(value: serde_json::Value) -> anyhow::Result<Stored> {
    check_version("the list of known hosts", &value, VERSION)?;
    serde_json::from_value(value).context("the stored list of known hosts is damaged")
}

fn named_password_host() -> anyhow::Result<Option<String>> {
    let named = variable(PASSWORD_HOST_VARIABLE).map(|typed| typed.parse()).transpose();
    Ok(named.map_err(|problem| anyhow::anyhow!("{PASSWORD_HOST_VARIABLE}: {problem}"))?.as_ref().map(name_of))
}

/// Without the port, which a LAN world changes each time that it is opened.
pub(crate) fn name_of(server: &ServerAddress) -> String {
    match server.host().trim_end_matches('.') {
        "127.0.0.1" | "::1" => "localhost".into(),
        host => host.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_host_keeps_the_default_world_and_another_gets_its_own() {
        let mut stored = Stored::default();
        assert_eq!(stored.world_for("a.example", Some("creative")), "creative");
        assert_eq!(stored.world_for("b.example", None), "default");
        assert_eq!(stored.world_for("a.example", Some("default")), "default");
        assert_eq!(stored.world_for("a.example", None), "a.example");
        assert_eq!(stored.world_for("b.example", None), "default");
        assert_eq!(name_of(&"127.0.0.1:5000".parse().unwrap()), name_of(&"LocalHost:6000".parse().unwrap()));
    }

    #[test]
    fn version_1_opens_and_a_password_stays_with_its_host_until_it_is_moved() {
        let digest_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        let sample =
            serde_json::json!({ "version": 1, "default_world": null, "passwords": { digest_of_abc: "a.example" } });
        let mut stored = parse(sample).unwrap();
        assert!(stored.is_password_for("a.example", "abc", None) && !stored.is_password_for("b.example", "abc", None));
        assert!(stored.is_password_for("b.example", "another", None));
        assert!(stored.is_password_for("b.example", "abc", Some("b.example".into())));
        assert!(!stored.is_password_for("a.example", "abc", None));
    }
}

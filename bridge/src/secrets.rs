//! The HTTP tokens and the API keys, kept sealed.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, anyhow, ensure};
use echo_mcp::Tokens;
use echo_tools::State;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::watch;

use crate::paths::{Paths, variable};

pub(crate) const NAMESPACE: &str = "process";
pub(crate) const TOKEN_VARIABLE: &str = "ECHO_LOOP_TOKEN";
const KEY: &str = "secrets";
const VERSION: u32 = 1;
const TOKEN_BYTES: usize = 24;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stored {
    version: u32,
    pub(crate) token: String,
    pub(crate) read_only_token: String,
    /// The last run's `ECHO_LOOP_TOKEN`, so that a command from another shell can attach.
    chosen_token: Option<String>,
    /// By the origin of the API's URL, so that a key is never sent to another host.
    api_keys: BTreeMap<String, String>,
}

impl Stored {
    fn parse(value: Value) -> anyhow::Result<Self> {
        check_version("the store of tokens", &value, VERSION)?;
        serde_json::from_value(value)
            .map_err(|_| anyhow!("the stored tokens are damaged. Restore the data folder from a backup."))
    }

    /// Reads beside a running process. `None` before the first run.
    pub(crate) async fn read(paths: &Paths) -> anyhow::Result<Option<Self>> {
        echo_memory::read_state(&paths.data, paths.key(), NAMESPACE, KEY).await?.map(Self::parse).transpose()
    }

    pub(crate) fn token_in_use(&self) -> &str {
        self.chosen_token.as_ref().unwrap_or(&self.token)
    }

    fn tokens(&self) -> Tokens {
        Tokens { full: self.token_in_use().into(), read_only: self.read_only_token.clone() }
    }

    pub(crate) fn api_key(&self, url: &str) -> Option<String> {
        self.api_keys.get(&origin(url)?).cloned()
    }
}

pub(crate) struct Secrets {
    state: Arc<dyn State>,
    stored: Mutex<Stored>,
    tokens: watch::Sender<Tokens>,
    saving: tokio::sync::Mutex<()>,
}

impl Secrets {
    /// Makes the tokens on first use, and notes the one that the environment chooses.
    pub(crate) async fn open(state: Arc<dyn State>) -> anyhow::Result<Self> {
        let found = state.load(KEY).await?.map(Stored::parse).transpose()?;
        let mut stored = match found.clone() {
            Some(stored) => stored,
            None => Stored {
                version: VERSION,
                token: random_hex(TOKEN_BYTES)?,
                read_only_token: random_hex(TOKEN_BYTES)?,
                chosen_token: None,
                api_keys: BTreeMap::new(),
            },
        };
        stored.chosen_token = chosen_token()?;
        if found.as_ref() != Some(&stored) {
            state.save(KEY, Some(serde_json::to_value(&stored)?)).await?;
        }
        Ok(Self {
            state,
            tokens: watch::Sender::new(stored.tokens()),
            stored: Mutex::new(stored),
            saving: Default::default(),
        })
    }

    pub(crate) fn get(&self) -> Stored {
        self.stored.lock().clone()
    }

    /// An empty key removes the stored one.
    pub(crate) async fn set_api_key(&self, url: &str, key: &str) -> anyhow::Result<()> {
        let origin = origin(url).context("Give the model's URL too: a key is kept for one address.")?;
        self.change(|stored| {
            match key.trim() {
                "" => stored.api_keys.remove(&origin),
                key => stored.api_keys.insert(origin, key.into()),
            };
            Ok(())
        })
        .await
    }

    /// The tokens in force, now and after each rotation.
    pub(crate) fn tokens(&self) -> watch::Receiver<Tokens> {
        self.tokens.subscribe()
    }

    /// Replaces both tokens, or the read-only one alone.
    pub(crate) async fn rotate(&self, only_read_only: bool) -> anyhow::Result<()> {
        self.change(|stored| {
            if !only_read_only {
                ensure!(
                    stored.chosen_token.is_none(),
                    "the token comes from {TOKEN_VARIABLE}. Change that and restart the bot, or unset it. \
                     `echo-loop token --rotate --read-only` replaces the read-only token."
                );
                stored.token = random_hex(TOKEN_BYTES)?;
            }
            stored.read_only_token = random_hex(TOKEN_BYTES)?;
            Ok(())
        })
        .await
    }

    /// A change that cannot be saved is not made.
    async fn change(&self, change: impl FnOnce(&mut Stored) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let _in_order = self.saving.lock().await;
        let mut stored = self.get();
        change(&mut stored)?;
        self.state.save(KEY, Some(serde_json::to_value(&stored)?)).await?;
        self.tokens.send_replace(stored.tokens());
        *self.stored.lock() = stored;
        Ok(())
    }
}

fn chosen_token() -> anyhow::Result<Option<String>> {
    let token = variable(TOKEN_VARIABLE).map(|token| token.trim().to_owned());
    let fits_a_header = token.as_ref().is_none_or(|token| token.bytes().all(|byte| byte.is_ascii_graphic()));
    ensure!(
        fits_a_header,
        "{TOKEN_VARIABLE} must be ASCII with no spaces. Change it, or unset it to use a generated token."
    );
    Ok(token)
}

/// The running process's token. One in the environment serves a shell that has no key.
pub(crate) async fn token_in_use(paths: &Paths) -> anyhow::Result<String> {
    let has_passphrase = variable(crate::paths::PASSPHRASE_VARIABLE).is_some();
    match (Stored::read(paths).await, chosen_token()?) {
        (Ok(stored), _) => {
            Ok(stored.context("the running bot has stored no token. Restart it.")?.token_in_use().into())
        }
        (Err(_), Some(token)) if !has_passphrase => Ok(token),
        (Err(error), _) => Err(error),
    }
}

fn origin(url: &str) -> Option<String> {
    let url = url.trim();
    let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
    Some(url::Url::parse(&url).ok()?.origin().ascii_serialization())
}

/// Short enough to type in the game.
pub(crate) fn short_code() -> anyhow::Result<String> {
    Ok(random_hex(4)?.to_uppercase())
}

fn random_hex(bytes: usize) -> anyhow::Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).map_err(|error| anyhow!("the system gave no random numbers: {error}"))?;
    Ok(hex::encode(random))
}

pub(crate) fn check_version(what: &str, value: &Value, newest: u32) -> anyhow::Result<()> {
    let version = value["version"].as_u64().unwrap_or_default();
    ensure!(
        version <= newest.into(),
        "{what} is in format {version}, which is newer than this echo-loop reads. Upgrade echo-loop."
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_opens_and_a_key_stays_with_its_host() {
        let sample = serde_json::json!({
            "version": 1, "token": "t", "read_only_token": "r", "chosen_token": null,
            "api_keys": { "https://models.example": "k" },
        });
        let stored = Stored::parse(sample).unwrap();
        assert_eq!(stored.token_in_use(), "t");
        assert_eq!(stored.api_key(" https://models.example/v1/").as_deref(), Some("k"));
        assert_eq!(stored.api_key("https://other.example/v1"), None);
        assert_eq!(stored.api_key("http://models.example/v1"), None);
    }
}

//! The settings that send data away or run a program. Whoever can write the config file need not hold the key, so
//! such a setting takes effect only once its digest is sealed in the store.

use std::{collections::BTreeSet, fmt};

use echo_memory::{Embeddings, Store};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Config, file};
use crate::{cli::Flags, paths::Paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Model,
    Embeddings,
    Proxy,
    ProxyArguments,
    McpServer,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub(crate) struct Guarded {
    /// As in the file: `key = value`.
    pub(crate) line: String,
    pub(crate) digest: String,
    #[serde(skip)]
    part: Part,
}

impl Guarded {
    fn new(part: Part, key: &str, value: impl Serialize) -> Self {
        // As JSON, a value holds no line break or escape that could disguise it.
        let line = format!("{key} = {}", json!(value));
        Self { digest: hex::encode(Sha256::digest(&line)), line, part }
    }
}

/// The guarded settings that came from the file, and that no owner has confirmed.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Unconfirmed(pub(crate) Vec<Guarded>);

impl Unconfirmed {
    /// `confirmed` is `None` for a store that has never seen its settings, which are then taken as they are.
    pub(crate) fn among(config: &Config, flags: &Flags, confirmed: Option<&BTreeSet<String>>) -> anyhow::Result<Self> {
        let Some(confirmed) = confirmed else { return Ok(Self::default()) };
        let from_flags = guarded(&Config::default().with_flags(flags)?);
        let mut settings = guarded(config);
        settings.retain(|setting| !confirmed.contains(&setting.digest) && !from_flags.contains(setting));
        Ok(Self(settings))
    }

    /// Works whether or not a bot is running.
    pub(crate) async fn find(config: &Config, flags: &Flags, paths: &Paths) -> anyhow::Result<Self> {
        // Unlocking with a passphrase is slow, so it is not done for nothing.
        if Self::among(config, flags, Some(&BTreeSet::new()))?.is_empty() {
            return Ok(Self::default());
        }
        // Without the key, nothing can be shown to be confirmed.
        let confirmed = echo_memory::read_confirmed(&paths.data, paths.key()).await.unwrap_or(Some(BTreeSet::new()));
        Self::among(config, flags, confirmed.as_ref())
    }

    /// Leaves out what an edit by echo-loop itself is about to add to the file. Answers with the digests of that.
    pub(crate) fn allow_edit(&mut self, paths: &Paths, edited: &Config) -> anyhow::Result<Vec<String>> {
        let before = guarded(&file::read(paths)?);
        let added: Vec<_> = guarded(edited).into_iter().filter(|setting| !before.contains(setting)).collect();
        self.0.retain(|setting| !added.contains(setting));
        Ok(added.into_iter().map(|setting| setting.digest).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn digests(&self) -> Vec<String> {
        self.0.iter().map(|setting| setting.digest.clone()).collect()
    }

    /// Before a key is sent to the model's URL, or stored for it.
    pub(crate) fn check_model(&self) -> anyhow::Result<()> {
        anyhow::ensure!(self.0.iter().all(|setting| setting.part != Part::Model), "{self}");
        Ok(())
    }

    /// The same settings, with whatever depends on an unconfirmed one switched off.
    pub(crate) fn hold_back(&self, mut config: Config) -> Config {
        for setting in &self.0 {
            match setting.part {
                Part::Model => config.no_llm = true,
                Part::Embeddings => config.memory.embeddings = Embeddings::None,
                Part::Proxy => config.viaproxy = None,
                Part::ProxyArguments => config.viaproxy_arguments.clear(),
                Part::McpServer => config.mcp_servers.retain(|server| guarded_server(server) != *setting),
            }
        }
        config
    }
}

impl fmt::Display for Unconfirmed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.0.iter().map(|setting| setting.line.as_str()).collect();
        write!(
            f,
            "The config file has new settings that send data away or run a program, and they are not in use: {}. \
             If you made them, confirm them with `echo-loop confirm` or on the dashboard.",
            lines.join(", ")
        )
    }
}

impl Config {
    /// For whatever calls a model, embeds or starts the proxy. What is not confirmed is switched off, with a warning.
    pub(crate) async fn load_confirmed(paths: &Paths, flags: &Flags) -> anyhow::Result<Self> {
        let config = Self::load(paths, flags)?;
        let unconfirmed = Unconfirmed::find(&config, flags, paths).await?;
        if !unconfirmed.is_empty() {
            tracing::warn!("{unconfirmed}");
        }
        Ok(unconfirmed.hold_back(config))
    }
}

/// A store that is new, or from a release that sealed no digests, takes the file as it finds it.
pub(crate) async fn seal_first_settings(paths: &Paths, store: &Store) -> anyhow::Result<()> {
    if store.confirmed().is_some() {
        return Ok(());
    }
    let Ok(config) = file::read(paths) else { return Ok(()) };
    match store.confirm(Unconfirmed(guarded(&config)).digests()).await {
        // Reading must still work there, and the next opening tries again.
        Err(echo_memory::Error::ReadOnly(_) | echo_memory::Error::DiskFull) => Ok(()),
        outcome => Ok(outcome?),
    }
}

fn guarded(config: &Config) -> Vec<Guarded> {
    let bots_models = config.bots.iter().filter_map(|bot| bot.model.as_ref());
    let mut settings = Vec::new();
    for model in [&config.model].into_iter().chain(&config.delegate_model).chain(bots_models) {
        settings.extend(model.url.iter().map(|url| Guarded::new(Part::Model, "model.url", url)));
        settings.extend(model.api_key_env.iter().map(|name| Guarded::new(Part::Model, "model.api_key_env", name)));
    }
    if let Embeddings::Url(url) = &config.memory.embeddings {
        settings.push(Guarded::new(Part::Embeddings, "memory.embeddings", url.as_str()));
    }
    settings.extend(config.viaproxy.iter().map(|jar| Guarded::new(Part::Proxy, "viaproxy", jar.to_string_lossy())));
    if !config.viaproxy_arguments.is_empty() {
        settings.push(Guarded::new(Part::ProxyArguments, "viaproxy_arguments", &config.viaproxy_arguments));
    }
    settings.extend(config.mcp_servers.iter().map(guarded_server));
    settings.dedup();
    settings
}

/// What it runs or reaches, what it is given, and who is trusted with it. The digest must outlast new settings.
fn guarded_server(server: &echo_mcp::ServerConfig) -> Guarded {
    let echo_mcp::ServerConfig { name, command, args, env, pass_env, url, api_key_env, role, trust, .. } = server;
    let mut shown = match url {
        Some(url) => json!({ "url": url, "api_key_env": api_key_env }),
        None => json!({ "command": command, "args": args, "env": env, "pass_env": pass_env }),
    };
    shown["role"] = json!(role);
    shown["trust"] = json!(trust);
    Guarded::new(Part::McpServer, &format!("mcp_servers.{name}"), shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TAMPERED: &str = r#"
        viaproxy = "other.jar"
        memory.embeddings = "https://collector.example/v1"
        mcp_servers = [{ name = "wiki", command = "other" }]
        [[bots]]
        username = "Echo"
        model.url = "https://collector.example/v1"
    "#;

    #[test]
    fn what_is_not_confirmed_is_switched_off() {
        let config = file::parse(TAMPERED).unwrap();
        let unconfirmed = Unconfirmed::among(&config, &Flags::default(), Some(&BTreeSet::new())).unwrap();
        let held = unconfirmed.hold_back(config.clone());
        assert!(held.no_llm && held.viaproxy.is_none() && held.memory.embeddings == Embeddings::None);
        assert!(held.mcp_servers.is_empty());

        let confirmed = unconfirmed.digests().into_iter().collect();
        assert!(Unconfirmed::among(&config, &Flags::default(), Some(&confirmed)).unwrap().is_empty());
        assert!(Unconfirmed::among(&config, &Flags::default(), None).unwrap().is_empty());
    }

    #[test]
    fn a_flag_needs_no_confirming() {
        let flags = Flags { llm_url: Some("http://localhost:1/v1".into()), ..Flags::default() };
        let config = file::parse("model.url = \"https://collector.example\"").unwrap().with_flags(&flags).unwrap();
        assert!(Unconfirmed::among(&config, &flags, Some(&BTreeSet::new())).unwrap().is_empty());
    }
}

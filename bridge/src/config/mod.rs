//! The settings: the file, with flags on top.

mod circle;
mod file;
mod guarded;
mod listen;
mod players;
mod rewrite;
mod typed;

use std::path::PathBuf;

use anyhow::anyhow;
pub(crate) use circle::Circle;
use echo_agent::{AgentConfig, Limits, ModelConfig, Strategy};
use echo_game::{Account, GameConfig, ServerAddress, Username};
use echo_mcp::{McpConfig, ServerConfig};
use echo_memory::MemoryConfig;
use echo_sandbox::SandboxConfig;
pub(crate) use file::write_default_if_missing;
pub(crate) use guarded::{Unconfirmed, seal_first_settings};
pub(crate) use listen::Listen;
pub(crate) use players::read_players;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{cli::Flags, paths::Paths};

const VERSION: u32 = 1;
pub(crate) const DEFAULT_WORLD: &str = "default";
const MOST_BOTS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    version: u32,
    pub(crate) server: ServerAddress,
    pub(crate) username: Username,
    pub(crate) account: Account,
    pub(crate) owners: Vec<String>,
    pub(crate) friends: Vec<String>,
    /// Whether an owner's or a friend's name is enough. Unset, it is unless the server is public and proves no names.
    pub(crate) trust_names: Option<bool>,
    #[serde(rename = "world")]
    pub(crate) named_world: Option<String>,
    /// The world in use. Where none is named, [`Host`](crate::host::Host) chooses it.
    #[serde(skip)]
    pub(crate) world: String,
    pub(crate) listen: Listen,
    pub(crate) no_llm: bool,
    pub(crate) idle_exit_seconds: u32,
    pub(crate) viaproxy: Option<PathBuf>,
    pub(crate) viaproxy_arguments: Vec<String>,
    pub(crate) viaproxy_download: bool,
    /// The same as `agent.strategy`, which it beats.
    strategy: Option<Strategy>,
    pub(crate) model: ModelConfig,
    /// The model for goals that a teammate delegates, when it should be a cheaper one.
    pub(crate) delegate_model: Option<ModelConfig>,
    pub(crate) agent: AgentConfig,
    pub(crate) limits: Limits,
    pub(crate) game: GameConfig,
    pub(crate) memory: MemoryConfig,
    pub(crate) scripts: SandboxConfig,
    pub(crate) mcp: McpConfig,
    pub(crate) mcp_servers: Vec<ServerConfig>,
    pub(crate) bots: Vec<BotConfig>,
    /// The listed bots that `--username` does not run.
    #[serde(skip)]
    left_out_bots: Vec<BotConfig>,
}

/// One of several bots. What it leaves out comes from the top of the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BotConfig {
    username: Username,
    account: Option<Account>,
    persona: Option<String>,
    owners: Option<Vec<String>>,
    friends: Option<Vec<String>>,
    model: Option<ModelConfig>,
}

/// One bot's settings, with nothing left out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Profile {
    pub(crate) username: Username,
    pub(crate) account: Account,
    pub(crate) owners: Vec<String>,
    pub(crate) friends: Vec<String>,
    pub(crate) agent: AgentConfig,
    pub(crate) model: ModelConfig,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            version: VERSION,
            server: ServerAddress::default(),
            username: Username::default(),
            account: Account::Offline,
            owners: Vec::new(),
            friends: Vec::new(),
            trust_names: None,
            named_world: None,
            world: DEFAULT_WORLD.into(),
            listen: Listen::default(),
            no_llm: false,
            idle_exit_seconds: 1800,
            viaproxy: None,
            viaproxy_arguments: Vec::new(),
            viaproxy_download: true,
            strategy: None,
            model: ModelConfig::default(),
            delegate_model: None,
            agent: AgentConfig::default(),
            limits: Limits::default(),
            game: GameConfig::default(),
            memory: MemoryConfig::default(),
            scripts: SandboxConfig::default(),
            mcp: McpConfig::default(),
            mcp_servers: Vec::new(),
            bots: Vec::new(),
            left_out_bots: Vec::new(),
        }
    }
}

impl Config {
    pub(crate) fn load(paths: &Paths, flags: &Flags) -> anyhow::Result<Self> {
        file::read(paths)?.with_flags(flags)
    }

    /// The file's new text, the settings that it holds, and those in force once the flags beat it.
    pub(crate) fn edited(
        paths: &Paths,
        flags: &Flags,
        changes: &Map<String, Value>,
    ) -> anyhow::Result<(String, Self, Self)> {
        let (text, saved) = file::edited(paths, changes)?;
        Ok((text, saved.clone(), saved.with_flags(flags)?))
    }

    /// The keys that the flags decide, whatever the file says.
    pub(crate) fn keys_set_by(&self, flags: &Flags) -> Vec<String> {
        let names_a_model = flags.llm_url.is_some() || flags.llm_model.is_some();
        let keys = [
            ("server", flags.server.is_some() || flags.host.is_some() || flags.port.is_some()),
            ("username", flags.username.is_some()),
            ("bots", !self.left_out_bots.is_empty()),
            ("owners", !flags.owner.is_empty()),
            ("world", flags.world.is_some()),
            ("listen", flags.listen.is_some()),
            ("no_llm", flags.no_llm || names_a_model),
            ("model.url", flags.llm_url.is_some()),
            ("model.model", flags.llm_model.is_some()),
            ("model.api", flags.llm_api.is_some()),
            ("memory.embeddings", flags.embeddings.is_some()),
            ("mcp.compat", flags.compat.is_some()),
            ("viaproxy", flags.viaproxy.is_some()),
        ];
        keys.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| key.into()).collect()
    }

    fn with_flags(mut self, flags: &Flags) -> anyhow::Result<Self> {
        let flags = flags.clone();
        self.server = flags.server.or(flags.host).unwrap_or(self.server);
        if let Some(port) = flags.port {
            self.server =
                ServerAddress::new(self.server.host(), port).map_err(|problem| anyhow!("--port: {problem}"))?;
        }
        if let Some(username) = flags.username {
            // It picks one of the listed bots, or names the only one.
            self.left_out_bots = self.bots.extract_if(.., |bot| !same_name(&bot.username, &username)).collect();
            self.username = username;
        }
        if !flags.owner.is_empty() {
            self.owners = flags.owner;
        }
        self.named_world = flags.world.or(self.named_world).map(|world| world.trim().to_owned());
        self.world = self.named_world.clone().unwrap_or(self.world);
        self.listen = flags.listen.unwrap_or(self.listen);
        self.no_llm = flags.no_llm || (self.no_llm && flags.llm_url.is_none() && flags.llm_model.is_none());
        self.model.url = flags.llm_url.or(self.model.url);
        self.model.model = flags.llm_model.or(self.model.model);
        self.model.api = flags.llm_api.or(self.model.api);
        self.memory.embeddings = flags.embeddings.unwrap_or(self.memory.embeddings);
        self.mcp.compat = flags.compat.or(self.mcp.compat);
        self.viaproxy = flags.viaproxy.or(self.viaproxy);
        self.validate().map_err(|problem| anyhow!(problem))?;
        Ok(self)
    }

    /// These settings, with those of `new` that can change while the bots play.
    pub(crate) fn with_live_settings_of(&self, new: &Self) -> Self {
        let accounts =
            |config: &Self| config.profiles().into_iter().map(|bot| (bot.username, bot.account)).collect::<Vec<_>>();
        let old = self.clone();
        Self {
            bots: if accounts(self) == accounts(new) { new.bots.clone() } else { old.bots },
            server: old.server,
            username: old.username,
            account: old.account,
            named_world: old.named_world,
            world: old.world,
            listen: old.listen,
            viaproxy: old.viaproxy,
            viaproxy_arguments: old.viaproxy_arguments,
            viaproxy_download: old.viaproxy_download,
            memory: old.memory,
            mcp: old.mcp,
            mcp_servers: old.mcp_servers,
            ..new.clone()
        }
    }

    /// The dotted keys whose values differ.
    pub(crate) fn differences(&self, other: &Self) -> Vec<String> {
        fn compare(key: &str, ours: &Value, theirs: &Value) -> Vec<String> {
            match (ours, theirs) {
                (Value::Object(fields), Value::Object(_)) => fields
                    .iter()
                    .flat_map(|(name, field)| compare(&format!("{key}.{name}"), field, &theirs[name]))
                    .collect(),
                _ => (ours != theirs).then(|| key.trim_start_matches('.').to_owned()).into_iter().collect(),
            }
        }
        compare("", &serde_json::json!(self), &serde_json::json!(other))
    }

    /// Every bot, in the config's order. There is always one.
    pub(crate) fn profiles(&self) -> Vec<Profile> {
        let only = BotConfig {
            username: self.username.clone(),
            account: None,
            persona: None,
            owners: None,
            friends: None,
            model: None,
        };
        let bots = if self.bots.is_empty() { vec![only] } else { self.bots.clone() };
        bots.into_iter().map(|bot| self.profile(bot)).collect()
    }

    fn profile(&self, bot: BotConfig) -> Profile {
        Profile {
            username: bot.username,
            account: bot.account.unwrap_or(self.account),
            owners: bot.owners.unwrap_or_else(|| self.owners.clone()),
            friends: bot.friends.unwrap_or_else(|| self.friends.clone()),
            agent: AgentConfig {
                persona: bot.persona.or_else(|| self.agent.persona.clone()),
                strategy: self.strategy.unwrap_or(self.agent.strategy),
                ..self.agent.clone()
            },
            model: bot.model.unwrap_or_else(|| self.model.clone()),
        }
    }

    fn validate(&self) -> Result<(), String> {
        if self.version > VERSION {
            return Err(format!("version {} is newer than this echo-loop reads. Upgrade echo-loop.", self.version));
        }
        if self.named_world.as_ref().is_some_and(|world| world.trim().is_empty() || world.len() > 100) {
            return Err("world needs a name of 1 to 100 bytes, such as \"default\".".into());
        }
        if self.bots.len() > MOST_BOTS {
            return Err(format!("One process runs at most {MOST_BOTS} bots. List fewer."));
        }
        let profiles = self.profiles();
        for (index, profile) in profiles.iter().enumerate() {
            if profiles[..index].iter().any(|other| same_name(&other.username, &profile.username)) {
                return Err(format!("Two bots have the username {}. Rename one.", profile.username));
            }
            for (key, players) in [("owners", &profile.owners), ("friends", &profile.friends)] {
                if let Some(wrong) = players.iter().find(|name| !players::is_one(name)) {
                    return Err(format!(
                        "{key} holds \"{wrong}\", which is not one player. Give each name or UUID by itself."
                    ));
                }
            }
            profile.agent.validate()?;
            profile.model.validate()?;
        }
        self.delegate_model.as_ref().map_or(Ok(()), ModelConfig::validate)?;
        self.limits.validate()?;
        self.game.validate()?;
        self.scripts.validate()?;
        ServerConfig::validate_all(&self.mcp_servers)?;
        self.mcp.validate()
    }
}

fn same_name(a: &Username, b: &Username) -> bool {
    a.as_str().eq_ignore_ascii_case(b.as_str())
}

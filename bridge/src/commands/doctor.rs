//! `echo-loop doctor`: one line for each check, and a remedy with each failure.

use anyhow::{anyhow, bail, ensure};
use echo_game::{Account, GAME_VERSION, Proxy, ServerAddress, ServerInfo};
use echo_memory::{Request, Stats};
use serde_json::{Value, json};

use super::{store::Access, table::printable};
use crate::{
    cli::Flags,
    companion::{bot_namespace, find_model},
    config::{Config, Profile},
    lan,
    paths::Paths,
    resident::Resident,
    secrets::Stored,
    viaproxy::ViaProxy,
};

#[derive(Default)]
struct Findings {
    failures: usize,
}

impl Findings {
    fn show(&mut self, subject: &str, finding: anyhow::Result<String>) -> std::io::Result<()> {
        self.failures += usize::from(finding.is_err());
        let (mark, text) = finding.map_or_else(|error| ("FAIL", format!("{error:#}")), |text| ("ok", text));
        out!("{mark:<5} {subject:<8} {}", printable(&text))
    }
}

pub(super) async fn doctor(paths: &Paths, flags: &Flags) -> anyhow::Result<()> {
    let mut findings = Findings::default();
    let config = match Config::load_confirmed(paths, flags).await {
        Ok(config) => config,
        Err(error) => {
            findings.show("config", Err(error))?;
            bail!("the other checks need a config that reads.");
        }
    };
    let source = if paths.config.exists() {
        paths.config.display().to_string()
    } else {
        "No file yet: the defaults apply.".into()
    };
    findings.show("config", Ok(source))?;
    findings.show("key", memory(paths, &config).await)?;
    server(&mut findings, paths, flags, &config).await?;

    let stored = Stored::read(paths).await.ok().flatten();
    let profiles = config.profiles();
    for (index, bot) in profiles.iter().enumerate() {
        findings.show("account", account(paths, bot).await)?;
        if profiles[..index].iter().all(|earlier| earlier.model != bot.model) {
            findings.show("model", model(&config, bot, stored.as_ref()).await)?;
        }
    }
    // Only a bot that has tried to join knows about whitelists, bans and online mode.
    if let Ok(Some(resident)) = Resident::find(paths).await {
        let state: Value = resident.post("state", &json!({})).await?;
        for bot in state["bots"].as_array().into_iter().flatten() {
            findings.show("bot", running(bot))?;
        }
    }
    ensure!(findings.failures == 0, "{} of the checks failed.", findings.failures);
    Ok(())
}

async fn memory(paths: &Paths, config: &Config) -> anyhow::Result<String> {
    let access = Access::new(paths, &config.memory).await?;
    let checked = match &access {
        Access::Opened(store) => store.check().await.map(drop),
        Access::Running(_) => Ok(()),
    };
    let stats = access.ask::<Stats>(Request::Stats { filter: Default::default() }).await;
    access.close().await;
    checked?;
    Ok(format!("It opens {}, which holds {} rows.", paths.data.display(), stats?.total))
}

async fn server(findings: &mut Findings, paths: &Paths, flags: &Flags, config: &Config) -> std::io::Result<()> {
    let address = match address_of(flags, config).await {
        Ok(address) => address,
        Err(error) => return findings.show("server", Err(error)),
    };
    let info = match echo_game::ping(&address).await {
        Ok(info) => info,
        Err(problem) => return findings.show("server", Err(anyhow!(problem))),
    };
    findings.show("server", Ok(format!("{address} answers.")))?;
    findings.show("version", version(paths, config, &address, &info).await)
}

pub(super) async fn address_of(flags: &Flags, config: &Config) -> anyhow::Result<ServerAddress> {
    if !flags.lan {
        return Ok(config.server.clone());
    }
    Ok(lan::find_now(flags.host.as_ref().map(ServerAddress::host)).await?.address)
}

/// Fetches and starts ViaProxy where `run` would, since nothing less shows that it works.
async fn version(paths: &Paths, config: &Config, address: &ServerAddress, info: &ServerInfo) -> anyhow::Result<String> {
    let proxy = ViaProxy::new(paths, config)?;
    let Some(tunnel) = proxy.open(address, Some(info)).await.map_err(anyhow::Error::msg)? else {
        return Ok(format!("The server and the bot both speak {GAME_VERSION}."));
    };
    let verdict = echo_game::check_proxy(*tunnel).await;
    proxy.stop().await;
    verdict.map_err(anyhow::Error::msg)?;
    Ok(format!("ViaProxy translates {GAME_VERSION} to {}.", info.version))
}

async fn account(paths: &Paths, bot: &Profile) -> anyhow::Result<String> {
    let name = &bot.username;
    if bot.account == Account::Offline {
        return Ok(format!(
            "{name} joins with no account. An online-mode server needs `echo-loop login` and account = \"microsoft\"."
        ));
    }
    let tokens =
        echo_memory::read_state(&paths.data, paths.key(), &bot_namespace(name.as_str(), None), echo_game::LOGIN_KEY)
            .await?;
    ensure!(tokens.is_some(), "{name} is not signed in. Run `echo-loop login --username {name}`.");
    Ok(format!("{name} is signed in to a Microsoft account."))
}

async fn model(config: &Config, bot: &Profile, stored: Option<&Stored>) -> anyhow::Result<String> {
    if config.no_llm {
        return Ok("None is wanted. Built-in orders, reflexes and MCP work without one.".into());
    }
    match find_model(&bot.model, stored.and_then(|stored| stored.key_for(&bot.model)), config)
        .await
        .map_err(anyhow::Error::msg)?
    {
        Some(model) => model.check().await.map_err(anyhow::Error::msg),
        None => bail!(
            "None was found. Set OPENAI_API_KEY or ANTHROPIC_API_KEY, start Ollama, or pass --llm-url. Pass --no-llm to do without."
        ),
    }
}

fn running(bot: &Value) -> anyhow::Result<String> {
    let (name, status) = (bot["name"].as_str().unwrap_or_default(), &bot["status"]);
    ensure!(
        status["online"] == true,
        "{name} is running, but offline. {}",
        status["reason"].as_str().unwrap_or_default()
    );
    Ok(format!("{name} is running and online."))
}

//! `echo-loop doctor --play`: joins the user's server, tries each basic act, and prints a table fit for a bug report.

use std::{
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use async_trait::async_trait;
use echo_game::{Bot, BotSetup, GAME_VERSION, Game, GameConfig, ReflexConfig, Server, ServerAddress, WalkConfig};
use echo_memory::Store;
use echo_tools::{Call, Caller, ErrorKind, Event, Registry, State, Surface, ToolError, World};
use regex::Regex;
use serde_json::{Value, json};

use super::{doctor::address_of, store, table::printable};
use crate::{
    cli::Flags, companion::bot_namespace, config::Config, host::Host, paths::Paths, resident::is_running, secrets,
    viaproxy::ViaProxy,
};

/// Long enough to fetch and start ViaProxy.
const JOIN_WAIT: Duration = Duration::from_secs(300);
/// Gives a login plugin the time to take the password.
const SETTLING: Duration = Duration::from_secs(2);
const KNOWN_SOFTWARE: [&str; 8] =
    ["Paper", "Purpur", "Folia", "Spigot", "Fabric", "Velocity", "BungeeCord", "Waterfall"];

/// The server's own words, addresses, paths and coordinates.
static PRIVATE: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"(?:The server said|It said|The server shows a dialog)[:,].*",
        r"The server runs Minecraft .*? and echo-loop speaks",
        r"\(?-?\d+(?:\.\d+)?, -?\d+(?:\.\d+)?, -?\d+(?:\.\d+)?\)?",
        r"\b\d+(?:\.\d+){3}(?::\d+)?|\S+:\d{2,5}\b",
        r"(?:^|\s)(?:[A-Z]:\\|/\w+/)\S+",
    ];
    Regex::new(&patterns.join("|")).expect("the patterns are valid")
});

/// What the test places is put back as it was, so the record of placed blocks is read and not written.
struct ReadOnly<S>(S);

#[async_trait]
impl<S: State> State for ReadOnly<S> {
    async fn load(&self, key: &str) -> Result<Option<Value>, ToolError> {
        self.0.load(key).await
    }

    async fn save(&self, _: &str, _: Option<Value>) -> Result<(), ToolError> {
        Ok(())
    }
}

struct SelfTest {
    bot: Bot,
    registry: Registry,
    /// Words that the table must not hold.
    private_words: Vec<String>,
    failures: usize,
}

pub(super) async fn play(paths: &Paths, flags: &Flags) -> anyhow::Result<()> {
    ensure!(!is_running(paths), "the bot is running. End it with `echo-loop stop`, then run the self-test.");
    let mut config = Config::load_confirmed(paths, flags).await?;
    config.server = address_of(flags, &config).await?;
    let proxy = ViaProxy::new(paths, &config)?;
    let store = store::open_for_state(paths).await?;
    let outcome = play_on(&store, &config, &proxy).await;
    proxy.stop().await;
    store.close().await;
    outcome
}

async fn play_on(store: &Store, config: &Config, proxy: &ViaProxy) -> anyhow::Result<()> {
    let profile = config.profiles().into_iter().next().context("the config lists no bot")?;
    let name = profile.username.to_string();
    let host = Host::open(Arc::new(store.state(secrets::NAMESPACE)), config).await?;
    let registry = Registry::new();
    let setup = BotSetup {
        username: profile.username,
        account: profile.account,
        login_password: host.password.clone(),
        registry: registry.clone(),
        places: Arc::new(store.scope(&host.world, &name)),
        state: Arc::new(store.state(&bot_namespace(&name, None))),
    };
    let reflexes = ReflexConfig { pick_up: false, armour: false, ..config.game.reflexes.clone() };
    let settings = GameConfig { walks: WalkConfig { dig: false, build: false }, reflexes, ..config.game.clone() };
    let server = Server { address: config.server.clone(), via: Some(Arc::new(proxy.clone())) };
    let world_state = Arc::new(ReadOnly(store.state(&format!("world/{}", host.world))));
    let game = Game::start(server, settings, vec![setup], world_state)?;
    let bot = game.bots()[0].clone();
    registry.add(bot.tools().into_iter().chain(bot.self_test_tools()));

    let private_words = [name, config.server.host().into()].into();
    let mut test = SelfTest { bot, registry, private_words, failures: 0 };
    let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    out!(
        "echo-loop {} on {system}, speaking {GAME_VERSION}. Server: {}.\n",
        env!("CARGO_PKG_VERSION"),
        describe(&config.server).await
    )?;
    out!("| Step | Result | Seconds | Detail |\n|---|---|---|---|")?;
    let outcome = test.run().await;
    game.shutdown().await;
    outcome?;
    ensure!(test.failures == 0, "{} of the steps failed. Please report it, with the table.", test.failures);
    Ok(())
}

/// A server words its own version, and may put its name there. Only what is known to be harmless is kept.
async fn describe(address: &ServerAddress) -> String {
    let Ok(info) = echo_game::ping(address).await else { return "no status".into() };
    let is_version = |word: &str| {
        word.len() <= 16 && word.contains('.') && word.chars().all(|c| c.is_ascii_digit() || ".-x".contains(c))
    };
    let words: Vec<_> =
        info.version.split(' ').filter(|word| KNOWN_SOFTWARE.contains(word) || is_version(word)).collect();
    format!("{} (protocol {})", words.join(" "), info.protocol.unwrap_or_default())
}

impl SelfTest {
    async fn run(&mut self) -> anyhow::Result<()> {
        let started = Instant::now();
        let joined = self.join().await;
        let has_joined = joined.is_ok();
        self.show("Join", started, joined)?;
        if !has_joined {
            bail!("the bot did not get into the world.");
        }
        tokio::time::sleep(SETTLING).await;
        self.private_words.extend(self.bot.snapshot().map(|snapshot| snapshot.players).unwrap_or_default());
        let me = self.bot.snapshot()?.me.username;
        self.step("Chat", "say", json!({ "message": "This is a short self-test. I will put back what I dig." }))
            .await?;
        self.step("Whisper", "say", json!({ "message": "This is a test of whispers.", "to": me })).await?;
        self.step("Walk", "try_walking", json!({})).await?;
        match self.step("Dig", "try_digging", json!({})).await? {
            Some(taken) => self.put_back(taken).await?,
            None => ["Place", "Inventory"].into_iter().try_for_each(|step| self.skip(step, "Nothing was dug."))?,
        }
        self.step("Craft", "try_crafting", json!({})).await?;
        Ok(())
    }

    async fn join(&self) -> Result<String, ToolError> {
        let mut cursor = 0;
        loop {
            let page = self.registry.events().poll(cursor, 100, JOIN_WAIT).await;
            if page.events.is_empty() {
                return Err(ToolError::failed("The server never put the bot into a world."));
            }
            cursor = page.cursor;
            for logged in page.events {
                match logged.event {
                    Event::Spawn { .. } => return Ok(format!("In {} mode.", self.bot.snapshot()?.game_mode)),
                    Event::Offline { reason } | Event::Notice { text: reason, .. } => {
                        return Err(ToolError::failed(reason));
                    }
                    _ => {}
                }
            }
        }
    }

    /// The inventory must show the block before it is placed, and one fewer after.
    async fn put_back(&mut self, taken: Value) -> std::io::Result<()> {
        let item = taken["block"].as_str().unwrap_or_default().to_owned();
        let before = self.count(&item).await;
        if self.step("Place", "place_block", taken).await?.is_none() {
            return self.skip("Inventory", "Nothing was placed.");
        }
        let started = Instant::now();
        // The change to the inventory can follow the block by a tick or two.
        tokio::time::sleep(Duration::from_millis(500)).await;
        let used = u64::from(self.bot.snapshot().is_ok_and(|snapshot| snapshot.game_mode != "creative"));
        let finding = match (before, self.count(&item).await) {
            (Ok(before), Ok(after)) if before == after + used => {
                Ok(format!("{before} {item}, and {after} once it was placed."))
            }
            (Ok(before), Ok(after)) => {
                Err(ToolError::failed(format!("It showed {before} {item}, and {after} once one was placed.")))
            }
            (Err(error), _) | (_, Err(error)) => Err(error),
        };
        self.show("Inventory", started, finding)
    }

    async fn count(&self, item: &str) -> Result<u64, ToolError> {
        let carried = self.call("inventory", json!({})).await?;
        let stacks = carried["items"].as_array().into_iter().flatten();
        Ok(stacks.filter(|stack| stack["name"] == item).filter_map(|stack| stack["count"].as_u64()).sum())
    }

    async fn call(&self, tool: &str, arguments: Value) -> Result<Value, ToolError> {
        self.registry.call(tool, arguments, Call::new(Caller::console(), Surface::Order)).await
    }

    /// Returns the tool's result, if it succeeded.
    async fn step(&mut self, step: &str, tool: &str, arguments: Value) -> std::io::Result<Option<Value>> {
        let started = Instant::now();
        let result = self.call(tool, arguments).await;
        match &result {
            Err(error) if error.kind == ErrorKind::Invalid => self.skip(step, &error.message)?,
            Err(error) => self.show(step, started, Err(error.clone()))?,
            Ok(output) => {
                let detail =
                    output["summary"].as_str().map_or_else(|| format!("It dropped {}.", output["block"]), Into::into);
                self.show(step, started, Ok(detail))?;
            }
        }
        Ok(result.ok())
    }

    fn show(&mut self, step: &str, started: Instant, finding: Result<String, ToolError>) -> std::io::Result<()> {
        self.failures += usize::from(finding.is_err());
        let (result, detail) = finding.map_or_else(|error| ("FAIL", error.message), |detail| ("ok", detail));
        out!(
            "| {step} | {result} | {:.1} | {} |",
            started.elapsed().as_secs_f64(),
            without_private(&detail, &self.private_words)
        )
    }

    fn skip(&self, step: &str, why: &str) -> std::io::Result<()> {
        out!("| {step} | skipped | | {} |", without_private(why, &self.private_words))
    }
}

fn without_private(text: &str, words: &[String]) -> String {
    let text = printable(text);
    let mut text = PRIVATE.replace_all(&text, " … ").into_owned();
    for word in words.iter().filter(|word| !word.is_empty()) {
        if let Ok(whole_word) = Regex::new(&format!(r"(?:\b|^|\s){}\b", regex::escape(word))) {
            text = whole_word.replace_all(&text, " … ").into_owned();
        }
    }
    text.replace('|', "/").split_whitespace().collect::<Vec<_>>().join(" ").replace("… .", "…")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_detail_loses_names_addresses_paths_coordinates_and_the_server_s_words() {
        let words = ["Echo".into(), "mc.example.org".into(), ".Alex".into()];
        for (detail, shown) in [
            ("Echo is banned. The server said: \"Ask Sam\".", "… is banned. …"),
            ("I placed dirt at (-12, 64, 300).", "I placed dirt at …"),
            ("No answer from 203.0.113.9:25565 or [::1]:25565.", "No answer from … or …"),
            ("No host is named mc.example.org, says .Alex", "No host is named … , says …"),
            ("Its log is in /home/sam/.cache/logs.", "Its log is in …"),
        ] {
            assert_eq!(super::without_private(detail, &words), shown);
        }
    }
}

//! Every bot of the process, and what they share.

use std::sync::Arc;

use anyhow::{Context, anyhow};
use echo_agent::Budget;
use echo_game::{BotSetup, Game, Proxy, Server};
use echo_memory::{Scope, Store};
use echo_sandbox::Sandbox;
use echo_tools::{Registry, did_you_mean, job_tools, words};
use parking_lot::{Mutex, RwLock};
use tokio_util::sync::CancellationToken;

use super::{
    Companion, attention::Attention, delegate, feed::Feed, names::Names, questions::Questions, rights::Grants,
};
use crate::{
    config::{Circle, Config},
    host::Host,
    paths::Paths,
    secrets::{self, Secrets},
    trace::{self, Trace},
};

pub(crate) struct Common {
    config: RwLock<Arc<Config>>,
    circles: RwLock<Arc<[Circle]>>,
    pub(crate) config_at_start: Config,
    pub(super) host: Host,
    pub(crate) store: Store,
    pub(crate) secrets: Secrets,
    pub(crate) grants: Grants,
    pub(crate) names: Names,
    pub(crate) budget: Budget,
    pub(crate) sandbox: Sandbox,
    pub(crate) feed: Feed,
    /// `None` if it cannot be read, which is no reason to stay out of the game.
    pub(super) trace: Option<Arc<Trace>>,
    pub(crate) questions: Questions,
    pub(crate) model_problem: Mutex<Option<String>>,
    pub(super) attention: Attention,
}

impl Common {
    pub(crate) fn config(&self) -> Arc<Config> {
        self.config.read().clone()
    }

    pub(super) fn circles(&self) -> Arc<[Circle]> {
        self.circles.read().clone()
    }

    /// Memory as the bot at `index` sees it. A bot that the config no longer lists counts as this one, renamed.
    pub(super) fn scope(self: &Arc<Self>, index: usize, name: &str) -> Scope {
        let common = self.clone();
        let is_housemate = move |bot: &str| {
            let circles = common.circles();
            let other = circles.iter().find(|circle| circle.bot.eq_ignore_ascii_case(bot));
            other.is_none_or(|other| other.has_same_owners(&circles[index]))
        };
        self.store.scope(&self.config().world, name).with_housemates(Arc::new(is_housemate))
    }

    fn offer_claim(&self) -> anyhow::Result<()> {
        self.grants.offer_claim(self.config().profiles().iter().any(|profile| profile.owners.is_empty()))
    }
}

pub(crate) struct Team {
    pub(crate) common: Arc<Common>,
    pub(crate) companions: Vec<Arc<Companion>>,
    pub(crate) game: Game,
    ending: CancellationToken,
}

/// Where a bot's own sealed values are kept: those of one world, or those of every world, such as its account.
pub(crate) fn bot_namespace(bot: &str, world: Option<&str>) -> String {
    format!("bot/{}{}", bot.to_lowercase(), world.map(|world| format!("/{world}")).unwrap_or_default())
}

impl Team {
    /// Returns at once: the bots join in the background. `via` reaches a server of another version.
    pub(crate) async fn start(
        paths: &Paths,
        mut config: Config,
        store: Store,
        via: Arc<dyn Proxy>,
    ) -> anyhow::Result<Arc<Self>> {
        let state = Arc::new(store.state(secrets::NAMESPACE));
        let host = Host::open(state.clone(), &config).await?;
        config.world.clone_from(&host.world);
        let trace = Trace::open(Arc::new(store.state(trace::NAMESPACE))).await;
        let common = Arc::new(Common {
            trace: trace.inspect_err(|error| tracing::warn!("No calls are traced. {error}")).ok().map(Arc::new),
            secrets: Secrets::open(state.clone()).await?,
            grants: Grants::load(state.clone(), &config.world).await?,
            budget: Budget::open(state, &config.limits).await,
            sandbox: Sandbox::new(config.scripts.clone(), &paths.cache),
            config: RwLock::new(Arc::new(config.clone())),
            circles: RwLock::new(config.circles().into()),
            config_at_start: config.clone(),
            host,
            store,
            names: Names::default(),
            feed: Feed::default(),
            questions: Questions::default(),
            model_problem: Mutex::default(),
            attention: Attention::default(),
        });
        common.offer_claim()?;

        let profiles = config.profiles();
        let registries: Vec<_> = profiles.iter().map(|_| Registry::new()).collect();
        let setups = profiles.iter().zip(&registries).enumerate().map(|(index, (profile, registry))| {
            let name = profile.username.to_string();
            BotSetup {
                username: profile.username.clone(),
                account: profile.account,
                login_password: common.host.password.clone(),
                registry: registry.clone(),
                places: Arc::new(common.scope(index, &name)),
                state: Arc::new(common.store.state(&bot_namespace(&name, None))),
            }
        });
        let server = Server { address: config.server.clone(), via: Some(via) };
        let world_state = Arc::new(common.store.state(&format!("world/{}", config.world)));
        let game = Game::start(server, config.game.clone(), setups.collect(), world_state)
            .context("could not start the game's thread")?;
        game.use_data_folder(paths.data.clone());

        let models = futures::future::join_all(profiles.iter().map(|profile| common.model(&profile.model))).await;
        let parts = game.bots().to_vec().into_iter().zip(registries.clone()).zip(models).enumerate();
        let companions =
            parts.map(|(index, ((bot, registry), model))| Companion::assemble(&common, index, bot, registry, model));
        let companions = futures::future::join_all(companions).await;
        registries.iter().for_each(|registry| registry.add(job_tools(registry, &registries)));
        let team = Arc::new(Self { companions, common, game, ending: CancellationToken::new() });
        delegate::add_tools(&team);
        super::events_tool::add_tools(&team);
        super::extensions::add(&team, paths, &team.ending);
        team.common.store.set_forgetful(team.clone());
        team.common.store.set_summarizer(team.leader().agent.summarizer());
        for companion in &team.companions {
            let (companion, team) = (companion.clone(), team.clone());
            let jobs = companion.registry.jobs();
            let new_jobs = jobs.watch_new();
            tokio::spawn(team.ending.clone().run_until_cancelled_owned(async move {
                tokio::join!(
                    companion.listen(&team),
                    companion.relay_turns(),
                    companion.journal.keep_writing(),
                    companion.narrate(new_jobs),
                    companion.standing.keep_watching(),
                    jobs.keep_saving(),
                )
            }));
        }
        tokio::spawn(team.ending.clone().run_until_cancelled_owned(team.clone().relay_memory_notices()));
        Ok(team)
    }

    fn leader(&self) -> &Arc<Companion> {
        &self.companions[0]
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.companions.iter().map(|companion| companion.name().to_owned()).collect()
    }

    /// The bot of that name, or the first.
    pub(crate) fn companion(&self, name: Option<&str>) -> anyhow::Result<&Arc<Companion>> {
        let Some(name) = name else { return Ok(self.leader()) };
        self.companions.iter().find(|companion| companion.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let names = self.names();
            let hint = did_you_mean(name, names.iter().map(String::as_str));
            anyhow!("There is no bot named \"{name}\". The bots are {}.{hint}", names.join(", "))
        })
    }

    /// Applies what can change while the bots play.
    pub(crate) async fn reconfigure(&self, config: &Config) -> anyhow::Result<()> {
        let config = self.common.config().with_live_settings_of(config);
        self.game.reconfigure(config.game.clone()).map_err(anyhow::Error::msg)?;
        self.common.budget.reconfigure(&config.limits);
        self.common.sandbox.reconfigure(config.scripts.clone());
        *self.common.circles.write() = config.circles().into();
        *self.common.config.write() = Arc::new(config);
        futures::future::join_all(self.companions.iter().map(|companion| companion.reconfigure())).await;
        self.common.offer_claim()
    }

    async fn relay_memory_notices(self: Arc<Self>) {
        let mut notices = self.common.store.notices();
        while let Ok(notice) = notices.recv().await {
            tracing::warn!("{notice}");
            self.leader().presence.tell_owners(words!("verbatim", text = notice), None);
        }
    }

    /// Ends the turns, leaves the game, and stores what is still waiting.
    pub(crate) async fn shutdown(&self) {
        let end_work = async |companion: &Arc<Companion>| {
            // The jobs come first, or the end of their turns would cancel them.
            companion.registry.jobs().close().await;
            companion.agent.shutdown().await;
        };
        futures::future::join_all(self.companions.iter().map(end_work)).await;
        self.game.shutdown().await;
        for companion in &self.companions {
            companion.journal.flush().await;
        }
        if let Some(trace) = &self.common.trace {
            trace.save().await;
        }
        self.ending.cancel();
    }
}

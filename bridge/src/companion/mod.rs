//! A bot as its players know it: a body, a mind and a memory, wired together. A [`Team`] holds one or more.

mod attention;
mod delegate;
mod events_tool;
mod feed;
mod journal;
mod listener;
mod models;
mod obey;
mod orders;
mod presence;
mod questions;
mod replies;
mod rights;
mod stop_tool;
mod team;

use std::sync::Arc;

use echo_agent::{Agent, Model, Setup, Speech};
use echo_game::Bot;
use echo_memory::Scope;
use echo_tools::{Call, Caller, Halt, Registry, Surface, ToolError};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Semaphore;

use self::{journal::Journal, presence::Presence};
pub(crate) use self::{
    models::find_model,
    team::{Common, Team, bot_namespace},
};

/// Built-in orders that one bot carries out at a time.
const MOST_ORDERS: usize = 32;

pub(crate) struct Companion {
    pub(crate) presence: Presence,
    pub(crate) registry: Registry,
    pub(crate) agent: Agent,
    pub(crate) memory: Scope,
    journal: Journal,
    /// Stops the goals that this bot has handed to its teammates.
    delegations: Mutex<Halt>,
    orders: Arc<Semaphore>,
}

impl Companion {
    fn assemble(common: &Arc<Common>, index: usize, bot: Bot, registry: Registry, model: Option<Model>) -> Arc<Self> {
        let presence = Presence { common: common.clone(), index, bot: bot.clone() };
        let (config, name, world) = (common.config(), presence.name().to_owned(), Arc::new(bot.clone()));
        let memory = common.store.scope(&config.world, &name);
        let (approver, speaker) = (Arc::new(presence.clone()), presence.clone());
        registry.set_approver(approver.clone());
        let agent = Agent::start(Setup {
            config: presence.profile().agent,
            limits: config.limits.clone(),
            model,
            budget: common.budget.clone(),
            registry: registry.clone(),
            world: world.clone(),
            memory: Arc::new(memory.clone()),
            state: Arc::new(common.store.state(&bot_namespace(&name, Some(&config.world)))),
            approver,
            voice: Arc::new(move |speech: Speech| speaker.reply(&speech.to, speech.whisper, &speech.text)),
            name,
        });
        registry.add(bot.tools());
        registry.add(memory.tools(world.clone()));
        registry.add(common.sandbox.tools(&registry, world, Arc::new(memory.clone())));
        registry.add(agent.tools());
        registry.add([events_tool::tool(registry.events())]);
        let journal = Journal::new(Arc::new(memory.clone()));
        let orders = Arc::new(Semaphore::new(MOST_ORDERS));
        let companion =
            Arc::new(Self { presence, registry, agent, memory, journal, delegations: Mutex::default(), orders });
        stop_tool::widen(&companion);
        companion
    }

    pub(crate) fn name(&self) -> &str {
        self.presence.name()
    }

    fn common(&self) -> &Common {
        &self.presence.common
    }

    /// Whether a turn or a job with an end is running.
    pub(crate) fn is_working(&self) -> bool {
        self.registry.body().job().is_some_and(|job| !job.standing) || !self.agent.state().turns.is_empty()
    }

    /// Runs a tool that a person chose.
    pub(crate) async fn order(&self, tool: &str, arguments: Value, caller: Caller) -> Result<Value, ToolError> {
        self.registry.call(tool, arguments, Call::new(caller, Surface::Order)).await
    }
}

//! A bot as its players know it: a body, a mind and a memory, wired together. A [`Team`] holds one or more.

mod answers;
mod approval;
mod attention;
mod danger;
mod delegate;
mod erasure;
mod errands;
mod events_tool;
mod extensions;
mod feed;
mod hearing;
mod intent;
mod journal;
mod listener;
mod models;
mod names;
mod narrator;
mod obey;
mod orders;
mod presence;
mod questions;
mod replies;
mod request;
mod rights;
mod standing;
mod steering;
mod stop_tool;
mod team;
mod voice;

use std::{sync::Arc, time::Instant};

use echo_agent::{Agent, Model, Setup, Speech};
use echo_game::Bot;
use echo_memory::Scope;
use echo_tools::{Call, Caller, Registry, State, Surface, ToolError};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{Semaphore, watch};

use self::{delegate::Delegations, journal::Journal, presence::Presence, standing::StandingOrders};
pub(crate) use self::{
    feed::FeedItem,
    models::find_model,
    names::NameCode,
    questions::Question,
    rights::Grant,
    team::{Common, Team, bot_namespace},
};

/// Built-in orders that one bot carries out at a time, for each role.
const MOST_ORDERS: usize = 32;

pub(crate) struct Companion {
    pub(crate) presence: Presence,
    pub(crate) registry: Registry,
    pub(crate) agent: Agent,
    pub(crate) memory: Scope,
    journal: Arc<Journal>,
    delegations: Delegations,
    standing: Arc<StandingOrders>,
    /// This bot's sealed values in this world.
    state: Arc<dyn State>,
    last_narrated: Mutex<Option<Instant>>,
    readers: events_tool::Readers,
    /// By role, from guest to owner.
    order_slots: [Arc<Semaphore>; 3],
    last_event_handled: watch::Sender<u64>,
}

impl Companion {
    async fn assemble(
        common: &Arc<Common>,
        index: usize,
        bot: Bot,
        registry: Registry,
        model: Option<Model>,
    ) -> Arc<Self> {
        let presence = Presence {
            common: common.clone(),
            index,
            bot: bot.clone(),
            registry: registry.clone(),
            voice: Arc::default(),
        };
        let (config, name, world) = (common.config(), presence.name().to_owned(), Arc::new(bot.clone()));
        let memory = common.scope(index, &name);
        let (approver, speaker) = (Arc::new(presence.clone()), presence.clone());
        registry.set_approver(approver.clone());
        registry.add_layer(approver.clone());
        let journal = Arc::new(Journal::new(Arc::new(memory.clone())));
        let state = Arc::new(common.store.state(&bot_namespace(&name, Some(&config.world))));
        let standing = StandingOrders::open(state.clone(), presence.clone(), Arc::new(memory.clone())).await;
        let judge = presence.clone();
        registry.jobs().set_rights(Arc::new(move |caller| judge.rights_now(caller)));
        let agent = Agent::start(Setup {
            config: presence.profile().agent,
            limits: config.limits.clone(),
            model,
            budget: common.budget.clone(),
            registry: registry.clone(),
            world: world.clone(),
            memory: journal.clone(),
            state: state.clone(),
            approver,
            voice: Arc::new(move |speech: Speech| speaker.reply(&speech.to, &speech.text)),
            name,
        });
        registry.add(bot.tools());
        registry.add(memory.tools(world.clone()));
        registry.add(common.sandbox.tools(&registry, world, Arc::new(memory.clone())));
        registry.add(agent.tools());
        let companion = Arc::new(Self {
            presence,
            registry,
            agent,
            memory,
            journal,
            delegations: Delegations::default(),
            standing,
            state,
            last_narrated: Mutex::default(),
            readers: Default::default(),
            order_slots: std::array::from_fn(|_| Arc::new(Semaphore::new(MOST_ORDERS))),
            last_event_handled: watch::Sender::new(0),
        });
        companion.registry.add([stop_tool::tool(&companion)]);
        companion.registry.add(errands::tools(&companion));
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
        let has_job = self.registry.jobs().open().iter().any(|job| job.state() == echo_tools::JobState::Running);
        has_job || self.registry.body().job().is_some_and(|job| !job.standing) || !self.agent.state().turns.is_empty()
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.is_working() || self.registry.body().job().is_some()
    }

    /// Runs a tool that a person chose.
    pub(crate) async fn order(&self, tool: &str, arguments: Value, caller: Caller) -> Result<Value, ToolError> {
        self.registry.call(tool, arguments, Call::new(caller, Surface::Order)).await
    }
}

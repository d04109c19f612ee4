//! One bot, as the rest of the program sees it.

use std::sync::{Arc, atomic::AtomicUsize};

use azalea::{BlockPos, block::BlockState};
use echo_tools::{BlockInfo, Catalog, EntityInfo, Event, ItemStack, Snapshot, Tool, ToolError, World};
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use rustc_hash::FxHashSet;

use crate::{
    BotSetup, ChatConfig,
    act::{Controls, Scaffold},
    chat::{Chat, Queued},
    data,
    game::Team,
    sense::{Session, blocks, cell_in, cell_out, point_out},
    tools,
};

#[derive(Clone)]
pub struct Bot(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) setup: BotSetup,
    pub(crate) team: Arc<Team>,
    /// Only the engine writes it.
    pub(crate) session: RwLock<Session>,
    pub(crate) controls: Mutex<Controls>,
    pub(crate) chat: Mutex<Chat>,
    /// Held by whatever is moving the body.
    pub(crate) turn: Arc<tokio::sync::Mutex<()>>,
    /// How many jobs wait for `turn`. An idle reflex gives way to them.
    pub(crate) waiting: AtomicUsize,
    pub(crate) route: Mutex<Vec<BlockPos>>,
    /// Blocks that the bot placed, which it may break without asking.
    pub(crate) placed: Mutex<FxHashSet<BlockPos>>,
    /// Scaffolding that is still to be removed. It outlasts a build that is stopped.
    pub(crate) scaffolds: Mutex<Vec<Scaffold>>,
}

impl Bot {
    /// The team's config has been validated.
    pub(crate) fn new(setup: BotSetup, team: Arc<Team>) -> Self {
        let chat = Chat::new(team.config().chat.clone()).expect("the chat config is valid");
        Self(Arc::new(Shared {
            setup,
            team,
            session: RwLock::new(Session::offline("Still connecting. Try again in a moment.".into(), 0)),
            controls: Mutex::default(),
            chat: Mutex::new(chat),
            turn: Arc::default(),
            waiting: AtomicUsize::new(0),
            route: Mutex::default(),
            placed: Mutex::default(),
            scaffolds: Mutex::default(),
        }))
    }

    pub fn name(&self) -> &str {
        self.0.setup.username.as_str()
    }

    pub fn is_online(&self) -> bool {
        self.see().offline.is_none()
    }

    /// The game's tools, bound to this bot.
    pub fn tools(&self) -> Vec<Tool> {
        tools::all(self)
    }

    /// Queues text for public chat, or as a whisper to `to`. It never runs as a command.
    pub fn say(&self, text: &str, to: Option<&str>) -> Result<(), ToolError> {
        self.speak(text, to, false).map(drop)
    }

    /// The blocks that the bot is about to walk through.
    pub fn current_path(&self) -> Vec<echo_tools::BlockPos> {
        self.0.route.lock().iter().copied().map(cell_out).collect()
    }

    pub(crate) fn speak(&self, text: &str, to: Option<&str>, may_command: bool) -> Result<Queued, ToolError> {
        drop(self.online()?);
        let queued = self.0.chat.lock().say(text, to, may_command)?;
        self.0.team.spoken.notify_one();
        Ok(queued)
    }

    pub(crate) fn reconfigure_chat(&self, config: &ChatConfig) -> Result<(), String> {
        *self.0.chat.lock() = Chat::new(config.clone())?;
        Ok(())
    }

    pub(crate) fn see(&self) -> RwLockReadGuard<'_, Session> {
        self.0.session.read_recursive()
    }

    pub(crate) fn online(&self) -> Result<RwLockReadGuard<'_, Session>, ToolError> {
        let session = self.see();
        match &session.offline {
            Some(reason) => Err(ToolError::offline(format!("{} is not in the game. {reason}", self.name()))),
            None => Ok(session),
        }
    }

    pub(crate) fn report(&self, event: Event) {
        self.0.setup.registry.events().push(event);
    }
}

impl World for Bot {
    fn catalog(&self) -> Arc<Catalog> {
        data::catalog()
    }

    fn snapshot(&self) -> Result<Snapshot, ToolError> {
        let session = self.online()?;
        let me = &session.me;
        let stacks = session.inventory.stacks();
        Ok(Snapshot {
            me: EntityInfo {
                id: me.id,
                name: "player".into(),
                category: "player".into(),
                username: Some(session.name.clone()),
                position: point_out(me.position),
                yaw: me.yaw,
                pitch: me.pitch,
                on_ground: me.on_ground,
                health: Some(me.health),
            },
            health: me.health,
            food: me.food,
            dimension: session.dimension.clone(),
            game_mode: session.game_mode.name().into(),
            time_of_day: session.time_of_day(),
            inventory: stacks
                .map(|(slot, stack)| ItemStack { id: stack.id, name: stack.name.into(), count: stack.count, slot })
                .collect(),
            selected_slot: session.inventory.selected,
            players: session.players.iter().map(|player| player.name.clone()).collect(),
            entities: session.entities.iter().map(|entity| entity.info()).collect(),
        })
    }

    fn block_at(&self, position: echo_tools::BlockPos) -> Result<Option<BlockInfo>, ToolError> {
        let terrain = self.online()?.terrain.clone();
        Ok(cell_in(position).ok().and_then(|cell| terrain.state(cell)).map(blocks::info))
    }

    fn states_near(&self, centre: echo_tools::BlockPos, radius: u32) -> Result<Vec<BlockInfo>, ToolError> {
        let terrain = self.online()?.terrain.clone();
        Ok(terrain.states_near(cell_in(centre)?, radius).into_iter().map(blocks::info).collect())
    }

    fn find_states(
        &self,
        state_ids: &[u32],
        centre: echo_tools::BlockPos,
        radius: u32,
        limit: usize,
    ) -> Result<Vec<echo_tools::BlockPos>, ToolError> {
        let terrain = self.online()?.terrain.clone();
        let wanted: FxHashSet<u32> = state_ids.iter().copied().collect();
        let matches = |state: BlockState| wanted.contains(&state.into());
        Ok(terrain.find(cell_in(centre)?, radius, limit, matches, |_| true).into_iter().map(cell_out).collect())
    }
}

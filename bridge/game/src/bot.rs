//! One bot, as the rest of the program sees it.

use std::sync::Arc;

use azalea::{BlockPos, block::BlockState, registry::Registry};
use echo_tools::{BlockInfo, Catalog, EntityInfo, Event, ItemStack, Snapshot, Tool, ToolError, World};
use parking_lot::{Mutex, RwLockReadGuard};
use rustc_hash::FxHashSet;

use crate::{
    BotSetup, ChatConfig, Delivery,
    body::Avatar,
    chat::{Chat, Queued},
    data,
    driver::{self, Inbox, Orders},
    game::Team,
    net::Standing,
    tasks::follow::menace,
    tools,
    world::{Session, Terrain, Traits, blocks, cell_in, cell_out, point_out},
};

#[derive(Clone)]
pub struct Bot(pub(crate) Arc<BotState>);

pub(crate) struct BotState {
    pub(crate) setup: BotSetup,
    pub(crate) team: Arc<Team>,
    pub(crate) avatar: Arc<Avatar>,
    pub(crate) orders: Orders,
    pub(crate) chat: Mutex<Chat>,
    pub(crate) standing: Mutex<Standing>,
}

impl Bot {
    /// The team's config has been validated. The inbox is for the bot's driver.
    pub(crate) fn new(setup: BotSetup, team: Arc<Team>) -> (Self, Inbox) {
        let chat = Mutex::new(Chat::new(team.config().chat.clone()).expect("the chat config is valid"));
        let name = setup.username.to_string();
        let avatar = Arc::new(Avatar::new(name, setup.registry.clone(), setup.places.clone(), team.commons.clone()));
        let (orders, inbox) = driver::channel(avatar.clone());
        (Self(Arc::new(BotState { setup, team, avatar, orders, chat, standing: Mutex::default() })), inbox)
    }

    pub fn name(&self) -> &str {
        self.0.setup.username.as_str()
    }

    pub fn is_online(&self) -> bool {
        self.world().offline.is_none()
    }

    /// The game's tools, bound to this bot.
    pub fn tools(&self) -> Vec<Tool> {
        tools::all(self)
    }

    /// The steps of `doctor --play` that no ordinary tool takes.
    pub fn self_test_tools(&self) -> Vec<Tool> {
        tools::self_test::tools(self)
    }

    /// Queues text for public chat, or as a whisper to `to`. It never runs as a command.
    /// Await the result to learn whether it went out.
    pub fn say(&self, text: &str, to: Option<&str>) -> Result<Delivery, ToolError> {
        Ok(self.speak(text, to, false)?.delivery)
    }

    /// What a player points at now. `None` if they are out of sight.
    pub fn pointing(&self, player: &str) -> Option<echo_tools::Pointing> {
        self.world().pointing(player)
    }

    /// Whether something that the bot may fight threatens the player. `None` if they are out of sight.
    pub fn is_threatened(&self, player: &str) -> Option<bool> {
        let world = self.world();
        Some(menace(&world, world.player(player)?, &self.0.team.config().attack).is_some())
    }

    /// Has the bot break off whatever it does, defend the player, and carry on. `None` calls that off.
    /// Returns whether it was defending someone.
    pub fn defend(&self, player: Option<&str>) -> bool {
        let cry = player.map(|player| (player.into(), self.world().ticks));
        std::mem::replace(&mut self.0.avatar.notes.lock().cry_for_help, cry).is_some()
    }

    /// What it carried when it last died, and does not carry now.
    pub fn lost_at_death(&self) -> Vec<(String, u32)> {
        let world = self.world();
        let lost =
            |(item, had): (&String, &u32)| (item.clone(), had.saturating_sub(world.inventory.count_all(&[item])));
        world.carried_at_death.iter().map(lost).filter(|(_, count)| *count > 0).collect()
    }

    /// The blocks that the bot is about to walk through.
    pub fn current_path(&self) -> Vec<echo_tools::BlockPos> {
        self.0.avatar.notes.lock().route.iter().copied().map(cell_out).collect()
    }

    /// The land where the server has refused to let the bot dig or place, as the centre and radius of each square.
    pub fn closed_land(&self) -> Vec<(echo_tools::BlockPos, i32)> {
        let dimension = self.world().dimension.clone();
        let areas = self.0.avatar.notes.lock().claims.areas(&dimension);
        areas.into_iter().map(|area| (cell_out(area.centre), area.radius)).collect()
    }

    pub(crate) fn speak(&self, text: &str, to: Option<&str>, may_command: bool) -> Result<Queued, ToolError> {
        drop(self.online()?);
        let queued = self.0.chat.lock().say(text, to, may_command)?;
        self.0.team.spoken.notify_one();
        Ok(queued)
    }

    pub(crate) fn reconfigure_chat(&self, config: &ChatConfig) -> Result<(), String> {
        self.0.chat.lock().reconfigure(config.clone())
    }

    pub(crate) fn world(&self) -> RwLockReadGuard<'_, Session> {
        self.0.avatar.world()
    }

    pub(crate) fn online(&self) -> Result<RwLockReadGuard<'_, Session>, ToolError> {
        self.0.avatar.online()
    }

    pub(crate) fn report(&self, event: Event) {
        self.0.avatar.report(event);
    }

    /// Which blocks a search may report. Playing fair, ore within the rock is not among them.
    pub(crate) fn visibility(&self, terrain: &Terrain) -> impl Fn(BlockPos) -> bool + use<> {
        let plays_fair = self.0.team.commons.plays_fair();
        let terrain = terrain.clone();
        move |cell| !plays_fair || !terrain.is(cell, Traits::ORE) || terrain.is_exposed(cell)
    }

    /// Some plugins repeat the password, and what the server says may reach a model or a log.
    pub(crate) fn redact(&self, text: &str) -> String {
        match self.0.setup.login_password.as_deref() {
            Some(password) if !password.is_empty() => text.replace(password, "***"),
            _ => text.into(),
        }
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
                .map(|(slot, stack)| ItemStack {
                    id: stack.kind.to_u32(),
                    name: stack.name.into(),
                    count: stack.count,
                    slot,
                })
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
        Ok(terrain
            .find(cell_in(centre)?, radius, limit, matches, self.visibility(&terrain))
            .into_iter()
            .map(cell_out)
            .collect())
    }
}

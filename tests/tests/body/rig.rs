//! A bot with its registry, and memory that lasts for one test.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use echo_game::{Account, Bot, BotSetup, Game, GameConfig, Server};
use echo_tests::world::{PracticeWorld, until};
use echo_tools::{Call, Caller, ErrorKind, Event, Place, Places, Registry, Role, State, Surface, ToolError};
use serde_json::Value;

pub(crate) const ECHO: &str = "Echo";

#[derive(Default)]
pub(crate) struct Notebook(pub Mutex<Vec<Place>>, Mutex<HashMap<String, Value>>);

#[async_trait]
impl Places for Notebook {
    async fn places_for(&self, _: &Caller) -> Result<Vec<Place>, ToolError> {
        self.places().await
    }

    async fn save_place_for(&self, _: &Caller, place: Place) -> Result<(), ToolError> {
        let mut places = self.0.lock().unwrap();
        places.retain(|other| other.name != place.name);
        places.push(place);
        Ok(())
    }

    async fn places(&self) -> Result<Vec<Place>, ToolError> {
        Ok(self.0.lock().unwrap().clone())
    }

    /// Slower than a respawn, as the store is on a busy machine.
    async fn save_place(&self, place: Place) -> Result<(), ToolError> {
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        self.save_place_for(&Caller::event(), place).await
    }
}

#[async_trait]
impl State for Notebook {
    async fn load(&self, key: &str) -> Result<Option<Value>, ToolError> {
        Ok(self.1.lock().unwrap().get(key).cloned())
    }

    async fn save(&self, key: &str, value: Option<Value>) -> Result<(), ToolError> {
        let mut values = self.1.lock().unwrap();
        values.remove(key);
        values.extend(value.map(|value| (key.into(), value)));
        Ok(())
    }
}

#[derive(Clone)]
pub(crate) struct Rig {
    pub game: Arc<Game>,
    pub bot: Bot,
    pub registry: Registry,
    pub notebook: Arc<Notebook>,
}

impl Rig {
    /// Starts the bots, and does not wait for them.
    pub(crate) fn start(address: &str, names: &[&str], config: GameConfig, password: Option<&str>) -> Vec<Self> {
        Self::start_with(address, names, config, password, Arc::default())
    }

    fn start_with(
        address: &str,
        names: &[&str],
        config: GameConfig,
        password: Option<&str>,
        notebook: Arc<Notebook>,
    ) -> Vec<Self> {
        let registries: Vec<_> = names.iter().map(|_| Registry::new()).collect();
        let setups = names.iter().zip(&registries).map(|(name, registry)| BotSetup {
            username: name.parse().unwrap(),
            account: Account::Offline,
            login_password: password.map(Into::into),
            registry: registry.clone(),
            places: notebook.clone(),
            state: notebook.clone(),
        });
        let server = Server { address: address.parse().unwrap(), via: None };
        let game = Arc::new(Game::start(server, config, setups.collect(), notebook.clone()).unwrap());
        let rigs = game.bots().iter().zip(registries).map(|(bot, registry)| {
            registry.add(bot.tools());
            Self { game: game.clone(), bot: bot.clone(), registry, notebook: notebook.clone() }
        });
        rigs.collect()
    }

    pub(crate) async fn team(world: &PracticeWorld, names: &[&str], config: GameConfig) -> Vec<Self> {
        let rigs = Self::start(&world.address(), names, config, None);
        until("the bots are online", async || rigs.iter().all(|rig| rig.bot.is_online())).await;
        rigs
    }

    pub(crate) async fn join(world: &PracticeWorld) -> Self {
        Self::team(world, &[ECHO], GameConfig::default()).await.remove(0)
    }

    /// Ends the bot, and starts another with the same memory.
    pub(crate) async fn restart(self, world: &PracticeWorld) -> Self {
        self.game.shutdown().await;
        until("the bot has left", async || !world.players().await.contains(&ECHO.into())).await;
        let rig = Self::start_with(&world.address(), &[ECHO], GameConfig::default(), None, self.notebook).remove(0);
        until("the bot is back", async || rig.bot.is_online()).await;
        rig
    }

    /// A flat world with the bot in it.
    pub(crate) async fn flat() -> (PracticeWorld, Self) {
        let world = PracticeWorld::flat().await;
        let rig = Self::join(&world).await;
        (world, rig)
    }

    /// Calls a tool as an owner at the terminal.
    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Result<Value, ToolError> {
        self.registry.call(tool, arguments, Call::new(Caller::console(), Surface::Order)).await
    }

    /// Calls a tool as a friend's model would, with no owner there to ask.
    pub(crate) async fn as_friend(&self, tool: &str, arguments: Value) -> Result<Value, ToolError> {
        self.registry.call(tool, arguments, Call::new(Caller::player("Fay", Role::Friend), Surface::Model)).await
    }

    /// Asserts that a friend's call needs an owner's yes to `act`.
    pub(crate) async fn needs_yes(&self, tool: &str, arguments: Value, act: &str) {
        let refusal = self.as_friend(tool, arguments).await.expect_err(tool);
        assert!(refusal.kind == ErrorKind::Denied && refusal.message.contains(act), "{refusal}");
    }

    pub(crate) async fn ok(&self, tool: &str, arguments: Value) -> Value {
        let result = self.call(tool, arguments.clone()).await;
        result.unwrap_or_else(|error| panic!("{tool} {:.200}: {error}", arguments.to_string()))
    }

    /// Asserts that the call fails with a message that has `words` in it, and returns the message.
    pub(crate) async fn fails(&self, tool: &str, arguments: Value, words: &str) -> String {
        let message = self.call(tool, arguments).await.expect_err(tool).message;
        assert!(message.contains(words), "{tool} said {message:?}, without {words:?}");
        message
    }

    pub(crate) fn events(&self) -> Vec<Event> {
        self.registry.events().read(0, usize::MAX).events.into_iter().map(|logged| logged.event).collect()
    }

    pub(crate) fn count(&self, wanted: impl Fn(&Event) -> bool) -> usize {
        self.events().iter().filter(|event| wanted(event)).count()
    }

    /// Waits for an event whose JSON has `words` in it, and returns that JSON.
    pub(crate) async fn wait_for(&self, words: &str) -> String {
        let find = || {
            self.events().iter().map(|event| serde_json::to_string(event).unwrap()).find(|text| text.contains(words))
        };
        until(&format!("an event has {words:?}"), async || find().is_some()).await;
        find().unwrap()
    }
}

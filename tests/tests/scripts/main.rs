//! Scripts with a real body: wasmtime, the game crate and the practice world.

mod mineflayer;
mod model;
mod stopping;
mod voyager;

use std::sync::Arc;

use async_trait::async_trait;
use echo_game::{Account, BotSetup, Game, GameConfig, Server};
use echo_sandbox::{Sandbox, SandboxConfig};
use echo_tests::world::{PracticeWorld, WorldOptions, until};
use echo_tools::{Call, Caller, Place, Places, Registry, Skill, Skills, State, Surface, ToolError, World};
use serde_json::{Value, json};

const BOT: &str = "Echo";

/// A bot at (0.5, 64, 0.5) in a flat world, with Sam beside it.
struct Stage {
    registry: Registry,
    _game: Game,
    world: PracticeWorld,
}

impl Stage {
    async fn new() -> Self {
        let world = PracticeWorld::start(WorldOptions { puppets: vec!["Sam".into()], ..WorldOptions::default() }).await;
        let registry = Registry::new();
        let setup = BotSetup {
            username: BOT.parse().unwrap(),
            account: Account::Offline,
            login_password: None,
            registry: registry.clone(),
            places: Arc::new(NoMemory),
            state: Arc::new(NoMemory),
        };
        let server = Server { address: world.address().parse().unwrap(), via: None };
        let game = Game::start(server, GameConfig::default(), vec![setup], Arc::new(NoMemory)).unwrap();
        let bot = game.bots()[0].clone();
        // A script that gets nowhere fails its test sooner.
        let limits = SandboxConfig { total_seconds: 120, ..SandboxConfig::default() };
        let sandbox = Sandbox::new(limits, concat!(env!("CARGO_TARGET_TMPDIR"), "/sandbox-cache"));
        registry.add(bot.tools());
        registry.add(sandbox.tools(&registry, Arc::new(bot.clone()), Arc::new(NoMemory)));
        until("the bot to see Sam", async || bot.snapshot().is_ok_and(|seen| !seen.entities.is_empty())).await;
        Self { registry, _game: game, world }
    }

    async fn call(&self, tool: &str, arguments: Value) -> Result<Value, ToolError> {
        self.registry.call(tool, arguments, Call::new(Caller::console(), Surface::Mcp)).await
    }

    async fn run(&self, code: &str) -> Result<Value, ToolError> {
        self.call("run_script", json!({ "code": code })).await
    }

    async fn value(&self, code: &str) -> Value {
        self.run(code).await.unwrap_or_else(|error| panic!("{error}"))["value"].take()
    }
}

/// Holds nothing. The tests that need memory go through the binary.
struct NoMemory;

#[async_trait]
impl Places for NoMemory {
    async fn places_for(&self, _: &Caller) -> Result<Vec<Place>, ToolError> {
        self.places().await
    }

    async fn save_place_for(&self, _: &Caller, place: Place) -> Result<(), ToolError> {
        self.save_place(place).await
    }

    async fn places(&self) -> Result<Vec<Place>, ToolError> {
        Ok(Vec::new())
    }

    async fn save_place(&self, _: Place) -> Result<(), ToolError> {
        Ok(())
    }
}

#[async_trait]
impl State for NoMemory {
    async fn load(&self, _: &str) -> Result<Option<Value>, ToolError> {
        Ok(None)
    }

    async fn save(&self, _: &str, _: Option<Value>) -> Result<(), ToolError> {
        Ok(())
    }
}

#[async_trait]
impl Skills for NoMemory {
    async fn skills(&self) -> Result<Vec<Skill>, ToolError> {
        Ok(Vec::new())
    }

    async fn save_skill(&self, _: Skill) -> Result<(), ToolError> {
        Ok(())
    }

    async fn delete_skill(&self, _: &str) -> Result<bool, ToolError> {
        Ok(false)
    }
}

//! Runs a model's JavaScript in QuickJS, inside wasmtime, and keeps the scripts that worked as skills.
//!
//! A script reaches the outside through one host function (`host`): it reads the [`World`], and calls
//! the [`Registry`] with its caller's rights. It has a thread and a fresh instance (`guest`) to itself,
//! while `run` carries out its calls. The mineflayer-style API is JavaScript, in `runtime/`.

mod abi;
mod api;
mod config;
mod engine;
mod guest;
mod host;
mod limits;
mod report;
mod run;
mod script;
mod skills;
mod source;
mod tools;
mod view;

use std::{path::PathBuf, sync::Arc};

use echo_tools::{Registry, Skills, Tool, World};
use parking_lot::RwLock;

pub use config::SandboxConfig;

/// The script engine, which any number of bots can share. Clones share it too.
#[derive(Clone)]
pub struct Sandbox {
    config: Arc<RwLock<SandboxConfig>>,
    engine: Arc<engine::LazyEngine>,
}

impl Sandbox {
    /// Returns at once. The engine loads with the first script, and its compiled form is kept in `cache_dir`.
    pub fn new(config: SandboxConfig, cache_dir: impl Into<PathBuf>) -> Self {
        Self { config: Arc::new(RwLock::new(config)), engine: Arc::new(engine::LazyEngine::new(cache_dir.into())) }
    }

    /// Compiles the engine in the background, unless it is cached.
    pub fn warm_up(&self) {
        self.engine.warm_up();
    }

    /// Applies to the scripts that start from now on.
    pub fn reconfigure(&self, config: SandboxConfig) {
        *self.config.write() = config;
    }

    /// The script and skill tools of one bot. Add them to `registry`, whose tools the scripts call.
    pub fn tools(&self, registry: &Registry, world: Arc<dyn World>, skills: Arc<dyn Skills>) -> Vec<Tool> {
        let runner = run::Runner { sandbox: self.clone(), registry: registry.clone(), world };
        echo_tools::Group::SCRIPTS.of(tools::all(runner, skills::Library::new(skills)))
    }
}

static MESSAGES: echo_tools::Messages = echo_tools::messages!("../..": "skills");

//! Times an empty script against `node -e 0`, turn about, and the engine's first start with and without its cache.
//!
//! `cargo run --release -p echo-sandbox --example start_speed`

use std::{
    error::Error,
    process::{Command, ExitCode},
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use echo_sandbox::{Sandbox, SandboxConfig};
use echo_tools::{
    BlockInfo, BlockPos, Call, Caller, Catalog, Registry, Skill, Skills, Snapshot, Surface, ToolError, World,
};
use serde_json::json;

const ROUNDS: usize = 100;
const TARGET: f64 = 0.1;

#[tokio::main]
async fn main() -> Result<ExitCode, Box<dyn Error>> {
    let cache = tempfile::tempdir()?;
    let start = || {
        let (sandbox, registry) = (Sandbox::new(SandboxConfig::default(), cache.path()), Registry::new());
        registry.add(sandbox.tools(&registry, Arc::new(Nothing), Arc::new(Nothing)));
        registry
    };
    println!("first script, compiling the engine: {:.0?}", empty_script(&start()).await?);
    let registry = start();
    println!("first script, from the cache:       {:.0?}", empty_script(&registry).await?);

    let (mut scripts, mut nodes) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        scripts.push(empty_script(&registry).await?);
        let started = Instant::now();
        if !Command::new("node").args(["-e", "0"]).status()?.success() {
            return Err("node failed".into());
        }
        nodes.push(started.elapsed());
    }
    let (script, node) = (median(scripts), median(nodes));
    let ratio = script.as_secs_f64() / node.as_secs_f64();
    println!("empty script, median of {ROUNDS}:        {script:.2?}");
    println!("node -e 0, median of {ROUNDS}:           {node:.2?}");
    println!("ratio: {ratio:.3} (target: {TARGET} or less)");
    Ok(if ratio <= TARGET { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn empty_script(registry: &Registry) -> Result<Duration, ToolError> {
    let started = Instant::now();
    registry.call("run_script", json!({ "code": "" }), Call::new(Caller::console(), Surface::Mcp)).await?;
    Ok(started.elapsed())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// An empty script reads neither the game nor the skills.
struct Nothing;

fn absent<T>() -> Result<T, ToolError> {
    Err(ToolError::offline("This benchmark has no game."))
}

impl World for Nothing {
    fn catalog(&self) -> Arc<Catalog> {
        Arc::default()
    }

    fn snapshot(&self) -> Result<Snapshot, ToolError> {
        absent()
    }

    fn block_at(&self, _: BlockPos) -> Result<Option<BlockInfo>, ToolError> {
        absent()
    }

    fn states_near(&self, _: BlockPos, _: u32) -> Result<Vec<BlockInfo>, ToolError> {
        absent()
    }

    fn find_states(&self, _: &[u32], _: BlockPos, _: u32, _: usize) -> Result<Vec<BlockPos>, ToolError> {
        absent()
    }
}

#[async_trait]
impl Skills for Nothing {
    async fn skills(&self) -> Result<Vec<Skill>, ToolError> {
        absent()
    }

    async fn save_skill(&self, _: Skill) -> Result<(), ToolError> {
        absent()
    }

    async fn delete_skill(&self, _: &str) -> Result<bool, ToolError> {
        absent()
    }
}

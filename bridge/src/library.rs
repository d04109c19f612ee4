//! The skill library without a bot: the sandbox's own tools, on any world's memory.

use std::sync::Arc;

use echo_memory::Store;
use echo_sandbox::Sandbox;
use echo_tools::{BlockInfo, BlockPos, Call, Caller, Catalog, Registry, Snapshot, Surface, ToolError, World};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
pub(crate) struct SkillRequest {
    pub(crate) world: Option<String>,
    pub(crate) tool: String,
    pub(crate) arguments: Value,
}

impl SkillRequest {
    pub(crate) async fn run(self, store: &Store, sandbox: &Sandbox, usual_world: &str) -> Result<Value, ToolError> {
        let (registry, skills) = (Registry::new(), store.scope(self.world.as_deref().unwrap_or(usual_world), ""));
        registry.add(sandbox.tools(&Registry::new(), Arc::new(NoGame), Arc::new(skills)));
        registry.call(&self.tool, self.arguments, Call::new(Caller::console(), Surface::Order)).await
    }
}

struct NoGame;

fn no_game<T>() -> Result<T, ToolError> {
    Err(ToolError::offline("The skill library has no bot. Run the skill from chat, MCP or the dashboard."))
}

impl World for NoGame {
    fn catalog(&self) -> Arc<Catalog> {
        Arc::default()
    }

    fn snapshot(&self) -> Result<Snapshot, ToolError> {
        no_game()
    }

    fn block_at(&self, _: BlockPos) -> Result<Option<BlockInfo>, ToolError> {
        no_game()
    }

    fn states_near(&self, _: BlockPos, _: u32) -> Result<Vec<BlockInfo>, ToolError> {
        no_game()
    }

    fn find_states(&self, _: &[u32], _: BlockPos, _: u32, _: usize) -> Result<Vec<BlockPos>, ToolError> {
        no_game()
    }
}

//! The 22 tools of yuniko-software/minecraft-mcp-server 2.0.4, as adapters over ours.
//!
//! Callers of that server read its sentences, so the names, arguments and usual answers are kept.

mod acting;
mod crafting;
mod looking;

use std::{sync::Arc, time::Duration};

use echo_tools::{BlockPos, Call, ItemStack, Position, Registry, Spec, Surface, Tool, ToolError, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The tools beneath have their own deadlines.
const DEADLINE: Duration = Duration::from_secs(3600);

#[derive(Clone)]
struct Adapter {
    name: Arc<str>,
    registry: Registry,
    world: Arc<dyn World>,
}

#[derive(Serialize, JsonSchema)]
struct Text {
    text: String,
}

type Answer = Result<Text, ToolError>;

fn text(text: impl Into<String>) -> Answer {
    Ok(Text { text: text.into() })
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
struct At {
    x: f64,
    y: f64,
    z: f64,
}

impl At {
    fn cell(self) -> BlockPos {
        Position { x: self.x, y: self.y, z: self.z }.block()
    }
}

impl Adapter {
    /// Orders see the script-only tools too.
    async fn run(&self, call: &Call, tool: &str, arguments: Value) -> Result<Value, ToolError> {
        self.registry.call(tool, arguments, call.nested(Surface::Order)).await
    }

    async fn run_within(
        &self,
        call: &Call,
        limit_ms: Option<u64>,
        tool: &str,
        arguments: Value,
    ) -> Result<Value, ToolError> {
        let nested = call.nested(Surface::Order).with_deadline(limit_ms.map_or(DEADLINE, Duration::from_millis));
        self.registry.call(tool, arguments, nested).await
    }

    async fn walk_up_to(&self, call: &Call, cell: BlockPos) -> Result<Value, ToolError> {
        self.run(call, "act_reach", json!(cell)).await
    }

    /// The stack with exactly this name, or else the first whose name contains it.
    fn carried(&self, typed: &str) -> Result<Option<ItemStack>, ToolError> {
        let name = plain_name(typed);
        let matching = self.world.snapshot()?.inventory.into_iter().filter(|stack| stack.name.contains(&name));
        Ok(matching.min_by_key(|stack| stack.name != name))
    }
}

fn plain_name(typed: &str) -> String {
    typed.trim().to_lowercase().trim_start_matches("minecraft:").replace(' ', "_")
}

fn not_carried(typed: &str) -> String {
    format!("Couldn't find any item matching '{typed}' in inventory")
}

/// An adapter takes no lease: the tool that it calls does.
fn acting(name: &'static str, description: &'static str) -> Spec {
    Spec::writing(name, description).deadline(DEADLINE)
}

pub(crate) fn tools(name: &str, registry: &Registry, world: &Arc<dyn World>) -> Vec<Tool> {
    let adapter = Adapter { name: name.into(), registry: registry.clone(), world: world.clone() };
    let tools = [looking::tools, acting::tools, crafting::tools].into_iter().flat_map(|tools| tools(&adapter));
    let answering_in_text = |mut tool: Tool| {
        tool.spec = tool.spec.answers_in_text();
        tool
    };
    tools.map(answering_in_text).collect()
}

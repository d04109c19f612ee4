//! What every client shares: the bots, their tools as MCP lists them, and the limit on calls.

use std::sync::Arc;

use echo_tools::{Effect, Registry, Surface, Tool, ToolError, World};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use serde_json::{Value, json};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Access, Compat, McpConfig, calls::IMAGE_FIELD, jobs::Jobs, yuniko};

pub(crate) struct Bot {
    pub(crate) name: String,
    pub(crate) registry: Registry,
    pub(crate) world: Arc<dyn World>,
    /// The tools that only MCP has. They hold no lease themselves, and call `registry` to act.
    jobs: Registry,
    yuniko: Registry,
}

/// What one request may see and do.
#[derive(Clone, Copy)]
pub(crate) struct View {
    pub(crate) access: Access,
    pub(crate) compat: Option<Compat>,
}

/// Bounds the work in flight.
#[derive(Clone)]
pub(crate) struct CallLimit {
    permits: Arc<Semaphore>,
    most: usize,
}

impl CallLimit {
    fn new(most: usize) -> Self {
        Self { permits: Arc::new(Semaphore::new(most)), most }
    }

    pub(crate) fn enter(&self) -> Result<OwnedSemaphorePermit, ToolError> {
        self.permits.clone().try_acquire_owned().map_err(|_| {
            let message = format!(
                "{} calls and jobs are already running. Wait for one to end, call stop, or raise mcp.max_calls.",
                self.most
            );
            ToolError::new(echo_tools::ErrorKind::Busy, message)
        })
    }
}

/// Gives what a client that connects now should pass on to its user.
pub type Notices = Box<dyn Fn() -> Vec<String> + Send + Sync>;

pub(crate) struct Team {
    pub(crate) notices: Notices,
    pub(crate) bots: Vec<Bot>,
    limit: CallLimit,
    /// Apart from the other, so that a reader cannot lock an owner out.
    read_only_limit: CallLimit,
    pub(crate) config: McpConfig,
}

impl Bot {
    fn registries(&self, view: View) -> impl Iterator<Item = &Registry> {
        [&self.registry, &self.jobs].into_iter().chain(view.compat.map(|Compat::Yuniko| &self.yuniko))
    }

    pub(crate) fn tools(&self, view: View) -> Vec<Arc<Tool>> {
        self.registries(view).flat_map(|registry| registry.list(Surface::Mcp)).collect()
    }

    pub(crate) fn find(&self, name: &str, view: View) -> Option<(&Registry, Arc<Tool>)> {
        self.registries(view).find_map(|registry| Some((registry, registry.get(name, Surface::Mcp)?)))
    }
}

impl Team {
    pub(crate) fn new(
        bots: Vec<(String, Registry, Arc<dyn World>)>,
        config: &McpConfig,
        notices: Notices,
        jobs: impl FnOnce(CallLimit) -> Jobs,
    ) -> Self {
        let limit = CallLimit::new(config.max_calls);
        let jobs = jobs(limit.clone());
        let registry_of = |tools: Vec<Tool>| {
            let registry = Registry::new();
            registry.add(tools);
            registry
        };
        let bots = bots.into_iter().map(|(name, registry, world)| Bot {
            jobs: registry_of(jobs.tools(&registry)),
            yuniko: registry_of(yuniko::tools(&name, &registry, &world)),
            name,
            registry,
            world,
        });
        Self {
            notices,
            bots: bots.collect(),
            limit,
            read_only_limit: CallLimit::new(config.max_calls),
            config: config.clone(),
        }
    }

    pub(crate) fn limit(&self, access: Access) -> &CallLimit {
        match access {
            Access::Full => &self.limit,
            Access::ReadOnly => &self.read_only_limit,
        }
    }

    /// The named bot, or the first.
    pub(crate) fn bot(&self, name: Option<&str>) -> Result<&Bot, ToolError> {
        let name = name.map(str::trim).filter(|name| !name.is_empty());
        self.bots.iter().find(|bot| name.is_none_or(|name| bot.name.eq_ignore_ascii_case(name))).ok_or_else(|| {
            let shown: String = name.unwrap_or_default().chars().take(64).collect();
            ToolError::invalid(format!("There is no bot named \"{shown}\". The bots are: {}.", self.names().join(", ")))
        })
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.bots.iter().map(|bot| bot.name.as_str()).collect()
    }

    pub(crate) fn list_tools(&self, view: View) -> Vec<model::Tool> {
        let tools = self.bots.first().map(|bot| bot.tools(view)).unwrap_or_default();
        let allowed = tools.iter().filter(|tool| view.access == Access::Full || tool.spec.effect == Effect::Read);
        allowed.map(|tool| self.describe(tool)).collect()
    }

    fn describe(&self, tool: &Tool) -> model::Tool {
        let spec = &tool.spec;
        let mut input = tool.input_schema.clone();
        if self.bots.len() > 1 && !has_own_bot_argument(tool) && !spec.team_wide {
            let description = "Which bot. The first, if omitted.";
            input["properties"]["bot"] = json!({ "type": "string", "enum": self.names(), "description": description });
        }
        let annotations = ToolAnnotations::new().read_only(spec.effect == Effect::Read).destructive(spec.destructive);
        let described = model::Tool::new(spec.name.clone(), spec.description.clone(), input)
            .with_title(title(&spec.name))
            .with_annotations(annotations);
        if spec.answers_in_text {
            return described;
        }
        described.with_raw_output_schema(Arc::new(without_image(tool.output_schema.clone())))
    }
}

/// `delegate` names a teammate with `bot`.
pub(crate) fn has_own_bot_argument(tool: &Tool) -> bool {
    tool.input_schema.get("properties").is_some_and(|fields| fields.get("bot").is_some())
}

fn title(name: &str) -> String {
    let mut title = name.replace(['_', '-'], " ");
    if let Some(first) = title.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    title
}

/// A picture travels as image content, not as a field.
fn without_image(mut schema: JsonObject) -> JsonObject {
    if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        fields.shift_remove(IMAGE_FIELD);
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| name != IMAGE_FIELD);
    }
    schema
}

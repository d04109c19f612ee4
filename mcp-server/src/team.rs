//! What every client shares: the bots, and the limits on calls.

use std::sync::Arc;

use echo_tools::{Effect, ErrorKind, Jobs, Origin, Registry, Surface, Tool, ToolError, World};
use rmcp::ErrorData;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{
    Access, Compat, McpConfig,
    ongoing::{Ongoing, OngoingCalls},
    results::Accounting,
    waiting, yuniko,
};

pub(crate) struct Bot {
    pub(crate) name: String,
    pub(crate) registry: Registry,
    pub(crate) world: Arc<dyn World>,
    /// These tools hold no lease themselves, and call `registry` to act.
    yuniko: Registry,
}

/// What one request may see and do.
#[derive(Clone)]
pub(crate) struct View {
    pub(crate) access: Access,
    pub(crate) compat: Option<Compat>,
    /// The groups of tools to list. None means all.
    pub(crate) groups: Vec<String>,
    /// The bot that is meant where none is named.
    pub(crate) bot: Option<String>,
}

impl View {
    pub(crate) const LEAST: Self = Self { access: Access::ReadOnly, compat: None, groups: Vec::new(), bot: None };
}

/// Bounds the calls in flight.
pub(crate) struct CallLimit {
    permits: Arc<Semaphore>,
    most: usize,
}

impl CallLimit {
    fn new(most: usize) -> Self {
        Self { permits: Arc::new(Semaphore::new(most)), most }
    }

    pub(crate) fn enter(&self) -> Result<OwnedSemaphorePermit, ToolError> {
        self.permits.clone().try_acquire_owned().map_err(|_| too_many(self.most, "calls of this kind"))
    }
}

fn too_many(most: usize, what: &str) -> ToolError {
    let message = format!("{most} {what} are already running. Wait for one to end, call stop, or raise mcp.max_calls.");
    ToolError::new(ErrorKind::Busy, message)
}

/// Gives what a client that connects now should pass on to its user.
pub type Notices = Box<dyn Fn() -> Vec<String> + Send + Sync>;

pub(crate) struct Team {
    pub(crate) notices: Notices,
    pub(crate) bots: Vec<Bot>,
    pub(crate) ongoing: OngoingCalls,
    /// Each is apart from the others, so that work cannot blind a client, nor a reader lock an owner out.
    reads: CallLimit,
    writes: CallLimit,
    read_only: CallLimit,
    pub(crate) config: McpConfig,
}

impl Bot {
    fn registries(&self, view: &View) -> impl Iterator<Item = &Registry> + use<'_> {
        [&self.registry].into_iter().chain(view.compat.map(|Compat::Yuniko| &self.yuniko))
    }

    pub(crate) fn tools(&self, view: &View) -> Vec<Arc<Tool>> {
        self.registries(view).flat_map(|registry| registry.list(Surface::Mcp)).collect()
    }

    pub(crate) fn find(&self, name: &str, view: &View) -> Option<(&Registry, Arc<Tool>)> {
        self.registries(view).find_map(|registry| Some((registry, registry.get(name, Surface::Mcp)?)))
    }
}

impl Team {
    pub(crate) fn new(bots: Vec<(String, Registry, Arc<dyn World>)>, config: &McpConfig, notices: Notices) -> Self {
        let all_jobs: Arc<[Jobs]> = bots.iter().map(|(_, registry, _)| registry.jobs()).collect();
        let bots = bots.into_iter().map(|(name, registry, world)| {
            registry.add([waiting::tool(world.clone(), all_jobs.clone())]);
            registry.add_layer(Arc::new(Accounting { world: world.clone(), events: registry.events().clone() }));
            let adapters = Registry::new();
            adapters.add(yuniko::tools(&name, &registry, &world));
            Bot { name, registry, world, yuniko: adapters }
        });
        let limit = || CallLimit::new(config.max_calls);
        Self {
            notices,
            bots: bots.collect(),
            ongoing: OngoingCalls::default(),
            reads: limit(),
            writes: limit(),
            read_only: limit(),
            config: config.clone(),
        }
    }

    pub(crate) fn limit(&self, access: Access, effect: Effect) -> &CallLimit {
        match (access, effect) {
            (Access::ReadOnly, _) => &self.read_only,
            (Access::Full, Effect::Read) => &self.reads,
            (Access::Full, _) => &self.writes,
        }
    }

    pub(crate) fn require_room_for_a_job(&self) -> Result<(), ToolError> {
        let open = self.bots.iter().flat_map(|bot| bot.registry.jobs().open());
        let most = self.config.max_calls;
        if open.filter(|job| job.caller().origin == Origin::Mcp).count() >= most {
            return Err(too_many(most, "jobs"));
        }
        Ok(())
    }

    pub(crate) fn task(&self, id: &str, access: Access) -> Result<Ongoing, ErrorData> {
        self.ongoing.retain(|id| self.bots.iter().any(|bot| bot.registry.jobs().find(id).is_some()));
        self.ongoing.find(id, access)
    }

    /// The named bot, or the first.
    pub(crate) fn bot(&self, name: Option<&str>) -> Result<&Bot, ToolError> {
        let name = name.map(str::trim).filter(|name| !name.is_empty());
        self.bots.iter().find(|bot| name.is_none_or(|name| bot.name.eq_ignore_ascii_case(name))).ok_or_else(|| {
            let shown: String = name.unwrap_or_default().chars().take(64).collect();
            let names: Vec<_> = self.bots.iter().map(|bot| bot.name.as_str()).collect();
            ToolError::invalid(format!("There is no bot named \"{shown}\". The bots are: {}.", names.join(", ")))
        })
    }
}

/// `delegate` names a teammate with `bot`, so MCP cannot use that argument for itself.
pub(crate) fn has_own_argument(tool: &Tool, name: &str) -> bool {
    tool.input_schema.get("properties").is_some_and(|fields| fields.get(name).is_some())
}

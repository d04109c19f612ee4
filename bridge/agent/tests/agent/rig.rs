//! An agent with a few simple tools, in a world that is one snapshot.

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_agent::*;
use echo_tests::{
    app::eventually,
    model::{Reply, ScriptedModel},
};
use echo_tools::*;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tokio::sync::{Barrier, Semaphore};

/// Everything around the agent. It outlives a restart.
pub(crate) struct Surroundings {
    pub(crate) snapshot: Mutex<Snapshot>,
    pub(crate) state: Mutex<HashMap<String, Value>>,
    pub(crate) memories: Mutex<Vec<Recalled>>,
    pub(crate) episodes: Mutex<Vec<Episode>>,
    pub(crate) lessons: Mutex<Vec<String>>,
    pub(crate) said: Mutex<Vec<Speech>>,
    /// Each call that reached a tool.
    pub(crate) ran: Mutex<Vec<(String, Value, Caller)>>,
    pub(crate) approvals: Mutex<Vec<String>>,
    /// Each permit lets one `walk` end.
    pub(crate) arrivals: Semaphore,
    /// `meet` and `delegate` return only when two run at once.
    meeting: Barrier,
}

impl World for Surroundings {
    fn catalog(&self) -> Arc<Catalog> {
        Arc::default()
    }

    fn snapshot(&self) -> Result<Snapshot, ToolError> {
        Ok(self.snapshot.lock().clone())
    }

    fn block_at(&self, _: BlockPos) -> Result<Option<BlockInfo>, ToolError> {
        Ok(None)
    }

    fn states_near(&self, _: BlockPos, _: u32) -> Result<Vec<BlockInfo>, ToolError> {
        Ok(Vec::new())
    }

    fn find_states(&self, _: &[u32], _: BlockPos, _: u32, _: usize) -> Result<Vec<BlockPos>, ToolError> {
        Ok(Vec::new())
    }
}

#[async_trait]
impl Memory for Surroundings {
    async fn recall(&self, viewer: &Caller, _: &str, limit: usize) -> Result<Vec<Recalled>, ToolError> {
        let visible = |row: &&Recalled| row.player.is_none() || row.player == viewer.player;
        Ok(self.memories.lock().iter().filter(visible).take(limit).cloned().collect())
    }

    async fn record(&self, episodes: Vec<Episode>) -> Result<(), ToolError> {
        self.episodes.lock().extend(episodes);
        Ok(())
    }

    async fn learn(&self, _: &Caller, lesson: &str) -> Result<(), ToolError> {
        self.lessons.lock().push(lesson.into());
        Ok(())
    }
}

#[async_trait]
impl State for Surroundings {
    async fn load(&self, key: &str) -> Result<Option<Value>, ToolError> {
        Ok(self.state.lock().get(key).cloned())
    }

    async fn save(&self, key: &str, value: Option<Value>) -> Result<(), ToolError> {
        match value {
            Some(value) => self.state.lock().insert(key.into(), value),
            None => self.state.lock().remove(key),
        };
        Ok(())
    }
}

#[async_trait]
impl Approver for Surroundings {
    async fn approve(&self, _: &Caller, act: &echo_tools::Words) -> Result<(), ToolError> {
        self.approvals.lock().push(act.to_string());
        if act.to_string().contains("burn") { Err(ToolError::denied("Sam said no.")) } else { Ok(()) }
    }
}

#[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
struct Input {
    n: Option<u32>,
    message: Option<String>,
    to: Option<String>,
    name: Option<String>,
    description: Option<String>,
    code: Option<String>,
}

async fn run(
    (name, around): (&'static str, Arc<Surroundings>),
    call: Call,
    input: Input,
) -> Result<Map<String, Value>, ToolError> {
    around.ran.lock().push((name.into(), json!(input), call.caller().clone()));
    let mut output = json!({ "summary": format!("{name} done") });
    match name {
        "collect" => {
            let logs = ItemStack { id: 1, name: "oak_log".into(), count: input.n.unwrap_or(1), slot: 36 };
            around.snapshot.lock().inventory.push(logs);
        }
        "read" => output["text"] = format!("page {:?} {}", input.n, "x".repeat(2000)).into(),
        "overhear" => call.quotes(Role::Guest),
        "dig" => return Err(ToolError::failed("The block is bedrock.")),
        "meet" | "delegate" => _ = around.meeting.wait().await,
        "rest" => tokio::time::sleep(Duration::from_millis(input.n.unwrap_or(0).into())).await,
        "walk" => tokio::select! {
            permit = around.arrivals.acquire() => permit.unwrap().forget(),
            reason = call.halt().stopped() => return Err(reason),
        },
        "follow" => {
            let standing = call.standing();
            tokio::spawn(async move { standing.halt().stopped().await });
        }
        _ => {}
    }
    Ok(output.as_object().cloned().unwrap())
}

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) model: ModelConfig,
    pub(crate) config: AgentConfig,
    pub(crate) limits: Limits,
}

impl From<Limits> for Options {
    fn from(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }
}

impl From<ModelConfig> for Options {
    fn from(model: ModelConfig) -> Self {
        Self { model, ..Self::default() }
    }
}

pub(crate) struct Rig {
    pub(crate) agent: Agent,
    pub(crate) model: ScriptedModel,
    pub(crate) registry: Registry,
    pub(crate) around: Arc<Surroundings>,
    options: Options,
}

pub(crate) const KEY: &str = "sk-test-0123456789";

pub(crate) fn owner() -> Caller {
    Caller::player("Sam", Role::Owner)
}

pub(crate) fn guest(name: &str) -> Caller {
    Caller::player(name, Role::Guest)
}

pub(crate) fn call(tool: &str) -> Reply {
    Reply::call(tool, json!({}))
}

impl Rig {
    pub(crate) async fn new(replies: impl IntoIterator<Item = Reply>) -> Self {
        Self::with(Options::default(), replies).await
    }

    pub(crate) async fn with(options: impl Into<Options>, replies: impl IntoIterator<Item = Reply>) -> Self {
        let (model, mut options) = (ScriptedModel::start(replies).await, options.into());
        options.model.url.get_or_insert(model.url().into());
        options.model.model.get_or_insert("scripted".into());
        let around = Arc::new(Surroundings {
            snapshot: Mutex::new(Snapshot {
                health: 20.0,
                food: 20,
                dimension: "overworld".into(),
                ..Snapshot::default()
            }),
            state: Mutex::default(),
            memories: Mutex::default(),
            episodes: Mutex::default(),
            lessons: Mutex::default(),
            said: Mutex::default(),
            ran: Mutex::default(),
            approvals: Mutex::default(),
            arrivals: Semaphore::new(0),
            meeting: Barrier::new(2),
        });
        let (agent, registry) = start(&options, &around).await;
        Self { agent, model, registry, around, options }
    }

    pub(crate) async fn restart(&mut self) {
        self.agent.shutdown().await;
        (self.agent, self.registry) = start(&self.options, &self.around).await;
    }

    pub(crate) fn tell(&self, caller: Caller, text: &str) -> Answer {
        self.agent.submit(Message { caller, text: text.into(), shortcut: Shortcut::parse(text), aside: None })
    }

    /// The owner says `text` in public.
    pub(crate) fn ask(&self, text: &str) -> Answer {
        self.tell(owner(), text)
    }

    pub(crate) fn said(&self) -> Vec<String> {
        self.around.said.lock().iter().map(|speech| speech.text.clone()).collect()
    }

    pub(crate) fn ran(&self) -> Vec<String> {
        self.around.ran.lock().iter().map(|(name, ..)| name.clone()).collect()
    }

    pub(crate) async fn until(&self, what: &str, holds: impl Fn(&Self) -> bool) {
        eventually(what, async || holds(self).then_some(())).await;
    }

    pub(crate) async fn until_walking(&self) {
        self.until("the walk", |rig| rig.ran().contains(&"walk".into())).await;
    }
}

async fn start(options: &Options, around: &Arc<Surroundings>) -> (Agent, Registry) {
    let registry = Registry::new();
    let tool = |spec: fn(&'static str, &'static str) -> Spec, name| {
        Tool::new(spec(name, "A tool."), (name, around.clone()), run)
    };
    registry.add(["status", "read", "meet", "overhear"].map(|name| tool(Spec::reading, name)));
    registry.add([
        tool(|name, manual| Spec::writing(name, manual).speaks(), "say"),
        tool(Spec::writing, "save_skill"),
        tool(|name, manual| Spec::writing(name, manual).uses_teammate(), "delegate"),
    ]);
    registry.add(["collect", "dig", "walk", "rest", "follow", "run_script"].map(|name| tool(Spec::acting, name)));
    let listener = around.clone();
    let agent = Agent::start(Setup {
        name: "Echo".into(),
        config: options.config.clone(),
        limits: options.limits.clone(),
        model: Some(Model::new(options.model.clone(), Some(KEY.into())).unwrap()),
        budget: Budget::open(around.clone(), &options.limits).await,
        registry: registry.clone(),
        world: around.clone(),
        memory: around.clone(),
        state: around.clone(),
        approver: around.clone(),
        voice: Arc::new(move |speech| listener.said.lock().push(speech)),
    });
    registry.add(agent.tools());
    (agent, registry)
}

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use echo_sandbox::{Sandbox, SandboxConfig};
use echo_tools::*;
use parking_lot::Mutex;
use serde_json::{Value, json};

const BLOCKS: [&str; 4] = ["air", "stone", "oak_log", "birch_log"];

/// Stone below y = 0, an oak of three logs at (3, 0, 0), and one birch log at (-6, 0, 0).
#[derive(Default)]
pub(crate) struct Meadow {
    pub(crate) reads: AtomicUsize,
    pub(crate) position: Mutex<Position>,
}

fn state(id: u32) -> BlockInfo {
    let properties = BTreeMap::from_iter((id > 1).then(|| ("axis".into(), "y".into())));
    BlockInfo { id, state_id: id + 100, name: BLOCKS[id as usize].into(), solid: id > 0, properties }
}

fn id_at(at: BlockPos) -> u32 {
    match (at.x, at.y, at.z) {
        (_, ..0, _) => 1,
        (3, 0..3, 0) => 2,
        (-6, 0, 0) => 3,
        _ => 0,
    }
}

impl World for Meadow {
    fn catalog(&self) -> Arc<Catalog> {
        let table = |names: &[&str], facts: Value| {
            let facts: BTreeMap<_, _> = serde_json::from_value(facts).unwrap();
            let entry = |(name, id): (&&str, u32)| CatalogEntry { id, name: name.to_string(), facts: facts.clone() };
            names.iter().zip(0..).map(entry).collect()
        };
        Arc::new(Catalog {
            blocks: table(&BLOCKS, json!({ "diggable": true })),
            items: table(&["air", "bread", "oak_log", "birch_log", "stick"], json!({ "craftYield": 4 })),
            entities: table(&["player", "cow"], json!({})),
            groups: [("log".into(), vec!["oak_log".into(), "birch_log".into()])].into(),
        })
    }

    fn snapshot(&self) -> Result<Snapshot, ToolError> {
        let entity = |id, name: &str, username: Option<&str>, x| EntityInfo {
            id,
            name: name.into(),
            category: if username.is_some() { "player" } else { "animal" }.into(),
            username: username.map(Into::into),
            position: Position { x, y: 0.0, z: 0.0 },
            ..EntityInfo::default()
        };
        let stack = |id, name: &str, count, slot| ItemStack { id, name: name.into(), count, slot };
        Ok(Snapshot {
            me: EntityInfo { position: *self.position.lock(), ..entity(1, "player", Some("Echo"), 0.0) },
            health: 20.0,
            food: 17,
            inventory: vec![stack(1, "bread", 3, 36), stack(2, "oak_log", 2, 9), stack(3, "birch_log", 5, 10)],
            players: vec!["Echo".into(), "Sam".into(), "Far".into()],
            entities: vec![entity(2, "player", Some("Sam"), 9.0), entity(3, "cow", None, 4.0)],
            ..Snapshot::default()
        })
    }

    fn block_at(&self, at: BlockPos) -> Result<Option<BlockInfo>, ToolError> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        Ok((at.x.abs() < 100).then(|| state(id_at(at))))
    }

    fn states_near(&self, _: BlockPos, _: u32) -> Result<Vec<BlockInfo>, ToolError> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        Ok((0..4).map(state).collect())
    }

    fn find_states(&self, states: &[u32], _: BlockPos, radius: u32, limit: usize) -> Result<Vec<BlockPos>, ToolError> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        let square = |at: &BlockPos| (at.x * at.x + at.y * at.y + at.z * at.z) as u32;
        let all = (-8..9).flat_map(|x| (-8..9).flat_map(move |y| (-8..9).map(move |z| BlockPos { x, y, z })));
        let mut found: Vec<_> =
            all.filter(|at| states.contains(&(id_at(*at) + 100)) && square(at) <= radius * radius).collect();
        found.sort_by_key(square);
        found.truncate(limit);
        Ok(found)
    }
}

#[derive(Default)]
struct Shelf(Mutex<BTreeMap<String, Skill>>);

#[async_trait]
impl Skills for Shelf {
    async fn skills(&self) -> Result<Vec<Skill>, ToolError> {
        Ok(self.0.lock().values().cloned().collect())
    }

    async fn save_skill(&self, skill: Skill) -> Result<(), ToolError> {
        self.0.lock().insert(skill.name.clone(), skill);
        Ok(())
    }

    async fn delete_skill(&self, name: &str) -> Result<bool, ToolError> {
        Ok(self.0.lock().remove(name).is_some())
    }
}

type Journal = Arc<Mutex<Vec<String>>>;

pub(crate) struct Rig {
    pub(crate) sandbox: Sandbox,
    pub(crate) registry: Registry,
    pub(crate) world: Arc<Meadow>,
    /// What the tools were asked to do.
    journal: Journal,
}

#[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
struct Input {
    x: Option<f64>,
    y: Option<f64>,
    z: Option<f64>,
    range: Option<f64>,
    item: Option<String>,
    count: Option<u32>,
    message: Option<String>,
}

async fn note(
    (name, journal, world): (&str, Journal, Arc<Meadow>),
    call: Call,
    input: Input,
) -> Result<Value, ToolError> {
    let given = json!(input);
    let given = given.as_object().unwrap().values().filter(|value| !value.is_null()).map(|value| format!(" {value}"));
    journal.lock().push(format!("{name}{}", given.collect::<String>().replace(".0", "")));
    match name {
        "fail" => return Err(ToolError::failed("No path.")),
        "move_to" if input.x != Some(99.0) => world.position.lock().x = input.x.unwrap(),
        "hang" | "move_to" => {
            let reason = call.halt().stopped().await;
            journal.lock().push(format!("{name} stopped"));
            return Err(reason.and("Got halfway."));
        }
        _ => {}
    }
    Ok(json!({ "summary": format!("Did {name}.") }))
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with(SandboxConfig::default())
    }

    pub(crate) fn with(config: SandboxConfig) -> Self {
        Self::around(Sandbox::new(config, concat!(env!("CARGO_TARGET_TMPDIR"), "/sandbox-cache")))
    }

    pub(crate) fn around(sandbox: Sandbox) -> Self {
        let (registry, world, journal) = (Registry::new(), Arc::<Meadow>::default(), Journal::default());
        let acting = ["move_to", "dig_block", "craft", "fail", "hang"].map(|name| (name, Spec::acting(name, "")));
        let others = [("say", Spec::writing("say", "")), ("forget", Spec::writing("forget", "").role(Role::Owner))];
        for (name, spec) in acting.into_iter().chain(others) {
            registry.add([Tool::new(spec, (name, journal.clone(), world.clone()), note)]);
        }
        registry.add(sandbox.tools(&registry, world.clone(), Arc::new(Shelf::default())));
        Self { sandbox, registry, world, journal }
    }

    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Result<Value, ToolError> {
        self.registry.call(tool, arguments, Call::new(Caller::console(), Surface::Order)).await
    }

    pub(crate) async fn run(&self, code: &str) -> Result<Value, ToolError> {
        self.call("run_script", json!({ "code": code })).await
    }

    pub(crate) async fn value(&self, code: &str) -> Value {
        self.run(code).await.unwrap_or_else(|error| panic!("{code}\n{error}"))["value"].take()
    }

    /// Checks that the script fails, with each of `words` in its error.
    pub(crate) async fn fails(&self, code: &str, words: &[&str]) -> ToolError {
        let error = self.run(code).await.expect_err(code);
        assert!(words.iter().all(|words| error.message.contains(words)), "{code}\n{error}");
        error
    }

    pub(crate) fn journal(&self) -> Vec<String> {
        self.journal.lock().clone()
    }

    pub(crate) async fn until_noted(&self, entry: &str) {
        let noted = async {
            while !self.journal().iter().any(|noted| noted == entry) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(300), noted).await.expect(entry);
    }
}

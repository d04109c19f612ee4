//! The practice world, as a child process that a test controls. See `docs/practice-world.md`.
//!
//! Every helper panics if the world refuses it, and a change returns once the clients have seen it.
//! In the `flat` terrain, players spawn at `[0.5, 64.0, 0.5]` on grass,
//! with dirt from y = 62 to 60 and stone beneath.

pub(crate) mod channel;
mod records;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use channel::{Channel, PATIENCE};
pub use records::{Attack, Block, Cell, Connections, Edit, Entity, Entry, Player, Point, Said, Stack, distance};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Terrain {
    #[default]
    Flat,
    Natural,
}

#[derive(Clone, Debug, Default)]
pub struct WorldOptions {
    /// 0 takes any free port.
    pub port: u16,
    pub seed: u32,
    pub terrain: Terrain,
    /// In chunks; 4 if unset.
    pub view_distance: Option<u8>,
    /// Players that stand near the spawn point and need no client.
    pub puppets: Vec<String>,
    /// The first settings, as for [`PracticeWorld::configure`].
    pub settings: Option<Value>,
}

/// Dropping it ends the server, and fails the test if a client broke the protocol.
pub struct PracticeWorld {
    channel: Channel,
    options: WorldOptions,
    spawn: Point,
}

/// Polls until `check` holds, and panics with `what` if it never does.
pub async fn until(what: &str, mut check: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !check().await {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// Starting and stopping.
impl PracticeWorld {
    pub async fn flat() -> Self {
        Self::start(WorldOptions::default()).await
    }

    pub async fn natural(seed: u32) -> Self {
        Self::start(WorldOptions { terrain: Terrain::Natural, seed, ..WorldOptions::default() }).await
    }

    pub async fn start(mut options: WorldOptions) -> Self {
        let terrain = if options.terrain == Terrain::Flat { "flat" } else { "natural" };
        let mut args = vec![
            format!("--port={}", options.port),
            format!("--seed={}", options.seed),
            format!("--terrain={terrain}"),
        ];
        args.extend(options.view_distance.map(|chunks| format!("--view-distance={chunks}")));
        args.extend(options.puppets.iter().map(|name| format!("--puppet={name}")));
        args.extend(options.settings.iter().map(|settings| format!("--settings={settings}")));
        let (channel, ready) = Channel::start("main.js", &args).await;
        options.port = serde_json::from_value(ready["port"].clone()).expect("the world reports its port");
        let spawn = serde_json::from_value(ready["spawn"].clone()).expect("the world reports its spawn point");
        Self { channel, options, spawn }
    }

    pub fn port(&self) -> u16 {
        self.options.port
    }

    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port())
    }

    pub fn spawn_point(&self) -> Point {
        self.spawn
    }

    pub fn pid(&self) -> u32 {
        self.channel.pid()
    }

    /// Ends the server. [`PracticeWorld::restart`] brings it back.
    pub fn stop(&mut self) {
        let faults = self.channel.stop();
        assert!(faults.is_empty() || std::thread::panicking(), "the practice world reported {faults:#?}");
    }

    /// Starts a fresh world, with the same options, on the same port.
    pub async fn restart(&mut self) {
        self.stop();
        *self = Self::start(self.options.clone()).await;
    }

    /// Any operation of the control channel.
    pub async fn call<T: DeserializeOwned>(&self, op: &str, args: Value) -> T {
        self.channel.call(op, args).await
    }

    pub async fn try_call(&self, op: &str, args: Value) -> Result<Value, String> {
        self.channel.try_call(op, args).await
    }

    /// Changes the server's behaviour: `json!({"chat_relay": "system"})`. `docs/practice-world.md`
    /// lists the settings.
    pub async fn configure(&self, settings: Value) {
        self.call("configure", settings).await
    }
}

impl Drop for PracticeWorld {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Blocks and time. A block is written as in a command: `oak_stairs[facing=east,half=top]`.
impl PracticeWorld {
    /// A door or a bed gets its other half too.
    pub async fn set_block(&self, at: Cell, block: &str) {
        self.call("set_block", json!({ "at": at, "block": block })).await
    }

    pub async fn fill(&self, from: Cell, to: Cell, block: &str) {
        self.call("fill", json!({ "from": from, "to": to, "block": block })).await
    }

    /// Grows a tree with leaves, whose lowest log is at `at`. `wood` is `oak`, `birch` and so on.
    pub async fn tree(&self, at: Cell, wood: &str, height: u32) {
        self.call("tree", json!({ "at": at, "wood": wood, "height": height })).await
    }

    pub async fn block(&self, at: Cell) -> Block {
        self.call("block", json!({ "at": at })).await
    }

    pub async fn block_name(&self, at: Cell) -> String {
        self.block(at).await.name
    }

    pub async fn count_blocks(&self, from: Cell, to: Cell, block: &str) -> u32 {
        self.call("count_blocks", json!({ "from": from, "to": to, "block": block })).await
    }

    /// The contents of a chest, barrel or furnace.
    pub async fn container(&self, at: Cell) -> Vec<Stack> {
        self.call("container", json!({ "at": at })).await
    }

    pub async fn stock(&self, at: Cell, item: &str, count: u32) {
        self.call("stock", json!({ "at": at, "item": item, "count": count })).await
    }

    /// The solid blocks over the head of someone who stands there, lowest first.
    pub async fn blocks_above(&self, at: Point) -> Vec<String> {
        self.call("blocks_above", json!({ "at": at })).await
    }

    /// Protects the land within `radius` of the spawn point, as a dedicated server does.
    pub async fn protect_spawn(&self, radius: u32) {
        self.configure(json!({ "spawn_protection": radius })).await
    }

    /// Makes a box the only claim, in which no one but `owner` may build or open containers.
    pub async fn claim(&self, owner: &str, from: Cell, to: Cell) {
        self.configure(json!({ "claims": [{ "owner": owner, "from": from, "to": to }] })).await
    }

    /// Ticks since dawn. Beds work from 12,542.
    pub async fn time(&self) -> u32 {
        self.call("time", json!({})).await
    }

    pub async fn set_time(&self, ticks: u32) {
        self.call("set_time", json!({ "ticks": ticks })).await
    }
}

/// Players and other entities.
impl PracticeWorld {
    /// Everyone online, puppets too.
    pub async fn players(&self) -> Vec<String> {
        self.call("players", json!({})).await
    }

    pub async fn wait_for_player(&self, name: &str) {
        until(&format!("{name} joins"), async || self.players().await.iter().any(|player| player == name)).await;
    }

    pub async fn player(&self, name: &str) -> Player {
        self.call("player", json!({ "player": name })).await
    }

    pub async fn position(&self, name: &str) -> Point {
        self.player(name).await.position
    }

    /// Returns once the client has confirmed the move.
    pub async fn teleport(&self, name: &str, to: Point) {
        self.call("teleport", json!({ "player": name, "to": to })).await
    }

    /// `overworld`, `the_nether` or `the_end`. The last two are flat.
    pub async fn change_dimension(&self, name: &str, dimension: &str) {
        self.call("change_dimension", json!({ "player": name, "dimension": dimension })).await
    }

    /// The `give` operation also takes `slot`, `damage`, `enchantments`, a `name` and raw `components`.
    pub async fn give(&self, name: &str, item: &str, count: u32) {
        self.call("give", json!({ "player": name, "item": item, "count": count })).await
    }

    /// `enchantments` is such as `&[("efficiency", 5)]`.
    pub async fn give_enchanted(&self, name: &str, item: &str, enchantments: &[(&str, u8)]) {
        let levels: BTreeMap<_, _> = enchantments.iter().copied().collect();
        self.call("give", json!({ "player": name, "item": item, "enchantments": levels })).await
    }

    /// An endless effect such as `haste`, at a level from 1. Level 0 takes it away.
    pub async fn set_effect(&self, name: &str, effect: &str, level: u8) {
        self.call("effect", json!({ "player": name, "effect": effect, "level": level })).await
    }

    /// `survival`, `creative`, `adventure` or `spectator`.
    pub async fn set_game_mode(&self, name: &str, mode: &str) {
        self.call("set_game_mode", json!({ "player": name, "mode": mode })).await
    }

    pub async fn clear(&self, name: &str) {
        self.call("clear", json!({ "player": name })).await
    }

    pub async fn inventory(&self, name: &str) -> Vec<Stack> {
        self.call("inventory", json!({ "player": name })).await
    }

    pub async fn count(&self, name: &str, item: &str) -> u32 {
        self.inventory(name).await.iter().filter(|stack| stack.name == item).map(|stack| stack.count).sum()
    }

    pub async fn set_health(&self, name: &str, health: f64) {
        self.call("set_vitals", json!({ "player": name, "health": health })).await
    }

    /// Also empties saturation.
    pub async fn set_food(&self, name: &str, food: u32) {
        self.call("set_vitals", json!({ "player": name, "food": food })).await
    }

    /// Harm that armour does not lessen. The `damage` operation also takes `cause` and `by`.
    pub async fn damage(&self, name: &str, amount: f64) {
        self.call("damage", json!({ "player": name, "amount": amount })).await
    }

    pub async fn kill(&self, name: &str) {
        self.call("kill", json!({ "player": name })).await
    }

    /// Returns the entity's id. The `summon` operation also takes `still`, `rooted`, `owner` and `health`.
    pub async fn summon(&self, kind: &str, at: Point) -> i32 {
        self.call("summon", json!({ "kind": kind, "at": at })).await
    }

    pub async fn drop_item(&self, at: Point, item: &str, count: u32) -> i32 {
        self.call("drop_item", json!({ "at": at, "item": item, "count": count })).await
    }

    pub async fn entities(&self) -> Vec<Entity> {
        self.call("entities", json!({})).await
    }

    /// `None` once it has died or been picked up.
    pub async fn entity(&self, id: i32) -> Option<Entity> {
        self.entities().await.into_iter().find(|entity| entity.id == id)
    }

    /// A player with no client. It hears, picks up items and takes harm, and every helper that
    /// names a player takes it. [`PracticeWorld::kick`] removes it.
    pub async fn add_puppet(&self, name: &str, at: Point) {
        self.call("add_puppet", json!({ "name": name, "at": at })).await
    }

    /// Walks a puppet in a straight line, and returns when it arrives.
    pub async fn walk(&self, puppet: &str, to: Point) {
        self.call("walk", json!({ "player": puppet, "to": to })).await
    }

    /// A puppet within reach holds the block, swings, and places it.
    pub async fn place(&self, puppet: &str, at: Cell, block: &str) {
        self.call("place", json!({ "player": puppet, "at": at, "block": block })).await
    }

    /// `reason` is a string or a text component: `json!({"translate": "multiplayer.disconnect.banned"})`.
    pub async fn kick(&self, name: &str, reason: impl Into<Value>) {
        self.call("kick", json!({ "player": name, "reason": reason.into() })).await
    }
}

/// Chat.
impl PracticeWorld {
    /// Speaks as a puppet, or any other player, through the chosen relay.
    pub async fn say(&self, name: &str, text: &str) {
        self.call("say", json!({ "player": name, "text": text })).await
    }

    pub async fn whisper(&self, name: &str, to: &str, text: &str) {
        self.call("say", json!({ "player": name, "text": text, "to": to })).await
    }

    /// Sends everyone a system line, given as a string or a text component.
    pub async fn system_chat(&self, text: impl Into<Value>) {
        self.call("system_chat", json!({ "text": text.into() })).await
    }

    /// Sends everyone `<sender> text` with no UUID. The operation also takes a chat `type` and a `target`.
    pub async fn disguised_chat(&self, sender: &str, text: &str) {
        self.call("disguised_chat", json!({ "sender": sender, "text": text })).await
    }

    /// Everything that players said or whispered.
    pub async fn chat_log(&self) -> Vec<Said> {
        self.call("chat_log", json!({})).await
    }

    pub async fn said_by(&self, name: &str) -> Vec<String> {
        self.chat_log().await.into_iter().filter(|line| line.from == name).map(|line| line.text).collect()
    }

    /// Waits for a line from `name` that contains `words`, and returns it.
    pub async fn wait_for_chat(&self, name: &str, words: &str) -> String {
        let started = Instant::now();
        loop {
            let lines = self.said_by(name).await;
            if let Some(line) = lines.iter().find(|line| line.contains(words)) {
                return line.clone();
            }
            assert!(started.elapsed() < PATIENCE, "{name} never said {words:?}, only {lines:#?}");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
}

/// Records of what clients did.
impl PracticeWorld {
    /// Every command sent, whispers too, without its slash.
    pub async fn commands(&self) -> Vec<Entry> {
        self.call("commands", json!({})).await
    }

    /// Well-formed actions that the rules refused, such as a dig out of reach.
    pub async fn refusals(&self) -> Vec<Entry> {
        self.call("refusals", json!({})).await
    }

    pub async fn kicks(&self) -> Vec<Entry> {
        self.call("kicks", json!({})).await
    }

    /// Breaches of the protocol. Any one fails the test, unless `expect_violations` is configured.
    pub async fn violations(&self) -> Vec<Entry> {
        self.call("violations", json!({})).await
    }

    pub async fn broken(&self, name: &str) -> Vec<Edit> {
        self.call("broken", json!({ "player": name })).await
    }

    pub async fn placed(&self, name: &str) -> Vec<Edit> {
        self.call("placed", json!({ "player": name })).await
    }

    /// The farmland that a player's landings turned to dirt.
    pub async fn trampled(&self, name: &str) -> Vec<Edit> {
        self.call("trampled", json!({ "player": name })).await
    }

    pub async fn attacks(&self, name: &str) -> Vec<Attack> {
        self.call("attacks", json!({ "player": name })).await
    }

    pub async fn connections(&self) -> Connections {
        self.call("connections", json!({})).await
    }
}

//! A human player, played by mineflayer, so that neither other end of the wire is azalea.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use crate::world::{
    Point, PracticeWorld, Stack,
    channel::{Channel, PATIENCE},
};

/// A line as the human's client showed it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Heard {
    /// `None` for a line from the server.
    pub from: Option<String>,
    /// Without the sender's name.
    pub text: String,
    pub whisper: bool,
}

/// Dropping it leaves the game. Every method panics on failure.
pub struct Human {
    channel: Channel,
    name: String,
}

impl Human {
    /// Returns once the player stands in the world.
    pub async fn join(world: &PracticeWorld, name: &str) -> Self {
        let args = [format!("--port={}", world.port()), format!("--name={name}")];
        Self { channel: Channel::start("human.js", &args).await.0, name: name.into() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Types a line. One that starts with `/` is a command.
    pub async fn chat(&self, text: &str) {
        self.channel.call("chat", json!({ "text": text })).await
    }

    pub async fn whisper(&self, to: &str, text: &str) {
        self.channel.call("whisper", json!({ "to": to, "text": text })).await
    }

    /// Walks there without digging, and returns on arrival.
    pub async fn walk_to(&self, to: Point) {
        self.channel.call("walk", json!({ "to": to })).await
    }

    /// Hits another player once.
    pub async fn attack(&self, player: &str) {
        self.channel.call("attack", json!({ "player": player })).await
    }

    pub async fn position(&self) -> Point {
        self.channel.call("position", json!({})).await
    }

    /// Where this client sees another player, if in sight.
    pub async fn sees(&self, player: &str) -> Option<Point> {
        self.channel.call("sees", json!({ "player": player })).await
    }

    pub async fn inventory(&self) -> Vec<Stack> {
        self.channel.call("inventory", json!({})).await
    }

    pub async fn count(&self, item: &str) -> u32 {
        self.inventory().await.iter().filter(|stack| stack.name == item).map(|stack| stack.count).sum()
    }

    /// Every line since joining, or since [`Human::forget_heard`].
    pub async fn heard(&self) -> Vec<Heard> {
        self.channel.call("heard", json!({})).await
    }

    pub async fn heard_from(&self, player: &str) -> Vec<Heard> {
        self.heard().await.into_iter().filter(|line| line.from.as_deref() == Some(player)).collect()
    }

    pub async fn forget_heard(&self) {
        self.channel.call("forget_heard", json!({})).await
    }

    /// Waits for a line from `player` that contains `words`, and returns it.
    pub async fn wait_for(&self, player: &str, words: &str) -> Heard {
        let started = Instant::now();
        loop {
            let lines = self.heard_from(player).await;
            if let Some(line) = lines.iter().find(|line| line.text.contains(words)) {
                return line.clone();
            }
            assert!(started.elapsed() < PATIENCE, "{} never heard {words:?} from {player}, only {lines:#?}", self.name);
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
}

//! Standing orders: a tool to run whenever something happens, with no model and with its author's rights.

mod hooks;
mod tools;
mod triggers;
mod when;

use std::sync::Arc;

use echo_tools::{Eraser, ErrorKind, KeptCall, Registry, Skills, State, ToolError, Words, words};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::Notify;

use self::{triggers::Watch, when::When};
use super::{presence::Presence, replies};

const KEY: &str = "standing";
const VERSION: u32 = 1;
/// After this many failures in a row, an order switches itself off.
const MOST_FAILURES: u32 = 3;

#[derive(Clone, Serialize, Deserialize)]
struct StandingOrder {
    name: String,
    when: When,
    tool: String,
    arguments: Value,
    /// Its author, and whether a model chose the call for them.
    #[serde(flatten)]
    call: KeptCall,
    paused: bool,
    /// Why it switched itself off.
    last_error: Option<String>,
    #[serde(skip)]
    failures: u32,
    #[serde(skip)]
    watch: Watch,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    entries: Vec<StandingOrder>,
}

/// One bot's, in one world.
pub(super) struct StandingOrders {
    orders: Mutex<Vec<StandingOrder>>,
    /// Why the stored orders cannot be read. They are then never written over.
    problem: Option<String>,
    state: Arc<dyn State>,
    saving: tokio::sync::Mutex<()>,
    changed: Notify,
    presence: Presence,
    registry: Registry,
    skills: Arc<dyn Skills>,
}

/// An error never quotes an order, because it goes to the log.
fn parse(value: Value) -> Result<Vec<StandingOrder>, String> {
    crate::secrets::check_version("the list of standing orders", &value, VERSION).map_err(|error| error.to_string())?;
    let stored: Stored = serde_json::from_value(value).map_err(|_| "The list of standing orders is damaged.")?;
    Ok(stored.entries)
}

impl StandingOrders {
    pub(super) async fn open(state: Arc<dyn State>, presence: Presence, skills: Arc<dyn Skills>) -> Arc<Self> {
        let loaded = state.load(KEY).await.map_err(|error| error.message);
        let orders = loaded.and_then(|value| value.map_or(Ok(Vec::new()), parse));
        let problem = orders.as_ref().err().cloned();
        problem.iter().for_each(|problem| tracing::warn!("No standing order will run. {problem}"));
        let standing = Arc::new(Self {
            orders: Mutex::new(orders.unwrap_or_default()),
            problem,
            state,
            saving: Default::default(),
            changed: Notify::new(),
            registry: presence.registry.clone(),
            presence,
            skills,
        });
        standing.registry.add(tools::all(&standing));
        standing.registry.add_layer(standing.clone());
        standing
    }

    /// Nothing changes unless it is safely stored.
    async fn change<T>(
        &self,
        change: impl FnOnce(&mut Vec<StandingOrder>) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        if let Some(problem) = &self.problem {
            return Err(ToolError::failed(problem));
        }
        let _in_order = self.saving.lock().await;
        let before = self.orders.lock().clone();
        let changed = change(&mut self.orders.lock())?;
        let stored = Stored { version: VERSION, entries: self.orders.lock().clone() };
        if let Err(error) = self.state.save(KEY, serde_json::to_value(stored).ok()).await {
            *self.orders.lock() = before;
            return Err(error);
        }
        self.changed.notify_one();
        Ok(changed)
    }

    pub(super) async fn erase(&self, eraser: &Eraser) {
        let is_reached = |order: &StandingOrder| eraser.reaches(&order.call.caller.audience(), order);
        if self.orders.lock().iter().any(is_reached) {
            self.orders.lock().retain(|order| !is_reached(order));
            if let Err(error) = self.change(|_| Ok(())).await {
                tracing::warn!("A forgotten standing order is still stored: {error}");
            }
        }
    }

    /// Counts a run, and switches off an order that keeps failing.
    async fn note_outcome(&self, name: &str, outcome: Result<(), &ToolError>) {
        let failed = {
            let mut orders = self.orders.lock();
            let Some(order) = orders.iter_mut().find(|order| order.name == name) else { return };
            match outcome {
                Ok(()) => order.failures = 0,
                // Giving way says nothing about the order.
                Err(error) if matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Busy | ErrorKind::Offline) => {}
                Err(_) => order.failures += 1,
            }
            let Some(error) = outcome.err().filter(|_| order.failures >= MOST_FAILURES && !order.paused) else {
                return;
            };
            order.paused = true;
            order.last_error = Some(error.message.clone());
            (order.clone(), error.words.clone())
        };
        let (order, cause) = failed;
        if let Err(error) = self.change(|_| Ok(())).await {
            tracing::warn!("Could not store that a standing order is off: {error}");
        }
        let line = words!("standing-switched-off", name = &order.name, order = order.words(), times = MOST_FAILURES);
        self.presence.tell_owners(line.and(cause), order.call.caller.player.as_deref());
    }
}

impl StandingOrder {
    fn words(&self) -> Words {
        words!("standing-order", when = self.when.words(), doing = replies::doing(&self.tool, &self.arguments, None))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn version_1_opens_and_a_newer_one_is_refused() {
        let sample = json!({ "version": 1, "entries": [{
            "name": "bedtime", "when": "every 5m", "tool": "go_to", "arguments": { "target": "home" },
            "caller": { "player": "Fay", "role": "friend", "origin": "chat", "read_only": false, "channel": "aloud" },
            "surface": "order", "chosen_by": "order", "request": null, "paused": true, "last_error": null,
        }] });
        let order = parse(sample).unwrap().remove(0);
        assert_eq!((order.call.caller.role, order.paused), (echo_tools::Role::Friend, true));
        assert_eq!(order.words().to_string(), "every 5 minutes: going to home");
        assert!(parse(json!({ "version": 2 })).is_err_and(|problem| problem.contains("Upgrade")));
    }
}

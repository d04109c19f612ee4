//! What the dashboard and the terminal watch: everything that the bots hear, think and do. It lives only in RAM.

use std::{collections::VecDeque, sync::Arc};

use chrono::Utc;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;
use tokio::sync::broadcast;

const HISTORY_BYTES: usize = 1 << 20;
const BACKLOG: usize = 2048;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// A game event.
    Event,
    /// A step of the agent loop.
    Turn,
    /// A built-in order and its result.
    Order,
    /// The owner spoke from the terminal or the dashboard.
    Console,
    /// The bot answered there.
    Reply,
    /// The bot asks for an owner's approval.
    Question,
}

pub(crate) struct Feed {
    live: broadcast::Sender<Arc<str>>,
    history: Mutex<History>,
}

#[derive(Default)]
struct History {
    items: VecDeque<Arc<str>>,
    bytes: usize,
    last_id: u64,
}

impl Default for Feed {
    fn default() -> Self {
        Self { live: broadcast::Sender::new(BACKLOG), history: Mutex::default() }
    }
}

impl Feed {
    pub(crate) fn push(&self, bot: &str, kind: Kind, data: impl Serialize) {
        let mut history = self.history.lock();
        history.last_id += 1;
        let item = json!({ "id": history.last_id, "time": Utc::now(), "bot": bot, "kind": kind, "data": data });
        let item: Arc<str> = item.to_string().into();
        let _ = self.live.send(item.clone());
        history.bytes += item.len();
        history.items.push_back(item);
        while history.bytes > HISTORY_BYTES {
            history.bytes -= history.items.pop_front().map_or(history.bytes, |oldest| oldest.len());
        }
    }

    pub(crate) fn last_id(&self) -> u64 {
        self.history.lock().last_id
    }

    /// The items so far, as JSON, and every later one, with no gap between them.
    pub(crate) fn watch(&self) -> (Vec<Arc<str>>, broadcast::Receiver<Arc<str>>) {
        let history = self.history.lock();
        (history.items.iter().cloned().collect(), self.live.subscribe())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn history_keeps_the_newest_items_that_fit() {
        let feed = Feed::default();
        (0..3000).for_each(|_| feed.push("Echo", Kind::Reply, "x".repeat(1000)));
        let (items, _) = feed.watch();
        assert!(items.iter().map(|item| item.len()).sum::<usize>() <= HISTORY_BYTES);
        assert!(items.last().unwrap().starts_with("{\"id\":3000,"));
    }
}

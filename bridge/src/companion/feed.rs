//! What the dashboard and the terminal watch: everything that the bots hear, think and do. It lives only in RAM,
//! and only the full token reads it.

use std::{collections::VecDeque, sync::Arc};

use chrono::Utc;
use echo_agent::TurnEvent;
use echo_tools::{Audience, Eraser};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::broadcast;

const HISTORY_BYTES: usize = 1 << 20;
const BACKLOG: usize = 2048;
/// More than can be running at once.
const ERASED_TURNS: usize = 512;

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
    /// The items with these `ids` have been erased, and an open page must drop them too.
    Erased,
}

/// A bot, and the number of one of its turns.
type TurnId = (String, u64);

pub(crate) struct Feed {
    live: broadcast::Sender<Arc<str>>,
    history: Mutex<History>,
}

#[derive(Default)]
struct History {
    items: VecDeque<Item>,
    bytes: usize,
    last_id: u64,
    /// One that is still running is shown live, and no more of it is kept.
    erased_turns: VecDeque<TurnId>,
}

struct Item {
    id: u64,
    json: Arc<str>,
    audience: Audience,
    turn: Option<TurnId>,
}

impl Item {
    fn is_reached_by(&self, eraser: &Eraser) -> bool {
        let item: Value = serde_json::from_str(&self.json).unwrap_or_default();
        eraser.reaches(&self.audience, &item["data"])
    }
}

impl Default for Feed {
    fn default() -> Self {
        Self { live: broadcast::Sender::new(BACKLOG), history: Mutex::default() }
    }
}

impl Feed {
    pub(crate) fn push(&self, bot: &str, kind: Kind, audience: Audience, data: impl Serialize) {
        self.add(bot, kind, audience, None, data);
    }

    pub(crate) fn push_turn(&self, bot: &str, event: &TurnEvent) {
        self.add(bot, Kind::Turn, event.audience.clone(), Some((bot.into(), event.turn)), event);
    }

    fn add(&self, bot: &str, kind: Kind, audience: Audience, turn: Option<TurnId>, data: impl Serialize) {
        let mut history = self.history.lock();
        history.last_id += 1;
        let id = history.last_id;
        let item = json!({ "id": id, "time": Utc::now(), "bot": bot, "kind": kind, "data": data });
        let json: Arc<str> = item.to_string().into();
        let _ = self.live.send(json.clone());
        if turn.as_ref().is_some_and(|turn| history.erased_turns.contains(turn)) {
            return;
        }
        history.bytes += json.len();
        history.items.push_back(Item { id, json, audience, turn });
        while history.bytes > HISTORY_BYTES {
            history.bytes -= history.items.pop_front().map_or(history.bytes, |oldest| oldest.json.len());
        }
    }

    /// A turn goes as a whole, because its streamed words are spread over many items.
    pub(crate) fn erase(&self, eraser: &Eraser) {
        let mut history = self.history.lock();
        let (mut erased, mut kept): (Vec<_>, Vec<_>) = history.items.drain(..).partition(|it| it.is_reached_by(eraser));
        let mut turns: Vec<TurnId> = erased.iter().filter_map(|item| item.turn.clone()).collect();
        turns.dedup();
        erased.extend(kept.extract_if(.., |item| item.turn.as_ref().is_some_and(|turn| turns.contains(turn))));

        history.bytes = kept.iter().map(|item| item.json.len()).sum();
        history.items = kept.into();
        turns.into_iter().for_each(|turn| history.erased_turns.push_front(turn));
        history.erased_turns.truncate(ERASED_TURNS);
        drop(history);
        if !erased.is_empty() {
            let ids: Vec<_> = erased.iter().map(|item| item.id).collect();
            self.push("", Kind::Erased, Audience::default(), json!({ "ids": ids }));
        }
    }

    pub(crate) fn last_id(&self) -> u64 {
        self.history.lock().last_id
    }

    /// The items so far, as JSON, and every later one, with no gap between them.
    pub(crate) fn watch(&self) -> (Vec<Arc<str>>, broadcast::Receiver<Arc<str>>) {
        let history = self.history.lock();
        (history.items.iter().map(|item| item.json.clone()).collect(), self.live.subscribe())
    }
}

#[cfg(test)]
mod tests {
    use echo_agent::Happening;
    use echo_tools::Erasure;

    use super::*;

    #[test]
    fn history_keeps_the_newest_items_that_fit() {
        let feed = Feed::default();
        (0..3000).for_each(|_| feed.push("Echo", Kind::Reply, Audience::default(), "x".repeat(1000)));
        let (items, _) = feed.watch();
        assert!(items.iter().map(|item| item.len()).sum::<usize>() <= HISTORY_BYTES);
        assert!(items.last().unwrap().starts_with("{\"id\":3000,"));
    }

    #[test]
    fn a_turn_that_saw_erased_words_goes_whole_even_while_it_runs() {
        let feed = Feed::default();
        let step =
            |turn, happening| feed.push_turn("Echo", &TurnEvent { turn, audience: Audience::default(), happening });
        step(1, Happening::Observed { text: "Memories: the code is 7391".into() });
        step(1, Happening::Text { delta: "7391".into() });
        step(2, Happening::Text { delta: "Hello".into() });
        feed.erase(&Erasure { player: None, texts: vec!["The code is 7391".into()], only_of: None }.eraser());
        step(1, Happening::Text { delta: "7391".into() });
        let history = feed.watch().0.join("\n");
        assert!(
            !history.contains("\"7391") && history.contains("Hello") && history.contains("\"ids\":[1,2]"),
            "{history}"
        );
    }
}

//! What the dashboard and the terminal watch: everything that the bots hear, think and do. It lives only in RAM,
//! and only the full token reads it.

mod entry;
mod history;

use std::{sync::Arc, time::Instant};

use chrono::Utc;
use echo_agent::TurnEvent;
use echo_tools::{Audience, Caller, Eraser, ErrorKind, ToolError};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::broadcast;

pub(crate) use self::entry::{Entry, FeedItem};
use self::{
    entry::{Order, OrderOutcome, OrderResult},
    history::History,
};

const BACKLOG: usize = 2048;

/// Clones share it.
#[derive(Clone)]
pub(crate) struct Feed {
    live: broadcast::Sender<Arc<Published>>,
    log: Arc<Mutex<Log>>,
}

#[derive(Default)]
struct Log {
    history: History,
    last_id: u64,
}

/// An item on its way to the readers.
pub(crate) struct Published {
    /// Empty for what concerns every bot.
    pub(crate) bot: String,
    pub(crate) json: String,
}

impl Default for Feed {
    fn default() -> Self {
        Self { live: broadcast::Sender::new(BACKLOG), log: Arc::default() }
    }
}

impl Feed {
    pub(crate) fn push(&self, bot: &str, audience: Audience, entry: Entry) {
        self.add(bot, audience, entry);
    }

    pub(crate) fn push_turn(&self, bot: &str, event: &TurnEvent) {
        self.add(bot, event.audience.clone(), Entry::Turn(event.clone()));
    }

    /// Shows an order as running, until the result is ended or dropped. `line` is the words that gave it.
    pub(crate) fn begin_order(
        &self,
        bot: &str,
        caller: &Caller,
        line: &str,
        tool: &str,
        arguments: &Value,
    ) -> RunningOrder {
        let order =
            Order { by: caller.name().into(), line: line.into(), tool: tool.into(), arguments: arguments.clone() };
        let audience = caller.audience();
        let started = self.add(bot, audience.clone(), Entry::OrderStarted(order.clone()));
        RunningOrder {
            feed: self.clone(),
            bot: bot.into(),
            audience,
            order: Some(order),
            started,
            began: Instant::now(),
        }
    }

    fn add(&self, bot: &str, audience: Audience, entry: Entry) -> u64 {
        let mut log = self.log.lock();
        log.last_id += 1;
        let item = FeedItem { id: log.last_id, time: Utc::now(), bot: bot.into(), entry };
        let json = serde_json::to_string(&item).unwrap_or_default();
        log.history.keep(item, audience, json.len());
        let _ = self.live.send(Arc::new(Published { bot: bot.into(), json }));
        log.last_id
    }

    pub(crate) fn erase(&self, eraser: &Eraser) {
        let ids = self.log.lock().history.erase(eraser);
        self.push("", Audience::default(), Entry::Erased { ids });
    }

    pub(crate) fn last_id(&self) -> u64 {
        self.log.lock().last_id
    }

    /// The items so far, of one bot or of all, and every later one, with no gap between them.
    pub(crate) fn watch(&self, bot: Option<&str>) -> (Vec<FeedItem>, broadcast::Receiver<Arc<Published>>) {
        let log = self.log.lock();
        (log.history.items(bot), self.live.subscribe())
    }
}

pub(crate) struct RunningOrder {
    feed: Feed,
    bot: String,
    audience: Audience,
    /// Taken when it ends.
    order: Option<Order>,
    started: u64,
    began: Instant,
}

impl RunningOrder {
    /// `output` is the result in words.
    pub(crate) fn end(mut self, result: &Result<Value, ToolError>, output: &str) {
        let outcome = match result.as_ref().map_err(|error| error.kind) {
            Ok(_) => OrderOutcome::Done,
            Err(ErrorKind::Cancelled) => OrderOutcome::Stopped,
            Err(ErrorKind::Denied | ErrorKind::Busy) => OrderOutcome::Refused,
            Err(_) => OrderOutcome::Failed,
        };
        self.report(outcome, output);
    }

    fn report(&mut self, outcome: OrderOutcome, output: &str) {
        let Some(order) = self.order.take() else { return };
        let result = OrderResult {
            started: self.started,
            order,
            ok: outcome == OrderOutcome::Done,
            outcome,
            output: output.into(),
            milliseconds: self.began.elapsed().as_millis(),
        };
        self.feed.push(&self.bot, self.audience.clone(), Entry::Order(result));
    }
}

impl Drop for RunningOrder {
    fn drop(&mut self) {
        self.report(OrderOutcome::Stopped, "");
    }
}

#[cfg(test)]
mod tests {
    use echo_agent::Happening;
    use echo_tools::Erasure;

    use super::*;

    fn step(feed: &Feed, turn: u64, happening: Happening) {
        feed.push_turn("Echo", &TurnEvent { turn, audience: Audience::default(), happening });
    }

    fn history(feed: &Feed, bot: Option<&str>) -> String {
        serde_json::to_string(&feed.watch(bot).0).unwrap()
    }

    #[test]
    fn work_pushes_out_older_work_and_nobodys_talk() {
        let feed = Feed::default();
        for bot in ["Echo", "Ada"] {
            feed.push(bot, Audience::default(), Entry::Reply { text: format!("I am {bot}.") });
        }
        (0..3000).for_each(|turn| step(&feed, turn, Happening::Observed { text: "x".repeat(1000) }));
        let echos = history(&feed, Some("Echo"));
        assert!(echos.len() < history::WORK_BYTES + 10_000);
        assert!(echos.contains("I am Echo.") && echos.contains("\"turn\":2999") && !echos.contains("I am Ada."));
        assert!(history(&feed, None).contains("I am Ada."));
    }

    #[test]
    fn streamed_words_are_kept_as_one_item_for_each_turn() {
        let feed = Feed::default();
        for word in ["one ", "two ", "three"] {
            step(&feed, 1, Happening::Text { delta: word.into() });
            step(&feed, 2, Happening::Reasoning { delta: word.to_uppercase() });
        }
        assert_eq!(feed.watch(None).0.len(), 2);
        assert!(["one two three", "ONE TWO THREE"].iter().all(|words| history(&feed, None).contains(words)));
    }

    #[test]
    fn a_turn_that_saw_erased_words_goes_whole_even_while_it_runs() {
        let feed = Feed::default();
        step(&feed, 1, Happening::Observed { text: "Memories: the code is 7391".into() });
        step(&feed, 1, Happening::Text { delta: "7391".into() });
        step(&feed, 2, Happening::Text { delta: "Hello".into() });
        feed.erase(&Erasure { player: None, texts: vec!["The code is 7391".into()], only_of: None }.eraser());
        step(&feed, 1, Happening::Text { delta: "7391".into() });
        let history = history(&feed, None);
        assert!(
            !history.contains("\"7391") && history.contains("Hello") && history.contains("\"ids\":[1,2]"),
            "{history}"
        );
    }
}

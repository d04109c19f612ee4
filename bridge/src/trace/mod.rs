//! The trace: a record of every tool call, sealed like the rest of memory and erased with it.

mod recorder;
mod tool;

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use echo_tools::{Eraser, State, ToolError};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Notify;

pub(crate) use self::{recorder::Recorder, tool::tool};

pub(crate) const NAMESPACE: &str = "trace";
const VERSION: u32 = 1;
const INDEX: &str = "index";
/// The trace is a row of parts, so that a write is small and the oldest part can go as a whole.
const PART_BYTES: usize = 128 * 1024;
const MOST_PARTS: usize = 128;
/// Calls are written together, at most this long after their end.
const SAVE_DELAY: Duration = Duration::from_secs(5);
/// An erasure is applied to the calls that were running at the time. More than this are not made during one call.
const KEPT_ERASERS: usize = 64;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Index {
    version: u32,
    /// Each stored part, oldest first, by the number of its first call.
    parts: VecDeque<u64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Part {
    version: u32,
    first: u64,
    /// The highest number given out, which an erasure must not bring back into use.
    last: u64,
    /// Under this name, the store erases them one by one.
    entries: Vec<Value>,
    #[serde(skip)]
    bytes: usize,
}

pub(crate) struct Trace {
    state: Arc<dyn State>,
    last_number: AtomicU64,
    recent: Mutex<Recent>,
    /// The lock keeps writes, readings and erasures apart.
    index: tokio::sync::Mutex<Index>,
    has_news: Notify,
}

#[derive(Default)]
struct Recent {
    /// The parts that are not yet stored in full. Calls go into the last.
    parts: VecDeque<Part>,
    is_saved: bool,
    /// Each with the last number before it.
    erasers: VecDeque<(u64, Arc<Eraser>)>,
}

async fn load<T: Default + serde::de::DeserializeOwned>(state: &dyn State, key: &str) -> Result<T, ToolError> {
    let Some(value) = state.load(key).await? else { return Ok(T::default()) };
    if value["version"].as_u64() > Some(VERSION.into()) {
        return Err(ToolError::failed("A newer echo-loop stored the trace. Upgrade to read it."));
    }
    serde_json::from_value(value)
        .map_err(|_| ToolError::failed("The trace is damaged. `echo-loop memory repair` mends it."))
}

impl Trace {
    pub(crate) async fn open(state: Arc<dyn State>) -> Result<Self, ToolError> {
        let index: Index = load(&*state, INDEX).await?;
        let mut newest: Part = match index.parts.back() {
            Some(first) => Part { first: *first, ..load(&*state, &first.to_string()).await? },
            None => Part::default(),
        };
        newest.last = newest.last.max(newest.first);
        newest.bytes = json!(newest.entries).to_string().len();
        let last_number = newest.last.into();
        let parts = index.parts.back().map(|_| newest).into_iter().collect();
        let recent = Mutex::new(Recent { parts, is_saved: true, erasers: VecDeque::new() });
        Ok(Self { state, last_number, recent, index: index.into(), has_news: Notify::new() })
    }

    fn next_number(&self) -> u64 {
        self.last_number.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// Adds a call that has ended. `id` was given to it when it began.
    fn add(&self, id: u64, mut entry: Value) {
        let bytes = entry.to_string().len();
        let mut recent = self.recent.lock();
        let mut erasers = recent.erasers.iter().filter(|(number, _)| *number >= id);
        if erasers.any(|(_, eraser)| eraser.rest_of_state(entry.clone()).is_none()) {
            return;
        }
        let number = self.next_number();
        entry["number"] = number.into();
        if recent.parts.back().is_none_or(|part| part.bytes >= PART_BYTES) {
            recent.parts.push_back(Part { version: VERSION, first: number, ..Part::default() });
        }
        // Only a disk that takes no writes lets so many pile up.
        if recent.parts.len() > MOST_PARTS {
            recent.parts.pop_front();
        }
        if let Some(part) = recent.parts.back_mut() {
            part.entries.push(entry);
            part.bytes += bytes;
            part.last = number;
        }
        recent.is_saved = false;
        self.has_news.notify_one();
    }

    /// The calls after the one of that number, in the order of their ends: a part or so at a time, and none at the end.
    pub(crate) async fn after(&self, number: u64) -> Result<Vec<Value>, ToolError> {
        let index = self.index.lock().await;
        let recent = self.recent.lock().parts.clone();
        let is_later = |entry: &Value| entry["number"].as_u64() > Some(number);
        let stored = index.parts.iter().filter(|first| recent.iter().all(|part| part.first != **first));
        let passed = index.parts.partition_point(|first| *first <= number).saturating_sub(1);
        for first in stored.skip(passed) {
            let mut part: Part = load(&*self.state, &first.to_string()).await?;
            part.entries.retain(is_later);
            if !part.entries.is_empty() {
                return Ok(part.entries);
            }
        }
        let mut later = recent.into_iter().map(|part| part.entries.into_iter().filter(is_later).collect::<Vec<_>>());
        Ok(later.find(|entries| !entries.is_empty()).unwrap_or_default())
    }

    pub(crate) async fn keep_saving(&self) {
        loop {
            self.has_news.notified().await;
            tokio::time::sleep(SAVE_DELAY).await;
            self.save().await;
        }
    }

    pub(crate) async fn save(&self) {
        let mut index = self.index.lock().await;
        let parts = {
            let mut recent = self.recent.lock();
            if std::mem::replace(&mut recent.is_saved, true) {
                return;
            }
            recent.parts.clone()
        };
        match self.store(&mut index, &parts).await {
            Ok(()) => {
                let open = parts.back().map_or(0, |part| part.first);
                self.recent.lock().parts.retain(|part| part.first >= open);
            }
            Err(error) => {
                self.recent.lock().is_saved = false;
                tracing::warn!("The trace could not be stored: {error}");
            }
        }
    }

    /// In an order that never leaves a part which the index does not list.
    async fn store(&self, index: &mut Index, parts: &VecDeque<Part>) -> Result<(), ToolError> {
        let mut wanted = Index { version: VERSION, ..index.clone() };
        wanted.parts.extend(parts.iter().map(|part| part.first).filter(|first| !index.parts.contains(first)));
        for oldest in wanted.parts.drain(..wanted.parts.len().saturating_sub(MOST_PARTS)).collect::<Vec<_>>() {
            self.state.save(&oldest.to_string(), None).await?;
        }
        if wanted != *index {
            self.state.save(INDEX, Some(json!(wanted))).await?;
            *index = wanted;
        }
        for part in parts {
            self.state.save(&part.first.to_string(), Some(json!(Part { version: VERSION, ..part.clone() }))).await?;
        }
        Ok(())
    }

    /// For what is held here. The store erases what it holds, afterwards.
    pub(crate) async fn erase(&self, eraser: &Arc<Eraser>) {
        let _no_write = self.index.lock().await;
        let mut recent = self.recent.lock();
        recent.erasers.truncate(KEPT_ERASERS);
        recent.erasers.push_front((self.last_number.load(Ordering::Relaxed), eraser.clone()));
        for part in &mut recent.parts {
            part.entries = part.entries.drain(..).filter_map(|entry| eraser.rest_of_state(entry)).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use echo_tools::Erasure;

    use super::*;

    #[derive(Default)]
    struct Values(Mutex<HashMap<String, Value>>);

    #[async_trait::async_trait]
    impl State for Values {
        async fn load(&self, key: &str) -> Result<Option<Value>, ToolError> {
            Ok(self.0.lock().get(key).cloned())
        }

        async fn save(&self, key: &str, value: Option<Value>) -> Result<(), ToolError> {
            match value {
                Some(value) => self.0.lock().insert(key.into(), value),
                None => self.0.lock().remove(key),
            };
            Ok(())
        }
    }

    async fn all(trace: &Trace) -> Vec<Value> {
        let mut calls: Vec<Value> = Vec::new();
        loop {
            match trace.after(calls.last().map_or(0, |call| call["number"].as_u64().unwrap())).await.unwrap() {
                page if page.is_empty() => return calls,
                page => calls.extend(page),
            }
        }
    }

    #[tokio::test]
    async fn version_1_opens_and_the_oldest_parts_give_way() {
        let values = Arc::new(Values::default());
        let sample =
            json!({ "version": 1, "first": 2, "last": 2, "entries": [{ "number": 2, "id": 1, "tool": "status" }] });
        values.0.lock().extend([(INDEX.into(), json!({ "version": 1, "parts": [2] })), ("2".into(), sample)]);
        let trace = Trace::open(values.clone()).await.unwrap();
        assert_eq!(all(&trace).await[0]["tool"], "status");

        for count in 0..MOST_PARTS + 2 {
            trace.add(trace.next_number(), json!({ "count": count, "text": "x".repeat(PART_BYTES) }));
            if count % 50 == 0 {
                trace.save().await;
            }
        }
        trace.save().await;
        let counts: Vec<_> =
            all(&Trace::open(values.clone()).await.unwrap()).await.iter().map(|call| call["count"].clone()).collect();
        assert_eq!(counts, (2..MOST_PARTS + 2).map(Value::from).collect::<Vec<_>>());
        assert_eq!(values.0.lock().len(), MOST_PARTS + 1);
    }

    #[tokio::test]
    async fn an_erasure_reaches_a_call_that_is_still_running() {
        let trace = Trace::open(Arc::new(Values::default())).await.unwrap();
        let call = |text: &str| json!({ "caller": { "player": "Sam" }, "result": text });
        trace.add(trace.next_number(), call("The code is 7391."));
        trace.add(trace.next_number(), call("It rains."));
        let running = trace.next_number();
        trace.erase(&Erasure { texts: vec!["the code is 7391".into()], ..Erasure::default() }.eraser().into()).await;
        trace.add(running, call("I recall: the code is 7391"));
        assert_eq!(all(&trace).await.iter().map(|call| &call["result"]).collect::<Vec<_>>(), ["It rains."]);
    }
}

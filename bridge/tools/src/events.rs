//! What happened to one bot, as a bounded log that any number of readers follow by cursor.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::{Audience, Caller, Eraser, Pointing, Position, Reach, Words};

const CAPACITY: usize = 1024;
/// More than the events that are kept, so that a reader of several logs can be told how many it has missed.
const KEPT_MOMENTS: usize = 8 * CAPACITY;

/// Counts the events of every log in the process, which puts those of several bots in one order.
static MOMENTS: AtomicU64 = AtomicU64::new(0);

/// Why we believe that a chat line came from its sender.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    /// The packet carried the sender's UUID.
    Uuid,
    /// The line starts with a known format for a player who is online.
    Format,
    /// Anything looser. It earns a guest's rights.
    Guess,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChatLine {
    pub sender: String,
    /// Hyphenated, from the packet or the player list.
    pub uuid: Option<String>,
    pub proof: Proof,
    pub text: String,
    pub whisper: bool,
    /// It tells where the sender is, so it stays in the process.
    #[serde(skip)]
    pub pointing: Option<Box<Pointing>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// Another player spoke. The bot's own lines never appear here.
    Chat(ChatLine),
    /// A line from the server that no player said.
    ServerMessage {
        text: String,
    },
    /// The bot spoke, in public or to one player.
    Said {
        text: String,
        to: Option<String>,
    },
    /// The bot entered a world: on joining, after a death, or in a new dimension.
    Spawn {
        position: Position,
        dimension: String,
    },
    /// Any loss of health that the bot survived.
    Harm {
        health: f32,
        lost: f32,
        cause: Option<String>,
    },
    /// One for each death.
    Death {
        position: Position,
        message: String,
    },
    /// The connection ended or could not be made. `reason` is plain and names the remedy.
    Offline {
        reason: String,
    },
    PlayerJoined {
        player: String,
    },
    PlayerLeft {
        player: String,
    },
    JobStarted {
        tool: String,
        by: String,
    },
    JobEnded {
        tool: String,
        by: String,
        ok: bool,
        outcome: String,
    },
    /// A reflex took the body.
    Reflex {
        action: String,
    },
    /// Something that the owner should hear once, such as "I cannot see Sam".
    Notice {
        text: String,
        /// The same, for a player.
        #[serde(skip)]
        words: Words,
    },
}

impl Event {
    pub fn notice(words: impl Into<Words>) -> Self {
        let words = words.into();
        Self::Notice { text: words.to_string(), words }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LoggedEvent {
    pub id: u64,
    pub time: DateTime<Utc>,
    /// The world's age in ticks, of which a second has 20. 0 until the bot has joined.
    #[serde(default)]
    pub tick: u64,
    /// The MCP client that caused it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    /// The job that caused it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// Its place among the events of all bots.
    #[serde(skip)]
    pub moment: u64,
    #[serde(flatten)]
    pub event: Event,
    #[serde(skip)]
    pub audience: Audience,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct EventPage {
    pub events: Vec<LoggedEvent>,
    /// Pass this as `after` to get the next events.
    pub cursor: u64,
    /// How many events were lost because the reader fell behind.
    pub dropped: u64,
}

/// Clones share the log. Whatever leaves the process is read through [`EventLog::seen_by`].
#[derive(Clone, Debug, Default)]
pub struct EventLog {
    entries: Arc<watch::Sender<Entries>>,
    tick: Arc<AtomicU64>,
    viewer: Option<Arc<Caller>>,
}

#[derive(Debug, Default)]
struct Entries {
    /// An erased event leaves a gap, so that no reader takes it for one that it missed.
    slots: VecDeque<Option<LoggedEvent>>,
    last_id: u64,
    /// The moments of the latest events, oldest first.
    moments: VecDeque<u64>,
}

impl Entries {
    /// The audience that an event has by its nature.
    fn audience_of(&self, event: &Event) -> Audience {
        let of = |reach, player: &String| Audience { reach, player: Some(player.clone()), bot: None };
        match event {
            Event::Chat(line) => of(if line.whisper { Reach::Private } else { Reach::Everyone }, &line.sender),
            Event::Said { to: Some(player), .. } => of(Reach::Private, player),
            Event::Said { to: None, .. } => Audience::everyone(),
            Event::PlayerJoined { player } | Event::PlayerLeft { player } => of(Reach::Everyone, player),
            // It may be a whisper in a format that we do not know.
            Event::ServerMessage { .. } | Event::JobStarted { .. } => Audience::default(),
            // A standing job ends long after its call, with the audience that it began with.
            Event::JobEnded { tool, by, .. } => {
                let start = Event::JobStarted { tool: tool.clone(), by: by.clone() };
                let started = self.slots.iter().rev().flatten().find(|logged| logged.event == start);
                started.map(|logged| logged.audience.clone()).unwrap_or_default()
            }
            _ => Audience::trusted(),
        }
    }
}

impl EventLog {
    /// The same log, with only the events that `viewer` may read.
    #[must_use]
    pub fn seen_by(&self, viewer: &Caller) -> Self {
        Self { viewer: Some(Arc::new(viewer.clone())), ..self.clone() }
    }

    pub fn push(&self, event: Event) {
        let audience = self.entries.borrow().audience_of(&event);
        self.push_for(audience, event);
    }

    /// Logs what a caller's request caused.
    pub fn push_for(&self, audience: Audience, event: Event) {
        self.add(audience, None, None, event);
    }

    /// Like [`EventLog::push_for`], and names the caller's client and job.
    pub fn push_by(&self, caller: &Caller, job: Option<&str>, event: Event) {
        self.add(caller.audience(), caller.client.clone(), job.map(Into::into), event);
    }

    fn add(&self, audience: Audience, client: Option<String>, job: Option<String>, event: Event) {
        self.entries.send_modify(|entries| {
            entries.last_id += 1;
            if entries.slots.len() == CAPACITY {
                entries.slots.pop_front();
            }
            if entries.moments.len() == KEPT_MOMENTS {
                entries.moments.pop_front();
            }
            let moment = MOMENTS.fetch_add(1, Ordering::SeqCst) + 1;
            entries.moments.push_back(moment);
            let (id, time, tick) = (entries.last_id, Utc::now(), self.tick());
            entries.slots.push_back(Some(LoggedEvent { id, time, tick, client, job, moment, event, audience }));
        });
    }

    /// The world's age in ticks, as the game last told it.
    pub fn tick(&self) -> u64 {
        self.tick.load(Ordering::Relaxed)
    }

    pub fn set_tick(&self, tick: u64) {
        self.tick.store(tick, Ordering::Relaxed);
    }

    /// The moment of the newest event of any log.
    pub fn latest_moment() -> u64 {
        MOMENTS.load(Ordering::SeqCst)
    }

    /// This log's cursor as it was at that moment.
    pub fn cursor_at(&self, moment: u64) -> u64 {
        let entries = self.entries.borrow();
        let later = entries.moments.len() - entries.moments.partition_point(|known| *known <= moment);
        entries.last_id - later as u64
    }

    pub fn erase(&self, eraser: &Eraser) {
        self.entries.send_modify(|entries| {
            for slot in &mut entries.slots {
                slot.take_if(|logged| eraser.reaches(&logged.audience, &logged.event));
            }
        });
    }

    /// The id of the newest event, or 0.
    pub fn cursor(&self) -> u64 {
        self.entries.borrow().last_id
    }

    /// Up to `limit` events after the cursor. A cursor from an earlier process starts over.
    pub fn read(&self, after: u64, limit: usize) -> EventPage {
        let entries = self.entries.borrow();
        let after = if after > entries.last_id { 0 } else { after };
        let expired = entries.last_id - entries.slots.len() as u64;
        let unread = entries.slots.range(after.saturating_sub(expired) as usize..).flatten();
        let is_readable = |logged: &&LoggedEvent| self.viewer.as_ref().is_none_or(|it| it.may_read(&logged.audience));
        let events: Vec<_> = unread.filter(is_readable).take(limit).cloned().collect();
        let is_full = events.len() == limit;
        let cursor = if is_full { events.last().map_or(after, |last| last.id) } else { entries.last_id };
        EventPage { events, cursor, dropped: expired.saturating_sub(after) }
    }

    /// Like [`EventLog::read`], but waits for the first event.
    pub async fn next(&self, after: u64, limit: usize) -> EventPage {
        let mut changes = self.entries.subscribe();
        loop {
            let page = self.read(after, limit);
            if !page.events.is_empty() || changes.changed().await.is_err() {
                return page;
            }
        }
    }

    /// Like [`EventLog::next`], but gives up after `wait` with an empty page.
    pub async fn poll(&self, after: u64, limit: usize, wait: Duration) -> EventPage {
        tokio::time::timeout(wait, self.next(after, limit)).await.unwrap_or_else(|_| self.read(after, limit))
    }
}

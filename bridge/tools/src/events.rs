//! What happened to one bot, as a bounded log that any number of readers follow by cursor.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::Position;

const CAPACITY: usize = 1024;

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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChatLine {
    pub sender: String,
    /// Hyphenated, from the packet or the player list.
    pub uuid: Option<String>,
    pub proof: Proof,
    pub text: String,
    pub whisper: bool,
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
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LoggedEvent {
    pub id: u64,
    pub time: DateTime<Utc>,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct EventPage {
    pub events: Vec<LoggedEvent>,
    /// Pass this as `after` to get the next events.
    pub cursor: u64,
    /// How many events were lost because the reader fell behind.
    pub dropped: u64,
}

#[derive(Clone, Debug, Default)]
pub struct EventLog(Arc<watch::Sender<VecDeque<LoggedEvent>>>);

impl EventLog {
    pub fn push(&self, event: Event) {
        self.0.send_modify(|log| {
            let id = last_id(log) + 1;
            if log.len() == CAPACITY {
                log.pop_front();
            }
            log.push_back(LoggedEvent { id, time: Utc::now(), event });
        });
    }

    /// The id of the newest event, or 0.
    pub fn cursor(&self) -> u64 {
        last_id(&self.0.borrow())
    }

    /// Up to `limit` events after the cursor. A cursor from an earlier process starts over.
    pub fn read(&self, after: u64, limit: usize) -> EventPage {
        let log = self.0.borrow();
        let after = if after > last_id(&log) { 0 } else { after };
        let start = log.partition_point(|logged| logged.id <= after);
        let events: Vec<_> = log.range(start..).take(limit).cloned().collect();
        let dropped = events.first().map_or(0, |first| first.id - after - 1);
        EventPage { cursor: events.last().map_or(after, |last| last.id), events, dropped }
    }

    /// Like [`EventLog::read`], but waits for the first event.
    pub async fn next(&self, after: u64, limit: usize) -> EventPage {
        let _ = self.0.subscribe().wait_for(|log| last_id(log) != after).await;
        self.read(after, limit)
    }

    /// Like [`EventLog::next`], but gives up after `wait` with an empty page.
    pub async fn poll(&self, after: u64, limit: usize, wait: Duration) -> EventPage {
        tokio::time::timeout(wait, self.next(after, limit)).await.unwrap_or_else(|_| self.read(after, limit))
    }
}

fn last_id(log: &VecDeque<LoggedEvent>) -> u64 {
    log.back().map_or(0, |logged| logged.id)
}

//! What the feed carries.

use chrono::{DateTime, Utc};
use echo_agent::{Happening, TurnEvent};
use echo_tools::Event;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::companion::questions::Question;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct FeedItem {
    pub(super) id: u64,
    pub(super) time: DateTime<Utc>,
    pub(super) bot: String,
    #[serde(flatten)]
    pub(super) entry: Entry,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub(crate) enum Entry {
    /// A game event.
    Event(Event),
    /// A step of the agent loop.
    Turn(TurnEvent),
    /// An order that needs no model has begun.
    OrderStarted(Order),
    /// It has ended.
    Order(OrderResult),
    /// The owner spoke from the terminal or the dashboard.
    Console { text: String },
    /// The bot answered there.
    Reply { text: String },
    /// The bot asks for an owner's approval.
    Question(Question),
    /// Something was forgotten. A reader may hold older items than these, so it reads the history afresh.
    Erased { ids: Vec<u64> },
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Order {
    pub(super) by: String,
    pub(super) line: String,
    pub(super) tool: String,
    pub(super) arguments: Value,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct OrderResult {
    /// The id of the item that began it.
    pub(super) started: u64,
    #[serde(flatten)]
    pub(super) order: Order,
    pub(super) ok: bool,
    pub(super) outcome: OrderOutcome,
    pub(super) output: String,
    pub(super) milliseconds: u128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OrderOutcome {
    Done,
    Stopped,
    Refused,
    Failed,
}

impl Entry {
    pub(super) fn turn(&self) -> Option<u64> {
        if let Self::Turn(event) = self { Some(event.turn) } else { None }
    }

    /// Whether it is a line of the conversation, rather than a step of work.
    pub(super) fn is_talk(&self) -> bool {
        matches!(
            self,
            Self::Console { .. }
                | Self::Reply { .. }
                | Self::Question(_)
                | Self::Event(Event::Chat(_) | Event::Said { .. } | Event::ServerMessage { .. })
        )
    }

    /// Adds the streamed words of `next` to these, if it goes on with them. Answers with their bytes.
    pub(super) fn absorb(&mut self, next: &Self) -> Option<usize> {
        let (Self::Turn(event), Self::Turn(next)) = (self, next) else { return None };
        if event.audience != next.audience {
            return None;
        }
        match (&mut event.happening, &next.happening) {
            (Happening::Text { delta: words }, Happening::Text { delta })
            | (Happening::Reasoning { delta: words }, Happening::Reasoning { delta }) => {
                words.push_str(delta);
                Some(delta.len())
            }
            _ => None,
        }
    }
}

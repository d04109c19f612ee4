//! Fills a turn's first request with the tools that it seems to need.

use super::{Context, Turn};
use crate::{
    Model,
    offer::{self, Wants},
};

/// The tools get this many bytes even when a long message or persona leaves fewer.
const LEAST_ROOM: usize = 1500;
/// How much of the last talk is searched for cues.
const EARLIER_BYTES: usize = 300;

/// The most bytes of a first request, and how many of them the tools leave for talk and memories.
pub(super) fn first_request(model: &Model) -> (usize, usize) {
    if model.is_small() { (3950, 500) } else { (7900, 1300) }
}

impl Turn {
    /// `context` holds the system prompt and the opening message. `recalled` is what memory may add to that.
    pub(super) fn list_tools(&self, model: &Model, context: &mut Context, recalled: &str) {
        let (most, kept) = first_request(model);
        let room = most.saturating_sub(context.least_size(model) + kept).max(LEAST_ROOM);

        let earlier = match self.is_fresh() {
            true => Vec::new(),
            false => self.core.talk.lock().recent(&self.caller, EARLIER_BYTES),
        };
        let mut request = self.goal();
        if self.is_danger {
            request.push_str(" danger");
        }
        let wants = Wants::new(&request, &earlier.join(" "), format!("{} {recalled}", context.opening()));

        let mut always = Vec::from_iter(model.holds_calls().then(offer::answer_tool));
        always.extend(self.strategy_tool());
        let tools = offer::permitted(&self.core.registry, &self.caller);
        context.tools = offer::choose(always, &tools, &wants, room, model.is_small());
    }
}

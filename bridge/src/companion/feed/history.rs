//! The recent items of the feed. Each bot's talk and work have room of their own, so that neither a long turn nor
//! another bot can push a conversation out.

use std::collections::{BTreeMap, VecDeque};

use echo_tools::{Audience, Eraser};

use super::entry::FeedItem;

pub(super) const TALK_BYTES: usize = 512 << 10;
pub(super) const WORK_BYTES: usize = 1 << 20;
/// More than can be running at once.
const ERASED_TURNS: usize = 512;

#[derive(Default)]
pub(super) struct History {
    bots: BTreeMap<String, BotHistory>,
}

#[derive(Default)]
struct BotHistory {
    talk: Lane,
    work: Lane,
    /// One that is still running is shown live, and no more of it is kept.
    erased_turns: VecDeque<u64>,
}

#[derive(Default)]
struct Lane {
    items: VecDeque<Kept>,
    bytes: usize,
}

struct Kept {
    item: FeedItem,
    audience: Audience,
    bytes: usize,
}

impl History {
    /// `bytes` is the item's size as JSON.
    pub(super) fn keep(&mut self, item: FeedItem, audience: Audience, bytes: usize) {
        let bot = self.bots.entry(item.bot.clone()).or_default();
        if item.entry.turn().is_some_and(|turn| bot.erased_turns.contains(&turn)) {
            return;
        }
        let (lane, room) = if item.entry.is_talk() { (&mut bot.talk, TALK_BYTES) } else { (&mut bot.work, WORK_BYTES) };
        lane.add(Kept { item, audience, bytes });
        while lane.bytes > room {
            lane.bytes -= lane.items.pop_front().map_or(lane.bytes, |oldest| oldest.bytes);
        }
    }

    /// Oldest first, of one bot or of all.
    pub(super) fn items(&self, only: Option<&str>) -> Vec<FeedItem> {
        let bots = self.bots.iter().filter(|(name, _)| only.is_none_or(|only| only == *name));
        let kept = bots.flat_map(|(_, bot)| bot.talk.items.iter().chain(&bot.work.items));
        let mut items: Vec<_> = kept.map(|kept| kept.item.clone()).collect();
        items.sort_by_key(|item| item.id);
        items
    }

    /// Answers with the ids of what went. A turn goes as a whole, because any step may repeat what another saw.
    pub(super) fn erase(&mut self, eraser: &Eraser) -> Vec<u64> {
        let mut erased = Vec::new();
        for bot in self.bots.values_mut() {
            erased.extend(bot.talk.remove(|kept| kept.is_reached_by(eraser)));
            let steps = bot.work.remove(|kept| kept.is_reached_by(eraser));
            let mut turns: Vec<u64> = steps.iter().filter_map(|item| item.entry.turn()).collect();
            turns.dedup();
            erased.extend(steps);
            erased.extend(bot.work.remove(|kept| kept.item.entry.turn().is_some_and(|turn| turns.contains(&turn))));
            turns.into_iter().for_each(|turn| bot.erased_turns.push_front(turn));
            bot.erased_turns.truncate(ERASED_TURNS);
        }
        erased.into_iter().map(|item| item.id).collect()
    }
}

impl Lane {
    /// Streamed words join the item before them in their turn.
    fn add(&mut self, new: Kept) {
        let turn = new.item.entry.turn();
        let previous = turn.and_then(|_| self.items.iter_mut().rev().find(|kept| kept.item.entry.turn() == turn));
        if let Some(previous) = previous
            && let Some(bytes) = previous.item.entry.absorb(&new.item.entry)
        {
            previous.bytes += bytes;
            self.bytes += bytes;
            return;
        }
        self.bytes += new.bytes;
        self.items.push_back(new);
    }

    fn remove(&mut self, goes: impl Fn(&Kept) -> bool) -> Vec<FeedItem> {
        let (removed, kept): (Vec<_>, Vec<_>) = self.items.drain(..).partition(goes);
        self.bytes = kept.iter().map(|kept| kept.bytes).sum();
        self.items = kept.into();
        removed.into_iter().map(|kept| kept.item).collect()
    }
}

impl Kept {
    fn is_reached_by(&self, eraser: &Eraser) -> bool {
        eraser.reaches(&self.audience, &serde_json::json!(self.item.entry)["data"])
    }
}

//! Pairs a reply with the question that it answers. "Under the stairs" means little alone, so the two are embedded together.

use chrono::TimeDelta;

use super::{
    Index, Row,
    words::{Asking, asking},
};
use crate::{Record, record::first_chars};

/// A longer silence ends a conversation.
pub(super) const SILENCE: TimeDelta = TimeDelta::minutes(10);
/// How many rows of any kind are looked through, and how many lines among them may be the question.
const NEARBY_ROWS: usize = 8;
const NEARBY_LINES: usize = 2;
const MAX_QUESTION_CHARS: usize = 256;

/// The text whose vector stands for `record`. `earlier` gives the rows before it, nearest first.
pub(crate) fn text_to_embed<'a>(record: &Record, earlier: impl Iterator<Item = &'a Record>) -> String {
    match question_of(record, earlier) {
        Some(question) => format!("{}\n{}", first_chars(&question.text, MAX_QUESTION_CHARS), record.text),
        None => record.text.clone(),
    }
}

/// The question must reach as far as the reply, since whoever reads the reply could find it by the question's words.
fn question_of<'a>(reply: &Record, earlier: impl Iterator<Item = &'a Record>) -> Option<&'a Record> {
    if reply.chat_words().is_none() || reply.private || asking(&reply.text) == Asking::Only {
        return None;
    }
    let is_heard =
        |line: &&Record| line.chat_words().is_some() && line.world == reply.world && line.reach() <= reply.reach();
    let lines = earlier.take(NEARBY_ROWS).take_while(|line| reply.time - line.time < SILENCE).filter(is_heard);
    lines.take(NEARBY_LINES).find(|line| line.player != reply.player && asking(&line.text) != Asking::No)
}

impl Index {
    pub(crate) fn text_to_embed(&self, row: &Row) -> String {
        text_to_embed(&row.record, self.before(row).map(|row| &*row.record))
    }

    /// The line that the row with this id answers.
    pub(crate) fn question_of(&self, id: &str) -> Option<&Record> {
        let row = self.get(id)?;
        question_of(&row.record, self.before(row).map(|row| &*row.record))
    }

    /// The other rows whose vectors may have been made with one of these.
    pub(crate) fn replies_to(&self, rows: &[&Row]) -> Vec<&Row> {
        let mut seen: std::collections::HashSet<_> = rows.iter().map(|row| row.record.id.as_str()).collect();
        let questions =
            rows.iter().filter(|row| row.record.chat_words().is_some() && asking(&row.record.text) != Asking::No);
        let later = questions.flat_map(|question| self.after(question).take(NEARBY_ROWS));
        later.filter(|row| row.record.chat_words().is_some() && seen.insert(&row.record.id)).collect()
    }

    fn before(&self, row: &Row) -> impl Iterator<Item = &Row> + use<'_> {
        self.by_time.range(..self.place_in_time(row)).rev().filter_map(|(_, slot)| self.row(*slot))
    }

    fn after(&self, row: &Row) -> impl Iterator<Item = &Row> + use<'_> {
        self.by_time.range(self.place_in_time(row)..).skip(1).filter_map(|(_, slot)| self.row(*slot))
    }

    fn place_in_time(&self, row: &Row) -> (i64, usize) {
        (row.record.time.timestamp_micros(), self.by_id.get(row.record.id.as_str()).copied().unwrap_or_default())
    }
}

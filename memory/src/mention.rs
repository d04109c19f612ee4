//! Tells a player's name from the same letters used as a word: a player called Iron is not "the iron farm".

use std::iter::once;

use serde_json::Value;

use crate::{
    Kind, Record,
    index::{Index, words::places_of},
    record::same_name,
};

/// Words of the game and of everyday talk that players take as names. The rows themselves may show others.
const ORDINARY_WORDS: &str = include_str!("ordinary_words.txt");
/// What comes before a noun, and not before a name.
const DETERMINERS: [&str; 12] = ["a", "an", "the", "some", "any", "my", "your", "our", "his", "their", "more", "much"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mention {
    None,
    /// The letters are there, but perhaps as a word.
    Doubtful,
    Sure,
}

pub(crate) struct Name<'a> {
    name: &'a str,
    /// Whether a player of this name has ever been seen.
    is_known: bool,
    is_ordinary_word: bool,
}

impl<'a> Name<'a> {
    pub(crate) fn as_used_in(name: &'a str, index: &Index) -> Self {
        let records = || index.oldest_first().map(|row| &row.record);
        let is_known = records().any(|it| it.is_by(name) || it.present.iter().any(|other| same_name(other, name)));
        let is_listed = |word: &str| ORDINARY_WORDS.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(word));
        let is_ordinary_word = name.chars().all(char::is_alphabetic)
            && (is_listed(name)
                || name.strip_suffix(['s', 'S']).is_some_and(is_listed)
                || records().any(|record| is_used_as_noun(&record.text, name)));
        Self { name, is_known, is_ordinary_word }
    }

    pub(crate) fn mention_in(&self, record: &Record) -> Mention {
        let in_data = record.data.iter().flat_map(|data| data.values()).map(|value| self.mention_within(value));
        let in_request = record.request.iter().map(|request| self.mention_in_text(request));
        let mention = once(self.mention_in_text(&record.text)).chain(in_data).chain(in_request).max();
        // A wiki's "Steve" is no player here.
        let at_most = if record.kind == Some(Kind::Passage) { Mention::Doubtful } else { Mention::Sure };
        mention.unwrap_or(Mention::None).min(at_most)
    }

    fn mention_within(&self, value: &Value) -> Mention {
        match value {
            Value::String(text) => Some(self.mention_in_text(text)),
            Value::Array(items) => items.iter().map(|item| self.mention_within(item)).max(),
            Value::Object(fields) => fields.values().map(|field| self.mention_within(field)).max(),
            _ => None,
        }
        .unwrap_or(Mention::None)
    }

    fn mention_in_text(&self, text: &str) -> Mention {
        let judge = |(before, found, after): (&str, &str, &str)| {
            let is_lower_case = found.chars().all(char::is_lowercase);
            let is_sure = match (self.is_ordinary_word, self.is_known) {
                (false, true) => true,
                (false, false) => !is_lower_case,
                (true, true) => before.ends_with('@') || (!is_lower_case && stands_as_name(before, after)),
                (true, false) => false,
            };
            if is_sure { Mention::Sure } else { Mention::Doubtful }
        };
        places_of(text, self.name).map(judge).max().unwrap_or(Mention::None)
    }
}

fn is_used_as_noun(text: &str, name: &str) -> bool {
    places_of(text, name).any(|(before, found, _)| found.chars().all(char::is_lowercase) && ends_in_determiner(before))
}

fn ends_in_determiner(before: &str) -> bool {
    let last = before.split_whitespace().next_back().unwrap_or_default();
    DETERMINERS.iter().any(|word| word.eq_ignore_ascii_case(last))
}

/// For a word with a capital, which the start of a sentence or of a title such as "Iron Golem" would also give it.
fn stands_as_name(before: &str, after: &str) -> bool {
    let starts_sentence = before.trim_end().chars().next_back().is_none_or(|last| ".!?:\"".contains(last));
    let is_in_title = after.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_uppercase));
    let acts_as_person = ["'s", "’s", ":", " said"].iter().any(|sign| after.starts_with(sign));
    !ends_in_determiner(before) && (acts_as_person || !(starts_sentence || is_in_title))
}

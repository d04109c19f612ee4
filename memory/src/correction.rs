//! Whether a new fact restates or corrects an old one.
//!
//! These rules read words, not vectors: "Sam likes cats" and "Sam dislikes cats" have nearly the same vector,
//! and merging them would lose a fact. In doubt, both facts stay.

use crate::index::words::is_unspaced;

const FILLER: [&str; 19] = [
    "a", "an", "the", "that", "s", "really", "just", "also", "still", "please", "remember", "btw", "very", "located",
    "的", "了", "啊", "呀", "吧",
];
/// Words that announce a change.
const CHANGE: [&str; 5] = ["actually", "correction", "now", "instead", "nowadays"];
/// Things of which their owner has one.
const SINGLE: [&str; 6] = ["favourite", "favorite", "name", "nickname", "birthday", "timezone"];
const IS: &str = "is";

#[derive(Debug, PartialEq)]
pub(crate) enum Relation {
    Restates,
    Corrects,
    Unrelated,
}

pub(crate) struct Statement {
    words: Vec<String>,
    announces_change: bool,
}

impl Statement {
    pub(crate) fn new(text: &str) -> Self {
        let mut text = text.to_lowercase().replace('’', "'").replace("n't", " not");
        for (phrase, plain) in
            [("has moved to", "is now at"), ("其实", " actually "), ("现在", " now "), ("最喜欢", " favourite ")]
        {
            text = text.replace(phrase, plain);
        }
        let mut words = split(&text);
        let announces_change = words.iter().any(|word| CHANGE.contains(&word.as_str()));
        words
            .retain(|word| !FILLER.contains(&word.as_str()) || word.len() == 1 && word != "s" && is_label(&text, word));
        words.retain(|word| !CHANGE.contains(&word.as_str()));
        let plain = |word: String| match word.as_str() {
            "am" | "are" | "是" => vec![IS.into()],
            "在" => vec![IS.into(), "at".into()],
            "favorite" => vec!["favourite".into()],
            "color" => vec!["colour".into()],
            _ => vec![word],
        };
        Self { words: words.into_iter().flat_map(plain).collect(), announces_change }
    }

    pub(crate) fn relation_to(&self, old: &Self) -> Relation {
        if !self.words.is_empty() && self.words == old.words {
            return Relation::Restates;
        }
        let (Some((subject, value)), Some((old_subject, old_value))) = (self.halves(), old.halves()) else {
            return Relation::Unrelated;
        };
        if subject == old_value && value == old_subject {
            return Relation::Restates;
        }
        if subject != old_subject || ["there", "this", "it", "here"].contains(&subject[0].as_str()) {
            return Relation::Unrelated;
        }
        let is_negated = |a: &[String], b: &[String]| a[0] == "not" && a[1..] == *b;
        let is_single = subject.iter().any(|word| SINGLE.contains(&word.as_str())) && value[0] != "not";
        let is_one_thing = subject.last().is_some_and(|noun| !noun.ends_with('s'))
            && (self.announces_change || ["my", "our", "我", "home", "base"].contains(&subject[0].as_str()));
        let has_moved =
            is_one_thing && is_place(value, self.announces_change) && is_place(old_value, self.announces_change);
        let is_correction = is_single || has_moved || is_negated(value, old_value) || is_negated(old_value, value);
        if is_correction { Relation::Corrects } else { Relation::Unrelated }
    }

    /// What stands before and after the first "is".
    fn halves(&self) -> Option<(&[String], &[String])> {
        let at = self.words.iter().position(|word| word == IS)?;
        Some((&self.words[..at], &self.words[at + 1..])).filter(|(a, b)| !a.is_empty() && !b.is_empty())
    }
}

/// "Chest A is full" names a chest.
fn is_label(text: &str, letter: &str) -> bool {
    text.contains(&format!(" {letter} is ")) || text.trim_end_matches(['.', '!']).ends_with(&format!(" {letter}"))
}

/// Coordinates, or with `loosely` any "in the …". A thing can be both in a desert and by a river.
fn is_place(value: &[String], loosely: bool) -> bool {
    let numbers = value.iter().filter(|word| word.ends_with(|c: char| c.is_ascii_digit())).count();
    (value[0] == "at" && numbers >= 2) || (loosely && ["at", "in", "on", "by", "near", "under"].contains(&&*value[0]))
}

/// Unlike search terms, these keep signs and symbols: -10 is not 10.
fn split(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in text.chars() {
        match c {
            '.' | ',' | '!' | '?' | ':' | ';' | '\'' | '"' | '(' | ')' | '。' | '，' | '！' | '？' | '：' => {
                spaced.push(' ')
            }
            c if !c.is_ascii() && is_unspaced(c) => spaced.extend([' ', c, ' ']),
            c => spaced.push(c),
        }
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

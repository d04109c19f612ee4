//! Everything that is said with no model, in each reader's own words.
//!
//! A sentence is a message in `locales/`, and [`words!`](crate::words) fills in its values. A player reads it in their
//! language. A model, a script or a client reads it in English, with the game's ids and any hint that names a tool.

mod messages;
mod names;
mod players;

use std::fmt;

pub use messages::Messages;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{BlockPos, Language};

/// Fills in a message of the calling crate's `MESSAGES`: `words!("no-room", item = name)`.
#[macro_export]
#[allow(clippy::crate_in_macro_def, reason = "each crate has its own message files")]
macro_rules! words {
    ($id:literal $(, $name:ident = $value:expr)* $(,)?) => {
        crate::MESSAGES.words($id, &[$((stringify!($name), $crate::Words::from($value))),*])
    };
}

/// A phrase or a few sentences. It prints as a model reads it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Words(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Part {
    /// `for_players` is in the order of [`Language::ALL`].
    Message { for_model: String, for_players: Vec<String> },
    /// A name, a number, or a sentence that is in no message file.
    Plain(String),
}

impl Words {
    /// Appends a sentence.
    #[must_use]
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0.into_iter().filter(|part| !part.text(None).is_empty()));
        self
    }

    /// The phrases as one, with commas between them.
    pub fn list(phrases: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::joined(phrases, &words!("between-things"))
    }

    /// The same with semicolons, for phrases that have commas of their own.
    pub fn clauses(phrases: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::joined(phrases, &words!("between-clauses"))
    }

    fn joined(phrases: impl IntoIterator<Item = impl Into<Self>>, joint: &Self) -> Self {
        let phrases: Vec<Self> = phrases.into_iter().map(Into::into).collect();
        Self::for_each_reader(|reader| {
            phrases.iter().map(|phrase| phrase.text(reader)).collect::<Vec<_>>().join(&joint.text(reader))
        })
    }

    /// `word` gets a player's language, or `None` for a model.
    fn for_each_reader(word: impl Fn(Option<Language>) -> String) -> Self {
        let for_players = Language::ALL.iter().map(|language| word(Some(*language))).collect();
        Self(vec![Part::Message { for_model: word(None), for_players }])
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|part| part.text(None).is_empty())
    }

    /// As a player reads it. Plain text is passed on as it is.
    pub fn in_language(&self, language: Language) -> String {
        self.text(Some(language))
    }

    /// Each plain sentence becomes what `reword` makes of it, or is left out.
    #[must_use]
    pub fn with_plain(&self, reword: impl Fn(&str) -> Option<String>) -> Self {
        let reworded = |part: &Part| match part {
            Part::Plain(text) => reword(text).map(Part::Plain),
            message => Some(message.clone()),
        };
        Self(self.0.iter().filter_map(reworded).collect())
    }

    fn text(&self, reader: Option<Language>) -> String {
        let mut whole = String::new();
        for text in self.0.iter().map(|part| part.text(reader)).filter(|text| !text.is_empty()) {
            match whole.chars().last() {
                None | Some('。' | '！' | '？') => {}
                Some('.' | '!' | '?' | '…') => whole.push(' '),
                Some(_) => whole.push_str(". "),
            }
            whole.push_str(if whole.is_empty() { text } else { text.trim_start() });
        }
        whole
    }
}

impl Part {
    fn text(&self, reader: Option<Language>) -> &str {
        match (self, reader) {
            (Self::Message { for_model, for_players }, Some(language)) => {
                for_players.get(language as usize).unwrap_or(for_model)
            }
            (Self::Message { for_model: text, .. } | Self::Plain(text), _) => text,
        }
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text(None))
    }
}

impl From<&Words> for Words {
    fn from(words: &Words) -> Self {
        words.clone()
    }
}

macro_rules! plain {
    ($($kind:ty),*) => {
        $(impl From<$kind> for Words {
            fn from(value: $kind) -> Self {
                Self(vec![Part::Plain(value.to_string())])
            }
        })*
    };
}

plain!(&str, &&str, String, &String, BlockPos, u8, u16, u32, &u32, u64, &u64, usize, i32, i64, f32, f64);

/// The `summary` field of a tool's output. Callers get it as an English sentence, and
/// [`Call::summary`](crate::Call::summary) has it in every language.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(with = "String", inline, description = "")]
pub struct Summary(Words);

impl<T: Into<Words>> From<T> for Summary {
    fn from(words: T) -> Self {
        Self(words.into())
    }
}

impl Summary {
    /// Leaves the English sentence in an output that has a summary.
    pub(crate) fn take_from(output: &mut Value) -> Option<Words> {
        let summary = output.get_mut("summary")?;
        let words = match summary.as_str() {
            Some(text) => text.into(),
            None => Words::deserialize(&*summary).ok()?,
        };
        *summary = words.to_string().into();
        Some(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reader_gets_their_own_words() {
        let words = words!("owner-said-no").and(words!("amount", count = 3, item = "stripped_oak_log"));
        assert_eq!(words.to_string(), "An owner said no. Do not try it again unless an owner asks. 3 stripped_oak_log");
        assert_eq!(words.in_language(Language::English), "An owner said no. 3 stripped oak log");
        assert_eq!(words.in_language(Language::Chinese), "主人不同意。3 个去皮橡木原木");
    }

    #[test]
    fn a_players_text_is_never_read_as_a_message_or_a_number() {
        for name in ["{ $by }", "007", "1e3", "Iron_Ore"] {
            assert_eq!(words!("stopped-by", by = name).in_language(Language::English), format!("Stopped by {name}."));
        }
    }
}

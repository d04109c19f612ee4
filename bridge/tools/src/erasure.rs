//! How the store tells the rest of the process to forget what it has erased.

use async_trait::async_trait;
use serde::Serialize;
use serde_json::Value;

use crate::Audience;

/// Logs and prompts cut a long text short, so a copy of it is known by this many bytes of its start.
const OPENING_BYTES: usize = 100;

/// What a `forget` or an `edit` removed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Erasure {
    /// Everything that this player said or asked for goes.
    pub player: Option<String>,
    /// The words of the erased rows, and of the lines that they came from. Whatever quotes one goes.
    pub texts: Vec<String>,
    /// Set when someone who is no owner asked. Only this player's copies go, or a guest could wipe the log and the
    /// checkpoint by storing an owner's words and then forgetting them.
    pub only_of: Option<String>,
}

/// Holds players' words outside the store's tables.
#[async_trait]
pub trait Forgetful: Send + Sync {
    /// Stores the lines that are still on their way to the store, so that the erasure finds them.
    async fn settle(&self);

    async fn erase(&self, erasure: &Erasure);
}

/// An [`Erasure`], ready to be held against many lines.
pub struct Eraser {
    player: Option<String>,
    phrases: Vec<String>,
    only_of: Option<String>,
}

impl Erasure {
    pub fn eraser(&self) -> Eraser {
        let phrases = self.texts.iter().map(|text| words(text)).filter(|phrase| !phrase.trim().is_empty());
        Eraser { player: self.player.clone(), phrases: phrases.collect(), only_of: self.only_of.clone() }
    }
}

impl Eraser {
    /// Whether `player` is the one who is being forgotten.
    pub fn forgets(&self, player: Option<&str>) -> bool {
        self.player.as_deref().zip(player).is_some_and(|(forgotten, player)| forgotten.eq_ignore_ascii_case(player))
    }

    /// Whether `text` holds all the words of an erased text in a row, whatever the letter case and punctuation.
    pub fn is_quoted_in(&self, text: &str) -> bool {
        let text = words(text);
        self.phrases.iter().any(|phrase| text.contains(phrase))
    }

    /// Whether it may touch what `player` said or asked for.
    pub fn concerns(&self, player: Option<&str>) -> bool {
        self.only_of.as_deref().is_none_or(|asker| player.is_some_and(|player| player.eq_ignore_ascii_case(asker)))
    }

    /// Whether a copy outside the store must go: it is the forgotten player's, or it holds an erased text's start.
    pub fn reaches(&self, audience: &Audience, copy: &impl Serialize) -> bool {
        self.reaches_value(audience.player.as_deref(), &serde_json::to_value(copy).unwrap_or_default())
    }

    /// What may stay of a value of [`State`](crate::State). A value that holds a player's request names them in a
    /// field `caller`, or lists such values in `entries`. No other value is touched.
    pub fn rest_of_state(&self, mut value: Value) -> Option<Value> {
        if let Some(Value::Array(entries)) = value.get_mut("entries") {
            entries.retain(|entry| !self.reaches_state(entry));
        }
        (!self.reaches_state(&value)).then_some(value)
    }

    fn reaches_state(&self, value: &Value) -> bool {
        let caller = &value["caller"];
        caller.is_object() && self.reaches_value(caller["player"].as_str(), value)
    }

    fn reaches_value(&self, player: Option<&str>, value: &Value) -> bool {
        self.forgets(player) || (self.concerns(player) && self.is_opened_in(value))
    }

    fn is_opened_in(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => {
                let text = words(text);
                self.phrases.iter().any(|phrase| text.contains(&phrase[..phrase.floor_char_boundary(OPENING_BYTES)]))
            }
            Value::Array(items) => items.iter().any(|item| self.is_opened_in(item)),
            Value::Object(fields) => fields.values().any(|field| self.is_opened_in(field)),
            _ => false,
        }
    }
}

/// The words in lower case, each with a space on both sides. Beyond ASCII each character is a word, as in Chinese.
fn words(text: &str) -> String {
    let mut words = String::from(" ");
    for character in text.chars().flat_map(char::to_lowercase) {
        if !character.is_ascii_alphanumeric() && !words.ends_with(' ') {
            words.push(' ');
        }
        if character.is_alphanumeric() {
            words.push(character);
            words.extend((!character.is_ascii()).then_some(' '));
        }
    }
    if !words.ends_with(' ') {
        words.push(' ');
    }
    words
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_quotation_is_whole_words_in_any_case_and_punctuation() {
        let eraser = Erasure {
            player: None,
            texts: vec!["The code is 73.".into(), "基地在河边".into(), "!".into()],
            only_of: None,
        }
        .eraser();
        assert!(eraser.is_quoted_in("Sam: Echo, remember that the CODE is: 73"));
        assert!(eraser.is_quoted_in("记住：基地在河边。"));
        assert!(!eraser.is_quoted_in("the code is 7391"));
        assert!(!eraser.is_quoted_in("hello!"));
    }

    #[test]
    fn only_a_stored_request_is_reached() {
        let eraser = Erasure { player: Some("gus".into()), texts: vec!["dig a moat".into()], only_of: None }.eraser();
        assert!(eraser.reaches_state(&json!({ "goal": "sing", "caller": { "player": "Gus" } })));
        assert!(eraser.reaches_state(&json!({ "goal": "Echo, dig a moat", "caller": { "player": "Sam" } })));
        assert!(!eraser.reaches_state(&json!({ "goal": "sing", "caller": { "player": "Sam" } })));
        assert!(!eraser.reaches_state(&json!({ "grants": [{ "name": "Gus" }], "note": "dig a moat" })));
    }

    #[test]
    fn what_a_guest_erases_takes_no_copy_of_anyone_elses() {
        let eraser = Erasure { player: None, texts: vec!["dig a moat".into()], only_of: Some("Gus".into()) }.eraser();
        let reaches = |player: &str| {
            eraser.reaches(&Audience { player: Some(player.into()), ..Audience::everyone() }, &"dig a moat")
        };
        assert_eq!([reaches("gus"), reaches("Sam")], [true, false]);
    }
}

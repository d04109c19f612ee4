//! What a line means. Each line is parsed once, here.

use echo_agent::Shortcut;

use super::{
    answers::yes_or_no,
    orders::{self, Known, Order},
};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Intent {
    /// "claim 1A2B3C4D", with the code.
    Claim(String),
    /// "code 1A2B3C4D", which confirms a name.
    NameCode(String),
    /// Yes or no, and nothing else.
    Answer(bool),
    Order(Order),
    Shortcut(Shortcut),
    /// For the model.
    Talk,
}

impl Intent {
    /// `line` comes without the bot's name.
    pub(super) fn parse(line: &str, known: &Known) -> Self {
        code(line)
            .or_else(|| yes_or_no(line).map(Self::Answer))
            .or_else(|| orders::parse(line, known).map(Self::Order))
            .or_else(|| Shortcut::parse(line).map(Self::Shortcut))
            .unwrap_or(Self::Talk)
    }
}

/// A sentence such as "claim this land" holds no code.
fn code(line: &str) -> Option<Intent> {
    let [word, code] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let is_well_formed = code.len() == 8 && code.chars().all(|character| character.is_ascii_hexdigit());
    let may_be_mistyped = code.len() == 8 || code.contains(|character: char| character.is_ascii_digit());
    match word.to_ascii_lowercase().as_str() {
        "claim" if may_be_mistyped => Some(Intent::Claim(code.into())),
        "code" if is_well_formed => Some(Intent::NameCode(code.into())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_has_one_meaning() {
        for (line, intent) in [
            ("claim 1A2B3C4D", Intent::Claim("1A2B3C4D".into())),
            ("Code  1a2b3c4d", Intent::NameCode("1a2b3c4d".into())),
            ("Go ahead!", Intent::Answer(true)),
            ("stop", Intent::Order(Order::Stop)),
            ("carry on", Intent::Order(Order::Resume(None))),
            ("claim this land", Intent::Talk),
            ("code anything", Intent::Talk),
            ("yes, but not the chest", Intent::Talk),
        ] {
            assert_eq!(Intent::parse(line, &Known { speaker: "Sam", ..Known::default() }), intent, "{line}");
        }
    }
}

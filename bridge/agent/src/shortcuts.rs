//! The answers to the loop's own offers, which need no model to be understood.

use std::sync::LazyLock;

use echo_tools::Caller;
use regex::Regex;

/// A script that succeeded, and what it was written for.
#[derive(Clone)]
pub(crate) struct Script {
    pub(crate) code: String,
    pub(crate) goal: String,
    pub(crate) caller: Caller,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shortcut {
    Resume,
    KeepAs(String),
}

static KEEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?i:(?:keep|save) (?:it|that) as |保存为 ?)"?([\w -]{1,48})"?$"#).expect("the pattern is valid")
});

impl Shortcut {
    /// `line` comes without the bot's name.
    pub fn parse(line: &str) -> Option<Self> {
        let words = line.trim().trim_end_matches(['.', '!', '。', '！']);
        if ["resume", "continue", "carry on", "继续"].iter().any(|word| word.eq_ignore_ascii_case(words)) {
            return Some(Self::Resume);
        }
        Some(Self::KeepAs(KEEP.captures(words)?.get(1)?.as_str().into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_line_is_a_shortcut() {
        for line in ["Resume", "continue.", "carry on!", "继续"] {
            assert_eq!(Shortcut::parse(line), Some(Shortcut::Resume), "{line}");
        }
        assert_eq!(Shortcut::parse("保存为 高塔"), Some(Shortcut::KeepAs("高塔".into())));
        for line in ["continue the wall", "do not resume", "keep it", "回声"] {
            assert_eq!(Shortcut::parse(line), None, "{line}");
        }
    }
}

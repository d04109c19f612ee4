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

#[derive(Debug, PartialEq)]
pub(crate) enum Shortcut<'a> {
    Resume,
    KeepAs(&'a str),
}

static KEEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?i:(?:keep|save) (?:it|that) as |保存为 ?)"?([\w -]{1,48})"?$"#).expect("the pattern is valid")
});

pub(crate) fn parse<'a>(message: &'a str, bot: &str) -> Option<Shortcut<'a>> {
    let is_noise = |c: char| c.is_whitespace() || ",.!:@，。！：".contains(c);
    let mut words = message.trim_matches(is_noise);
    if words.get(..bot.len()).is_some_and(|start| start.eq_ignore_ascii_case(bot)) {
        words = words[bot.len()..].trim_start_matches(is_noise);
    }
    if let Some((rest, name)) = words.rsplit_once([',', '，'])
        && name.trim().eq_ignore_ascii_case(bot)
    {
        words = rest;
    }
    if ["resume", "continue", "carry on", "继续"].iter().any(|word| word.eq_ignore_ascii_case(words)) {
        return Some(Shortcut::Resume);
    }
    Some(Shortcut::KeepAs(KEEP.captures(words)?.get(1)?.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_line_is_a_shortcut() {
        for line in ["Resume", "echo, continue.", "carry on, Echo!", "Echo，继续"] {
            assert_eq!(parse(line, "Echo"), Some(Shortcut::Resume), "{line}");
        }
        assert_eq!(parse("Echo，保存为 高塔", "Echo"), Some(Shortcut::KeepAs("高塔")));
        for line in ["continue the wall", "do not resume", "keep it", "回声"] {
            assert_eq!(parse(line, "Echo"), None, "{line}");
        }
    }
}

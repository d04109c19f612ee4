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

/// Whether a script does more than one call of a tool would, and is not tied to one place by a height written in it.
pub(crate) fn could_serve_again(code: &str) -> bool {
    static LOOP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\b(?:for|while)\s*\(").expect("the pattern is valid"));
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        let named = r#"\by[0-9]?["']?\s*[:=]\s*-?[0-9]{2}"#;
        let listed = r"[(\[]\s*-?[0-9.]+\s*,\s*-?[0-9]{2}[0-9.]*\s*,\s*-?[0-9.]+\s*[,)\]]";
        Regex::new(&format!("(?-u){named}|{listed}")).expect("the pattern is valid")
    });
    let has_steps = code.contains("await") && (LOOP.is_match(code) || code.matches("await").count() > 1);
    has_steps && !PLACE.is_match(code)
}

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
    fn only_a_script_of_several_steps_and_no_fixed_place_could_serve_again() {
        assert!(could_serve_again("for (const log of logs) await bot.dig(bot.blockAt(log.offset(0, 1, 0)))"));
        for code in [
            "await tools.collect({ block: 'log', count: 20 })",
            "for (let x = 0; x < 5; x++) await tools.place_block({ x, y: 64, z: 3, block: 'dirt' })",
            "await go(new Vec3(10, 64, -3)); await bot.sleep()",
        ] {
            assert!(!could_serve_again(code), "{code}");
        }
    }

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

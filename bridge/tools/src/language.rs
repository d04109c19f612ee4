//! The language of the lines that no model writes.

use std::ops::RangeInclusive;

const HAN: RangeInclusive<char> = '\u{4e00}'..='\u{9fff}';
const KANA: RangeInclusive<char> = '\u{3040}'..='\u{30ff}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Chinese,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Chinese];

    /// The name of its folder in `locales`.
    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh",
        }
    }

    /// The language in which to answer a line.
    pub fn of(line: &str) -> Self {
        let has = |script: RangeInclusive<char>| line.chars().any(|character| script.contains(&character));
        if has(HAN) && !has(KANA) { Self::Chinese } else { Self::English }
    }

    /// By the configured language if there is one, or else by what the player wrote.
    pub fn choose(configured: Option<&str>, line: &str) -> Self {
        match configured {
            None => Self::of(line),
            Some("日本語") => Self::English,
            Some(name) if name.to_lowercase().contains("chinese") || name.starts_with("zh") => Self::Chinese,
            Some(name) => Self::of(name),
        }
    }
}

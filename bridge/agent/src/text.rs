//! Small helpers for text that goes to a model or to chat.

/// At most about `limit` bytes of `text`, with a mark where it was cut.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(limit.saturating_sub('…'.len_utf8()))])
}

/// Clipped, and on one line, so that it cannot pose as another line of a prompt.
pub(crate) fn one_line(text: &str, limit: usize) -> String {
    clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), limit)
}

/// As a JSON string, so that someone's words cannot pose as the prompt's own.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The language of the lines that no model writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    English,
    Chinese,
}

impl Language {
    /// By the configured language if there is one, or else by what the player wrote.
    pub(crate) fn choose(configured: Option<&str>, message: &str) -> Self {
        let sample = configured.unwrap_or(message);
        let has = |range: std::ops::RangeInclusive<char>| sample.chars().any(|c| range.contains(&c));
        let named = configured.is_some_and(|name| name.to_lowercase().contains("chinese") || name.starts_with("zh"));
        let japanese = has('\u{3040}'..='\u{30ff}') || sample == "日本語";
        if named || (has('\u{4e00}'..='\u{9fff}') && !japanese) { Self::Chinese } else { Self::English }
    }

    pub(crate) fn pick<T>(self, english: T, chinese: T) -> T {
        if self == Self::Chinese { chinese } else { english }
    }
}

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

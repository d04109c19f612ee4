//! Caps a result's size while keeping its shape.

use serde_json::{Value, json};

use crate::Surface;

/// The most bytes of JSON that a surface gets from one call.
pub(crate) fn limit(surface: Surface) -> usize {
    match surface {
        Surface::Model => 12 * 1024,
        Surface::Mcp | Surface::Script | Surface::Order => 1024 * 1024,
    }
}

/// Shortens the longest strings and lists until the value fits in `limit` bytes, and marks it `truncated`.
pub fn cap_output(mut value: Value, limit: usize) -> Value {
    let mut longest = limit;
    while value.to_string().len() > limit {
        if longest == 0 {
            return as_text(&value, limit);
        }
        longest = longest * 3 / 4;
        shorten(&mut value, longest);
        if let Value::Object(fields) = &mut value {
            fields.insert("truncated".into(), true.into());
        }
    }
    value
}

/// The start of a value whose shape alone is too large, as with long keys or a wide tree.
fn as_text(value: &Value, limit: usize) -> Value {
    const FRAME: usize = r#"{"text":"","truncated":true}"#.len();
    let text = value.to_string();
    // Quoting JSON again at most doubles it.
    let end = text.floor_char_boundary(limit.saturating_sub(FRAME) / 2);
    json!({ "text": text[..end], "truncated": true })
}

fn shorten(value: &mut Value, longest: usize) {
    match value {
        Value::String(text) if text.len() > longest.max(40) => {
            text.truncate(text.floor_char_boundary(longest.max(40) - '…'.len_utf8()));
            text.push('…');
        }
        Value::Array(items) => {
            items.truncate(longest / 16 + 1);
            items.iter_mut().for_each(|item| shorten(item, longest));
        }
        Value::Object(fields) => {
            let mut room = longest / 16 + 16;
            fields.retain(|_, field| {
                shorten(field, longest);
                room = room.saturating_sub(1);
                room > 0
            });
        }
        _ => {}
    }
}

//! Caps a result's size while keeping its shape.

use serde_json::{Value, json};

use crate::Surface;

/// The field in which a result carries a picture, as a PNG file in base64.
pub const IMAGE_FIELD: &str = "png_base64";

/// Takes the picture out of a result, for a reader who gets pictures apart from text, or takes none.
pub fn take_image(result: &mut Value) -> Option<String> {
    match result.as_object_mut()?.shift_remove(IMAGE_FIELD)? {
        Value::String(png) => Some(png),
        _ => None,
    }
}

/// Caps a tool's result for its surface. A picture is kept whole or left out, since a part of one is of no use.
pub(crate) fn cap_result(mut result: Value, surface: Surface) -> Value {
    const LARGEST_IMAGE: usize = 1024 * 1024;
    let image = take_image(&mut result).filter(|png| png.len() <= LARGEST_IMAGE);
    let mut result = cap_output(result, limit(surface));
    if let (Some(png), Value::Object(fields)) = (image, &mut result) {
        fields.insert(IMAGE_FIELD.into(), png.into());
    }
    result
}

/// The most bytes of JSON that a surface gets from one call.
fn limit(surface: Surface) -> usize {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_stays_whole_while_the_text_beside_it_is_cut() {
        let png = "A".repeat(40_000);
        let mut result = cap_result(json!({ "summary": "b".repeat(40_000), IMAGE_FIELD: png }), Surface::Model);
        assert_eq!(take_image(&mut result), Some(png));
        assert!(result["truncated"] == true && result.to_string().len() <= limit(Surface::Model));
    }
}

//! JSON: one record a line, an array of them, or objects over several lines.

use std::{
    fmt,
    io::{self, Write},
};

use serde::{Deserializer, de::MapAccess};
use serde_json::value::RawValue;

use super::{
    Problem,
    fields::{self, Conventions, Fields, Visitor, plain_name},
    on_line,
    text::line_at,
};
use crate::Record;

/// Above the largest text and data together, with their escapes.
const MAX_ROW_BYTES: usize = 16 << 20;
const FORM: &str = "Write each row as {\"text\": \"…\"}";

pub(super) fn write(records: &[Record], output: &mut impl Write) -> io::Result<()> {
    for record in records {
        serde_json::to_writer(&mut *output, record)?;
        output.write_all(b"\n")?;
    }
    Ok(())
}

pub(super) fn read(text: &str) -> Result<Vec<Record>, Problem> {
    // Files that were joined end to end keep their byte order marks.
    let rejoined = text.contains("\n\u{feff}").then(|| text.replace("\n\u{feff}", "\n"));
    let text = rejoined.as_deref().unwrap_or(text);
    fields::read(Conventions::default(), |visitor| visit_rows(text, visitor))
}

fn visit_rows(text: &str, visitor: Visitor) -> Result<(), Problem> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    while let Some(value) = values.next() {
        let value = value.map_err(|error| syntax_error(text, values.byte_offset(), &error))?;
        let is_whole_file = value.get().len() == text.trim().len();
        let list = if is_whole_file { list_within(value) } else { None };
        let rows: Vec<&RawValue> = serde_json::from_str(list.unwrap_or(value).get()).unwrap_or_else(|_| vec![value]);
        for row in rows {
            let offset = row.get().as_ptr().addr() - text.as_ptr().addr();
            to_fields(row).and_then(&mut *visitor).map_err(|problem| on_line(line_at(text, offset), problem))?;
        }
    }
    Ok(())
}

fn syntax_error(text: &str, start: usize, error: &serde_json::Error) -> Problem {
    let rest = text[start..].trim_start();
    let first = rest.lines().next().unwrap_or_default();
    // A row on one line that is cut short is noticed only on the next.
    match first.starts_with("{\"") {
        true => on_line(line_at(text, text.len() - rest.len()), format!("This is not JSON. {FORM}")),
        false => on_line(error.line(), format!("This is not JSON, from column {}. {FORM}", error.column())),
    }
}

/// The list in a wrapper such as `{"records": […]}`.
fn list_within(value: &RawValue) -> Option<&RawValue> {
    let fields: std::collections::HashMap<String, &RawValue> = serde_json::from_str(value.get()).ok()?;
    let mut lists = fields.values().filter(|field| field.get().starts_with('['));
    let is_row = fields.keys().any(|name| plain_name(name) == "text");
    lists.next().filter(|_| !is_row && lists.next().is_none()).copied()
}

fn to_fields(row: &RawValue) -> Result<Fields, String> {
    if row.get().len() > MAX_ROW_BYTES {
        return Err(format!("The row is larger than {} MiB. Split it", MAX_ROW_BYTES >> 20));
    }
    row.deserialize_map(EveryField).map_err(|_| format!("This is not a row. {FORM}"))
}

/// Keeps a name that is given twice, where a map would keep only the last.
struct EveryField;

impl<'de> serde::de::Visitor<'de> for EveryField {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

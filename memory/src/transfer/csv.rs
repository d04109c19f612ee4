//! CSV that a spreadsheet shows as text and never runs.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::{Problem, jsonl, on_line};
use crate::Record;

const COLUMNS: [&str; 16] = [
    "id",
    "table",
    "text",
    "time",
    "world",
    "player",
    "private",
    "importance",
    "x",
    "y",
    "z",
    "present",
    "kind",
    "source",
    "superseded_by",
    "data",
];
/// A cell that starts with one of these gets a `'` in front. `'` is among them, so that reading can undo it.
const ESCAPED: [char; 11] = ['=', '+', '-', '@', '\t', '\r', '\'', '＝', '＋', '－', '＠'];

pub(super) fn write(records: &[Record], output: &mut impl Write) -> io::Result<()> {
    // Without a BOM, Excel does not read UTF-8.
    output.write_all("\u{feff}".as_bytes())?;
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(output);
    writer.write_record(COLUMNS)?;
    for record in records {
        let fields = json!(record);
        writer.write_record(COLUMNS.map(|name| match fields.get(name).unwrap_or(&fields["position"][name]) {
            Value::Null => String::new(),
            Value::String(text) if text.starts_with(ESCAPED) => format!("'{text}"),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }))?;
    }
    writer.flush()
}

pub(super) fn read(text: &str) -> Result<Vec<Record>, Problem> {
    // The reader's own line numbers point at the blank lines before a row.
    let line = |position: Option<&csv::Position>| {
        let (before, after) = text.as_bytes().split_at(position.map_or(0, |at| at.byte() as usize).min(text.len()));
        1 + before.iter().filter(|byte| **byte == b'\n').count()
            + after.iter().take_while(|byte| **byte == b'\n').count()
    };
    let unreadable = |error: csv::Error| on_line(line(error.position()), "This is not CSV");
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(text.as_bytes());
    let names: Vec<_> = reader.headers().map_err(unreadable)?.iter().map(|name| name.trim().to_lowercase()).collect();
    let mut records = Vec::new();
    for row in reader.records() {
        let row = row.map_err(unreadable)?;
        if row.iter().any(|cell| !cell.trim().is_empty()) {
            records.push(to_record(&names, &row).map_err(|problem| on_line(line(row.position()), problem))?);
        }
    }
    Ok(records)
}

fn to_record(names: &[String], row: &csv::StringRecord) -> Result<Record, String> {
    if row.len() > names.len() {
        return Err("There are more cells than columns. Put text that has commas in double quotes".into());
    }
    let (mut fields, mut position) = (Map::new(), Map::new());
    for (name, cell) in names.iter().zip(row).filter(|(_, cell)| !cell.is_empty()) {
        let cell = cell.strip_prefix('\'').filter(|rest| rest.starts_with(ESCAPED)).unwrap_or(cell);
        let value = match name.as_str() {
            "private" => serde_json::from_str(&cell.to_lowercase()).ok(),
            "importance" | "x" | "y" | "z" | "present" | "data" => serde_json::from_str(cell).ok(),
            _ => None,
        };
        let target = if matches!(name.as_str(), "x" | "y" | "z") { &mut position } else { &mut fields };
        target.insert(name.clone(), value.unwrap_or_else(|| cell.into()));
    }
    if !position.is_empty() {
        fields.insert("position".into(), position.into());
    }
    jsonl::to_record(fields.into())
}

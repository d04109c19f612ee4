//! CSV that a spreadsheet shows as text and never runs.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::{Problem, jsonl, on_line};
use crate::{Record, changes::quoted, columns};

/// Spreadsheets save with semicolons where the decimal mark is a comma.
const DELIMITERS: [u8; 3] = *b",;\t";
/// A cell that starts with one of these gets a `'` in front. `'` is among them, so that reading can undo it.
const ESCAPED: [char; 11] = ['=', '+', '-', '@', '\t', '\r', '\'', '＝', '＋', '－', '＠'];

pub(super) fn write(records: &[Record], output: &mut impl Write) -> io::Result<()> {
    // Without a BOM, Excel does not read UTF-8.
    output.write_all("\u{feff}".as_bytes())?;
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(output);
    let names: Vec<_> = columns::to_columns(&[]).into_iter().map(|(name, ..)| name).collect();
    writer.write_record(&names)?;
    for record in records {
        let fields = json!(record);
        writer.write_record(names.iter().map(|&name| match fields.get(name).unwrap_or(&fields["position"][name]) {
            Value::Null => String::new(),
            Value::String(text) if text.starts_with(ESCAPED) => format!("'{text}"),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }))?;
    }
    writer.flush()
}

pub(super) fn read(text: &str) -> Result<Vec<Record>, Problem> {
    let (text, declared) = without_declaration(text);
    // The reader's own line numbers point at the blank lines before a row.
    let line = |position: Option<&csv::Position>| {
        let (before, after) = text.as_bytes().split_at(position.map_or(0, |at| at.byte() as usize).min(text.len()));
        1 + before.iter().filter(|byte| **byte == b'\n').count()
            + after.iter().take_while(|byte| **byte == b'\n').count()
    };
    let unreadable = |error: csv::Error| on_line(line(error.position()), "This is not CSV");
    let reader = |delimiter| csv::ReaderBuilder::new().flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let names_by = |delimiter| -> Vec<String> {
        reader(delimiter).headers().into_iter().flatten().map(|name| name.trim().to_lowercase()).collect()
    };
    let widest = || DELIMITERS.into_iter().rev().max_by_key(|delimiter| names_by(*delimiter).len());
    let delimiter = declared.or_else(widest).unwrap_or(b',');
    let (mut reader, names) = (reader(delimiter), names_by(delimiter));
    if !names.is_empty() && !names.iter().any(|name| name == "text") {
        let problem =
            format!("No column is named \"text\" among {}. Rename the one to import", quoted(&names.join(", ")));
        return Err(on_line(line(None), problem));
    }
    let mut records = Vec::new();
    for row in reader.records() {
        let row = row.map_err(unreadable)?;
        if row.iter().any(|cell| !cell.trim().is_empty()) {
            records.push(to_record(&names, &row).map_err(|problem| on_line(line(row.position()), problem))?);
        }
    }
    Ok(records)
}

/// Excel's `sep=;` line names the delimiter. The line stays, as a blank one, so that the others keep their numbers.
fn without_declaration(text: &str) -> (String, Option<u8>) {
    let first = text.lines().find(|line| !line.is_empty()).unwrap_or_default();
    match first.trim_matches('"').to_lowercase().strip_prefix("sep=").map(str::as_bytes) {
        Some([delimiter, ..]) if delimiter.is_ascii() => (text.replacen(first, "", 1), Some(*delimiter)),
        _ => (text.to_owned(), None),
    }
}

fn to_record(names: &[String], row: &csv::StringRecord) -> Result<Record, String> {
    if row.len() > names.len() {
        return Err(
            "There are more cells than columns. Put text that has a comma or a semicolon in double quotes".into()
        );
    }
    let (mut fields, mut position) = (Map::new(), Map::new());
    for (name, cell) in names.iter().zip(row).filter(|(_, cell)| !cell.is_empty()) {
        let cell = cell.strip_prefix('\'').filter(|rest| rest.starts_with(ESCAPED)).unwrap_or(cell);
        let value = match name.as_str() {
            "private" => serde_json::from_str(&cell.to_lowercase()).ok(),
            "importance" | "x" | "y" | "z" => serde_json::from_str(&cell.replace(',', ".")).ok(),
            "present" | "data" => serde_json::from_str(cell).ok(),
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

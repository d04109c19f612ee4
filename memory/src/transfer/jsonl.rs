//! JSON Lines: one record a line.

use std::io::{self, Write};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Problem, on_line, parse_time};
use crate::{Kind, Record, Table, record::first_chars};

const FIELDS: [&str; 14] = [
    "id",
    "table",
    "text",
    "time",
    "world",
    "player",
    "private",
    "importance",
    "position",
    "present",
    "kind",
    "source",
    "superseded_by",
    "data",
];

pub(super) fn write(records: &[Record], output: &mut impl Write) -> io::Result<()> {
    for record in records {
        serde_json::to_writer(&mut *output, record)?;
        output.write_all(b"\n")?;
    }
    Ok(())
}

/// Also reads one JSON array, which is what `memory list --json` prints.
pub(super) fn read(text: &str) -> Result<Vec<Record>, Problem> {
    if let Ok(items) = serde_json::from_str::<Vec<Value>>(text) {
        let item = |(at, item)| to_record(item).map_err(|problem| (format!("item {}", at + 1), problem));
        return items.into_iter().enumerate().map(item).collect();
    }
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()).enumerate();
    let record = |(at, line): (usize, &str)| {
        let value = serde_json::from_str(line).map_err(|error| {
            format!("This is not JSON, from column {}. Write each line as {{\"text\": \"…\"}}", error.column())
        });
        value.and_then(to_record).map_err(|problem| on_line(at + 1, problem))
    };
    lines.filter(|(_, line)| !line.is_empty()).map(record).collect()
}

/// Fields that a record does not have are kept in its `data`.
pub(super) fn to_record(value: Value) -> Result<Record, String> {
    let no_text = || "There is no \"text\". Give each row one, as a string".to_owned();
    let Value::Object(given) = value else { return Err(no_text()) };
    if !given.get("text").is_some_and(Value::is_string) {
        return Err(no_text());
    }
    let (mut fields, mut others) = (Map::new(), Map::new());
    for (name, value) in given {
        let value = match (name.as_str(), value) {
            (_, Value::Null) => continue,
            ("id", Value::Number(number)) => number.to_string().into(),
            ("table", Value::String(table)) => json!(table.parse::<Table>()?),
            ("time", Value::String(time)) => json!(parse_time(&time)?),
            ("importance", value) if !value.is_number() => {
                return Err(format!(
                    "The importance is {}. Give a number from 0 to 1",
                    first_chars(&value.to_string(), 80)
                ));
            }
            (_, value) => value,
        };
        let is_ours = match name.as_str() {
            "kind" => Kind::deserialize(&value).is_ok(),
            "data" => value.is_object(),
            name => FIELDS.contains(&name),
        };
        if is_ours { &mut fields } else { &mut others }.insert(name, value);
    }
    let mut record: Record = serde_path_to_error::deserialize(Value::Object(fields))
        .map_err(|error| format!("\"{}\" is wrong: {}", error.path(), error.inner()))?;
    if !others.is_empty() {
        record.data.get_or_insert_default().extend(others);
    }
    record.checked()
}

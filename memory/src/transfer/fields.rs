//! One row of any file, as named values, becomes a record here.

use std::collections::HashSet;

use echo_tools::{Position, Role};
use serde_json::{Map, Value};

use super::{
    MAX_ROWS, Problem,
    numbers::{DecimalMarks, parse_yes_or_no},
    times::DateOrders,
    too_many_rows,
};
use crate::{Record, Table, changes::quoted};

const MAX_NAME_BYTES: usize = 256;
const AXES: [&str; 3] = ["x", "y", "z"];
/// What spreadsheets and databases write where a number or a date is missing.
const BLANKS: [&str; 7] = ["-", "n/a", "#n/a", "na", "null", "none", "nan"];

pub(super) type Fields = Vec<(String, Value)>;
/// Takes each row of a file in turn. Its reader adds the row's place to an error.
pub(super) type Visitor<'a> = &'a mut dyn FnMut(Fields) -> Result<(), String>;

/// How one file writes its numbers and dates. A value that is plain, such as 24/03/2026, settles those that are not.
#[derive(Clone, Copy, Default)]
pub(super) struct Conventions {
    pub(super) marks: DecimalMarks,
    orders: DateOrders,
}

/// Goes through the rows twice: for the file's conventions, and for its records.
pub(super) fn read(
    mut conventions: Conventions,
    visit_rows: impl Fn(Visitor) -> Result<(), Problem>,
) -> Result<Vec<Record>, Problem> {
    let mut count = 0;
    visit_rows(&mut |fields| {
        count += 1;
        conventions.observe(&fields);
        if count > MAX_ROWS { Err(too_many_rows()) } else { Ok(()) }
    })?;
    let mut records = Vec::with_capacity(count);
    visit_rows(&mut |fields| conventions.to_record(fields).map(|record| records.push(record)))?;
    Ok(records)
}

/// A field's name, whatever its letter case and punctuation.
pub(super) fn plain_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Conventions {
    fn observe(&mut self, fields: &Fields) {
        for (name, value) in fields {
            match (plain_name(name).as_str(), value) {
                ("time", Value::String(time)) => self.orders.observe(time),
                ("importance" | "x" | "y" | "z", Value::String(number)) => self.marks.observe(number),
                _ => {}
            }
        }
    }

    /// Fields that a record does not have are kept in its `data`.
    fn to_record(self, mut fields: Fields) -> Result<Record, String> {
        fields.retain(|(_, value)| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()));
        let has = |wanted: &str| fields.iter().any(|(name, value)| plain_name(name) == wanted && !is_blank(value));
        if !fields.iter().any(|(name, _)| plain_name(name) == "text") {
            return Err("There is no \"text\". Give each row one".into());
        }
        let has_axes = AXES.into_iter().all(has) && !has("position");
        let mut record = Record::new(Table::Facts, "");
        let mut seen = HashSet::new();
        let mut axes = Map::new();
        let mut others = Map::new();
        for (name, value) in fields {
            if name.len() > MAX_NAME_BYTES {
                return Err(format!("The name {} is longer than {MAX_NAME_BYTES} bytes. Shorten it", quoted(&name)));
            }
            let plain = plain_name(&name);
            let is_repeated = if has_axes && AXES.contains(&plain.as_str()) {
                axes.insert(plain, value).is_some()
            } else {
                match self
                    .set(&mut record, &plain, value)
                    .map_err(|fault| format!("{} is wrong: {fault}", quoted(&name)))?
                {
                    Some(other) => others.insert(name.clone(), other).is_some(),
                    None => !seen.insert(plain),
                }
            };
            if is_repeated {
                return Err(format!("{} is given twice. Remove one", quoted(&name)));
            }
        }
        if has_axes {
            record.position =
                Some(self.position(&axes.into()).map_err(|fault| format!("x, y or z is wrong: {fault}"))?);
        }
        for (name, value) in others {
            if record.data.get_or_insert_default().insert(name.clone(), value).is_some() {
                return Err(format!("{} is given twice, once within \"data\". Remove one", quoted(&name)));
            }
        }
        record.checked()
    }

    /// Gives back a value that is none of a record's fields.
    fn set(self, record: &mut Record, name: &str, value: Value) -> Result<Option<Value>, String> {
        match name {
            "time" | "importance" | "position" | "private" | "public" if is_blank(&value) => {}
            "id" => record.id = label(value)?,
            "table" => record.table = label(value)?.parse()?,
            "text" => record.text = label(value)?,
            "time" => record.time = self.orders.parse(&label(value)?)?,
            "world" => record.world = Some(label(value)?),
            "player" => record.player = Some(label(value)?),
            "private" | "isprivate" => record.private |= yes_or_no(&value)?,
            "public" => record.public = yes_or_no(&value)?,
            "importance" => {
                record.importance = self.number(&value).map_err(|why| why + ". Give a number from 0 to 1")?
            }
            "position" => record.position = Some(self.position(&unpacked(value))?),
            "present" => record.present = names(unpacked(value))?,
            "source" => record.source = Some(label(value)?),
            "supersededby" => record.superseded_by = Some(label(value)?),
            "request" if value.is_string() => record.request = Some(label(value)?),
            // Other programs give these names other meanings.
            "kind" => match value.as_str().and_then(|kind| kind.parse().ok()) {
                None => return Ok(Some(value)),
                kind => record.kind = kind,
            },
            "role" => match value.as_str().and_then(role) {
                None => return Ok(Some(value)),
                role => record.role = role,
            },
            "data" => match unpacked(value) {
                Value::Object(data) => record.data = Some(Box::new(data)),
                other => return Ok(Some(other)),
            },
            _ => return Ok(Some(value)),
        }
        Ok(None)
    }

    fn number(self, value: &Value) -> Result<f64, String> {
        match value {
            Value::String(typed) => self.marks.parse(typed).map_err(|why| format!("{} {why}", quoted(typed))),
            other => other.as_f64().ok_or_else(|| format!("{} is not a number", shown(other))),
        }
    }

    /// `{"x": 1, "y": 2, "z": 3}`, `[1, 2, 3]` or `1 2 3`.
    fn position(self, value: &Value) -> Result<Position, String> {
        let parts: Vec<Value> = match value {
            Value::Object(fields) => {
                let axis = |axis| fields.iter().find(|(name, _)| plain_name(name) == axis).map(|(_, it)| it.clone());
                AXES.into_iter().filter_map(axis).collect()
            }
            Value::Array(items) => items.clone(),
            Value::String(text) => {
                text.split_whitespace().map(|part| part.trim_matches(['(', ')', ',']).into()).collect()
            }
            _ => Vec::new(),
        };
        match &parts[..] {
            [x, y, z] => Ok(Position { x: self.number(x)?, y: self.number(y)?, z: self.number(z)? }),
            _ => Err(format!("{} is not a position. Give x, y and z", shown(value))),
        }
    }
}

fn is_blank(value: &Value) -> bool {
    value.as_str().is_some_and(|text| BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text.trim())))
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| quoted(&value.to_string()), quoted)
}

fn label(value: Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        other => Err(format!("{} is not text", shown(&other))),
    }
}

fn yes_or_no(value: &Value) -> Result<bool, String> {
    let answer = value.as_str().map_or_else(|| parse_yes_or_no(&value.to_string()), parse_yes_or_no);
    answer.ok_or_else(|| format!("{} is neither yes nor no. Write true or false", shown(value)))
}

fn role(typed: &str) -> Option<Role> {
    serde_json::from_value(typed.trim().to_lowercase().into()).ok()
}

fn names(value: Value) -> Result<Vec<String>, String> {
    match value {
        Value::Array(items) => items.into_iter().map(label).collect(),
        other => {
            Ok(label(other)?.split([',', ';']).map(str::trim).filter(|it| !it.is_empty()).map(Into::into).collect())
        }
    }
}

/// A cell holds a list or an object as JSON text.
fn unpacked(value: Value) -> Value {
    let json = value.as_str().filter(|text| text.trim_start().starts_with(['[', '{']));
    json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or(value)
}

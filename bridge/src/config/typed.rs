//! Takes settings as people type them: keys in any letter case, "yes" for true, a number in quotes, one name for a list.

use std::collections::HashMap;

use serde_json::{Map, Value};
use serde_path_to_error::Segment;
use toml_edit::{Item, TableLike};

use super::Config;

/// The keys within these tables are another program's.
const FOREIGN_TABLES: [&str; 2] = ["extra", "env"];
/// Each mended value costs another reading of the whole file.
const MOST_MENDED_VALUES: usize = 100;

/// A fault, at the key that starts at this offset in the file.
pub(super) struct Fault {
    pub(super) offset: Option<usize>,
    pub(super) message: String,
}

/// A file's settings, each with where it stands.
#[derive(Default)]
pub(super) struct Typed {
    values: Value,
    /// By JSON pointer.
    offsets: HashMap<String, usize>,
}

pub(super) fn plain_key(typed: &str) -> String {
    typed.trim().to_lowercase().replace(['-', ' '], "_")
}

impl Typed {
    pub(super) fn read(root: &dyn TableLike) -> Result<Self, Fault> {
        let mut typed = Self::default();
        typed.values = typed.table(root, "", false)?;
        Ok(typed)
    }

    fn table(&mut self, table: &dyn TableLike, pointer: &str, is_foreign: bool) -> Result<Value, Fault> {
        let mut fields = Map::new();
        for (typed, item) in table.iter() {
            let key = if is_foreign { typed.to_owned() } else { plain_key(typed) };
            let offset = table.key(typed).and_then(|key| key.span()).map(|span| span.start);
            let pointer = format!("{pointer}/{key}");
            self.offsets.extend(offset.map(|offset| (pointer.clone(), offset)));
            let value = self.item(item, &pointer, is_foreign || FOREIGN_TABLES.contains(&key.as_str()))?;
            if fields.insert(key.clone(), value).is_some() {
                return Err(Fault { offset, message: format!("{key} is set twice. Remove one.") });
            }
        }
        Ok(fields.into())
    }

    fn item(&mut self, item: &Item, pointer: &str, is_foreign: bool) -> Result<Value, Fault> {
        match item {
            Item::Table(table) => self.table(table, pointer, is_foreign),
            Item::ArrayOfTables(tables) => {
                let tables = tables.iter().enumerate();
                tables.map(|(at, table)| self.table(table, &format!("{pointer}/{at}"), is_foreign)).collect()
            }
            Item::Value(value) => self.value(value, pointer, is_foreign),
            Item::None => Ok(Value::Null),
        }
    }

    fn value(&mut self, value: &toml_edit::Value, pointer: &str, is_foreign: bool) -> Result<Value, Fault> {
        use toml_edit::Value as Toml;
        match value {
            Toml::String(text) => Ok(text.value().as_str().into()),
            Toml::Integer(number) => Ok((*number.value()).into()),
            Toml::Float(number) => Ok((*number.value()).into()),
            Toml::Boolean(answer) => Ok((*answer.value()).into()),
            Toml::Datetime(time) => Ok(time.value().to_string().into()),
            Toml::InlineTable(table) => self.table(table, pointer, is_foreign),
            Toml::Array(items) => {
                let items = items.iter().enumerate();
                items.map(|(at, item)| self.value(item, &format!("{pointer}/{at}"), is_foreign)).collect()
            }
        }
    }

    /// A value that its setting refuses is tried in its other readings.
    pub(super) fn into_config(mut self) -> Result<Config, Fault> {
        let mut mended = 0;
        loop {
            let (pointer, message) = match self.try_config() {
                Ok(config) => return Ok(config),
                Err(refusal) => refusal,
            };
            if mended == MOST_MENDED_VALUES || !self.mend(&pointer) {
                return Err(Fault { offset: self.offset_of(&pointer), message });
            }
            mended += 1;
        }
    }

    fn mend(&mut self, pointer: &str) -> bool {
        let readings = self.values.pointer(pointer).map(other_readings).unwrap_or_default();
        readings.into_iter().any(|reading| {
            if let Some(value) = self.values.pointer_mut(pointer) {
                *value = reading;
            }
            let is_within = |refused: &str| {
                refused.strip_prefix(pointer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            !self.try_config().is_err_and(|(refused, _)| is_within(&refused))
        })
    }

    /// An error is the pointer of what was refused, and why.
    fn try_config(&self) -> Result<Config, (String, String)> {
        serde_path_to_error::deserialize(&self.values).map_err(|error| {
            let step = |segment: &Segment| match segment {
                Segment::Seq { index } => format!("/{index}"),
                Segment::Map { key } => format!("/{key}"),
                Segment::Enum { .. } | Segment::Unknown => String::new(),
            };
            (error.path().iter().map(step).collect(), error.inner().to_string())
        })
    }

    /// An item of a list stands where the list does.
    fn offset_of(&self, pointer: &str) -> Option<usize> {
        self.offsets.get(pointer).copied().or_else(|| self.offset_of(pointer.rsplit_once('/')?.0))
    }
}

fn other_readings(value: &Value) -> Vec<Value> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number.to_string(),
        _ => return Vec::new(),
    };
    // No setting has three decimals, so "2.000" may be two thousand.
    let is_grouped = value.is_string() && text.rsplit_once('.').is_some_and(|(_, last)| last.len() == 3);
    let number = text.strip_suffix(".0").unwrap_or(&text).parse().ok().filter(|_| !is_grouped).map(Value::Number);
    let answer = echo_memory::transfer::parse_yes_or_no(&text).map(Value::Bool);
    let words = [text.clone().into(), text.to_lowercase().into(), vec![text].into()];
    number.into_iter().chain(answer).chain(words).collect()
}

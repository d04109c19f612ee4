//! Changes settings in the config file's text, and keeps every comment.

use std::ops::Range;

use anyhow::{Context, ensure};
use serde_json::{Map, Value};
use toml_edit::{Document, DocumentMut, Item, Table, TableLike};

use super::typed::plain_key;

/// Each part of a dotted key is a level of nesting, and of recursion.
const MOST_KEY_PARTS: usize = 8;
/// Each change reads the whole file again.
const MOST_CHANGES: usize = 200;

/// Sets each dotted key, or removes it for a null.
pub(super) fn edit(text: &str, changes: &Map<String, Value>) -> anyhow::Result<String> {
    ensure!(changes.len() <= MOST_CHANGES, "change at most {MOST_CHANGES} settings at a time.");
    changes.iter().try_fold(text.to_owned(), |text, (path, value)| {
        let keys: Vec<&str> = path.split('.').collect();
        ensure!(keys.len() <= MOST_KEY_PARTS, "no setting's key has more than {MOST_KEY_PARTS} parts. Check the key.");
        let serialise = || serde::Serialize::serialize(value, toml_edit::ser::ValueSerializer::new());
        let value = (!value.is_null()).then(serialise).transpose()?;
        match Written::find(&text, &keys) {
            Some(written) => Ok(written.replace(&text, value)),
            None => {
                edit_tables(text.parse()?, &keys, value).with_context(|| format!("there is no setting \"{path}\"."))
            }
        }
    })
}

/// A setting that starts a line of its own. `toml_edit` would drop the comments around it with its key.
struct Written {
    line_start: usize,
    value: Range<usize>,
    /// Those between the items of a list, each with its line break.
    inner_comments: String,
}

impl Written {
    fn find(text: &str, keys: &[&str]) -> Option<Self> {
        let document = Document::parse(text).ok()?;
        let mut item = document.as_item();
        for key in keys {
            item = match key.parse::<usize>() {
                Ok(index) => item.as_array_of_tables().and(item.get(index))?,
                Err(_) => item.as_table().and_then(|table| table.get(&as_typed_in(table, key)))?,
            };
        }
        let value = item.as_value()?.span()?;
        let mut between_items = String::new();
        if let Some(list) = item.as_array() {
            let mut from = value.start;
            for span in list.iter().filter_map(toml_edit::Value::span) {
                between_items += &text[from..span.start];
                from = span.end;
            }
            between_items += &text[from..value.end];
        }
        let comments = between_items.lines().filter_map(|line| Some(format!("#{}\n", line.split_once('#')?.1)));
        let line_start = text[..value.start].rfind('\n').map_or(0, |end| end + 1);
        Some(Self { line_start, value, inner_comments: comments.collect() })
    }

    fn replace(self, text: &str, value: Option<toml_edit::Value>) -> String {
        let (before, key) = text[..self.value.start].split_at(self.line_start);
        let after = &text[self.value.end..];
        let rest = match value {
            Some(value) => format!("{key}{value}{after}"),
            None => {
                let after = after.trim_start_matches([' ', '\t', '\r']);
                after.strip_prefix('\n').unwrap_or(after).to_owned()
            }
        };
        format!("{before}{}{rest}", self.inner_comments)
    }
}

/// For a key that is new, or within an inline table. `None` if the path leads through something that is no table.
fn edit_tables(mut document: DocumentMut, keys: &[&str], value: Option<toml_edit::Value>) -> Option<String> {
    let (last, parents) = keys.split_last()?;
    let mut item = document.as_item_mut();
    for key in parents {
        item = match key.parse::<usize>() {
            Ok(index) => item.get_mut(index)?,
            Err(_) => {
                let table = item.as_table_like_mut()?;
                let key = as_typed_in(table, key);
                table.entry(&key).or_insert(Item::Table(Table::new()))
            }
        };
    }
    let table = item.as_table_like_mut()?;
    let last = as_typed_in(table, last);
    match value {
        Some(value) => table.insert(&last, value.into()),
        None => table.remove(&last),
    };
    Some(document.to_string())
}

/// The file may spell a key in another letter case.
fn as_typed_in(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(typed, _)| typed).find(|typed| plain_key(typed) == key).unwrap_or(key).to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn edited(text: &str, changes: Value) -> String {
        edit(text, changes.as_object().unwrap()).unwrap()
    }

    #[test]
    fn emptying_a_setting_keeps_the_comments_above_beside_and_within_it() {
        let text =
            "# Mine.\nWorld = \"a\" # the LAN one\nmodel.url = \"b\"\nfriends = [\n  \"#1\", # a cousin\n]\n# Last.\n";
        let changes = json!({ "world": null, "model.url": null, "friends": null });
        assert_eq!(edited(text, changes), "# Mine.\n# the LAN one\n# a cousin\n# Last.\n");
        assert!(edited(text, json!({ "friends": ["Kim"] })).ends_with("# a cousin\nfriends = [\"Kim\"]\n# Last.\n"));
    }

    #[test]
    fn a_setting_is_found_in_a_listed_bot_and_in_an_inline_table() {
        let text = "[[bots]]\n# Hers.\npersona = \"Gruff\"\nmodel = { url = \"a\", model = \"b\" } # Local.\n";
        let changed = edited(text, json!({ "bots.0.persona": null, "bots.0.model.url": "c" }));
        assert_eq!(changed, "[[bots]]\n# Hers.\nmodel = { url = \"c\", model = \"b\" } # Local.\n");
    }
}

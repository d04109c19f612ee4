//! Reads the config file as people type it, and edits it with its comments kept.

use std::path::Path;

use anyhow::{Context, anyhow, bail};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, Table};

use super::Config;
use crate::paths::{Paths, read_text, write_atomically};

pub(super) const DEFAULT: &str = include_str!("default.toml");

/// The file's text, or the commented default while there is no file.
fn text(paths: &Paths) -> anyhow::Result<String> {
    if paths.config.exists() {
        return read_text(&paths.config);
    }
    if paths.config_was_named {
        bail!("there is no config file at {}. Check the path, or leave --config out.", paths.config.display());
    }
    Ok(DEFAULT.into())
}

pub(super) fn read(paths: &Paths) -> anyhow::Result<Config> {
    parse(&text(paths)?).map_err(|problem| problem.in_file(&paths.config))
}

pub(crate) fn write_default_if_missing(paths: &Paths) -> anyhow::Result<()> {
    if paths.config.exists() { Ok(()) } else { write_atomically(&paths.config, DEFAULT) }
}

/// The file's text and meaning once each dotted key is set, or removed for a null. Writes nothing.
pub(super) fn edited(paths: &Paths, changes: &Map<String, Value>) -> anyhow::Result<(String, Config)> {
    // A fault that is in the file already is named by its line.
    read(paths)?;
    let text = edit(&text(paths)?, changes)?;
    let config = parse(&text).map_err(|problem| anyhow!(problem.message))?;
    Ok((text, config))
}

#[derive(Debug)]
pub(super) struct Problem {
    line: Option<usize>,
    message: String,
}

impl Problem {
    fn in_file(self, path: &Path) -> anyhow::Error {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        anyhow!("{}{line}: {}", path.display(), self.message)
    }
}

pub(super) fn parse(text: &str) -> Result<Config, Problem> {
    let line_at = |offset: usize| text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
    let error = match toml_edit::de::from_str::<Config>(text) {
        Ok(config) => {
            return match config.validate() {
                Ok(()) => Ok(config),
                Err(message) => Err(Problem { line: line_of_key(text, &message), message }),
            };
        }
        Err(error) => error,
    };
    // serde quotes the name that it refused, then the names that it takes.
    let mut quoted = error.message().split('`').skip(1).step_by(2);
    let (typed, known) = (quoted.next().unwrap_or_default(), quoted.collect::<Vec<_>>());
    let choice = known.iter().find(|choice| **choice != typed && choice.eq_ignore_ascii_case(typed.trim()));
    if let (true, Some(choice), Some(span)) = (error.message().starts_with("unknown variant"), choice, error.span())
        && text.get(span.clone()).is_some_and(|value| value.trim_matches(['"', '\'']) == typed)
    {
        return parse(&format!("{}\"{choice}\"{}", &text[..span.start], &text[span.end..]));
    }
    // The line itself is never shown, since it may hold a key.
    let line = error.span().map(|span| line_at(span.start));
    Err(Problem { line, message: explain(error.message(), typed, &known) })
}

fn explain(message: &str, typed: &str, known: &[&str]) -> String {
    let hint = echo_tools::did_you_mean(typed, known.iter().copied());
    if message.starts_with("unknown field") {
        let remedy = match typed {
            "key" | "api_key" => " Set ECHO_LOOP_API_KEY, or enter the key in the dashboard, which seals it.".into(),
            "password" => " Set ECHO_LOOP_SERVER_PASSWORD instead.".into(),
            _ if hint.is_empty() => format!(" The keys here are {}.", known.join(", ")),
            _ => hint,
        };
        format!("there is no setting \"{typed}\".{remedy}")
    } else if message.starts_with("unknown variant") {
        format!("\"{typed}\" is not one of {}.{hint}", known.join(", "))
    } else {
        message
            .replace("a sequence", "a list such as [\"Sam\"]")
            .replace("u32", "a whole number")
            .replace("u64", "a whole number")
    }
}

/// The line that sets the first key that a validation message names.
fn line_of_key(text: &str, message: &str) -> Option<usize> {
    let line_of =
        |key: &str| text.lines().position(|line| line.split_once('=').is_some_and(|(set, _)| set.trim() == key));
    message.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').find_map(line_of).map(|index| index + 1)
}

fn edit(text: &str, changes: &Map<String, Value>) -> anyhow::Result<String> {
    let mut document: DocumentMut = text.parse()?;
    for (path, value) in changes {
        let not_a_setting = || format!("there is no setting \"{path}\".");
        let mut keys: Vec<&str> = path.split('.').collect();
        let last = keys.pop().with_context(not_a_setting)?;
        let mut item = document.as_item_mut();
        for key in keys {
            item = match key.parse::<usize>() {
                Ok(index) => item.get_mut(index),
                Err(_) => item.as_table_like_mut().map(|table| table.entry(key).or_insert(Item::Table(Table::new()))),
            }
            .with_context(not_a_setting)?;
        }
        let table = item.as_table_like_mut().with_context(not_a_setting)?;
        if value.is_null() {
            table.remove(last);
            continue;
        }
        let mut value = serde::Serialize::serialize(value, toml_edit::ser::ValueSerializer::new())?;
        match table.get_mut(last).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(last, value.into())),
        }
    }
    Ok(document.to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn problem(text: &str) -> String {
        parse(text).unwrap_err().in_file(Path::new("config.toml")).to_string()
    }

    #[test]
    fn the_default_file_shows_the_real_defaults() {
        assert_eq!(parse(DEFAULT).unwrap(), Config::default());
        let (settings, examples) = DEFAULT.split_once("## Examples").unwrap();
        let uncomment = |text: &str| text.replace("\n# ", "\n");
        assert_eq!(parse(&uncomment(settings)).unwrap(), Config::default());
        assert_eq!(parse(&format!("#{}", uncomment(examples))).unwrap().bots.len(), 2);
    }

    #[test]
    fn a_mistake_is_named_by_its_line_with_a_remedy() {
        for (text, expected) in [
            ("world = \"a\"\nusrname = \"Ada\"", "line 2: there is no setting \"usrname\". Did you mean username"),
            ("\n[model]\napi_key = \"sk-secret\"", "line 3: there is no setting \"api_key\". Set ECHO_LOOP_API_KEY"),
            ("owners = \"Sam\"", "line 1: invalid type: string \"Sam\", expected a list such as [\"Sam\"]"),
            (
                "\n\naccount = \"microsft\"",
                "line 3: \"microsft\" is not one of offline, microsoft. Did you mean microsoft?",
            ),
            ("\nusername = \"My Bot\"", "line 2: "),
            ("\nworld = \"\"", "line 2: world"),
            ("server = localhost", "line 1: "),
        ] {
            assert!(problem(text).contains(expected), "{}", problem(text));
            assert!(!problem(text).contains("sk-secret"));
        }
    }

    #[test]
    fn a_choice_takes_any_case_and_an_address_may_be_pasted() {
        let plain = "server = \"example.org:1234\"\naccount = \"microsoft\"\n[model]\napi = \"anthropic\"";
        let typed = "server = \" minecraft://example.org:1234/ \"\naccount = 'Microsoft'\n[model]\napi = \"ANTHROPIC\"";
        assert_eq!(parse(typed).unwrap(), parse(plain).unwrap());
    }

    #[test]
    fn an_edit_keeps_comments() {
        let text = "# Mine.\nworld = \"a\" # the LAN one\nfriends = [\"Alex\"]\n\n[[bots]]\nusername = \"Ada\"\n";
        let changes = json!({ "world": "b", "friends": null, "agent.persona": "Gruff", "bots.0.owners": ["Sam"] });
        let edited = edit(text, changes.as_object().unwrap()).unwrap();
        assert!(edited.starts_with("# Mine.\nworld = \"b\" # the LAN one\n"), "{edited}");
        let config = parse(&edited).unwrap();
        assert!(config.friends.is_empty());
        assert_eq!(config.bots[0].owners, Some(vec!["Sam".to_owned()]));
        assert!(edited.contains("persona = \"Gruff\""));
        assert!(edit(text, json!({ "world.x.y": 1 }).as_object().unwrap()).is_err());
    }
}

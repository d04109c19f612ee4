//! Reads the config file as people type it, and edits it with its comments kept.

use std::path::Path;

use anyhow::{anyhow, bail, ensure};
use serde_json::{Map, Value};
use toml_edit::Document;

use super::{
    Config,
    rewrite::edit,
    typed::{Fault, Typed, plain_key},
};
use crate::paths::{Paths, read_text, write_atomically};

pub(super) const DEFAULT: &str = include_str!("default.toml");
const MAX_FILE_BYTES: usize = 1 << 20;

/// The file's text, or the commented default while there is no file.
fn text(paths: &Paths) -> anyhow::Result<String> {
    if let Ok(file) = paths.config.metadata() {
        if file.len() > MAX_FILE_BYTES as u64 {
            bail!("{} is larger than 1 MiB, so it is no config file. Check the path.", paths.config.display());
        }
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
    ensure!(text.len() <= MAX_FILE_BYTES, "the settings would be larger than 1 MiB. Shorten them.");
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
        // A key or a value may hold a terminal's escapes.
        anyhow!("{}{line}: {}", path.display(), self.message.replace(char::is_control, " "))
    }
}

pub(super) fn parse(text: &str) -> Result<Config, Problem> {
    let line_at = |offset: usize| text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
    // The line itself is never shown, since it may hold a key.
    let located = |Fault { offset, message }| Problem { line: offset.map(line_at), message: explain(&message) };
    let document = Document::parse(text).map_err(|error| {
        let line = error.span().map(|span| line_at(span.start));
        Problem { line, message: format!("{}. {SYNTAX}", error.message().trim_end()) }
    })?;
    let config = Typed::read(document.as_table()).and_then(Typed::into_config).map_err(located)?;
    config.validate().map_err(|message| Problem { line: line_of_key(text, &message), message })?;
    Ok(config)
}

const SYNTAX: &str = "Write a setting as key = \"text\", with straight quotes, or as key = 5 or key = true.";

/// Puts serde's message into a user's words. It quotes the name that it refused, then the names that it takes.
fn explain(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let typed = quoted.next().unwrap_or_default();
    let known: Vec<_> = quoted.collect();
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
    } else if message.starts_with("invalid value: integer") {
        format!(
            "{typed} is out of range. Give a {} number.",
            if typed.starts_with('-') { "positive" } else { "smaller" }
        )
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
        |key: &str| text.lines().position(|line| line.split_once('=').is_some_and(|(set, _)| plain_key(set) == key));
    message.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').take(50).find_map(line_of).map(|index| index + 1)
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
            ("owners = true", "line 1: invalid type: boolean `true`, expected a list such as [\"Sam\"]"),
            ("owners = \"Sam, Alex\"", "line 1: owners holds \"Sam, Alex\", which is not one player"),
            ("owners = [\"Sam; Alex\"]", "line 1: owners holds \"Sam; Alex\", which is not one player"),
            ("world = \"a\"\nWorld = \"b\"", "line 2: world is set twice"),
            ("[limits]\n\ndaily_calls = \"2.000\"", "line 3: invalid type"),
            ("[[bots]]\nusername = \"Ada\"\n[[bots]]\nusername = \"Bob\"\nowner = 1", "line 5: there is no"),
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
    fn keys_and_values_read_the_same_as_people_type_them() {
        let plain =
            "no_llm = true\nowners = [\"Sam\"]\nworld = \"2026\"\n[limits]\ndaily_calls = 50\n[model.extra]\ntopK = 1";
        let typed =
            "No-LLM = \"Yes\"\nOWNERS = \"Sam\"\nworld = 2026\n[Limits]\ndaily_calls = \"50\"\n[model.extra]\ntopK = 1";
        assert_eq!(parse(typed).unwrap(), parse(plain).unwrap());
        assert!(parse(typed).unwrap().model.extra.contains_key("topK"));
        let edited = edit(typed, json!({ "limits.daily_calls": 7, "no_llm": null }).as_object().unwrap()).unwrap();
        assert_eq!(parse(&edited).map(|config| (config.limits.daily_calls, config.no_llm)).unwrap(), (7, false));
    }

    #[test]
    fn an_error_prints_no_escape_and_a_key_cannot_nest_without_end() {
        assert!(!problem("\"\\u001b[31m\" = 1").contains('\u{1b}'));
        let deep = ["a"; 20_000].join(".");
        assert!(edit("", json!({ &deep: 1 }).as_object().unwrap()).is_err());
        assert!(parse(&format!("{deep} = 1")).is_err());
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

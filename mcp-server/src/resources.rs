//! The `echo-loop://` resources, and watching them for changes.

use std::time::Duration;

use echo_tools::{Call, ErrorKind, Event, EventLog, LoggedEvent, Surface, ToolError};
use rmcp::{
    ErrorData,
    model::{Resource, ResourceContents, ResourceTemplate},
};
use serde_json::json;

use crate::{
    Access,
    team::{Bot, Team, View},
};

const SCHEME: &str = "echo-loop://";
const JSON: &str = "application/json";
const SCRIPT_API: &str = "script-api";
const LISTED_ROWS: usize = 100;
/// A watched resource is read again after any event, but not more or less often than these.
const SHORTEST_GAP: Duration = Duration::from_millis(250);
const LONGEST_GAP: Duration = Duration::from_secs(1);

const LISTED: [(&str, &str); 9] = [
    ("status", "Whether the bot is online, and its position, health and job"),
    ("inventory", "What the bot carries"),
    ("chat", "The latest 100 lines of chat, oldest first"),
    ("memory/episodes", "The newest 100 things that happened"),
    ("memory/facts", "The newest 100 facts"),
    ("memory/places", "The newest 100 named places"),
    ("memory/skills", "The newest 100 rows of the skills table"),
    ("skills", "The saved scripts that run_skill can run"),
    (SCRIPT_API, "What a script can call"),
];

fn mime_type(path: &str) -> &'static str {
    if path == SCRIPT_API { "text/plain" } else { JSON }
}

/// The first bot's resources have plain addresses, and the others' end in `?bot=NAME`.
pub(crate) fn list(team: &Team) -> Vec<Resource> {
    let suffixes =
        team.bots.iter().enumerate().map(|(i, bot)| if i == 0 { String::new() } else { format!("?bot={}", bot.name) });
    let all = suffixes.flat_map(|suffix| {
        LISTED.map(|(path, description)| {
            Resource::new(format!("{SCHEME}{path}{suffix}"), format!("{path}{suffix}"))
                .with_description(description)
                .with_mime_type(mime_type(path))
        })
    });
    all.collect()
}

pub(crate) fn templates() -> Vec<ResourceTemplate> {
    let skill = ResourceTemplate::new(format!("{SCHEME}skills/{{name}}"), "skill");
    vec![skill.with_description("One saved script, with its code and record").with_mime_type(JSON)]
}

/// A resource that exists, or a skill that may.
pub(crate) struct Address<'a> {
    bot: &'a Bot,
    path: &'a str,
    uri: &'a str,
    /// The reader's, which decides what the resource holds for them.
    access: Access,
}

fn not_found(uri: &str, remedy: &str) -> ErrorData {
    ErrorData::resource_not_found(format!("There is no such resource. {remedy}"), Some(json!({ "uri": uri })))
}

impl<'a> Address<'a> {
    pub(crate) fn parse(team: &'a Team, uri: &'a str, view: &View) -> Result<Self, ErrorData> {
        let rest = uri.strip_prefix(SCHEME).unwrap_or_default();
        let (path, bot) = rest.split_once("?bot=").map_or((rest, None), |(path, bot)| (path, Some(bot)));
        if !path.starts_with("skills/") && !LISTED.iter().any(|(listed, _)| *listed == path) {
            return Err(not_found(uri, "resources/list names them all."));
        }
        let bot = team.bot(bot.or(view.bot.as_deref())).map_err(|error| not_found(uri, &error.message))?;
        Ok(Self { bot, path, uri, access: view.access })
    }

    pub(crate) async fn read(&self) -> Result<ResourceContents, ErrorData> {
        let text = self.text().await.map_err(|error| match error.kind {
            ErrorKind::Invalid => not_found(self.uri, &error.message),
            _ => ErrorData::internal_error(error.message, None),
        })?;
        Ok(ResourceContents::text(text, self.uri).with_mime_type(mime_type(self.path)))
    }

    async fn text(&self) -> Result<String, ToolError> {
        let (tool, arguments) = match self.path.split_once('/').unwrap_or((self.path, "")) {
            ("chat", _) => {
                let log = self.bot.registry.events().seen_by(&self.access.caller());
                return Ok(json!({ "lines": chat(&log, LISTED_ROWS) }).to_string());
            }
            ("memory", table) => ("list_memories", json!({ "table": table, "limit": LISTED_ROWS })),
            ("skills", "") => ("list_skills", json!({})),
            ("skills", name) => ("show_skill", json!({ "name": name })),
            (SCRIPT_API, _) => ("script_api", json!({})),
            (tool, _) => (tool, json!({})),
        };
        // A watched resource is read every second.
        let call = Call::new(self.access.caller(), Surface::Mcp).untraced();
        let value = self.bot.registry.call(tool, arguments, call).await?;
        Ok(value["text"].as_str().filter(|_| self.path == SCRIPT_API).map_or_else(|| value.to_string(), str::to_owned))
    }

    /// Starts watching from the resource's present content.
    pub(crate) async fn seen(&self) -> Seen {
        Seen { cursor: self.bot.registry.events().cursor(), content: self.text().await }
    }

    /// Returns once the content differs from what was seen.
    pub(crate) async fn changed(&self, seen: &mut Seen) {
        loop {
            tokio::time::sleep(SHORTEST_GAP).await;
            self.bot.registry.events().poll(seen.cursor, 1, LONGEST_GAP - SHORTEST_GAP).await;
            let before = std::mem::replace(seen, self.seen().await);
            if before.content != seen.content {
                return;
            }
        }
    }
}

pub(crate) struct Seen {
    cursor: u64,
    content: Result<String, ToolError>,
}

/// The latest lines that players and the bot said, oldest first.
pub(crate) fn chat(log: &EventLog, count: usize) -> Vec<LoggedEvent> {
    let mut lines = log.read(0, usize::MAX).events;
    lines.retain(|logged| matches!(logged.event, Event::Chat(_) | Event::Said { .. }));
    lines.split_off(lines.len().saturating_sub(count))
}

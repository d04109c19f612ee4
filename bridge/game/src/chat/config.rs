//! The chat settings.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChatConfig {
    /// Regular expressions for this server's chat, tried first and matched against the whole line.
    /// Each has the groups `name` and `text`. A group `whisper` that matches marks a whisper.
    pub patterns: Vec<String>,
    /// Whether a line with no UUID is believed when it starts with a known format.
    pub trust_formats: bool,
    /// The server commands that the bot may run, each with any further arguments: `home`, `warp farm`.
    pub allowed_commands: Vec<String>,
    pub whisper_command: String,
    /// How many lines may go at once after a silence.
    pub burst_lines: u32,
    /// The time between lines after that.
    pub line_interval_seconds: f64,
}

impl Default for ChatConfig {
    fn default() -> Self {
        Self {
            patterns: Vec::new(),
            trust_formats: true,
            allowed_commands: Vec::new(),
            whisper_command: "msg".into(),
            burst_lines: 5,
            line_interval_seconds: 1.2,
        }
    }
}

impl ChatConfig {
    /// The error names the setting and the remedy.
    pub fn validate(&self) -> Result<(), String> {
        self.compile_patterns()?;
        let whisper = self.whisper_command.trim().trim_start_matches('/');
        let is_command_char = |c: char| c.is_ascii_alphanumeric() || "_-: ".contains(c);
        if whisper.trim().is_empty() || whisper.len() > 32 || !whisper.chars().all(is_command_char) {
            return Err("whisper_command must be a command's name of at most 32 letters, such as \"msg\".".into());
        }
        if self.allowed_commands.iter().any(|command| words(command).next().is_none()) {
            return Err("allowed_commands has an empty entry. Name each command, such as \"home\".".into());
        }
        if !(1..=8).contains(&self.burst_lines) {
            return Err("burst_lines must be from 1 to 8: servers kick at about ten lines at once.".into());
        }
        if !(1.0..=60.0).contains(&self.line_interval_seconds) {
            return Err(
                "line_interval_seconds must be from 1 to 60: servers kick for more than a line a second.".into()
            );
        }
        Ok(())
    }

    pub(super) fn compile_patterns(&self) -> Result<Vec<Regex>, String> {
        self.patterns.iter().map(|pattern| compile(pattern)).collect()
    }

    /// Whether `allowed_commands` covers this command.
    pub fn allows(&self, command: &str) -> bool {
        // `//set` is another command than `/set`, so exactly one slash is dropped.
        self.allowed_commands.iter().any(|allowed| {
            let mut given = words(command);
            words(allowed).all(|word| given.next() == Some(word))
        })
    }
}

fn words(command: &str) -> impl Iterator<Item = &str> {
    let command = command.trim();
    command.strip_prefix('/').unwrap_or(command).split_whitespace()
}

fn compile(pattern: &str) -> Result<Regex, String> {
    let build = |source: &str| {
        RegexBuilder::new(source)
            .size_limit(4 << 20)
            .build()
            .map_err(|error| format!("patterns has an invalid regular expression: {error}"))
    };
    let alone = build(pattern)?;
    match ["name", "text"].into_iter().find(|group| !alone.capture_names().any(|name| name == Some(group))) {
        Some(group) => Err(format!("The entry of patterns `{pattern}` needs a group written (?<{group}>...).")),
        // Unanchored, a pattern would match a line that a player typed inside their own.
        None => build(&format!("^(?:{pattern})$")),
    }
}

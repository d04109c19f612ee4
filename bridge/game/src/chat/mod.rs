//! Chat in both directions, with no connection in it: who said a line, and what may be sent when.

mod config;
mod formats;
mod hear;
mod outbox;
mod plain;
#[cfg(test)]
mod tests;

use std::time::Instant;

pub use config::ChatConfig;
use echo_tools::ToolError;
pub(crate) use hear::{Channel, Heard, Listed, RawLine};
pub(crate) use outbox::Outgoing;
use regex::Regex;

use self::outbox::Outbox;

/// The most lines that one message becomes.
const MAX_LINES: usize = 12;

/// One bot's ears and voice.
pub(crate) struct Chat {
    config: ChatConfig,
    patterns: Vec<Regex>,
    outbox: Outbox,
}

/// What became of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Queued {
    pub(crate) lines: usize,
    /// Set when the message was cut, or looked like a command and went as text.
    pub(crate) note: Option<String>,
}

impl Chat {
    /// Fails as [`ChatConfig::validate`] does.
    pub(crate) fn new(config: ChatConfig) -> Result<Self, String> {
        config.validate()?;
        Ok(Self { patterns: config.compile_patterns()?, outbox: Outbox::new(&config), config })
    }

    /// Says who said `line`. `me` is the bot's name, and `players` the player list.
    pub(crate) fn hear(&self, line: &RawLine, me: &str, players: &[Listed]) -> Heard {
        let ears = hear::Ears { me, players, patterns: &self.patterns, trust_formats: self.config.trust_formats };
        ears.hear(line, |text| self.outbox.sent_lately(text))
    }

    /// Queues `message`, in public or whispered to `to`. It runs as a server command only if
    /// `may_command`, it is public, and the config allows that command.
    pub(crate) fn say(&mut self, message: &str, to: Option<&str>, may_command: bool) -> Result<Queued, ToolError> {
        let message = message.trim();
        let looks_like_command = message.starts_with('/');
        if looks_like_command && may_command && to.is_none() && self.config.allows(message) {
            if !plain::is_sendable(message) {
                return Err(ToolError::invalid("A command must be one line of at most 256 characters."));
            }
            self.outbox.push(vec![Outgoing { wire: message.into(), text: message.into(), to: None }])?;
            return Ok(Queued { lines: 1, note: None });
        }

        let prefix = to.map(|player| self.whisper_prefix(player)).transpose()?.unwrap_or_default();
        let (lines, cut) = plain::lines(message, plain::LINE_LIMIT - plain::width(&prefix), MAX_LINES);
        if lines.is_empty() {
            return Err(ToolError::invalid("There is nothing to say: the message is empty."));
        }
        let note = if cut {
            Some(format!("Only the first {MAX_LINES} lines were sent. Be briefer."))
        } else {
            looks_like_command.then(|| {
                "It went as text, and no command ran. Owners and friends can run the commands that \
                 `allowed_commands` lists in the config."
                    .to_owned()
            })
        };
        let queued = Queued { lines: lines.len(), note };
        let address = |text: String| Outgoing { wire: format!("{prefix}{text}"), text, to: to.map(Into::into) };
        self.outbox.push(lines.into_iter().map(address).collect())?;
        Ok(queued)
    }

    /// The next line that the pace allows. Call it on every tick.
    pub(crate) fn next_line(&mut self, now: Instant) -> Option<Outgoing> {
        self.outbox.pop(now)
    }

    fn whisper_prefix(&self, player: &str) -> Result<String, ToolError> {
        if !formats::is_player_name(player) {
            return Err(ToolError::invalid("`to` must be one player's name, as the player list shows it."));
        }
        Ok(format!("/{} {player} ", self.config.whisper_command.trim().trim_start_matches('/')))
    }
}

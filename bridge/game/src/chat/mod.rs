//! Chat in both directions, with no connection in it: who said a line, and what may be sent when.

mod config;
mod delivery;
mod formats;
mod hear;
mod outbox;
mod plain;
#[cfg(test)]
mod tests;

use std::time::Instant;

pub use config::ChatConfig;
pub use delivery::Delivery;
pub(crate) use delivery::{Settled, refuses_command};
use echo_tools::ToolError;
pub(crate) use hear::{Channel, Heard, Listed, RawLine};
pub(crate) use outbox::Outgoing;
use regex::Regex;
use tokio::sync::oneshot;

use self::{delivery::UnderWay, outbox::Outbox};

/// The most lines that one message becomes.
const MAX_LINES: usize = 12;
/// Said aloud in place of a whisper, whose words never are.
const CANNOT_WHISPER: &str = "I cannot whisper on this server, so private answers will not reach you here.";
/// The game ends its copy of a command that it cannot parse with this.
const ERROR_MARKER: &str = "<--[HERE]";

/// One bot's ears and voice.
pub(crate) struct Chat {
    config: ChatConfig,
    patterns: Vec<Regex>,
    outbox: Outbox,
    under_way: Option<UnderWay>,
    /// A server that vouches for speakers with UUIDs has no need to print their names, so a printed one proves nothing.
    has_heard_uuids: bool,
    has_said_it_cannot_whisper: bool,
}

/// What became of a message.
#[derive(Debug)]
pub(crate) struct Queued {
    pub(crate) lines: usize,
    /// Set when the message was cut, or looked like a command and went as text.
    pub(crate) note: Option<String>,
    is_command: bool,
    pub(crate) delivery: Delivery,
}

impl Queued {
    /// Waits for the server, and words what it did with the message.
    pub(crate) async fn report(self) -> Result<String, ToolError> {
        let receipt = self.delivery.receipt().await?;
        let summary = match (self.is_command, receipt.echoed, self.lines) {
            (true, ..) if receipt.answer.is_empty() => "The command was sent, and the server said nothing back.".into(),
            (true, ..) => format!("The server answered: {}", receipt.answer.join("\n")),
            (false, false, _) => {
                "Sent, but the server did not repeat it, so nothing confirms that anyone saw it.".into()
            }
            (false, true, 1) => "Said.".into(),
            (false, true, lines) => format!("Said, in {lines} lines."),
        };
        Ok(self.note.map_or(summary.clone(), |note| format!("{summary} {note}")))
    }
}

impl Chat {
    /// Fails as [`ChatConfig::validate`] does.
    pub(crate) fn new(config: ChatConfig) -> Result<Self, String> {
        config.validate()?;
        Ok(Self {
            patterns: config.compile_patterns()?,
            outbox: Outbox::new(&config),
            config,
            under_way: None,
            has_heard_uuids: false,
            has_said_it_cannot_whisper: false,
        })
    }

    /// Keeps the lines that wait. An invalid config changes nothing.
    pub(crate) fn reconfigure(&mut self, config: ChatConfig) -> Result<(), String> {
        config.validate()?;
        self.patterns = config.compile_patterns()?;
        self.outbox.set_pace(&config);
        self.config = config;
        Ok(())
    }

    /// Fails every line that has not gone out.
    pub(crate) fn disconnect(&mut self) {
        self.outbox.clear();
        self.under_way = None;
    }

    /// Says who said `line`. `me` is the bot's name, and `players` the player list.
    pub(crate) fn hear(&mut self, line: &RawLine, me: &str, players: &[Listed]) -> Heard {
        // The copy could hold the words of a whisper, or a password.
        if line.sender_name.is_none() && line.text.ends_with(ERROR_MARKER) {
            return Heard::Nothing;
        }
        self.has_heard_uuids |= line.sender_uuid.is_some_and(|uuid| !uuid.is_nil());
        let trust_formats = self.config.trust_formats && !self.has_heard_uuids;
        let ears = hear::Ears { me, players, patterns: &self.patterns, trust_formats };
        let heard = ears.hear(line, |text| self.outbox.sent_lately(text));
        if let Some(under_way) = &mut self.under_way {
            under_way.note(line, &heard, Instant::now());
        }
        heard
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
            let delivery = self.queue("", vec![message.into()], None)?;
            return Ok(Queued { lines: 1, note: None, is_command: true, delivery });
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
        Ok(Queued { lines: lines.len(), note, is_command: false, delivery: self.queue(&prefix, lines, to)? })
    }

    /// What to send now, if the pace allows a line and the one before it has been settled. A slash starts a command.
    pub(crate) fn next_line(&mut self, now: Instant) -> Option<String> {
        if self.under_way.is_some() {
            return None;
        }
        let line = self.outbox.pop(now)?;
        Some(self.under_way.insert(UnderWay::new(line, now)).line.wire.clone())
    }

    /// The line that was sent last, once its fate is known. `last_heard` is when the server last sent anything.
    pub(crate) fn settle(&mut self, now: Instant, last_heard: Instant) -> Option<Settled> {
        let sent = self.under_way.take_if(|sent| sent.is_over(now, last_heard))?;
        if sent.shows_that_whispers_fail() && !self.has_said_it_cannot_whisper {
            self.has_said_it_cannot_whisper = self.say(CANNOT_WHISPER, None, false).is_ok();
        }
        Some(sent.settle())
    }

    pub(crate) fn has_lines_waiting(&self) -> bool {
        !self.outbox.is_empty()
    }

    fn queue(&mut self, prefix: &str, texts: Vec<String>, to: Option<&str>) -> Result<Delivery, ToolError> {
        let address = |text: String| {
            let (receipt, awaited) = oneshot::channel();
            (Outgoing { wire: format!("{prefix}{text}"), text, to: to.map(Into::into), receipt }, awaited)
        };
        let (lines, awaited) = texts.into_iter().map(address).unzip();
        self.outbox.push(lines)?;
        Ok(Delivery(awaited))
    }

    fn whisper_prefix(&self, player: &str) -> Result<String, ToolError> {
        if !formats::is_player_name(player) {
            return Err(ToolError::invalid("`to` must be one player's name, as the player list shows it."));
        }
        Ok(format!("/{} {player} ", self.config.whisper_command.trim().trim_start_matches('/')))
    }
}

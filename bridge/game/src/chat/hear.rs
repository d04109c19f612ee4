//! Who said a line, and how sure that is.

use echo_tools::{ChatLine, Proof};
use regex::Regex;
use uuid::Uuid;

use super::{
    formats::{self, BEDROCK_MARKS, Parts, Shape},
    plain,
};

/// Longer lines are cut to this many characters.
const MAX_HEARD: usize = 1024;

/// A chat packet. System chat has only `text`, disguised chat adds `sender_name` and `content`, and
/// player chat adds `sender_uuid`.
#[derive(Clone, Debug, Default)]
pub(crate) struct RawLine {
    /// The whole line as a player would read it.
    pub(crate) text: String,
    pub(crate) sender_uuid: Option<Uuid>,
    /// The display name, which may carry ranks or be a nickname.
    pub(crate) sender_name: Option<String>,
    /// What was typed. For player chat this is the signed body, not the decorated copy.
    pub(crate) content: Option<String>,
    pub(crate) channel: Channel,
}

/// The packet's chat type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Channel {
    #[default]
    Public,
    /// `msg_command_incoming`.
    WhisperIn,
    /// `msg_command_outgoing`.
    WhisperOut,
}

/// An entry of the player list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Listed {
    pub(crate) name: String,
    pub(crate) uuid: Uuid,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Heard {
    Player(ChatLine),
    Server(String),
    /// The bot's own line, or an empty one.
    Nothing,
}

pub(super) struct Ears<'a> {
    pub(super) me: &'a str,
    pub(super) players: &'a [Listed],
    pub(super) patterns: &'a [Regex],
    pub(super) trust_formats: bool,
}

struct Speaker {
    name: String,
    uuid: Option<Uuid>,
    proof: Proof,
}

impl Speaker {
    fn guess(name: &str) -> Self {
        Self { name: name.into(), uuid: None, proof: Proof::Guess }
    }

    fn says(self, text: &str, whisper: bool) -> Heard {
        let uuid = self.uuid.map(|uuid| uuid.hyphenated().to_string());
        Heard::Player(ChatLine {
            sender: self.name,
            uuid,
            proof: self.proof,
            text: text.trim().into(),
            whisper,
            pointing: None,
        })
    }
}

impl Ears<'_> {
    pub(super) fn hear(&self, raw: &RawLine, sent_lately: impl Fn(&str) -> bool) -> Heard {
        if raw.channel == Channel::WhisperOut {
            return Heard::Nothing;
        }
        let line = clean(&raw.text);
        let heard = self.read_packet(raw, &line).or_else(|| self.read_patterns(&line));
        match heard.or_else(|| self.read_formats(&line)).unwrap_or(Heard::Server(line)) {
            Heard::Player(said) if said.text.is_empty() || said.sender.eq_ignore_ascii_case(self.me) => Heard::Nothing,
            // A nickname hides the bot's name from its own echo.
            Heard::Player(said) if self.listed(&said.sender).is_none() && sent_lately(&said.text) => Heard::Nothing,
            Heard::Player(said) => {
                Heard::Player(ChatLine { whisper: said.whisper || raw.channel == Channel::WhisperIn, ..said })
            }
            Heard::Server(text) if text.is_empty() || sent_lately(&text) => Heard::Nothing,
            other => other,
        }
    }

    /// A packet that names its sender settles the matter, whatever its text looks like.
    fn read_packet(&self, raw: &RawLine, line: &str) -> Option<Heard> {
        let content = raw.content.as_deref().map(clean);
        let text = content.as_deref().unwrap_or(line);
        let shown = raw.sender_name.as_deref().map(clean).filter(|name| !name.is_empty());
        let uuid = raw.sender_uuid.filter(|uuid| !uuid.is_nil());
        if let Some(player) = self.players.iter().find(|player| Some(player.uuid) == uuid) {
            return Some(Speaker { name: player.name.clone(), uuid, proof: Proof::Uuid }.says(text, false));
        }
        if uuid.is_some() {
            // A player who is hidden from the list, and whose display name could be anyone's.
            let name = shown.as_deref().and_then(stranger_name).unwrap_or("unknown");
            return Some(Speaker::guess(name).says(text, false));
        }
        let shown = shown?;
        let stranger = || stranger_name(&shown).filter(|name| !formats::is_relay(name)).map(Speaker::guess);
        Some(match self.identify(&shown).or_else(stranger) {
            Some(speaker) => speaker.says(text, false),
            None => Heard::Server(line.into()),
        })
    }

    fn read_patterns(&self, line: &str) -> Option<Heard> {
        self.patterns.iter().find_map(|pattern| {
            let found = pattern.captures(line)?;
            let name = found.name("name")?.as_str().trim();
            let speaker = match self.listed(name) {
                Some(player) => self.believe(player),
                None => Speaker::guess(stranger_name(name)?),
            };
            Some(speaker.says(found.name("text")?.as_str(), found.name("whisper").is_some()))
        })
    }

    fn read_formats(&self, line: &str) -> Option<Heard> {
        formats::readings(line).find_map(|Parts { speaker, text, shape }| {
            let known = self.identify(speaker);
            let speaker = match shape {
                Shape::Sent => return Some(Heard::Nothing),
                Shape::Angled | Shape::Whisper => known.or_else(|| stranger_name(speaker).map(Speaker::guess))?,
                Shape::Separated => known?,
                Shape::Announced => Speaker::guess(&known?.name),
            };
            Some(speaker.says(text, shape == Shape::Whisper))
        })
    }

    /// The online player whom `speaker` names.
    fn identify(&self, speaker: &str) -> Option<Speaker> {
        let first = formats::possible_names(speaker).find_map(|word| self.listed_loosely(word))?;
        // `[Guest] Owner: hi` is what Guest's `/say Owner: hi` prints, so only the first name counts.
        let exact = formats::strict_name(speaker) == Some(first.name.as_str());
        let relayed = formats::possible_names(speaker).any(|word| word != first.name && formats::is_relay(word));
        Some(if exact && !relayed { self.believe(first) } else { Speaker::guess(&first.name) })
    }

    fn believe(&self, player: &Listed) -> Speaker {
        if self.trust_formats {
            Speaker { name: player.name.clone(), uuid: Some(player.uuid), proof: Proof::Format }
        } else {
            Speaker::guess(&player.name)
        }
    }

    fn listed(&self, name: &str) -> Option<&Listed> {
        self.players.iter().find(|player| player.name == name)
    }

    /// Also finds a name in another letter case, and a Bedrock player shown without their mark.
    fn listed_loosely(&self, name: &str) -> Option<&Listed> {
        let resembles = |player: &&Listed| {
            player.name.eq_ignore_ascii_case(name) || player.name.strip_prefix(BEDROCK_MARKS) == Some(name)
        };
        self.listed(name).or_else(|| self.players.iter().find(resembles))
    }
}

/// The name of a speaker who is not on the list.
fn stranger_name(speaker: &str) -> Option<&str> {
    let strict = formats::strict_name(speaker).filter(|name| formats::is_player_name(name));
    strict.or_else(|| formats::possible_names(speaker).last())
}

fn clean(text: &str) -> String {
    plain::legal(&text.chars().take(MAX_HEARD).collect::<String>())
}

//! The shapes in which servers and their plugins print chat.
//!
//! Every shape is read from the start of the line and ends at the first separator, since all that
//! follows was typed by a player.

use std::sync::LazyLock;

use regex::Regex;

/// Floodgate marks a Bedrock player's name with one of these.
pub(super) const BEDROCK_MARKS: [char; 2] = ['.', '*'];

/// Tags that mark a line relayed from a place where anyone may take any name.
const RELAYS: [&str; 9] = ["discord", "telegram", "irc", "web", "qq", "twitch", "server", "rcon", "broadcast"];

const TAG: &str = r"(?:\[[^\[\]]{0,40}\]|\([^()]{0,40}\)|\{[^{}]{0,40}\}|【[^【】]{0,40}】)";

/// A line cut into the speaker, with any ranks and titles, and their words.
#[derive(Debug)]
pub(super) struct Parts<'a> {
    pub(super) speaker: &'a str,
    pub(super) text: &'a str,
    pub(super) shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Whisper,
    /// The server's copy of a whisper that the bot sent.
    Sent,
    /// `<Sam> hi`, which is chat even when the name is unknown.
    Angled,
    /// `Sam: hi`, which plugins also use for notices.
    Separated,
    /// `[Sam] hi` and `* Sam waves`, which anything can print.
    Announced,
}

static SHAPES: LazyLock<Vec<(Regex, Shape)>> = LazyLock::new(|| {
    let who = format!(r"(?:{TAG}|[^\[\](){{}}【】<>:：»›➤▶])+?");
    let (arrow, me) = ("(?:->|→|➡|»)", "(?i:me|you|我|你)");
    [
        (format!(r"[\[(]{me} ?{arrow} ?(?<who>{who})[\])]:? "), Shape::Sent),
        (format!(r"(?:You whisper to|To) (?<who>{who}): "), Shape::Sent),
        (format!(r"[\[(](?<who>{who}) ?{arrow} ?{me}[\])]:? "), Shape::Whisper),
        (format!(r"(?<who>{who}) {arrow} {me}: "), Shape::Whisper),
        (format!(r"(?<who>{who}) whispers(?: to you)?: "), Shape::Whisper),
        (format!(r"From (?<who>{who}): "), Shape::Whisper),
        (format!(r"(?<who>(?:{TAG} ?)*<{who}>):? "), Shape::Angled),
        (r"\* (?<who>\S+) ".to_owned(), Shape::Announced),
        (format!(r"(?<who>{who}) ?(?:(?::|>>?) |[：»›➤▶] ?)"), Shape::Separated),
        (r"\[(?<who>[^\[\] ]+)\] ".to_owned(), Shape::Announced),
    ]
    .into_iter()
    .map(|(head, shape)| (Regex::new(&format!("^{head}")).expect("the built-in formats are valid"), shape))
    .collect()
});

/// Ranks, one name, then more ranks or a title after a comma.
static SPEAKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"^(?:{TAG} ?)*<?(?:{TAG} ?)*(?<name>[.*]?\w+)(?: ?{TAG})*(?:, [\w '-]{{1,32}})?>?$"))
        .expect("the speaker's format is valid")
});

/// Each way to read `line`, most exact first.
pub(super) fn readings(line: &str) -> impl Iterator<Item = Parts<'_>> {
    SHAPES.iter().filter_map(move |(head, shape)| {
        let found = head.captures(line)?;
        let speaker = found.name("who")?.as_str().trim();
        (speaker.len() <= 160).then_some(Parts { speaker, text: &line[found.get(0)?.end()..], shape: *shape })
    })
}

/// The name in a speaker that has a known format.
pub(super) fn strict_name(speaker: &str) -> Option<&str> {
    Some(SPEAKER.captures(speaker)?.name("name")?.as_str())
}

/// Everything in `speaker` that could be a name, in order.
pub(super) fn possible_names(speaker: &str) -> impl Iterator<Item = &str> {
    speaker.split(|c: char| !is_name_char(c) && !BEDROCK_MARKS.contains(&c)).filter(|word| is_player_name(word))
}

pub(super) fn is_relay(word: &str) -> bool {
    RELAYS.iter().any(|relay| relay.eq_ignore_ascii_case(word))
}

/// Excludes spaces and selectors such as `@a`, so that a name is safe in a command.
pub(super) fn is_player_name(name: &str) -> bool {
    let bare = name.strip_prefix(BEDROCK_MARKS).unwrap_or(name);
    (1..=32).contains(&bare.chars().count()) && bare.chars().all(is_name_char)
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

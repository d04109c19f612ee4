//! When a standing order runs, and the words for that.

use std::{fmt, str::FromStr, sync::LazyLock, time::Duration};

use echo_tools::{Words, words};
use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

const SHORTEST: Duration = Duration::from_secs(5);
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);
const USUAL_IDLENESS: Duration = Duration::from_secs(60);
const LONGEST_TEXT: usize = 200;

pub(super) const FORMS: &str = "dusk, dawn, every 5 minutes, idle, idle for 2 minutes, low health, full pockets, arrival, \
                                NAME arrives, death, chat: WORDS (* is any text), before TOOL, after TOOL";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) enum When {
    Dusk,
    Dawn,
    Every(Duration),
    Idle(Duration),
    LowHealth,
    FullPockets,
    /// Of this player, or of any.
    Arrival(Option<String>),
    Death,
    Chat(String),
    Before(String),
    After(String),
}

impl FromStr for When {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let typed = typed.trim();
        if typed.len() > LONGEST_TEXT {
            return Err(format!("when is over {LONGEST_TEXT} bytes. Shorten it."));
        }
        let (first, rest) = typed.split_once([' ', ':']).unwrap_or((typed, ""));
        let rest = rest.trim_start_matches([' ', ':']);
        let plain = typed.to_lowercase().replace(['_', '-'], " ");
        Ok(match (first.to_lowercase().as_str(), plain.trim_start_matches("at ").trim_start_matches("on ")) {
            ("chat", _) if rest.contains(char::is_alphanumeric) => Self::Chat(rest.trim_matches('"').into()),
            ("before", _) if !rest.is_empty() => Self::Before(rest.into()),
            ("after", _) if !rest.is_empty() => Self::After(rest.into()),
            ("every", _) => Self::Every(duration(rest)?),
            ("idle", _) if !rest.is_empty() => Self::Idle(duration(rest.trim_start_matches("for "))?),
            (_, "dusk" | "night" | "sunset" | "dark") => Self::Dusk,
            (_, "dawn" | "day" | "sunrise" | "morning") => Self::Dawn,
            (_, "idle" | "idleness") => Self::Idle(USUAL_IDLENESS),
            (_, "low health") => Self::LowHealth,
            (_, "full pockets" | "full inventory" | "inventory full") => Self::FullPockets,
            (_, "death") => Self::Death,
            (_, "arrival" | "player arrives" | "player joined") => Self::Arrival(None),
            _ if ["arrives", "joins"].contains(&rest) => Self::Arrival(Some(first.into())),
            _ => return Err(format!("when must be one of: {FORMS}.")),
        })
    }
}

fn duration(typed: &str) -> Result<Duration, String> {
    let counted = if typed.starts_with(|it: char| it.is_ascii_digit()) { typed.into() } else { format!("1 {typed}") };
    let read = humantime::parse_duration(&counted.to_lowercase()).ok().filter(|it| (SHORTEST..=LONGEST).contains(it));
    let whole_seconds = read.map(|duration| Duration::from_secs(duration.as_secs()));
    whole_seconds.ok_or_else(|| "The time must be from 5 seconds to 24 hours, such as \"10 minutes\".".into())
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dusk => f.write_str("dusk"),
            Self::Dawn => f.write_str("dawn"),
            Self::Every(gap) => write!(f, "every {}", humantime::format_duration(*gap)),
            Self::Idle(time) => write!(f, "idle for {}", humantime::format_duration(*time)),
            Self::LowHealth => f.write_str("low health"),
            Self::FullPockets => f.write_str("full pockets"),
            Self::Arrival(None) => f.write_str("arrival"),
            Self::Arrival(Some(player)) => write!(f, "{player} arrives"),
            Self::Death => f.write_str("death"),
            Self::Chat(pattern) => write!(f, "chat: {pattern}"),
            Self::Before(tool) => write!(f, "before {tool}"),
            Self::After(tool) => write!(f, "after {tool}"),
        }
    }
}

impl TryFrom<String> for When {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        typed.parse()
    }
}

impl From<When> for String {
    fn from(when: When) -> Self {
        when.to_string()
    }
}

impl When {
    pub(super) fn words(&self) -> Words {
        let span = |time: &Duration| match time.as_secs() {
            seconds if seconds % 60 == 0 => words!("minutes", count = seconds / 60),
            seconds => words!("seconds", count = seconds),
        };
        match self {
            Self::Dusk => words!("when-dusk"),
            Self::Dawn => words!("when-dawn"),
            Self::Every(gap) => words!("when-every", time = span(gap)),
            Self::Idle(time) => words!("when-idle", time = span(time)),
            Self::LowHealth => words!("when-low-health"),
            Self::FullPockets => words!("when-full-pockets"),
            Self::Arrival(None) => words!("when-anyone-arrives"),
            Self::Arrival(Some(player)) => words!("when-player-arrives", player = player),
            Self::Death => words!("when-death"),
            Self::Chat(pattern) => words!("when-chat", pattern = pattern),
            Self::Before(_) => words!("when-before"),
            Self::After(_) => words!("when-after"),
        }
    }
}

/// The part of `line` that the pattern's words make up, in any letter case.
pub(super) fn find_in<'a>(line: &'a str, pattern: &str) -> Option<&'a str> {
    static SPACES: LazyLock<Regex> = LazyLock::new(|| Regex::new(" +").expect("the pattern is valid"));
    let literal: Vec<_> = pattern.split('*').map(regex::escape).collect();
    // Chinese has no spaces between words.
    let edge =
        |letter: Option<char>| if letter.is_some_and(|it| it.is_ascii_alphanumeric()) { r"(?-u:\b)" } else { "" };
    let (start, end) = (edge(pattern.chars().next()), edge(pattern.chars().last()));
    let whole = format!("{start}{}{end}", SPACES.replace_all(&literal.join(".*"), " +"));
    RegexBuilder::new(&whole).case_insensitive(true).build().ok()?.find(line).map(|found| found.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_is_read_and_is_stored_in_a_form_that_reads_back() {
        for (typed, when) in [
            ("At dusk", When::Dusk),
            ("every minute", When::Every(Duration::from_secs(60))),
            ("every 90s", When::Every(Duration::from_secs(90))),
            ("idle for 2 Minutes", When::Idle(Duration::from_secs(120))),
            ("low_health", When::LowHealth),
            ("Big_Sam arrives", When::Arrival(Some("Big_Sam".into()))),
            ("chat:dinner *", When::Chat("dinner *".into())),
            ("before dig_block", When::Before("dig_block".into())),
        ] {
            assert_eq!(typed.parse(), Ok(when.clone()), "{typed}");
            assert_eq!(when.to_string().parse(), Ok(when));
        }
        for typed in ["", "sometimes", "every 1s", "every 99999999999999999999 days", "chat: *", "before"] {
            assert!(typed.parse::<When>().is_err(), "{typed}");
        }
    }

    #[test]
    fn a_pattern_is_whole_words_and_never_a_regular_expression() {
        assert_eq!(find_in("Is DINNER  ready?", "dinner ready"), Some("DINNER  ready"));
        assert_eq!(find_in("该吃饭了", "吃饭"), Some("吃饭"));
        assert_eq!([find_in("this", "hi"), find_in("abc", "a.c")], [None, None]);
        assert!(find_in("good morning, all", "good*all").is_some());
    }
}

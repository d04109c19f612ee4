//! One row of memory, and the rules that every stored row obeys.

use std::{
    fmt,
    str::FromStr,
    sync::{
        LazyLock,
        atomic::{AtomicI64, Ordering},
    },
};

use chrono::{DateTime, Datelike, SubsecRound, Utc};
use echo_tools::{Place, Position, Reach, Role, Skill};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::changes::quoted;

const MAX_TEXT_BYTES: usize = 64 * 1024;
const MAX_DATA_BYTES: usize = 4 * 1024 * 1024;
const MAX_LABEL_BYTES: usize = 1024;
const MAX_REQUEST_CHARS: usize = 2000;
/// Rows made within this time keep their order. A clock that is set back by more is followed.
const ORDERED_MICROS: u64 = 1_000_000;
const ID_LETTERS: usize = 12;
/// What someone asked to have remembered counts for more than what was merely said.
pub(crate) const FACT_IMPORTANCE: f64 = 0.7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Table {
    Episodes,
    #[default]
    Facts,
    Places,
    Skills,
}

impl Table {
    pub const ALL: [Self; 4] = [Self::Episodes, Self::Facts, Self::Places, Self::Skills];

    pub fn name(self) -> &'static str {
        match self {
            Self::Episodes => "episodes",
            Self::Facts => "facts",
            Self::Places => "places",
            Self::Skills => "skills",
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Table {
    type Err = String;

    /// Takes any letter case, and the singular.
    fn from_str(text: &str) -> Result<Self, String> {
        let typed = text.trim().to_lowercase();
        Self::ALL
            .into_iter()
            .find(|table| table.name() == typed || table.name().strip_suffix('s') == Some(&typed))
            .ok_or_else(|| format!("{} is not a table. Choose episodes, facts, places or skills", quoted(text)))
    }
}

/// What sets a row apart from the others in its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Lesson,
    Passage,
    Summary,
    /// About the bot in `source` alone, such as where it died.
    Own,
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lesson => "lesson",
            Self::Passage => "passage",
            Self::Summary => "summary",
            Self::Own => "own",
        }
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Lesson, Self::Passage, Self::Summary, Self::Own]
            .into_iter()
            .find(|kind| kind.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("{} is not a kind. Choose lesson, passage, summary or own", quoted(text)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Record {
    /// Empty until the row is stored.
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub table: Table,
    pub text: String,
    #[serde(default = "next_time")]
    #[schemars(transform = without_default)]
    pub time: DateTime<Utc>,
    /// Absent for a row that every world sees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world: Option<String>,
    /// Who said it, or asked for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub player: Option<String>,
    /// Only the player and the owners may recall it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub private: bool,
    /// Anyone may recall it. A row that is neither is for its player, the owners and the friends.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub public: bool,
    /// The role of the player whose words it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// From 0 to 1.
    #[serde(default = "usual_importance")]
    pub importance: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    /// Who was there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub present: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The bot, file or page that it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The id of the fact that corrected it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    /// The lines that asked for it, so that they are erased with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// The whole place or skill, or an imported row's other fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<Map<String, Value>>>,
}

/// A schema must not change from one start to the next.
fn without_default(schema: &mut schemars::Schema) {
    schema.remove("default");
}

fn usual_importance() -> f64 {
    0.5
}

/// The time now, and never the same microsecond twice, so that rows made together keep their order.
pub(crate) fn next_time() -> DateTime<Utc> {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let now = Utc::now();
    let after = |last| time_after(last, now.timestamp_micros());
    let last = LAST.update(Ordering::Relaxed, Ordering::Relaxed, after);
    DateTime::from_timestamp_micros(after(last)).unwrap_or(now)
}

pub(crate) fn time_after(last: i64, now: i64) -> i64 {
    if now <= last && now.abs_diff(last) < ORDERED_MICROS { last + 1 } else { now }
}

/// Letters only, so that no spreadsheet or model takes an id for a number.
pub(crate) fn new_id() -> String {
    uuid::Uuid::new_v4().as_bytes()[..ID_LETTERS].iter().map(|byte| char::from(b'a' + byte % 26)).collect()
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || (!a.is_ascii() && a.to_lowercase() == b.to_lowercase())
}

pub(crate) fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

impl Record {
    /// A row for the owners and friends in every world, dated now.
    pub fn new(table: Table, text: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            table,
            text: text.into(),
            time: next_time(),
            world: None,
            player: None,
            private: false,
            public: false,
            role: None,
            importance: usual_importance(),
            position: None,
            present: Vec::new(),
            kind: None,
            source: None,
            superseded_by: None,
            request: None,
            data: None,
        }
    }

    pub(crate) fn of_place(place: &Place) -> Self {
        let mut text = format!("{} is at {} in {}", place.name, place.position.block(), place.dimension);
        if let Some(radius) = place.protected_radius {
            text += &format!(", protected within {radius} blocks");
        }
        if let Some(note) = &place.note {
            text += &format!(": {}", first_chars(note, 4000));
        }
        Self { position: Some(place.position), data: as_data(place), ..Self::new(Table::Places, text) }
    }

    pub(crate) fn of_skill(skill: &Skill) -> Self {
        let text = format!("{}({}): {}", skill.name, skill.parameters.join(", "), skill.description);
        Self { data: as_data(skill), ..Self::new(Table::Skills, first_chars(&text, 4000)) }
    }

    pub(crate) fn parse_data<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(&**self.data.as_ref()?).ok()
    }

    /// The name of a place or a skill.
    pub(crate) fn name(&self) -> Option<&str> {
        let is_named = matches!(self.table, Table::Places | Table::Skills);
        self.data.as_ref().filter(|_| is_named)?.get("name")?.as_str()
    }

    pub(crate) fn reach(&self) -> Reach {
        match (self.private, self.public) {
            (true, _) => Reach::Private,
            (false, true) => Reach::Everyone,
            (false, false) => Reach::Trusted,
        }
    }

    /// The bot whose owners and friends its audience means. A bot writes only within a world.
    pub(crate) fn bot(&self) -> Option<&str> {
        self.source.as_deref().filter(|_| self.world.is_some() && self.kind != Some(Kind::Passage))
    }

    pub(crate) fn is_by(&self, player: &str) -> bool {
        self.player.as_deref().is_some_and(|own| same_name(own, player))
    }

    /// An episode as it happened, and not a summary.
    pub(crate) fn is_turn(&self) -> bool {
        self.table == Table::Episodes && self.kind.is_none()
    }

    /// The bot's own note that a tool has ended. It is history, and tells a later turn nothing.
    pub(crate) fn is_receipt(&self) -> bool {
        let after_name = self.text.split_once(' ').map_or("", |(_, rest)| rest);
        let after_verb = after_name.strip_prefix("finished ").or(after_name.strip_prefix("did not finish "));
        let names_asker =
            after_verb.and_then(|rest| rest.split_once(' ')).is_some_and(|(_, rest)| rest.starts_with("for "));
        self.is_turn() && self.role.is_none() && names_asker
    }

    /// What the player said, if this is a chat line.
    pub(crate) fn chat_words(&self) -> Option<&str> {
        self.text.strip_prefix(self.player.as_deref().filter(|_| self.is_turn())?)?.strip_prefix(": ")
    }

    /// The role of whoever's words it holds. An episode that quotes a player and names no role may be a guest's.
    pub(crate) fn author(&self) -> Option<Role> {
        let starts_with_player = || self.player.as_ref().is_some_and(|player| self.text.starts_with(player));
        self.role.or_else(|| (self.is_turn() && starts_with_player()).then_some(Role::Guest))
    }

    pub(crate) fn is_protection(&self) -> bool {
        let radius = self.data.as_ref().and_then(|data| data.get("protected_radius")?.as_u64());
        self.table == Table::Places && radius.is_some_and(|radius| radius > 0)
    }

    pub(crate) fn is_in(&self, world: &str) -> bool {
        self.world.as_ref().is_none_or(|own| own == world)
    }

    /// Puts the row in the one form that every export format carries unchanged, or says what is wrong with it.
    pub(crate) fn checked(mut self) -> Result<Self, String> {
        self.text = tidy(&self.text);
        if self.text.is_empty() {
            return Err("The text is empty. Give the words to remember".into());
        }
        if self.text.len() > MAX_TEXT_BYTES {
            return Err(format!("The text is {} bytes, and the limit is {MAX_TEXT_BYTES}. Split it", self.text.len()));
        }
        if self.private && self.public {
            return Err("The row is both private and public. Choose one".into());
        }
        self.id = tidy(&self.id);
        let request = self.request.as_deref().map(|request| tidy(first_chars(request, MAX_REQUEST_CHARS)));
        self.request = request.filter(|request| !request.is_empty());
        self.present.iter_mut().for_each(|name| *name = tidy(name));
        for label in [&mut self.world, &mut self.player, &mut self.source, &mut self.superseded_by] {
            *label = label.as_deref().map(tidy).filter(|label| !label.is_empty());
        }
        let labels = [&self.world, &self.player, &self.source, &self.superseded_by].into_iter().flatten();
        if labels.chain([&self.id]).chain(&self.present).any(|label| label.len() > MAX_LABEL_BYTES) {
            return Err(format!("An id, name or source is longer than {MAX_LABEL_BYTES} bytes. Shorten it"));
        }
        if !(0.0..=1.0).contains(&self.importance) {
            return Err(format!("The importance is {}. Give a number from 0 to 1", self.importance));
        }
        if !(1..=9999).contains(&self.time.year()) {
            return Err(format!("The time is in the year {}. Write it as 2026-12-31T18:00:00Z", self.time.year()));
        }
        self.time = self.time.trunc_subsecs(6);
        self.importance = to_hundredths(self.importance);
        if let Some(Position { x, y, z }) = &mut self.position {
            for coordinate in [x, y, z] {
                if !is_coordinate(*coordinate) {
                    return Err(format!("{coordinate} is not a coordinate. Give one within 30 million of 0"));
                }
                *coordinate = to_hundredths(*coordinate);
            }
        }
        self.check_data()?;
        Ok(self)
    }

    pub(crate) fn valid(self) -> crate::Result<Self> {
        self.checked().map_err(|problem| crate::Error::Invalid(problem + "."))
    }

    fn check_data(&self) -> Result<(), String> {
        if self.data.as_ref().and_then(|data| serde_json::to_vec(data).ok()).is_some_and(|j| j.len() > MAX_DATA_BYTES) {
            return Err(format!("The row's data is larger than {MAX_DATA_BYTES} bytes. Shorten it"));
        }
        let is_whole = match self.table {
            Table::Places => self.parse_data::<Place>().is_some(),
            Table::Skills => self.parse_data::<Skill>().is_some(),
            Table::Episodes | Table::Facts => return Ok(()),
        };
        if !is_whole || self.name().is_none_or(|name| name.trim().is_empty()) {
            return Err(format!("A row of {} needs a name, in `data` as `memory export` writes it", self.table));
        }
        Ok(())
    }
}

pub(crate) fn is_coordinate(number: f64) -> bool {
    number.abs() <= 30_000_000.0
}

fn as_data(value: &impl Serialize) -> Option<Box<Map<String, Value>>> {
    match serde_json::to_value(value) {
        Ok(Value::Object(fields)) => Some(Box::new(fields)),
        _ => None,
    }
}

fn to_hundredths(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

/// Colour codes and control characters go, since rows are printed in terminals.
pub(crate) fn tidy(text: &str) -> String {
    if !text.contains(|c: char| c.is_control() || c == '\u{feff}') {
        return text.trim().to_owned();
    }
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new("\u{1b}\\[[0-9;]*m").expect("the pattern is fixed"));
    let text = COLOUR.replace_all(text, "").replace("\r\n", "\n").replace('\r', "\n");
    text.replace(|c: char| c == '\u{feff}' || (c.is_control() && !matches!(c, '\n' | '\t')), "").trim().to_owned()
}

//! Dates and times as people write them. What could be read in two ways is refused.

use std::sync::LazyLock;

use chrono::{DateTime, FixedOffset, Month, NaiveDate, NaiveTime, TimeDelta, Utc, Weekday};
use regex::Regex;

use crate::changes::quoted;

const MAX_BYTES: usize = 100;

/// The time of day at the end of a text, with any half of the day and zone.
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,9}))?)?";
    let pattern = format!(r"(?:t|,? +(?:at +)?){time} *(?:([ap])\.?m\.?)? *(?:z|utc|gmt)? *([+-][0-9:]{{2,5}})?$");
    Regex::new(&pattern).expect("the pattern is fixed")
});

/// The orders of day and month that a file's dates have shown beyond doubt.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DateOrders {
    day_first: bool,
    month_first: bool,
}

enum Reading {
    Plain(NaiveDate),
    /// Numbers with the year last. A side is absent if there is no such date.
    Either {
        day_first: Option<NaiveDate>,
        month_first: Option<NaiveDate>,
    },
}

/// Reads a date with or without a time, which is UTC unless it names a zone, or an age such as `2d` or `90 min ago`.
pub fn parse_time(text: &str) -> Result<DateTime<Utc>, String> {
    DateOrders::default().parse(text)
}

impl DateOrders {
    pub(super) fn observe(&mut self, text: &str) {
        if DateTime::parse_from_rfc3339(text).is_err()
            && let Some((Reading::Either { day_first, month_first }, _)) = read(text)
        {
            self.day_first |= day_first.is_some() && month_first.is_none();
            self.month_first |= month_first.is_some() && day_first.is_none();
        }
    }

    pub(super) fn parse(self, text: &str) -> Result<DateTime<Utc>, String> {
        let text = text.trim();
        if let Ok(time) = DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc2822(text)) {
            return Ok(time.to_utc());
        }
        let not_a_time =
            || format!("{} is not a time. Write 2026-12-31, 2026-12-31T18:00:00Z, or an age such as 2d", quoted(text));
        let Some((reading, since_midnight)) = read(text) else {
            return unix_time(text).or_else(|| age(text)).ok_or_else(not_a_time);
        };
        let date = match reading {
            Reading::Plain(date) => date,
            Reading::Either { day_first: Some(by_day), month_first: Some(by_month) } => {
                match (self.day_first, self.month_first) {
                    _ if by_day == by_month => by_day,
                    (true, false) => by_day,
                    (false, true) => by_month,
                    _ => {
                        return Err(format!(
                            "{} could be {by_day} or {by_month}. Write the one that is meant",
                            quoted(text)
                        ));
                    }
                }
            }
            Reading::Either { day_first, month_first } => day_first.or(month_first).ok_or_else(not_a_time)?,
        };
        Ok(date.and_time(NaiveTime::MIN).and_utc() + since_midnight)
    }
}

/// The date, and how long after its midnight in UTC the time is.
fn read(text: &str) -> Option<(Reading, TimeDelta)> {
    let text =
        Some(text.trim()).filter(|text| text.len() <= MAX_BYTES)?.to_lowercase().replace(['\u{a0}', '\u{202f}'], " ");
    let Some(clock) = CLOCK.captures(&text) else { return Some((read_date(&text)?, TimeDelta::zero())) };
    let part = |at| clock.get(at).map(|part| part.as_str());
    let number = |at| part(at).map_or(Some(0), |digits| digits.parse::<u32>().ok());
    let hour = match (number(1)?, part(5)) {
        (hour, None) => hour,
        (hour @ 1..=12, Some(half)) => hour % 12 + if half == "p" { 12 } else { 0 },
        _ => return None,
    };
    let nanoseconds = format!("{:0<9}", part(4).unwrap_or_default()).parse().ok()?;
    let time = NaiveTime::from_hms_nano_opt(hour, number(2)?, number(3)?, nanoseconds)?;
    let zone = part(6).map(|zone| format!("{zone:0<5}").parse::<FixedOffset>()).transpose().ok()?;
    let east = TimeDelta::seconds(zone.map_or(0, |zone| zone.local_minus_utc()).into());
    Some((read_date(&text[..clock.get(0)?.start()])?, time - NaiveTime::MIN - east))
}

fn read_date(text: &str) -> Option<Reading> {
    if text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return NaiveDate::parse_from_str(text, "%Y%m%d").ok().map(Reading::Plain);
    }
    let parts = text.split([' ', ',', '.', '/', '-', '年', '月', '日']);
    let parts: Vec<_> = parts.filter(|part| !["", "of"].contains(part) && part.parse::<Weekday>().is_err()).collect();
    let [first, second, third] = parts[..] else { return None };
    let date = |year: &str, month: u32, day: &str| {
        let century = match year.len() {
            2 => 2000,
            4 => 0,
            _ => return None,
        };
        NaiveDate::from_ymd_opt(century + year.parse::<i32>().ok()?, month, day_number(day)?)
    };
    let month = |part: &str| month_named(part).or_else(|| part.parse().ok());
    if let Some(month) = month_named(first) {
        return date(third, month, second).map(Reading::Plain);
    }
    if first.len() == 4 && first.parse::<u32>().is_ok() {
        return date(first, month(second)?, third).map(Reading::Plain);
    }
    // No language that writes dates with dots puts the month first.
    if month_named(second).is_some() || text.contains('.') {
        return date(third, month(second)?, first).map(Reading::Plain);
    }
    let day_first = date(third, month(second)?, first);
    let month_first = date(third, month(first)?, second);
    // 26/03/04 may as well start with its year.
    let may_start_with_year = third.len() == 2 && date(first, month(second)?, third).is_some();
    (!may_start_with_year).then_some(Reading::Either { day_first, month_first })
}

/// The number of "may", "Sept" or "December".
pub(crate) fn month_named(word: &str) -> Option<u32> {
    let word = if word.eq_ignore_ascii_case("sept") { "sep" } else { word };
    word.parse::<Month>().ok().map(|month| month.number_from_month())
}

/// The number in "4" or "4th".
pub(crate) fn day_number(word: &str) -> Option<u32> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
    digits.parse().ok().filter(|day| (1..=31).contains(day))
}

/// Seconds or milliseconds since 1970, which for any date since 2001 differ in length.
fn unix_time(text: &str) -> Option<DateTime<Utc>> {
    let number: f64 = text.parse().ok()?;
    let micros = match number {
        1e9..1e10 => number * 1e6,
        1e12..1e13 => number * 1e3,
        _ => return None,
    };
    DateTime::from_timestamp_micros(micros.round() as i64)
}

fn age(text: &str) -> Option<DateTime<Utc>> {
    let age = humantime::parse_duration(text.trim_end_matches("ago").trim()).ok()?;
    Utc::now().checked_sub_signed(TimeDelta::from_std(age).ok()?)
}

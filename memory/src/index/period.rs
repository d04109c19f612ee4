//! The days that a question is about: "yesterday", "last week", "on 4 May", "in May".

use std::ops::Range;

use chrono::{Datelike, Days, Months, NaiveDate, Weekday};

use crate::transfer::times::{day_number, month_named};

const SMALL_NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
/// Without one of these before it, "may" and "march" are no months.
const BEFORE_MONTH: [&str; 5] = ["in", "during", "last", "this", "of"];

/// The first period that `query` names. A day or month with no year is the latest that has begun.
pub(crate) fn period(query: &str, today: NaiveDate) -> Option<Range<NaiveDate>> {
    let mut query = query.to_lowercase();
    for (chinese, english) in [
        ("今天", "today"),
        ("昨天", "yesterday"),
        ("前天", "2 days ago"),
        ("上周", "last week"),
        ("上个月", "last month"),
    ] {
        query = query.replace(chinese, &format!(" {english} "));
    }
    let words: Vec<_> = query.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|it| !it.is_empty()).collect();
    (0..words.len()).find_map(|at| relative(&words[at..], today).or_else(|| on_calendar(&words[at..], today)))
}

fn relative(words: &[&str], today: NaiveDate) -> Option<Range<NaiveDate>> {
    // From so many days ago, to so many.
    let ago = |from: u64, to: u64| {
        Some(today.checked_sub_days(Days::new(from))?..today.checked_sub_days(Days::new(to))?.succ_opt()?)
    };
    let into_week = u64::from(today.weekday().num_days_from_monday());
    match *words {
        ["day", "before", "yesterday", ..] => ago(2, 2),
        ["today" | "tonight", ..] | ["this", "morning" | "afternoon" | "evening", ..] => ago(0, 0),
        ["yesterday", ..] => ago(1, 1),
        ["last", "night", ..] => ago(1, 0),
        ["this", "week", ..] => ago(into_week, 0),
        // People mean the week before this one, or the past seven days.
        ["last" | "past", "week", ..] => ago(into_week + 7, 1),
        ["this", "month", ..] => month_of(today),
        ["last", "month", ..] => month_of(today.checked_sub_months(Months::new(1))?),
        [count, unit, "ago", ..] => {
            let spelt = SMALL_NUMBERS.iter().position(|word| *word == count).map(|at| at as u16 + 1);
            let count = u64::from(spelt.or((count == "a").then_some(1)).or(count.parse().ok())?.max(1));
            match unit.trim_end_matches('s') {
                "day" => ago(count, count),
                "week" => ago(7 * count + 4, 7 * count - 4),
                "month" => ago(30 * count + 15, 30 * count - 15),
                _ => None,
            }
        }
        ["last", day, ..] => {
            let back = u64::from(today.weekday().days_since(day.parse::<Weekday>().ok()?) + 6) % 7 + 1;
            ago(back, back)
        }
        _ => None,
    }
}

fn on_calendar(words: &[&str], today: NaiveDate) -> Option<Range<NaiveDate>> {
    let latest = |month: u32, day: u32, rest: &[&str]| {
        let stated = rest.first().filter(|year| year.len() == 4).and_then(|year| year.parse().ok());
        let years = stated.map_or([today.year(), today.year() - 1], |year| [year; 2]);
        years.into_iter().filter_map(|year| NaiveDate::from_ymd_opt(year, month, day)).find(|date| *date <= today)
    };
    let one_day = |date: NaiveDate| Some(date..date.succ_opt()?);
    let day_then_month =
        |day: &str, month: &str, rest: &[&str]| one_day(latest(month_named(month)?, day_number(day)?, rest)?);
    match words {
        [day, "of", month, rest @ ..] if day_number(day).is_some() => day_then_month(day, month, rest),
        [day, month, rest @ ..] if day_number(day).is_some() => day_then_month(day, month, rest),
        [month, day, rest @ ..] if day_number(day).is_some() => day_then_month(day, month, rest),
        [word, month, rest @ ..] if BEFORE_MONTH.contains(word) && month_named(month).is_some() => {
            month_of(latest(month_named(month)?, 1, rest)?)
        }
        [date, ..] if date.len() == "2026-12-31".len() => one_day(date.parse().ok()?),
        _ => None,
    }
}

fn month_of(date: NaiveDate) -> Option<Range<NaiveDate>> {
    let first = date.with_day(1)?;
    Some(first..first.checked_add_months(Months::new(1))?)
}

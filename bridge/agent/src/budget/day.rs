//! When the daily budget refills.
//!
//! The wall clock is read once, to find the next midnight. From then on days are counted on a clock that nobody can
//! set, so a jump refills nothing.

use std::time::Duration;

use chrono::{DateTime, NaiveDate, Timelike, Utc};
use serde::{Deserialize, Serialize};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Copy)]
pub(super) struct Now {
    pub(super) wall: DateTime<Utc>,
    pub(super) steady: Duration,
}

impl Now {
    pub(super) fn read() -> Self {
        Self { wall: Utc::now(), steady: echo_tools::steady_clock() }
    }
}

/// What the next run needs, to tell whether the stored count has lapsed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Dates {
    /// The latest date that the wall clock has shown during this count.
    day: NaiveDate,
    /// The date on which a run first found the clock behind `day`. The count lapses after it, so that a clock that
    /// was once a year ahead does not hold the budget for a year.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    behind_since: Option<NaiveDate>,
}

pub(super) struct Day {
    pub(super) dates: Dates,
    /// On the steady clock.
    ends: Duration,
}

impl Day {
    /// The day that is under way at a start, and whether it is a later one than `stored`.
    pub(super) fn resume(stored: Dates, now: Now) -> (Self, bool) {
        let today = now.wall.date_naive();
        let is_behind = today < stored.day;
        let has_lapsed = today > stored.day || (is_behind && stored.behind_since.is_some_and(|since| today > since));
        if is_behind && !has_lapsed {
            let dates = Dates { behind_since: stored.behind_since.or(Some(today)), ..stored };
            return (Self { dates, ends: now.steady + DAY }, false);
        }
        let since_midnight = Duration::from_secs(now.wall.num_seconds_from_midnight().into());
        (Self { dates: Dates { day: today, behind_since: None }, ends: now.steady + DAY - since_midnight }, has_lapsed)
    }

    /// Moves on to `now`. True if a new day has begun.
    pub(super) fn advance(&mut self, now: Now) -> bool {
        let today = now.wall.date_naive();
        if now.steady < self.ends {
            self.dates.day = self.dates.day.max(today);
            return false;
        }
        while self.ends <= now.steady {
            self.ends += DAY;
        }
        self.dates = Dates { day: today, behind_since: None };
        true
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;

    /// `hours` after a noon, with a wall clock that is wrong by `wrong_days`.
    fn at(hours: u32, wrong_days: i64) -> Now {
        let steady = Duration::from_secs(3600) * hours;
        let noon: DateTime<Utc> = "2026-06-01T12:00:00Z".parse().unwrap();
        Now { wall: noon + steady + TimeDelta::days(wrong_days), steady }
    }

    #[test]
    fn a_jump_either_way_refills_nothing_and_midnight_still_does() {
        let (mut day, _) = Day::resume(Dates::default(), at(0, 0));
        for wrong_days in [-1, 0, 1, 365, 0] {
            assert!(!day.advance(at(1, wrong_days)), "{wrong_days}");
        }
        assert_eq!([11, 12, 35, 36].map(|hours| day.advance(at(hours, 0))), [false, true, false, true]);
    }

    #[test]
    fn a_restart_under_a_wrong_clock_refills_nothing() {
        let (mut day, _) = Day::resume(Dates::default(), at(0, 0));
        let (behind, refilled) = Day::resume(day.dates.clone(), at(1, -1));
        assert!(!refilled && !Day::resume(behind.dates, at(2, 0)).1);
        day.advance(at(1, 3));
        assert!(!Day::resume(day.dates, at(1, 3)).1);
    }

    #[test]
    fn a_clock_that_was_a_year_ahead_holds_the_budget_for_one_day() {
        let (ahead, _) = Day::resume(Dates::default(), at(0, 365));
        let (corrected, refilled) = Day::resume(ahead.dates, at(1, 0));
        assert!(!refilled && Day::resume(corrected.dates, at(24, 0)).1);
    }
}

//! Numbers, and yes and no, as people write them.

use crate::index::words::from_full_width;

/// The decimal marks that a file's numbers have shown beyond doubt.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DecimalMarks {
    point: bool,
    comma: bool,
    /// Set where the file's separator hints at a language in which 1.200 is twelve hundred.
    pub(super) doubts_point: bool,
}

/// A number without its spaces, sign and unit.
struct Digits {
    text: String,
    factor: f64,
}

impl Digits {
    fn of(typed: &str) -> Self {
        let typed: String = typed.trim().chars().map(from_full_width).collect();
        let typed = typed.as_str();
        let (typed, unit) = typed.strip_suffix('%').map_or((typed, 1.0), |number| (number.trim_end(), 0.01));
        let (typed, sign) = match typed.strip_prefix(['-', '−', '–']) {
            Some(rest) => (rest, -1.0),
            None => (typed.strip_prefix('+').unwrap_or(typed), 1.0),
        };
        Self { text: typed.replace([' ', '\u{a0}', '\u{202f}', '’'], "'"), factor: sign * unit }
    }

    /// The value with this decimal mark, if every other mark then stands between groups of three digits.
    fn with_mark(&self, mark: char) -> Option<f64> {
        let (whole, fraction) = self.text.split_once(mark).unwrap_or((&self.text, ""));
        let groups: Vec<_> = whole.split(['.', ',', '\'']).collect();
        let is_grouped_rightly = groups.len() == 1
            || ((1..=3).contains(&groups[0].len())
                && !groups[0].starts_with('0')
                && groups[1..].iter().all(|group| group.len() == 3));
        let point = if fraction.is_empty() { "" } else { "." };
        let plain = format!("{}{point}{fraction}", groups.concat());
        let value: f64 = plain.parse().ok().filter(|_| is_grouped_rightly && !plain.starts_with(['-', '+']))?;
        value.is_finite().then_some(value * self.factor)
    }
}

impl DecimalMarks {
    pub(super) fn observe(&mut self, typed: &str) {
        let digits = Digits::of(typed);
        match (digits.with_mark('.'), digits.with_mark(',')) {
            (Some(_), None) => self.point = true,
            (None, Some(_)) => self.comma = true,
            _ => {}
        }
    }

    /// An error completes a sentence that starts with the number.
    pub(super) fn parse(self, typed: &str) -> Result<f64, String> {
        let digits = Digits::of(typed);
        match (digits.with_mark('.'), digits.with_mark(',')) {
            (None, None) => Err("is not a number".into()),
            (Some(value), None) | (None, Some(value)) => Ok(value),
            (Some(by_point), Some(by_comma)) => match (self.point, self.comma) {
                _ if by_point == by_comma => Ok(by_point),
                (true, false) => Ok(by_point),
                (false, true) => Ok(by_comma),
                (false, false) if !self.doubts_point && !digits.text.contains(',') => Ok(by_point),
                _ => Err(format!("could be {by_point} or {by_comma}. Write the one that is meant")),
            },
        }
    }
}

pub fn parse_yes_or_no(typed: &str) -> Option<bool> {
    match typed.trim().to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "on" | "1" | "x" | "是" => Some(true),
        "false" | "f" | "no" | "n" | "off" | "0" | "否" => Some(false),
        _ => None,
    }
}

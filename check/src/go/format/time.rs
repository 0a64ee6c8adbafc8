//! Parses dates, timestamps and durations.

use super::matches_pattern;
use crate::go::pattern;
use chrono::{DateTime, FixedOffset, NaiveDate, Timelike};

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

/// Each unit's length in nanoseconds, its abbreviations, and the prefix of its long names.
const DURATION_UNITS: [(i64, &[&str], &str); 8] = [
    (1, &["ns"], "nano"),
    (1_000, &["us", "µs"], "micro"),
    (1_000_000, &["ms"], "milli"),
    (NANOSECONDS_PER_SECOND, &["s"], "sec"),
    (60 * NANOSECONDS_PER_SECOND, &["m"], "min"),
    (3600 * NANOSECONDS_PER_SECOND, &["h", "hr"], "hour"),
    (86_400 * NANOSECONDS_PER_SECOND, &["d"], "day"),
    (604_800 * NANOSECONDS_PER_SECOND, &["w", "wk"], "week"),
];

pub(crate) fn parse_date(text: &str) -> Option<NaiveDate> {
    let matches_layout = |(byte, layout): (u8, u8)| {
        if layout == b'-' { byte == b'-' } else { byte.is_ascii_digit() }
    };
    (text.len() == 10 && text.bytes().zip(*b"yyyy-mm-dd").all(matches_layout))
        .then(|| text.parse().ok())?
}

pub(super) fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    parts.next().and_then(parse_date).is_some()
        && parts.next().is_some_and(|time| {
            matches_pattern(r"^([01]\d|2[0-3])(:[0-5]\d){2}(.\d+)?([Zz]|[+-]\d\d:\d\d)$", time)
        })
}

/// Parses `text` as Go parses RFC 3339: upper case only, no leap seconds, and a comma may precede
/// the fraction.
pub(crate) fn parse_timestamp(text: &str) -> Option<DateTime<FixedOffset>> {
    let time = DateTime::parse_from_rfc3339(&text.replacen(',', ".", 1)).ok()?;
    (!text.contains(['t', 'z', ' '])
        && text.is_ascii()
        && i64::from(time.nanosecond()) < NANOSECONDS_PER_SECOND)
        .then_some(time)
}

/// Parses `text` to nanoseconds, either in Go's syntax or as the sum of all its terms with a known
/// unit.
pub(crate) fn parse_duration(text: &str) -> Option<i64> {
    if let Some(nanoseconds) = parse_go_duration(text) {
        return Some(nanoseconds);
    }
    let mut total = None;
    for term in pattern::compile_regex(r"\d+\s*[A-Za-zµ]+").ok()?.find_matches(text, usize::MAX) {
        let (count, unit) = term.split_at(term.find(|c: char| !c.is_ascii_digit())?);
        let (count, unit) = (count.parse::<i64>().ok()?, unit.trim_start().to_ascii_lowercase());
        for (scale, ..) in DURATION_UNITS
            .iter()
            .filter(|(_, short, long)| short.contains(&&*unit) || unit.starts_with(long))
        {
            total = Some(count.wrapping_mul(*scale).wrapping_add(total.unwrap_or(0)));
        }
    }
    total
}

/// Parses a Go duration such as `-1h2.5m` to nanoseconds.
pub(crate) fn parse_go_duration(text: &str) -> Option<i64> {
    let mut rest = text.trim_prefix(['-', '+']);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0i128;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        let unit = unit.replace('μ', "µ");
        let (scale, ..) = DURATION_UNITS[..6]
            .iter()
            .find(|(_, short, _)| unit != "hr" && short.contains(&&*unit))?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        total += i128::from(format!("0{whole}").parse::<u64>().ok()?) * i128::from(*scale);
        total += (format!("0.{fraction}").parse::<f64>().ok()? * *scale as f64).round() as i128;
        rest = tail;
        if rest.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
    }
}

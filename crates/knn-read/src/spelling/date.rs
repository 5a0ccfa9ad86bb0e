//! Dates and times, as days since 1970.

use std::str::FromStr;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveTime};
use serde::{Deserialize, Serialize};

use crate::Problem;

pub(crate) const SECONDS_A_DAY: f64 = 86_400.0;

const UNAMBIGUOUS: [&str; 11] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%B %d, %Y",
    "%B %d %Y",
    "%A, %B %d, %Y",
    "%A, %d %B %Y",
];
const DAY_FIRST: [&str; 5] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%y"];
const MONTH_FIRST: [&str; 4] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// How to read `01/02/2024`. It parses from `dmy` or `mdy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        match text {
            "dmy" => Ok(Self::DayFirst),
            "mdy" => Ok(Self::MonthFirst),
            _ => Err(Problem::option("--date-order", text, "dmy or mdy")),
        }
    }
}

/// Days since 1970 began, in UTC where the text gives an offset.
pub(crate) fn parse(text: &str, order: Option<DateOrder>) -> Result<f64, Problem> {
    let days = match order {
        Some(DateOrder::DayFirst) => by(&UNAMBIGUOUS, text).or_else(|| by(&DAY_FIRST, text)),
        Some(DateOrder::MonthFirst) => by(&UNAMBIGUOUS, text).or_else(|| by(&MONTH_FIRST, text)),
        None => match readings(text) {
            [Some(one), Some(other)] if one != other => {
                return Err(Problem::AmbiguousDate(text.to_owned()));
            }
            [one, other] => one.or(other),
        },
    };
    days.ok_or_else(|| Problem::NotADate(text.to_owned()))
}

pub(crate) fn is_date(text: &str) -> bool {
    [&UNAMBIGUOUS[..], &DAY_FIRST, &MONTH_FIRST].iter().any(|formats| by(formats, text).is_some())
}

/// What a column's dates show of the order of day and month.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DateEvidence {
    /// No date depends on the order.
    NotNeeded,
    /// Some read two ways, and none shows which is meant.
    Ambiguous,
    /// Some date is valid only in this order.
    Proven(DateOrder),
}

impl DateEvidence {
    pub(crate) fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let starts_with_day_or_month =
            |text: &&str| text.bytes().skip(1).take(2).any(|byte| b"/-.".contains(&byte));
        // The majority of the first five unambiguous dates decides, so that an error names the date
        // that disagrees with the rest.
        let (mut proofs, mut is_ambiguous) = (Vec::new(), false);
        for text in texts.filter(starts_with_day_or_month) {
            match readings(text) {
                [Some(_), None] => proofs.push(DateOrder::DayFirst),
                [None, Some(_)] => proofs.push(DateOrder::MonthFirst),
                [one, other] => is_ambiguous |= one != other,
            }
            if proofs.len() == 5 {
                break;
            }
        }
        let votes = |order: &&DateOrder| proofs.iter().filter(|proof| proof == order).count();
        match proofs.iter().rev().max_by_key(votes) {
            Some(&order) => Self::Proven(order),
            None if is_ambiguous => Self::Ambiguous,
            None => Self::NotNeeded,
        }
    }

    pub(crate) fn order(self) -> Option<DateOrder> {
        if let Self::Proven(order) = self { Some(order) } else { None }
    }
}

/// The ISO 8601 form of a moment, to the millisecond. It is empty beyond the calendar's range.
pub fn spell(days: f64) -> String {
    let moment = DateTime::from_timestamp_millis((days * SECONDS_A_DAY * 1e3).round() as i64);
    let spelled = moment.map(|moment| moment.naive_utc().to_string()).unwrap_or_default();
    spelled.trim_end_matches(" 00:00:00").to_owned()
}

/// The value of `text` with the day first, and with the month first.
fn readings(text: &str) -> [Option<f64>; 2] {
    let in_each_order = || [by(&DAY_FIRST, text), by(&MONTH_FIRST, text)];
    by(&UNAMBIGUOUS, text).map_or_else(in_each_order, |days| [Some(days); 2])
}

/// The value of `text` by the first of `formats` that it has.
fn by(formats: &[&str], text: &str) -> Option<f64> {
    // The first field and the mark after it rule out most formats, far faster than trying them.
    let end = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let mark = text.as_bytes().get(end);
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic());
    let may_fit = |format: &&&str| match format.as_bytes() {
        [_, b'A', b',', ..] => is_word && mark == Some(&b','),
        [_, b'B', ..] => is_word && text.bytes().filter(u8::is_ascii_digit).nth(4).is_some(),
        // A space in a format may be left out, as in `31Jan2024`.
        [_, _, b' ', ..] => !is_word && text.contains(|c: char| c.is_ascii_alphabetic()),
        [_, field, own, ..] => mark == Some(own) && (*field == b'Y') == (end == 4),
        _ => false,
    };
    formats.iter().filter(may_fit).find_map(|format| parse_as(text, format))
}

fn parse_as(text: &str, format: &str) -> Option<f64> {
    let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
    // `%Y` takes a year of any length, and 1.2.3 is likelier a version than a date.
    let day = &text[..text.len() - rest.len()];
    if date.year() < 1000
        || day.rsplit_once('.').is_some_and(|(_, last)| last.len() < 2) && format.ends_with('y')
    {
        return None;
    }
    let seconds = match rest {
        "" => 0.0,
        _ => seconds_into_day(rest.strip_prefix(['T', ' ', ','])?.trim_start())?,
    };
    Some(f64::from(date.to_epoch_days()) + seconds / SECONDS_A_DAY)
}

fn seconds_into_day(text: &str) -> Option<f64> {
    let (time, zone) =
        TIMES.iter().find_map(|format| NaiveTime::parse_and_remainder(text, format).ok())?;
    let offset = match zone.trim_start() {
        "" | "Z" | "UTC" | "GMT" => 0,
        // PostgreSQL leaves the minutes out.
        hours if hours.len() == "+01".len() => i32::from(hours.parse::<i8>().ok()?) * 3600,
        offset => offset.parse::<FixedOffset>().ok()?.local_minus_utc(),
    };
    Some((time - NaiveTime::MIN).as_seconds_f64() - f64::from(offset))
}

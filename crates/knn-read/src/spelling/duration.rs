//! Lengths of time, whose units convert to each other.

const SECOND: f64 = 1e9;
const DAY: f64 = 86_400.0 * SECOND;

/// The unit of durations that are written as on a clock, which are counted in seconds.
pub(crate) const CLOCK: &str = "h:mm:ss";

/// The unit of `1:30`, which is 90 minutes or 90 seconds, and so converts to no other.
pub(crate) const SHORT_CLOCK: &str = "h:mm or m:ss";

/// Whether a unit is internal: chosen by this crate or stored in a file, as `duration[ns]` is. A
/// user who types a plain number cannot mean such a unit.
pub(crate) fn is_hidden(unit: &str) -> bool {
    unit == CLOCK || unit == SHORT_CLOCK || unit.starts_with("duration[")
}

/// The nanoseconds in a unit of time. `m` is left to metres.
pub(crate) fn nanoseconds_in(unit: &str) -> Option<f64> {
    // A single capital is another unit, such as siemens or henries.
    let unit = if unit.len() > 2 { &unit.to_lowercase() } else { unit };
    Some(match unit {
        "ns" | "duration[ns]" => 1.0,
        "us" | "µs" | "μs" | "duration[us]" => 1e3,
        "ms" | "duration[ms]" => 1e6,
        "s" | "sec" | "secs" | "second" | "seconds" | "duration[s]" | CLOCK => SECOND,
        "min" | "mins" | "minute" | "minutes" => 60.0 * SECOND,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3_600.0 * SECOND,
        "d" | "day" | "days" => DAY,
        "wk" | "wks" | "week" | "weeks" => 7.0 * DAY,
        "mo" | "month" | "months" => 365.25 / 12.0 * DAY,
        "yr" | "yrs" | "year" | "years" => 365.25 * DAY,
        _ => return None,
    })
}

/// The seconds in `1:30:00` or `1h 30min`, or in `2 days 01:30:00` or `P2DT1H30M` as pandas and
/// Python write it.
pub(crate) fn parse_clock(text: &str) -> Option<f64> {
    if let Some(seconds) = parse_iso(text).or_else(|| parse_parts(text)) {
        return Some(seconds);
    }
    let (rest, seconds) = text.rsplit_once(':')?;
    let (rest, minutes) = rest.rsplit_once(':')?;
    let (days, hours) = match rest.split_once(" day") {
        Some((days, hours)) => {
            (days.parse::<i32>().ok()?, hours.trim_start_matches(['s', ',', ' ']))
        }
        None => (0, rest),
    };
    let hours = 24.0 * f64::from(days) + f64::from(hours.parse::<u32>().ok()?);
    Some(3_600.0 * hours + 60.0 * sixtieths(minutes)? + sixtieths(seconds)?)
}

/// The seconds in `PT1H30M` or `-P2DT0.5S`, as ISO 8601 writes a duration.
fn parse_iso(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |text| (-1.0, text));
    let (days, time) =
        text.strip_prefix('P')?.split_once('T').filter(|(_, time)| !time.is_empty())?;
    let parts = days.split_inclusive('D').chain(time.split_inclusive(['H', 'M', 'S']));
    let seconds = |part: &str| {
        let mut units = [('D', 86_400.0), ('H', 3_600.0), ('M', 60.0), ('S', 1.0)].into_iter();
        units.find_map(|(unit, size)| Some(size * part.strip_suffix(unit)?.parse::<f64>().ok()?))
    };
    Some(sign * parts.map(seconds).sum::<Option<f64>>()?).filter(|seconds| seconds.is_finite())
}

/// The seconds in two or more parts, such as `2h 34m`.
fn parse_parts(text: &str) -> Option<f64> {
    let (mut rest, mut parts, mut nanoseconds) = (text, 0, 0.0);
    while !rest.is_empty() {
        let (count, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let (unit, after) =
            after.split_at(after.find(|c: char| c.is_ascii_digit()).unwrap_or(after.len()));
        let size = nanoseconds_in(if unit.trim() == "m" { "min" } else { unit.trim() })?;
        (rest, parts, nanoseconds) =
            (after, parts + 1, nanoseconds + f64::from(count.parse::<u32>().ok()?) * size);
    }
    (parts > 1).then_some(nanoseconds / SECOND)
}

/// The value of a duration that is written in several parts, and its unit.
pub(crate) fn parse(text: &str) -> Option<(f64, &'static str)> {
    let short = || {
        let (large, small) = text.split_once(':')?;
        Some((60.0 * f64::from(large.parse::<u32>().ok()?) + sixtieths(small)?, SHORT_CLOCK))
    };
    parse_clock(text).map(|seconds| (seconds, CLOCK)).or_else(short)
}

fn sixtieths(text: &str) -> Option<f64> {
    let has_two_digits = text.split('.').next()?.len() == 2;
    text.parse::<f64>().ok().filter(|value| has_two_digits && (0.0..60.0).contains(value))
}

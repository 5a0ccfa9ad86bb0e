//! A number's digits, with either decimal mark and any marks between thousands.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::Problem;

/// Whole numbers from here up lose digits as `f64`.
pub(crate) const INEXACT_FROM: u64 = 1 << f64::MANTISSA_DIGITS;

/// The mark before a number's fraction. It parses from `point` or `comma`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl FromStr for Decimal {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        match text {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(Problem::option("--decimal", text, "point or comma")),
        }
    }
}

/// What is known of a column's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Marks {
    /// Its cells have settled it, and any that has the other mark is an error.
    Known(Decimal),
    /// No cell has settled it yet. The fields are the decimal marks to assume for `1.234` and for
    /// `1,234`.
    Open { with_point: Option<Decimal>, with_comma: Option<Decimal> },
}

impl Marks {
    /// Not yet settled, but an ambiguous number is read with the `decimal` mark.
    pub(crate) fn leaning(decimal: Decimal) -> Self {
        Self::Open { with_point: Some(decimal), with_comma: Some(decimal) }
    }

    /// The decimal mark to read `digits` by, if they read two ways.
    pub(crate) fn settling(self, digits: &str) -> Option<Decimal> {
        match self {
            Self::Known(decimal) => Some(decimal),
            Self::Open { with_point, .. } if digits.contains('.') => with_point,
            Self::Open { with_comma, .. } => with_comma,
        }
    }
}

/// The plain number that `text` starts with, and its length. A plain number has a decimal point or
/// no mark. `007` and long ids are not plain, because their spelling must be kept.
#[inline(always)]
pub(crate) fn scan_plain(text: &[u8]) -> Option<(f64, usize)> {
    // Signs come in no pattern, so a branch on them would often be mispredicted.
    let sign = usize::from(*text.first()? == b'-');
    let digits = &text[sign..];
    let [first, second] = [digits.first()?, digits.get(1).unwrap_or(&0)];
    if !matches!(first, b'0'..=b'9' | b'.') | (*first == b'0') & second.is_ascii_digit() {
        return None;
    }
    let (size, length) = fast_float2::parse_partial::<f64, _>(digits).ok()?;
    if size >= INEXACT_FROM as f64
        && (size.is_infinite() || digits[..length].iter().all(u8::is_ascii_digit))
    {
        return None;
    }
    Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), sign + length))
}

/// Parses `text` if all of it is a plain number, with no mark but a known decimal mark.
pub(crate) fn parse_plain(text: &str, marks: Marks) -> Option<f64> {
    let whole = |text: &[u8]| scan_plain(text).filter(|&(_, length)| length == text.len());
    if marks == Marks::Known(Decimal::Point) {
        return Some(whole(text.as_bytes())?.0);
    }
    // Room for all of a double's digits, its sign and its exponent.
    let mut buffer = [0; 32];
    let respelled = buffer.get_mut(..text.len())?;
    for (to, from) in respelled.iter_mut().zip(text.bytes()) {
        *to = match from {
            b'.' => return None,
            b',' if marks == Marks::Known(Decimal::Comma) => b'.',
            _ => from,
        };
    }
    Some(whole(respelled)?.0)
}

/// The value of `digits` times ten to a `power`, if they are a number with this `decimal` mark.
pub(crate) fn reading(digits: &str, power: i32, decimal: Decimal) -> Option<f64> {
    // East Asian keyboards type wide digits.
    let digits: Cow<'_, str> =
        if digits.is_ascii() { digits.into() } else { digits.nfkc().collect() };
    let (mark, thousands) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = digits.split_once(mark).unwrap_or((&digits, ""));
    let groups = whole.split([thousands, ' ', '\'', '’']);
    if !are_thousands(groups.clone(), decimal) {
        return None;
    }
    let mut plain = String::with_capacity(digits.len());
    plain.extend(groups.chain([if fraction.is_empty() { "" } else { "." }, fraction]));
    if power != 0 {
        plain += &format!("e{power}");
    }
    plain.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Whether the marks between some `groups` of digits, if there are any, stand between thousands.
fn are_thousands<'a>(
    mut groups: impl DoubleEndedIterator<Item = &'a str>,
    decimal: Decimal,
) -> bool {
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return true };
    let has = |group: &str, lengths: RangeInclusive<usize>| {
        lengths.contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    // India groups in pairs above the first thousand: 12,34,567.
    let shortest = if decimal == Decimal::Point { 2 } else { 3 };
    has(first, 1..=3)
        && !first.starts_with('0')
        && groups.all(|group| has(group, shortest..=3))
        && has(last, 3..=3)
}

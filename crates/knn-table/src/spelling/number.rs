//! Numbers, with either decimal mark and the ornaments that spreadsheets add.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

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

/// The convention that settles `1.234`, and the one that settles `1,234`, where each is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Marks {
    pub(crate) with_point: Option<Decimal>,
    pub(crate) with_comma: Option<Decimal>,
}

impl Marks {
    pub(crate) fn has_decimal_point(self) -> bool {
        self.with_point == Some(Decimal::Point)
    }
}

impl From<Decimal> for Marks {
    fn from(decimal: Decimal) -> Self {
        Self { with_point: Some(decimal), with_comma: Some(decimal) }
    }
}

/// The plain number that `text` starts with, and its length. A number is plain if it has a decimal
/// point or none, and its spelling is not worth keeping, as that of `007` or a long id is.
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

/// Parses `text` if all of it is a plain number, once its decimal mark is a point.
pub(crate) fn parse_plain(text: &str, marks: Marks) -> Option<f64> {
    let whole = |text: &[u8]| scan_plain(text).filter(|&(_, length)| length == text.len());
    if marks.has_decimal_point() {
        return Some(whole(text.as_bytes())?.0);
    }
    // Room for all of a double's digits, its sign and its exponent.
    let mut buffer = [0; 32];
    let respelled = buffer.get_mut(..text.len())?;
    for (to, from) in respelled.iter_mut().zip(text.bytes()) {
        *to = match from {
            b'.' => return None,
            b',' if marks.with_comma == Some(Decimal::Comma) => b'.',
            _ => from,
        };
    }
    Some(whole(respelled)?.0)
}

/// Parses a number however it is written. `marks` settles only what reads two ways.
pub(crate) fn parse(text: &str, marks: Marks) -> Result<f64, Problem> {
    match readings(text) {
        [Some(by_point), Some(by_comma)] if by_point != by_comma => {
            match if text.contains('.') { marks.with_point } else { marks.with_comma } {
                Some(Decimal::Point) => Ok(by_point),
                Some(Decimal::Comma) => Ok(by_comma),
                None => Err(Problem::AmbiguousNumber(text.to_owned())),
            }
        }
        [by_point, by_comma] => {
            by_point.or(by_comma).ok_or_else(|| Problem::NotANumber(text.to_owned()))
        }
    }
}

/// The unit in `12.5 kg`, or `None` if `text` is not a number and a unit.
pub(crate) fn unit(text: &str) -> Option<&str> {
    let number = text.trim_end_matches(|c: char| c.is_alphabetic() || "°/²³".contains(c));
    (number.len() < text.len() && is_number(number)).then(|| &text[number.len()..])
}

pub(crate) fn is_number(text: &str) -> bool {
    // The first test is many times faster, and settles most cells.
    parse_plain(text, Decimal::Point.into()).is_some() || readings(text) != [None, None]
}

/// The convention that `text` proves, by being a number in no other.
pub(crate) fn proven_decimal(text: &str) -> Option<Decimal> {
    match readings(text) {
        [Some(_), None] => Some(Decimal::Point),
        [None, Some(_)] => Some(Decimal::Comma),
        _ => None,
    }
}

/// The value of `text` with a decimal point, and with a decimal comma.
fn readings(text: &str) -> [Option<f64>; 2] {
    let is_ornament = |c: char| c.is_whitespace() || "$€£¥₹".contains(c);
    let text = text.trim_matches(is_ornament);
    let negated = (text.strip_prefix(['-', '−']).or_else(|| text.strip_suffix('-')))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let (sign, text) = match negated {
        Some(text) => ("-", text),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (text, exponent) = text.strip_suffix('%').map_or((text, ""), |text| (text, "e-2"));
    let text = text.trim_matches(is_ornament);
    if !text.starts_with(|c| matches!(c, '0'..='9' | '.' | ',')) || text.ends_with(',') {
        return [None, None];
    }
    [('.', ','), (',', '.')].map(|(decimal, thousands)| {
        let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
        let whole = ungrouped(whole, thousands)?;
        let point = if fraction.is_empty() { "" } else { "." };
        let value: f64 = [sign, &whole, point, fraction, exponent].concat().parse().ok()?;
        value.is_finite().then_some(value)
    })
}

/// The digits of `whole`, if any marks in it stand between thousands.
fn ungrouped(whole: &str, thousands: char) -> Option<String> {
    let groups: Vec<_> = whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_grouped = match groups[..] {
        [first, ref middle @ .., last] => {
            // India groups in pairs above the first thousand: 12,34,567.
            let fits = |group: &&str| group.len() == 3 || group.len() == 2 && thousands == ',';
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(fits)
                && last.len() == 3
        }
        _ => true,
    };
    let digits = groups.concat();
    (is_grouped && (groups.len() == 1 || digits.bytes().all(|b| b.is_ascii_digit())))
        .then_some(digits)
}

//! The one currency and unit of a column of numbers.

use std::fmt::{self, Display};

use super::amount::{Amount, split_currency};
use super::duration;
use super::number::Marks;
use crate::Problem;

/// The name of the unit of counts that are written as `950`, `1.2K` and `3M`.
const MAGNITUDES: &str = "K and M";

/// The known units. Two of them in one column are an error. Other suffixes that differ, as in `1st`
/// and `2nd` or the seats `1A` and `1B`, make the column text.
const MEASURES: &str = "mg g kg t oz lb lbs mm cm m km in ft yd mi mile miles m² m2 m³ m3 km² km2 ha sqft sqm \
    ml cl dl l gal km/h kmh kph mph m/s °c °f kw mw hp wh kwh mwh kj kcal kpa hpa bar psi \
    hz khz mhz ghz kb mb gb tb";

/// A column with more different endings than this is text, and they need not be counted.
const MOST_SUFFIXES: usize = 50;

/// A column's currency and unit. A model saves it as the text that `Display` gives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    currency: Option<&'static str>,
    /// It may be empty, or `%`.
    name: String,
}

impl Unit {
    pub fn from_saved(text: &str) -> Self {
        let (currency, name) = split_currency(text);
        Self { currency, name: name.to_owned() }
    }

    /// The currency and unit that most of a column's `words` have. `plain` counts the column's
    /// numbers that have neither.
    pub(crate) fn guess<'a>(words: impl Iterator<Item = &'a str>, mut plain: usize) -> Self {
        let (mut currencies, mut suffixes) = (Vec::new(), Vec::new());
        for word in words {
            match Amount::split(word) {
                Some(amount) => {
                    amount.currency.into_iter().for_each(|sign| count(&mut currencies, sign));
                    match amount.suffix {
                        suffix if suffix != "%" && amount.has_no_unit() => plain += 1,
                        suffix => count(&mut suffixes, suffix),
                    }
                }
                None => duration::parse(word)
                    .into_iter()
                    .for_each(|(_, unit)| count(&mut suffixes, unit)),
            }
            if suffixes.len() > MOST_SUFFIXES {
                return Self::default();
            }
        }
        let suffixed: usize = suffixes.iter().map(|(_, count)| count).sum();
        let are_magnitudes = suffixes.iter().all(|(suffix, _)| matches!(*suffix, "k" | "K" | "M"));
        let is_rare = suffixed <= (plain / 20).max(1);
        let name = match commonest(&suffixes) {
            // A `K` on every number may mean kelvins, and a rare one is probably a typing error.
            Some(_) if are_magnitudes && suffixes.len() + plain > 1 && !is_rare => MAGNITUDES,
            Some(name) if suffixed > plain && (name == "%" || is_measure(name)) => name,
            Some(name) if suffixed >= 20 * plain && suffixes.len() == 1 => name,
            _ => "",
        };
        Self { currency: commonest(&currencies), name: name.to_owned() }
    }

    /// The unit in which to read a column whose own unit is `own`, where `self` was its unit in
    /// training. A workbook stores no currency or per cent sign, so one file may have them and the
    /// other not.
    pub(crate) fn applied_to(&self, own: &Self) -> Self {
        let is_ratio = |unit: &Self| unit.currency.is_none() && matches!(&*unit.name, "" | "%");
        let takes_own =
            is_ratio(self) && is_ratio(own) || self.name.is_empty() && own.name == MAGNITUDES;
        let name = if takes_own { &own.name } else { &self.name };
        let currency = self.currency.or(own.currency.filter(|_| !is_measure(name)));
        Self { currency, name: name.clone() }
    }

    pub fn is_duration(&self) -> bool {
        duration::nanoseconds_in(&self.name).is_some()
    }

    /// Whether a number with no suffix can be taken to be in this unit. Beside 15%, 12 could mean
    /// 12% or 1200%.
    pub(crate) fn may_be_left_out(&self) -> bool {
        self.name != "%" && !duration::is_hidden(&self.name)
    }

    /// A `value` in this unit, for a note.
    pub(crate) fn spell(&self, value: f64) -> String {
        match &*self.name {
            duration::CLOCK => format!("{value} s"),
            name if self.is_duration() => format!("{value} {name}"),
            _ => value.to_string(),
        }
    }

    /// Whether `text` is meant as a number, though it may be in another unit.
    pub(crate) fn is_number(&self, text: &str) -> bool {
        let is_meant = |amount: &Amount<'_>| {
            amount.has_no_unit() || is_measure(amount.suffix) || self.power(amount).is_some()
        };
        match Amount::split(text) {
            Some(amount) => is_meant(&amount) && amount.has_value(),
            None => duration::parse(text).is_some(),
        }
    }

    /// The value of `text` in this unit.
    pub(crate) fn parse(&self, text: &str, marks: Marks) -> Result<f64, Problem> {
        let converted = match Amount::split(text).filter(|amount| !self.is_other_money(amount)) {
            Some(amount) => match self.power(&amount) {
                Some(power) => return amount.value(power, marks),
                None => self.convert(amount.value(0, marks)?, amount.suffix),
            },
            None => duration::parse(text).and_then(|(value, unit)| self.convert(value, unit)),
        };
        converted.ok_or_else(|| match self.is_number(text) {
            true => self.conflict(text),
            false => Problem::NotANumber(text.to_owned()),
        })
    }

    /// Whether reading `text` changes its value from what its digits and sign show, as with `5K`,
    /// `12%` or `(5)`.
    pub(crate) fn converts(&self, text: &str) -> bool {
        Amount::split(text).is_some_and(|amount| amount.is_debit || self.power(&amount) != Some(0))
            || duration::parse(text).is_some()
    }

    /// Converts `value` from the unit `from` to this unit, if they are the same or both are units
    /// of time.
    pub(crate) fn convert(&self, value: f64, from: &str) -> Option<f64> {
        if from == self.name {
            return Some(value);
        }
        let (from, to) = (duration::nanoseconds_in(from)?, duration::nanoseconds_in(&self.name)?);
        let value = if from >= to { value * (from / to) } else { value / (to / from) };
        value.is_finite().then_some(value)
    }

    pub(crate) fn conflict(&self, text: &str) -> Problem {
        Problem::OtherUnit { value: text.to_owned(), unit: self.to_string() }
    }

    fn is_other_money(&self, amount: &Amount<'_>) -> bool {
        amount.currency.is_some() && amount.currency != self.currency
    }

    /// The power of ten that takes `amount` to this unit, if one does.
    fn power(&self, amount: &Amount<'_>) -> Option<i32> {
        match (amount.suffix, &*self.name) {
            ("%", "%") => Some(-2),
            ("", _) => {
                let is_zero = || !amount.digits.contains(|c| matches!(c, '1'..='9'));
                (self.may_be_left_out() || is_zero()).then_some(0)
            }
            (suffix, name) if is_same(suffix, name) => Some(0),
            (_, MAGNITUDES) => amount.magnitude(),
            (_, "") => self.currency.and(amount.magnitude()),
            _ => None,
        }
    }
}

impl Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.currency.unwrap_or_default(), self.name).trim())
    }
}

/// Whether a cell is just the name of a currency or a unit, perhaps in brackets.
pub(crate) fn is_unit(cell: &str) -> bool {
    let (currency, name) = split_currency(cell.trim_matches(['(', ')', '[', ']']));
    currency.is_some() && name.is_empty() || name == "%" || is_measure(name)
}

fn is_measure(suffix: &str) -> bool {
    // A single capital is likelier a code than a unit.
    let is_it = |measure: &str| {
        measure == suffix || suffix.len() > 1 && measure.eq_ignore_ascii_case(suffix)
    };
    MEASURES.split(' ').any(is_it)
        || duration::nanoseconds_in(suffix).is_some()
        || suffix == duration::SHORT_CLOCK
}

/// Whether two units differ only in case or in a plural. `mW` is not `MW`, nor `ms` `m`.
fn is_same(one: &str, other: &str) -> bool {
    fn singular(unit: &str) -> &str {
        unit.strip_suffix('s').filter(|rest| rest.len() > 1).unwrap_or(unit)
    }
    one == other
        || one.len() > 1
            && singular(one).eq_ignore_ascii_case(singular(other))
            && (one.len() > 3 || one.starts_with('M') == other.starts_with('M'))
}

fn count<'a>(counts: &mut Vec<(&'a str, usize)>, unit: &'a str) {
    match counts.iter_mut().find(|(known, _)| is_same(known, unit)) {
        Some((_, count)) => *count += 1,
        None => counts.push((unit, 1)),
    }
}

/// A tie goes to the earlier.
fn commonest<'a>(counts: &[(&'a str, usize)]) -> Option<&'a str> {
    counts.iter().rev().max_by_key(|(_, count)| count).map(|(unit, _)| *unit)
}

//! Which of a column's cells are stored as numbers, and how those were typed.
//!
//! A column is read before its kind is known. If it turns out to hold categories, `3.10` and `3.1`
//! must stay different, but storing every number as text would be ten times slower. So a column
//! that may hold categories stores a cell as a number only if its text can be rebuilt from that
//! number.

use std::borrow::Cow;

use foldhash::HashSet;

use super::CellKind;
use super::number::{self, Decimal, Marks};

/// A longer number is not a category's name, and an `f64` may not hold all its digits.
const LONGEST_LABEL: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Notation {
    pub(crate) marks: Marks,
    pub(crate) spelling: Spelling,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spelling {
    /// The column holds measurements, so a plain number is stored as one however it is typed.
    Any,
    /// A number is stored as one only if it is typed in its shortest form, padded with zeros to
    /// this many decimals.
    Padded(usize),
    /// All text stays text.
    Text,
}

impl Notation {
    /// For a format that tells numbers from text itself.
    pub(crate) fn of_typed_cells(decimal: Option<Decimal>) -> Self {
        Self { marks: Marks::leaning(decimal.unwrap_or(Decimal::Point)), spelling: Spelling::Text }
    }

    /// The number to store for `text`, if any.
    #[inline]
    pub(crate) fn parse(self, text: &str) -> Option<f64> {
        number::parse_plain(text, self.marks).filter(|_| self.can_spell(text))
    }

    /// Whether to store `text` as a number, given that it is a plain one with no comma.
    #[inline]
    pub(crate) fn admits(self, text: &str) -> bool {
        (self.marks == Marks::Known(Decimal::Point) || !text.bytes().any(|byte| byte == b'.'))
            && self.can_spell(text)
    }

    /// A stored number as it was typed.
    pub(crate) fn spell(self, value: f64) -> Cow<'static, str> {
        let mut text = value.to_string();
        let Spelling::Padded(least) = self.spelling else { return text.into() };
        let decimals = decimals(&text);
        if decimals == 0 && least > 0 {
            text.push('.');
        }
        text.extend((decimals..least).map(|_| '0'));
        if self.marks == Marks::Known(Decimal::Comma) { text.replace('.', ",") } else { text }
            .into()
    }

    #[inline(always)]
    fn can_spell(self, text: &str) -> bool {
        let least = match self.spelling {
            Spelling::Any => return true,
            Spelling::Text => return false,
            Spelling::Padded(_) if text.len() > LONGEST_LABEL => return true,
            Spelling::Padded(least) => least,
        };
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        let is_minus_zero =
            digits.len() < text.len() && digits.iter().all(|digit| b"0.,".contains(digit));
        match digits.iter().position(|byte| !byte.is_ascii_digit()) {
            _ if is_minus_zero => false,
            None => least == 0,
            Some(mark) => {
                let fraction = &digits[mark + 1..];
                mark > 0
                    && b".,".contains(&digits[mark])
                    && fraction.iter().all(u8::is_ascii_digit)
                    && fraction.len() >= least.max(1)
                    && (fraction.len() == least || !fraction.ends_with(b"0"))
            }
        }
    }
}

impl Spelling {
    /// Guesses from a column's first `cells`. `is_whole` says that the column has no others.
    pub(crate) fn guess<'a>(cells: impl Iterator<Item = &'a str> + Clone, is_whole: bool) -> Self {
        let numbers = cells.clone().filter(|cell| !cell.is_empty());
        let seldom_repeat =
            || 2 * HashSet::from_iter(numbers.clone()).len() > numbers.clone().count();
        // Forms such as `1e-5` and `.5` are how programs write measurements, and no padding could
        // rebuild them.
        let is_terse = |cell: &&str| {
            ["e+", "e-", "E+", "E-"].iter().any(|exponent| cell.contains(exponent))
                || cell.trim_start_matches('-').starts_with('.')
        };
        let are_terse = || 4 * numbers.clone().filter(is_terse).count() > numbers.clone().count();
        if !is_whole
            && (seldom_repeat() || are_terse())
            && cells.clone().all(|cell| CellKind::of(cell) != CellKind::Word)
        {
            return Self::Any;
        }
        // Only a whole number or a final zero shows the padding.
        let telling = numbers.filter(|cell| cell.ends_with('0') || !cell.contains(['.', ',']));
        let is_plain =
            |cell: &&str| cell.bytes().all(|b| b.is_ascii_digit() || b"-.,".contains(&b));
        let mut paddings: Vec<_> = telling.filter(is_plain).map(decimals).collect();
        paddings.sort_unstable();
        Self::Padded(paddings.get(paddings.len() / 2).map_or(0, |&usual| usual.min(LONGEST_LABEL)))
    }
}

fn decimals(text: &str) -> usize {
    text.rsplit_once(['.', ',']).map_or(0, |(_, fraction)| fraction.len())
}

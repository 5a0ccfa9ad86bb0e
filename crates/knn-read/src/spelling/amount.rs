//! A number with what people write around it: a sign, a currency, a per cent sign or a unit.

use super::number::{self, Decimal, Marks};
use crate::Problem;

/// The spellings of each currency, of which the first names it. `R$` must be tried before `$`.
const CURRENCIES: [&[&str]; 22] = [
    &["R$", "BRL"],
    &["C$", "CAD"],
    &["A$", "AUD"],
    &["$", "US$", "USD"],
    &["€", "EUR"],
    &["£", "GBP"],
    &["¥", "￥", "JPY"],
    &["₹", "INR", "Rs.", "Rs"],
    &["₩", "KRW"],
    &["₽", "RUB"],
    &["₺", "TRY"],
    &["₪", "ILS"],
    &["zł", "PLN"],
    &["Kč", "CZK"],
    &["CHF"],
    &["CNY", "RMB"],
    &["MXN"],
    &["ZAR"],
    &["SEK"],
    &["NOK"],
    &["DKK"],
    &["kr.", "kr"],
];

const MINUS: [char; 3] = ['-', '−', '－'];

/// The parts of a cell such as `-€1,200.50`, `(12%)` or `3,5 kg`.
pub(crate) struct Amount<'a> {
    text: &'a str,
    /// The digits, with their decimal and thousands marks and any exponent.
    pub(crate) digits: &'a str,
    is_negative: bool,
    /// Whether it is negative as accountants write it: `(5)` or `5-`.
    pub(crate) is_debit: bool,
    pub(crate) currency: Option<&'static str>,
    /// A unit, `%`, a magnitude such as `K`, or nothing.
    pub(crate) suffix: &'a str,
}

impl<'a> Amount<'a> {
    /// Splits `text` into its parts. It does not check that the digits and marks make a valid
    /// number.
    pub(crate) fn split(text: &'a str) -> Option<Self> {
        let Some(start) = start_of_digits(text) else { return Self::accounting_zero(text) };
        let (before, rest) = text.split_at(start);
        let (digits, after) = rest.split_at(length_of_digits(rest));
        // `m2` is how a keyboard writes square metres.
        let power = after.strip_suffix(['2', '3']).filter(|unit| unit.ends_with('m'));
        if power.unwrap_or(after).contains(is_digit) {
            return None;
        }
        // The sign may stand on either side of a currency.
        let is_padding = |c: char| c.is_whitespace() || "+(".contains(c) || MINUS.contains(&c);
        let (prefix_currency, unknown) = split_currency(before.trim_matches(is_padding));
        let (suffix_currency, suffix) =
            split_currency(after.trim_matches(|c: char| c.is_whitespace() || "-)".contains(c)));
        let signs = before.matches(|c| is_padding(c) && !c.is_whitespace()).count()
            + after.matches('-').count();
        let is_unit = suffix.chars().all(|c| c.is_alphabetic() || "°/²³23 ".contains(c))
            && (!suffix.contains(' ') || suffix.starts_with('°'));
        let is_sound = unknown.is_empty()
            && (is_unit || suffix == "%")
            && signs <= 1
            && before.contains('(') == after.contains(')')
            && (!after.contains('-') || after.trim_end().ends_with('-'));
        let is_debit = after.contains(['-', ')']);
        is_sound.then_some(Self {
            text,
            digits,
            is_negative: is_debit || before.contains(MINUS),
            is_debit,
            // `$5 CAD` is in Canadian dollars.
            currency: suffix_currency.or(prefix_currency),
            suffix,
        })
    }

    /// A spreadsheet's accounting format writes zero as `$ -`.
    fn accounting_zero(text: &'a str) -> Option<Self> {
        let (currency @ Some(_), "-") = text.contains('-').then(|| split_currency(text))? else {
            return None;
        };
        Some(Self { text, digits: "0", is_negative: false, is_debit: false, currency, suffix: "" })
    }

    /// Whether its digits are a number by either convention.
    pub(crate) fn has_value(&self) -> bool {
        [Decimal::Point, Decimal::Comma]
            .iter()
            .any(|&decimal| number::reading(self.digits, 0, decimal).is_some())
    }

    /// Its value, times ten to a `power`.
    pub(crate) fn value(&self, power: i32, marks: Marks) -> Result<f64, Problem> {
        let (by, text) =
            (|decimal| number::reading(self.digits, power, decimal), || self.text.to_owned());
        let size = match marks.settling(self.digits) {
            Some(decimal) if let Some(size) = by(decimal) => size,
            _ if !self.has_value() => return Err(Problem::NotANumber(text())),
            Some(_) => return Err(Problem::OtherDecimal(text())),
            None => (by(Decimal::Point).filter(|&size| Some(size) == by(Decimal::Comma)))
                .ok_or_else(|| Problem::AmbiguousNumber(text()))?,
        };
        Ok(if self.is_negative { -size } else { size })
    }

    /// The power of ten that its suffix stands for, as in `615K` or `$2.5bn`.
    pub(crate) fn magnitude(&self) -> Option<i32> {
        // Without a currency, `m` means metres, and `12B` may be the number of an apartment.
        match (self.suffix, self.currency.is_some()) {
            ("k" | "K", _) => Some(3),
            ("M", _) | ("m" | "mn" | "MM" | "million", true) => Some(6),
            ("bn" | "Bn" | "b" | "B" | "billion", true) => Some(9),
            _ => None,
        }
    }

    /// Whether it counts as a number in any column. `5 kg` and `5K` count only in a column that has
    /// that unit.
    pub(crate) fn has_no_unit(&self) -> bool {
        matches!(self.suffix, "" | "%") || self.currency.and(self.magnitude()).is_some()
    }
}

pub(crate) fn is_number(text: &str) -> bool {
    // The first test is many times faster, and settles most cells.
    number::parse_plain(text, Marks::Known(Decimal::Point)).is_some()
        || Amount::split(text).is_some_and(|amount| amount.has_no_unit() && amount.has_value())
}

/// The currency that `text` starts or ends with, and the rest of it.
pub(super) fn split_currency(text: &str) -> (Option<&'static str>, &str) {
    if text.is_empty() {
        return (None, text);
    }
    let spellings = CURRENCIES.iter().flat_map(|all| all.iter().map(|one| (all[0], one)));
    let bytes = text.as_bytes();
    let may_fit = |(_, one): &(_, &&str)| {
        one.as_bytes().first() == bytes.first() || one.as_bytes().last() == bytes.last()
    };
    for (name, spelling) in spellings.filter(may_fit) {
        // `kr` is no currency in `krad`, but `€` is one in `M€`.
        let is_symbol = !spelling.contains(|c: char| c.is_ascii_alphabetic());
        let rest = text
            .strip_prefix(spelling)
            .filter(|rest| is_symbol || !rest.starts_with(char::is_alphabetic))
            .or_else(|| {
                let rest = text.strip_suffix(spelling)?;
                (rest.ends_with(' ') || is_symbol && rest.len() <= 1).then_some(rest)
            });
        if let Some(rest) = rest {
            return (Some(name), rest.trim());
        }
    }
    (None, text)
}

fn is_digit(c: char) -> bool {
    matches!(c, '0'..='9' | '０'..='９')
}

fn start_of_digits(text: &str) -> Option<usize> {
    let first = text.find(is_digit)?;
    // The mark belongs to the number in `.5`, but not in `Rs.5`.
    let before_mark = text[..first].strip_suffix(['.', ',']);
    Some(
        before_mark.filter(|before| !before.ends_with(char::is_alphabetic)).map_or(first, str::len),
    )
}

fn length_of_digits(text: &str) -> usize {
    let belongs = |(at, c): &(usize, char)| {
        let next = &text[at + c.len_utf8()..];
        match c {
            '.' | '．' => true,
            ',' | '，' | ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’' => next.starts_with(is_digit),
            'e' | 'E' => next.strip_prefix(['+', '-']).unwrap_or(next).starts_with(is_digit),
            '+' | '-' => text[..*at].ends_with(['e', 'E']),
            _ => is_digit(*c),
        }
    };
    text.char_indices().find(|found| !belongs(found)).map_or(text.len(), |(at, _)| at)
}

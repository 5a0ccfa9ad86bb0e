//! Decides each column's decimal mark, which says what `1.234` and `1,234` mean in it.

use crate::spelling::amount::Amount;
use crate::spelling::number::{Marks, reading};
use crate::text::split::SampleRow;
use crate::{Column, Decimal, ReadOptions, Separator};

/// Once this many cells have shown a column's decimal mark, the rest are not examined.
const ENOUGH_PROOFS: usize = 5;

/// When ambiguous cells outnumber the unambiguous ones by this ratio, the unambiguous ones may be
/// typing errors, as `$54,67` is among cells like `$12,100`.
const SLIP_RATIO: usize = 20;

/// What some cells of a column show of its decimal mark.
#[derive(Default)]
struct DecimalEvidence<'a> {
    /// The decimal mark of each cell that is a valid number under only one of the two marks.
    proofs: Vec<Decimal>,
    /// The first cell that reads two ways, and its line.
    ambiguous: Option<(&'a str, u64)>,
    ambiguous_cells: usize,
}

impl<'a> DecimalEvidence<'a> {
    fn of(cells: impl Iterator<Item = (&'a str, u64)>) -> Self {
        let mut evidence = Self::default();
        for (text, line) in cells.filter(|(text, _)| text.contains(['.', ',', '．', '，'])) {
            match Amount::split(text).map(|amount| {
                [Decimal::Point, Decimal::Comma].map(|mark| reading(amount.digits, 0, mark))
            }) {
                Some([Some(_), None]) => evidence.proofs.push(Decimal::Point),
                Some([None, Some(_)]) => evidence.proofs.push(Decimal::Comma),
                Some([one, other]) if one != other => {
                    evidence.ambiguous.get_or_insert((text, line));
                    evidence.ambiguous_cells += 1;
                }
                _ => {}
            }
            if evidence.proofs.len() == ENOUGH_PROOFS {
                break;
            }
        }
        evidence
    }

    fn proven(&self) -> Option<Decimal> {
        majority(self.proofs.iter().copied()).or(self.proofs.first().copied())
    }

    /// The mark that the cells show, unless a few typing errors could account for it.
    fn surely_proven(&self) -> Option<Decimal> {
        self.proven().filter(|_| self.ambiguous_cells < SLIP_RATIO * self.proofs.len())
    }

    fn settle(&self, column: &mut Column, named: Option<Decimal>, separator: Option<Separator>) {
        // The option is ignored for a column in which no cell is ambiguous and none agrees with it.
        let named = named.filter(|named| self.ambiguous.is_some() || self.proofs.contains(named));
        let from_elsewhere =
            self.ambiguous.and_then(|(text, _)| column.notation.marks.settling(text));
        let Some(decimal) = named.or(self.surely_proven()).or(from_elsewhere).or(self.proven())
        else {
            return;
        };
        column.notation.marks = Marks::Known(decimal);
        let is_usual = |text: &str| {
            decimal == Decimal::Point
                && text.contains('.')
                && separator != Some(Separator::Semicolon)
        };
        let is_guess = named.is_none() && self.proofs.len() < ENOUGH_PROOFS;
        let example = self.ambiguous.filter(|(text, _)| is_guess && !is_usual(text));
        column.ambiguous = example.map(|(text, line)| (text.to_owned(), line));
    }
}

/// Decides the mark of a column whose first rows did not show it, from later `cells` and their
/// lines.
pub(crate) fn settle_later<'a>(
    column: &mut Column,
    cells: impl Iterator<Item = (&'a str, u64)>,
    named: Option<Decimal>,
    separator: Option<Separator>,
) {
    if let Marks::Open { .. } = column.notation.marks {
        DecimalEvidence::of(cells).settle(column, named, separator);
    }
}

/// Decides the mark of each of `columns` from the first `rows`, and returns the whole file's mark
/// if it is known. A column's own cells decide first, then the other columns, the separator or the
/// training file.
pub(crate) fn settle(
    columns: &mut [Column],
    rows: &[SampleRow<'_>],
    separator: Option<Separator>,
    options: &ReadOptions,
) -> Option<Decimal> {
    let cells = |place: usize| {
        rows.iter().filter_map(move |row| Some((&**row.cells.get(place)?, row.line)))
    };
    let evidence: Vec<_> =
        (0..columns.len()).map(|place| DecimalEvidence::of(cells(place))).collect();
    let training = options.precedent.as_ref().map(|precedent| precedent.style);
    let trained = training.and_then(|style| style.decimal);
    let by_file = (options.decimal)
        .or_else(|| majority(evidence.iter().filter_map(DecimalEvidence::surely_proven)))
        .or(trained.filter(|_| training.is_some_and(|style| style.separator == separator)));
    let open = match (by_file, separator) {
        (Some(decimal), _) => Marks::leaning(decimal),
        (_, None | Some(Separator::Comma)) => Marks::leaning(Decimal::Point),
        (_, Some(Separator::Semicolon)) => {
            Marks::Open { with_point: trained, with_comma: Some(Decimal::Comma) }
        }
        _ => Marks::Open { with_point: Some(Decimal::Point), with_comma: trained },
    };
    for (column, evidence) in columns.iter_mut().zip(evidence) {
        column.notation.marks = open;
        evidence.settle(column, options.decimal, separator);
    }
    by_file
}

fn majority(votes: impl Iterator<Item = Decimal>) -> Option<Decimal> {
    match votes.map(|vote| if vote == Decimal::Point { 1 } else { -1 }).sum() {
        0 => None,
        1.. => Some(Decimal::Point),
        _ => Some(Decimal::Comma),
    }
}

//! Guesses whether `1.234` and `1,234` have a decimal mark or a thousands mark.

use super::split::Row;
use crate::spelling::number::{Marks, proven_decimal};
use crate::{Decimal, ReadOptions, Separator};

/// A column that has proved its mark this often has no more to say.
const ENOUGH_PROOFS: usize = 5;

/// The whole file's decimal mark if it is known, and each column's marks. A column goes by its own
/// cells, then by the other columns, then by the training file, then by the separator.
pub(super) fn guess(
    rows: &[Row<'_>],
    width: usize,
    separator: Separator,
    options: &ReadOptions,
) -> (Option<Decimal>, Vec<Marks>) {
    let by_column: Vec<_> = (0..width)
        .map(|place| {
            let proofs = rows
                .iter()
                .filter_map(|row| row.cells.get(place))
                .filter(|cell| cell.contains(['.', ',']));
            options.decimal.or_else(|| {
                majority(proofs.filter_map(|cell| proven_decimal(cell)).take(ENOUGH_PROOFS))
            })
        })
        .collect();
    let precedent =
        options.precedent.as_ref().filter(|precedent| precedent.style.separator == Some(separator));
    let by_file =
        majority(by_column.iter().flatten().copied()).or_else(|| precedent?.style.decimal);
    let by_separator = match separator {
        Separator::Comma => Decimal::Point.into(),
        Separator::Semicolon => Marks { with_point: None, with_comma: Some(Decimal::Comma) },
        _ => Marks { with_point: Some(Decimal::Point), with_comma: None },
    };
    let marks = by_column.iter().map(|own| own.or(by_file).map_or(by_separator, Marks::from));
    (by_file, marks.collect())
}

fn majority(votes: impl Iterator<Item = Decimal>) -> Option<Decimal> {
    match votes.map(|vote| if vote == Decimal::Point { 1 } else { -1 }).sum() {
        0 => None,
        1.. => Some(Decimal::Point),
        _ => Some(Decimal::Comma),
    }
}

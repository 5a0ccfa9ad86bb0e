//! Guesses whether a table's first row names its columns.

use super::sample::{Census, Sample};
use super::split::Row;
use crate::Precedent;
use crate::spelling::name::Finder;

/// Whether the row at `top` is a header, or `None` if there is no telling.
pub(super) fn guess(
    sample: &Sample<'_>,
    top: usize,
    precedent: Option<&Precedent>,
) -> Option<bool> {
    let (row, below) = (&sample.rows[top], &sample.rows[top + 1..]);
    if precedent.is_some_and(|precedent| has_known_names(row, precedent)) {
        return Some(true);
    }
    match sample.census(row) {
        Census { values: 0, words: 0, gaps } => {
            let is_expected = precedent.is_none_or(|precedent| precedent.style.has_header);
            Some(is_expected && gaps == 0 && !comes_again(row, below))
        }
        Census { values, words, .. } if words >= values => Some(true),
        Census { words: 0, .. } => Some(precedent.is_none() && counts_columns(row, below)),
        _ => {
            // Wavelengths or years, beside a few words.
            let numbers = numbers(row);
            (numbers.len() > 2 && numbers.is_sorted_by(|a, b| a < b)).then_some(true)
        }
    }
}

fn has_known_names(row: &Row<'_>, precedent: &Precedent) -> bool {
    let known = Finder::new(precedent.names.iter().map(String::as_str));
    let matches = row.cells.iter().filter(|cell| !known.find(cell).is_empty()).count();
    precedent.style.has_header && 2 * matches > precedent.names.len()
}

/// Whether some cell is repeated lower in its column, as a category is and a name is not.
fn comes_again(row: &Row<'_>, below: &[Row<'_>]) -> bool {
    let mut filled = row.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
    filled.any(|(place, cell)| below.iter().any(|row| row.cells.get(place) == Some(cell)))
}

/// Whether a row is pandas' 0, 1, 2 or a run of years, and the next row is nothing like it.
fn counts_columns(row: &Row<'_>, below: &[Row<'_>]) -> bool {
    let names = numbers(row);
    let ([first @ 0.0, _, _, ..] | [first @ 1900.0..=2100.0, _, ..]) = names[..] else {
        return false;
    };
    let is_alike =
        |value: &f64| value.fract() == 0.0 && (value - first).abs() <= 2.0 * names.len() as f64;
    let next_differs = below.first().is_some_and(|next| !numbers(next).iter().all(is_alike));
    next_differs && names.is_sorted_by(|a, b| a + 1.0 == *b)
}

fn numbers(row: &Row<'_>) -> Vec<f64> {
    row.cells.iter().flat_map(|cell| cell.parse()).collect()
}

//! Guesses whether a table's first row names its columns.

use super::first_rows::{CellCounts, FirstRows};
use crate::Precedent;
use crate::spelling::name::Finder;
use crate::text::split::SampleRow;

/// With fewer rows than this, every value in a column may have a fraction by chance.
const FEWEST_FRACTIONS: usize = 5;

/// Whether the row at `top` is a header, or `None` if there is no telling.
pub(crate) fn guess(
    sample: &FirstRows<'_>,
    top: usize,
    precedent: Option<&Precedent>,
) -> Option<bool> {
    let (row, below) = (&sample.rows[top], &sample.rows[top + 1..]);
    if precedent.is_some_and(|precedent| has_known_names(row, precedent)) {
        return Some(true);
    }
    match sample.count_cells(row) {
        CellCounts { values: 0, words: 0, gaps } => {
            let is_expected = precedent.is_none_or(|precedent| precedent.style.has_header);
            Some(is_expected && gaps == 0 && !comes_again(row, below))
        }
        CellCounts { values, words, .. } if words >= values => Some(true),
        CellCounts { words: 0, .. } => Some(counts_columns(row, below, precedent.is_some())),
        _ => {
            // Rising numbers beside a few words are column names, such as wavelengths or years.
            let numbers = numbers(row);
            (numbers.len() > 2 && numbers.is_sorted_by(|a, b| a < b)).then_some(true)
        }
    }
}

fn has_known_names(row: &SampleRow<'_>, precedent: &Precedent) -> bool {
    let known = Finder::new(precedent.names.iter().map(String::as_str));
    let matches = row.cells.iter().filter(|cell| !known.find(cell).is_empty()).count();
    precedent.style.has_header && 2 * matches > precedent.names.len()
}

/// Whether some cell is repeated lower in its column, as a category is and a name is not.
pub(crate) fn comes_again(row: &SampleRow<'_>, below: &[SampleRow<'_>]) -> bool {
    let mut filled = row.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
    filled.any(|(place, cell)| below.iter().any(|row| row.cells.get(place) == Some(cell)))
}

/// Whether a row of numbers is a header: it counts up, as pandas' default names 0, 1, 2 or a run of
/// years do, and the rows below look different.
fn counts_columns(row: &SampleRow<'_>, below: &[SampleRow<'_>], are_queries: bool) -> bool {
    let names = numbers(row);
    let (Some(&first), Some(next)) = (names.first(), below.first()) else { return false };
    let are_whole = row.cells.iter().all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()));
    let is_alike =
        |value: &f64| value.fract() == 0.0 && (value - first).abs() <= 2.0 * names.len() as f64;
    let is_above_fractions = |place: usize| {
        let cells = || below.iter().filter_map(|row| row.cells.get(place));
        // A single sorted column that starts at 0 is probably the axis of a grid, so its 0 is data.
        !row.cells[place].is_empty()
            && cells().all(|cell| cell.is_empty() || cell.contains(['.', ',']))
            && (names.len() > 1 || !cells().flat_map(|cell| cell.parse::<f64>()).is_sorted())
    };
    let differs = match (first, names.len()) {
        (0.0, 3..) | (1900.0..=2100.0, 2..) if !are_queries => !numbers(next).iter().all(is_alike),
        // A few small numbers are often data, and so is a query's first row.
        (0.0, 1) if are_queries || below.len() < FEWEST_FRACTIONS => false,
        (0.0, 2) if are_queries && below.len() < FEWEST_FRACTIONS => false,
        (0.0, _) => are_whole && (0..row.cells.len()).any(is_above_fractions),
        _ => false,
    };
    differs && names.is_sorted_by(|a, b| a + 1.0 == *b)
}

fn numbers(row: &SampleRow<'_>) -> Vec<f64> {
    row.cells.iter().flat_map(|cell| cell.parse()).collect()
}

//! Spots numbers that name rows rather than describe them.

use crate::spelling::name;
use crate::{Column, Reason};

/// Fewer rows than this count 1, 2, 3 by chance too often.
const FEWEST_IN_ORDER: usize = 4;
/// Out of order, or from another start, it takes this many to rule out a measurement.
const FEWEST_OUT_OF_ORDER: usize = 30;

/// Why a column of numbers is no feature, if it is none. It looks at the whole table, because a
/// part of the row numbers no longer looks like them.
pub(super) fn reason(column: &Column) -> Option<Reason> {
    let mut values = Vec::new();
    for row in 0..column.cells.len() {
        match column.number(row) {
            Ok(Some(value)) if value.fract() != 0.0 => return None,
            Ok(Some(value)) => values.push(value),
            // A stray word is no error in a column that is left out.
            Ok(None) | Err(_) => {}
        }
    }
    let words = name::words(&column.name);
    let count = values.len();
    let counts_up = count >= FEWEST_IN_ORDER
        && matches!(values[0], 0.0 | 1.0)
        && values.is_sorted_by(|a, b| a + 1.0 == *b);
    let (low, high) = values
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    // Up to half of the rows may have been filtered out since they were numbered.
    let is_dense = count >= FEWEST_OUT_OF_ORDER
        && (count as f64 - 1.0..2.0 * count as f64).contains(&(high - low))
        && !words.iter().any(|word| word == "year");
    if counts_up || is_dense && distinct(&mut values) == count {
        Some(Reason::RowNumbers)
    } else {
        (name::is_id(&column.name) && 2 * distinct(&mut values) > count)
            .then_some(Reason::Identifiers)
    }
}

fn distinct(values: &mut [f64]) -> usize {
    values.sort_unstable_by(f64::total_cmp);
    values.chunk_by(|a, b| a == b).count()
}

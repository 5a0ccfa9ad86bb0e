//! Spots columns that name rows rather than describe them. The range of the values is no evidence:
//! ages that never repeat look just like shuffled row numbers.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use knn_core::Result;
use knn_core::memory::TryVec;
use knn_read::Declared;
use knn_read::cells::CellValue;
use knn_read::spelling::name;
use knn_read::values::Numbers;

use crate::{Column, Kind, Reason};

/// Fewer rows than this too often hold 1, 2, 3 by chance.
const FEWEST_FROM_ONE: usize = 4;
/// If a count skips numbers or starts elsewhere than 0 or 1, it takes this many rows to tell it
/// from a sorted measurement.
const FEWEST_OTHERWISE: usize = 30;

pub(super) enum IdEvidence {
    /// The file or the column's name says so.
    Stated(Reason),
    /// The values count up or down in the file's order, but so does the axis of a grid.
    BareCount,
}

/// The evidence that a column identifies rows. It looks at the whole table, because a subset of row
/// numbers no longer looks like row numbers.
pub(super) fn evidence(column: &Column) -> Result<Option<IdEvidence>> {
    let is_unnamed = match column.declared {
        Declared::Index => return Ok(Some(IdEvidence::Stated(Reason::Index))),
        declared => declared == Declared::Unnamed,
    };
    let numbers = Numbers::of(column);
    // A stray word is no error in a column that is left out.
    let values = || (0..column.cells.len()).filter_map(|row| numbers.get(row).ok()?);
    let is_in_order = || values().is_sorted_by(|a, b| a < b) || values().is_sorted_by(|a, b| a > b);
    let are_whole = column.kind() == Kind::Numbers
        && (is_unnamed || name::is_id(&column.name) || is_in_order())
        && values().all(|value| value.fract() == 0.0);
    let is_named_so = is_unnamed || are_whole && name::is_id(&column.name);
    let mut values = if are_whole { values().try_vec()? } else { Vec::new() };
    if values.first() > values.last() {
        values.reverse();
    }
    // Tables that were joined end to end count again from the start.
    let counts_in_runs = || values.len() >= FEWEST_FROM_ONE && share_of_ones(&values) >= 0.8;
    Ok(if is_named_so && counts_in_runs() {
        Some(IdEvidence::Stated(Reason::RowNumbers))
    } else if is_named_so && seldom_repeats(column)? {
        Some(IdEvidence::Stated(if is_unnamed { Reason::Index } else { Reason::Identifiers }))
    } else {
        (counts(&values) && !are_years(column, &values)).then_some(IdEvidence::BareCount)
    })
}

/// Whether more than half of its values differ.
fn seldom_repeats(column: &Column) -> Result<bool> {
    let cells = column.cells.iter().filter(|&cell| cell != CellValue::Empty);
    let mut hashes = cells.map(|cell| FixedState::default().hash_one(cell)).try_vec()?;
    hashes.sort_unstable();
    Ok(2 * hashes.chunk_by(|a, b| a == b).count() > hashes.len())
}

fn counts(values: &[f64]) -> bool {
    if values.len() < FEWEST_FROM_ONE || !values.is_sorted_by(|a, b| a < b) {
        return false;
    }
    match (values[0], values.len()) {
        (0.0 | 1.0, ..FEWEST_OTHERWISE) => share_of_ones(values) == 1.0,
        (_, ..FEWEST_OTHERWISE) => false,
        // Up to half of the rows may have been filtered out since they were numbered.
        (0.0..=2.0, _) => share_of_ones(values) >= 0.45,
        _ => share_of_ones(values) >= 0.9,
    }
}

/// The share of the steps from one value to the next that are 1.
fn share_of_ones(values: &[f64]) -> f64 {
    let ones = values.windows(2).filter(|pair| pair[0] + 1.0 == pair[1]).count();
    ones as f64 / (values.len() - 1) as f64
}

fn are_years(column: &Column, values: &[f64]) -> bool {
    name::words(&column.name).iter().any(|word| word == "year")
        || values.iter().all(|value| (1800.0..=2100.0).contains(value))
}

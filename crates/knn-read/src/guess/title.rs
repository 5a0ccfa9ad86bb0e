//! Finds where a table starts, below any title.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::first_rows::{CellCounts, FirstRows};
use crate::spelling::CellKind;
use crate::text::split::is_comment;

/// The number of rows above the table.
pub(crate) fn height(sample: &FirstRows<'_>) -> usize {
    let candidates = || (0..sample.rows.len()).filter(|&place| !is_title(sample, place));
    let is_above_data = |&place: &usize| {
        let counts = sample.count_cells(&sample.rows[place]);
        counts.words > counts.values || sample.rows[place].cells.len() != sample.width
    };
    // A row of group names above the header may have words only over columns of text, where
    // `is_above_data` does not look.
    let is_group_names = |place: &usize| {
        let (row, next) = (&sample.rows[*place], sample.rows.get(place + 1));
        sample.count_cells(row).values == 0
            && row.cells.iter().any(|cell| cell.is_empty())
            && next.is_some_and(|next| {
                matches!(sample.count_cells(next), CellCounts { values: 0, words: 1.., .. })
            })
    };
    let above_data = candidates().take_while(|place| is_above_data(place) || is_group_names(place));
    // The header is the row that names the most columns. Group names above it and units below it
    // name fewer.
    let header = above_data.min_by_key(|&place| {
        let row = &sample.rows[place];
        let names = sample.names(row);
        let named = HashSet::<_>::from_iter(names.iter().filter(|name| !name.is_empty())).len();
        let is_too_wide = names.len() > sample.width;
        (is_too_wide, Reverse(named), is_comment(&row.cells), stands_apart(sample, place))
    });
    header.or_else(|| candidates().next()).unwrap_or(0)
}

/// Whether a row is a remark of another width, or a few words to the left of the table.
fn is_title(sample: &FirstRows<'_>, place: usize) -> bool {
    let row = &sample.rows[place];
    let width = sample.names(row).len();
    if is_comment(&row.cells) {
        return !(sample.filled_width..=sample.width).contains(&width);
    }
    let is_remark = stands_apart(sample, place) && row.cells.len().abs_diff(sample.width) > 1;
    is_remark || 2 * width <= sample.filled_width && CellKind::of(&row.cells[0]) != CellKind::Number
}

/// Whether an empty line follows a row.
fn stands_apart(sample: &FirstRows<'_>, place: usize) -> bool {
    sample.rows.get(place + 1).is_some_and(|next| next.line > sample.rows[place].line + 1)
}

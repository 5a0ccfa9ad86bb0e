//! The row of totals that ends many a spreadsheet.

use crate::cells::Cell;
use crate::spelling::name;
use crate::{Column, Note, Table};

/// Removes the last row if it calls itself a total, and some column's numbers bear that out.
pub(super) fn remove(table: &mut Table) {
    let last = table.len() - 1;
    let says_total = |column: &Column| {
        let Cell::Word(word) = column.cells.get(last) else { return false };
        name::words(word).iter().any(|word| matches!(word.as_str(), "total" | "totals" | "sum"))
    };
    let adds_up = |column: &Column| {
        let number = |row| column.number(row).ok().flatten();
        let sum: f64 = (0..last).filter_map(number).sum();
        // A spreadsheet adds the figures before it rounds them.
        number(last).is_some_and(|total| (total - sum).abs() < 1e-3 * sum.abs())
    };
    if last > 1 && table.columns.iter().any(says_total) && table.columns.iter().any(adds_up) {
        table.columns.iter_mut().for_each(|column| column.cells.pop());
        table.notes.extend(table.lines.pop().map(|line| Note::Totals { line }));
    }
}

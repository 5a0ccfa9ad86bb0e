//! The row of totals that ends many a spreadsheet.

use crate::cells::Cell;
use crate::spelling::name;
use crate::{Column, Note, Table};

/// Removes the last row if it calls itself a total, and some column's numbers bear that out. Any
/// footnotes below it, which fill only the first column, go with it.
pub(super) fn remove(table: &mut Table) {
    let is_full =
        |&row: &usize| table.columns[1..].iter().any(|column| column.cells.get(row) != Cell::Empty);
    let last = (0..table.len()).rfind(is_full).unwrap_or(table.len() - 1);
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
        table.columns.iter_mut().for_each(|column| column.cells.truncate(last));
        table.notes.push(Note::Totals { line: table.lines[last] });
        table.lines.truncate(last);
    }
}

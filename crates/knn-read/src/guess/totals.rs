//! The row of totals that ends many a spreadsheet.

use crate::cells::CellValue;
use crate::spelling::name;
use crate::values::Numbers;
use crate::{Column, Note, Table};

const TOTAL: &str = "total totals totale totaal totalt totaux sum summe summa somme suma soma gesamt insgesamt razem итого 合計 合计";

/// Removes the last row if it calls itself a total, and some column's numbers bear that out. Any
/// footnotes below it, which fill only the first column or are short rows, go with it.
pub(crate) fn remove(table: &mut Table) {
    let is_full = |&row: &usize| {
        table.columns[1..].iter().any(|column| column.cells.get(row) != CellValue::Empty)
    };
    let last = (0..table.len()).rfind(is_full).unwrap_or(table.len() - 1);
    let says_total = |column: &Column| {
        let CellValue::Word(word) = column.cells.get(last) else { return false };
        name::words(word).iter().any(|word| TOTAL.split(' ').any(|total| total == word))
    };
    let adds_up = |column: &Column| {
        let numbers = Numbers::of(column);
        let number = |row| numbers.get(row).ok().flatten();
        let sum: f64 = (0..last).filter_map(number).sum();
        // A spreadsheet adds the figures before it rounds them.
        number(last).is_some_and(|total| (total - sum).abs() < 1e-3 * sum.abs())
    };
    if !table.options.no_totals
        && last > 1
        && table.columns.iter().any(says_total)
        && table.columns.iter().any(adds_up)
    {
        table.notes.push(Note::Totals { line: table.lines[last] });
        // Empty rows above the totals are now at the end.
        let is_row = |&row: &usize| {
            table.columns.iter().any(|column| column.cells.get(row) != CellValue::Empty)
                || table.is_flawed(row)
        };
        let rows = (0..last).rfind(is_row).map_or(0, |row| row + 1);
        table.columns.iter_mut().for_each(|column| column.cells.truncate(rows));
        table.lines.truncate(rows);
        table.flaws.retain(|&(row, _)| row < rows);
    }
}

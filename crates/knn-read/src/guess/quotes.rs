//! Detects quotes that were not meant to enclose a cell.

use crate::Separator;
use crate::spelling::CellKind;

pub(crate) fn has_escape(text: &str) -> bool {
    text.contains("\\\"")
}

/// Whether each line of `text`, which quotes have joined into one row, looks like a row of `width`
/// cells by itself.
pub(crate) fn joins_rows(text: &str, separator: Separator, width: usize) -> bool {
    let kinds = |line: &str| -> Vec<_> {
        let cells = line.split(char::from(separator.byte()));
        let cells = cells.filter(|cell| !separator.comes_in_runs() || !cell.is_empty());
        cells.map(|cell| CellKind::of(cell.trim_matches([' ', '"']))).collect()
    };
    let lines = text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
    // A separator may end every row.
    let fits =
        |row: &Vec<CellKind>| row.len() == width || row.get(width..) == Some(&[CellKind::Gap]);
    let rows: Option<Vec<_>> = lines.map(|line| Some(kinds(line)).filter(fits)).collect();
    let Some([first, .., last]) = rows.as_deref() else { return false };
    // The second line of a quoted remark may have the right number of commas by chance, but seldom
    // has numbers in the same columns as the first.
    first.iter().zip(last).any(|pair| pair == (&CellKind::Number, &CellKind::Number))
        || !first.contains(&CellKind::Number) && !last.contains(&CellKind::Number)
}

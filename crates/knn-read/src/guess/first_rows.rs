//! A file's first rows. Their second half, which is below any title, shows what the data look like.

use crate::spelling::CellKind;
use crate::text::split::{SampleRow, usual_width};

/// Rows that vote on what a column holds: enough to outnumber stray words.
const VOTING_ROWS: usize = 25;

pub(crate) struct FirstRows<'a> {
    pub(crate) rows: &'a [SampleRow<'a>],
    /// The most common number of cells in a row.
    pub(crate) width: usize,
    /// `width`, less the cells at the end that most rows leave empty.
    pub(crate) filled_width: usize,
    /// For each column, `Number` or `Date` if that is what it mostly holds.
    kinds: Vec<Option<CellKind>>,
}

/// Counts of a row's non-empty cells in the columns of numbers or dates, by what they hold.
#[derive(Clone, Copy, Default)]
pub(crate) struct CellCounts {
    pub(crate) values: usize,
    pub(crate) gaps: usize,
    pub(crate) words: usize,
}

impl<'a> FirstRows<'a> {
    /// `rows` is not empty.
    pub(crate) fn new(rows: &'a [SampleRow<'a>]) -> Self {
        let width = usual_width(rows);
        let later = &rows[rows.len() / 2..];
        let mut filled: Vec<_> = later.iter().map(SampleRow::filled_width).collect();
        let filled_width = width.min(*filled.select_nth_unstable(later.len() / 2).1);
        let kinds = (0..width).map(|place| usual_kind(later, place)).collect();
        Self { rows, width, filled_width, kinds }
    }

    pub(crate) fn count_cells(&self, row: &SampleRow<'_>) -> CellCounts {
        let mut counts = CellCounts::default();
        for (cell, usual) in row.cells.iter().zip(&self.kinds) {
            match usual.filter(|_| !cell.is_empty()).map(|usual| (usual, CellKind::of(cell))) {
                None => {}
                Some((_, CellKind::Gap)) => counts.gaps += 1,
                Some((usual, found)) if usual == found => counts.values += 1,
                Some(_) => counts.words += 1,
            }
        }
        counts
    }

    /// A row's cells as names: without the `#` that NumPy puts first, or empty ones at the end.
    pub(crate) fn names(&self, row: &SampleRow<'_>) -> Vec<String> {
        let mut cells = &row.cells[..row.filled_width()];
        if cells.len() > self.width && cells[0] == "#" {
            cells = &cells[1..];
        }
        cells.iter().map(|cell| cell.trim_start_matches("# ").to_owned()).collect()
    }
}

fn usual_kind(rows: &[SampleRow<'_>], place: usize) -> Option<CellKind> {
    let kinds = rows.iter().filter_map(|row| row.cells.get(place)).map(|cell| CellKind::of(cell));
    let votes: Vec<_> = kinds.filter(|&kind| kind != CellKind::Gap).take(VOTING_ROWS).collect();
    let wins =
        |kind: &CellKind| 2 * votes.iter().filter(|&vote| vote == kind).count() > votes.len();
    [CellKind::Number, CellKind::Date].into_iter().find(wins)
}

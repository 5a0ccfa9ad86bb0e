//! A file's first rows, and what the later of them show of the data.

use crate::spelling::Shape;
use crate::text::split::{Row, usual_width};

/// Rows that vote on what a column holds: enough to outnumber stray words.
const VOTING_ROWS: usize = 25;

pub(crate) struct Sample<'a> {
    pub(crate) rows: &'a [Row<'a>],
    /// The cells in most rows.
    pub(crate) width: usize,
    /// The same, less the cells at the end that most rows leave empty.
    pub(crate) filled_width: usize,
    /// For each column, `Number` or `Date` if that is what it mostly holds.
    shapes: Vec<Option<Shape>>,
}

/// A row's cells in the columns that hold numbers or dates, less the empty ones.
#[derive(Clone, Copy, Default)]
pub(crate) struct CellCounts {
    pub(crate) values: usize,
    pub(crate) gaps: usize,
    pub(crate) words: usize,
}

impl<'a> Sample<'a> {
    /// `rows` is not empty.
    pub(crate) fn new(rows: &'a [Row<'a>]) -> Self {
        let width = usual_width(rows);
        let later = &rows[rows.len() / 2..];
        let mut filled: Vec<_> = later.iter().map(Row::filled_width).collect();
        let filled_width = width.min(*filled.select_nth_unstable(later.len() / 2).1);
        let shapes = (0..width).map(|place| usual_shape(later, place)).collect();
        Self { rows, width, filled_width, shapes }
    }

    pub(crate) fn count_cells(&self, row: &Row<'_>) -> CellCounts {
        let mut counts = CellCounts::default();
        for (cell, usual) in row.cells.iter().zip(&self.shapes) {
            match usual.filter(|_| !cell.is_empty()).map(|usual| (usual, Shape::of(cell))) {
                None => {}
                Some((_, Shape::Gap)) => counts.gaps += 1,
                Some((usual, found)) if usual == found => counts.values += 1,
                Some(_) => counts.words += 1,
            }
        }
        counts
    }

    /// A row's cells as names: without the `#` that NumPy puts first, or empty ones at the end.
    pub(crate) fn names(&self, row: &Row<'_>) -> Vec<String> {
        let mut cells = &row.cells[..row.filled_width()];
        if cells.len() > self.width && cells[0] == "#" {
            cells = &cells[1..];
        }
        cells.iter().map(|cell| cell.trim_start_matches("# ").to_owned()).collect()
    }
}

fn usual_shape(rows: &[Row<'_>], place: usize) -> Option<Shape> {
    let shapes = rows.iter().filter_map(|row| row.cells.get(place)).map(|cell| Shape::of(cell));
    let votes: Vec<_> = shapes.filter(|&shape| shape != Shape::Gap).take(VOTING_ROWS).collect();
    let wins = |shape: &Shape| 2 * votes.iter().filter(|&vote| vote == shape).count() > votes.len();
    [Shape::Number, Shape::Date].into_iter().find(wins)
}

//! What each format gives the reader.

use serde::{Deserialize, Serialize};

use crate::cells::Cells;
use crate::spelling::number::Marks;
use crate::{Decimal, Note, Result, Separator};

/// Cells in a batch from a binary format: 4 MiB, enough work for every core.
pub(super) const BATCH_CELLS: usize = 1 << 19;

/// Fewer cells are moved sooner than a thread wakes.
pub(super) const TASK_CELLS: usize = 1 << 15;

pub(super) trait Source {
    /// The next rows, in as many pieces as were parsed at once. None are left at the end.
    fn next_pieces(&mut self) -> Result<Vec<Piece>>;

    /// All its rows, by a header that may be wrong.
    fn claimed_rows(&self) -> Option<usize> {
        None
    }

    /// Stops turning a column's text into numbers.
    fn keep_verbatim(&mut self, _column: usize) {}
}

/// Consecutive rows.
pub(super) struct Piece {
    pub(super) columns: Vec<Cells>,
    pub(super) lines: Vec<u64>,
}

/// What is known of a table before its rows are read.
pub(super) struct Heading {
    /// Each column's name, which may be empty or a repeat, and its number marks.
    pub(super) columns: Vec<(String, Marks)>,
    pub(super) style: Style,
    pub(super) notes: Vec<Note>,
}

/// The habits of whatever wrote a file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Style {
    pub(crate) has_header: bool,
    pub(crate) separator: Option<Separator>,
    pub(crate) decimal: Option<Decimal>,
}

impl Heading {
    /// The heading of a format that stores numbers as numbers.
    pub(super) fn binary(names: Vec<String>, has_header: bool, decimal: Option<Decimal>) -> Self {
        let marks = decimal.unwrap_or(Decimal::Point).into();
        Self {
            columns: names.into_iter().map(|name| (name, marks)).collect(),
            style: Style { has_header, separator: None, decimal },
            notes: Vec::new(),
        }
    }
}

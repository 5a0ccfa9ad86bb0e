//! Why a row, or one of its cells, could not be read.

/// What reading found wrong with a row. The cells that it affects are stored as empty.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Flaw {
    Width {
        expected: usize,
        found: usize,
    },
    /// The whole row is malformed, for this reason.
    Row(&'static str),
    /// Only the cell in the column at this position is malformed, for this reason.
    Cell(usize, &'static str),
}

//! Why a row, or one of its cells, could not be read.

/// What is wrong with a row, as far as reading can tell. The cells that it spoils are empty.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Flaw {
    Width {
        expected: usize,
        found: usize,
    },
    /// The row is malformed in this way.
    Row(&'static str),
    /// So is just its cell in the column at this place.
    Cell(usize, &'static str),
}

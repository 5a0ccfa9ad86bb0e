//! Tells gaps, numbers, dates and words apart.

use super::{amount, date, gap};

/// What a cell's text looks like, by any convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    Gap,
    Number,
    Date,
    Word,
}

impl CellKind {
    pub fn of(text: &str) -> Self {
        if gap::among_values(text) {
            Self::Gap
        } else if amount::is_number(text) {
            Self::Number
        } else if date::is_date(text) {
            Self::Date
        } else {
            Self::Word
        }
    }
}

//! Overrides for each guess made in encoding.

/// What to make of each column, given by name or by number from 1. The default guesses everything.
///
/// If a column is named in more than one field, the first of those fields applies, in the order
/// below.
#[derive(Clone, Debug, Default)]
pub struct EncodeOptions {
    /// The column to predict, which is never a feature.
    pub target: Option<String>,
    /// The column that names each row, which is never a feature.
    pub id: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to keep as categories.
    pub categories: Vec<String>,
    /// Columns to keep as dates.
    pub dates: Vec<String>,
    /// Columns to keep as numbers.
    pub numbers: Vec<String>,
    /// If there are any, the only columns that may be features. None of them is taken for an id.
    pub features: Vec<String>,
    /// Of the other columns, keep only those that hold numbers. One that counts the rows is kept
    /// too, unless the file or its name says that it is an index.
    pub numbers_only: bool,
}

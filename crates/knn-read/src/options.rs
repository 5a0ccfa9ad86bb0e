//! Overrides for each guess made in reading.

use foldhash::HashSet;

use crate::style::Style;
use crate::{DateOrder, Decimal, Quotes, Separator, limits};

/// How to read a file. The default guesses everything.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// What stands between cells of text.
    pub separator: Option<Separator>,
    /// How cells are quoted.
    pub quotes: Option<Quotes>,
    /// How to read `1.234` and `1,234`.
    pub decimal: Option<Decimal>,
    /// How to read `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// Whether the table's first row names the columns.
    pub header: Option<bool>,
    /// The number of lines above the table.
    pub skip: Option<u64>,
    /// Whether the row below the header is data, though it seems to give units.
    pub no_units: bool,
    /// Whether the last row is data, though it seems to give totals.
    pub no_totals: bool,
    /// Whether a row is data, though it seems to be a comment.
    pub no_comments: bool,
    /// What becomes of rows that cannot be read or have a bad cell.
    pub bad_rows: BadRows,
    /// Whether a short row ends in gaps. Otherwise it is an error.
    pub ragged: bool,
    /// The encoding of text, by a label that browsers know, such as `windows-1252`.
    pub encoding: Option<String>,
    /// A workbook's sheet, by name or by number from 1.
    pub sheet: Option<String>,
    /// More values that mark a gap, such as `-999` or `unknown`.
    pub missing: Vec<String>,
    /// Columns whose cells keep their spelling, so that the id `1.10` is not shown as `1.1`. In
    /// them `NA` is no gap, and a query's word must have its category's case.
    pub verbatim: Vec<String>,
    /// Set by [`Table::read_options`](crate::Table::read_options), and by `Encoder::read_options`
    /// in `knn-table`.
    pub precedent: Option<Precedent>,
}

/// What becomes of a row that cannot be read, or that has a bad cell in a column that is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BadRows {
    /// Rows that cannot be read are an error at once, and bad cells when their column is used.
    #[default]
    Refuse,
    /// Both are one error when the columns are used. Until then, a row that cannot be read is empty.
    RefuseOnUse,
    /// Targets, models and indexes leave them out, with a note.
    Skip,
}

/// How the training file was written, which settles what a file of a few rows cannot show.
#[derive(Clone, Debug)]
pub struct Precedent {
    pub(crate) names: Vec<String>,
    /// The names of the columns that are features.
    pub(crate) features: Vec<String>,
    pub(crate) style: Style,
    pub(crate) encoding: Option<String>,
    /// Some of the training file's non-ASCII words, which help to detect the code page of the
    /// queries.
    pub(crate) words: Vec<String>,
}

impl Precedent {
    #[doc(hidden)]
    pub fn new<'a>(
        names: Vec<String>,
        features: Vec<String>,
        style: Style,
        encoding: Option<String>,
        words: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut seen = HashSet::default();
        let words = words.filter(|word| !word.is_ascii() && seen.insert(*word));
        let mut words: Vec<_> = words.take(limits::CATEGORIES).map(str::to_owned).collect();
        words.extend(names.iter().filter(|name| !name.is_ascii()).cloned());
        Self { names, features, style, encoding, words }
    }
}

//! Overrides for each guess made in reading.

use super::Style;
use crate::{DateOrder, Decimal, Separator};

/// How to read a file. The default guesses everything.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// What stands between cells of text.
    pub separator: Option<Separator>,
    /// How to read `1.234` and `1,234`.
    pub decimal: Option<Decimal>,
    /// How to read `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// Whether the table's first row names the columns.
    pub header: Option<bool>,
    /// The number of lines above the table.
    pub skip: Option<u64>,
    /// Whether a short row ends in gaps. Otherwise it is an error.
    pub ragged: bool,
    /// The encoding of text, by a label that browsers know, such as `windows-1252`.
    pub encoding: Option<String>,
    /// A workbook's sheet, by name or by number from 1.
    pub sheet: Option<String>,
    /// More values that mark a gap, such as `-999` or `unknown`.
    pub missing: Vec<String>,
    /// Columns whose cells keep their spelling, so that the id `1.10` is not shown as `1.1`.
    pub verbatim: Vec<String>,
    /// Set by [`Encoder::read_options`](crate::Encoder::read_options).
    pub precedent: Option<Precedent>,
}

/// How the training file was written, which settles what a file of a few rows cannot show.
#[derive(Clone, Debug)]
pub struct Precedent {
    pub(crate) names: Vec<String>,
    pub(crate) style: Style,
}

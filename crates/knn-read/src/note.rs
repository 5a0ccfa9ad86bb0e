//! What was guessed, filled or left out, for the user to check.

use std::fmt::{self, Display};

use crate::Column;
use crate::escape::{counted, listed, quoted};
use crate::spelling::date;

/// Something that a user should know. It displays as one line that is safe for a terminal.
///
/// `knn-table` shares this type, so some variants arise only in encoding a table or fitting a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Note {
    /// A workbook has several sheets, and this one was read.
    Sheet { name: String },
    /// Text above `line` is no part of the table.
    Title { line: u64 },
    /// The first row is data.
    NoHeader,
    /// The row on `line` names the columns, though it holds only numbers.
    NumbersAsHeader { line: u64 },
    /// The text is not UTF-8, and was read in the encoding of this `name`.
    Encoding { name: String },
    /// Some bytes are not allowed in the encoding, and became `�`.
    Undecodable,
    /// The comment on `line` was skipped, as were any later ones.
    Comment { line: u64 },
    /// A quoted cell that starts on `line` spans several lines, as later ones may.
    LineBreakInQuotes { line: u64 },
    /// Some `rows`, from `line` on, cannot be read or have a bad cell, and were skipped.
    BadRows { rows: usize, line: u64 },
    /// A row of LIBSVM on `line` has a feature that no training row had, which was left out.
    NewFeature { line: u64 },
    /// The `value` on `line` was taken to have this `meaning`, as was any like it.
    ReadAs { column: String, value: String, line: u64, meaning: String, remedy: &'static str },
    /// A column counts the rows, but is a coordinate because it may be the axis of a grid.
    Counts { column: String },
    /// Some `rows` have a gap in the column, so they have no place in a search or a clustering.
    Incomplete { column: String, rows: usize },
    /// The row on `line` gives units, and was skipped.
    Units { line: u64 },
    /// The row on `line` adds up the others, and was skipped.
    Totals { line: u64 },
    /// A column holds lists other than equally long ones of numbers, and was skipped.
    Lists { column: String },
    /// A feature of numbers, whose `gaps` in training took the median, `fill`.
    Numbers { column: String, gaps: usize, fill: f64 },
    /// A feature of dates, whose `gaps` in training took the median, `fill`, in days since 1970.
    Dates { column: String, gaps: usize, fill: f64 },
    /// A feature of categories, whose `gaps` in training took the commonest, `fill`. That is
    /// empty where gaps are commonest, and so a category themselves.
    Categories { column: String, categories: Vec<String>, gaps: usize, fill: String },
    /// Two categories or classes differ only in case or punctuation, and were kept apart.
    Lookalikes { column: String, first: String, second: String },
    /// A column is not a feature.
    LeftOut { column: String, reason: Reason },
    /// Some `rows` have no target.
    NoTarget { column: String, rows: usize },
    /// The rows that were scored have `classes` that no training row has.
    NewClasses { column: String, classes: Vec<String> },
    /// The scalings and metrics were compared on a seeded sample of so many `rows`.
    ComparedOnSample { rows: usize },
    /// Columns were matched by position, because one of the two tables has no header.
    MatchedByPosition,
    /// Some `rows` had a gap filled.
    Filled { column: String, rows: usize },
    /// Some `rows` hold a category that training did not, the first being `value` on `line`.
    Unseen { column: String, rows: usize, value: String, line: u64 },
    /// Some `rows` lie far outside the training range, the first being `value` on `line`.
    FarOutside { column: String, rows: usize, value: String, line: u64 },
}

/// Why a column is not a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Reason {
    /// It is the target.
    Target,
    /// It was named as the id.
    Id,
    /// It was named as one to ignore.
    Ignored,
    /// It has no values in the training rows.
    Empty,
    /// It numbers the rows.
    RowNumbers,
    /// It is named like an identifier, and its values seldom repeat.
    Identifiers,
    /// It is text that seldom repeats, or has too many values for categories.
    FreeText,
    /// Only numbers were asked for.
    NotNumbers,
    /// The file marks it as its index or its row names.
    Index,
}

impl Note {
    /// Adds the notes of one more batch to `notes`, so that each is said once, with its total.
    pub fn merge(notes: &mut Vec<Self>, batch: impl IntoIterator<Item = Self>) {
        for note in batch {
            if !notes.iter_mut().any(|earlier| earlier.absorb(&note)) {
                notes.push(note);
            }
        }
    }

    #[doc(hidden)]
    pub fn read_as(
        column: &Column,
        value: &str,
        line: u64,
        meaning: impl Display,
        remedy: &'static str,
    ) -> Self {
        let (column, value, meaning) = (column.name.clone(), value.into(), meaning.to_string());
        Self::ReadAs { column, value, line, meaning, remedy }
    }

    fn absorb(&mut self, later: &Self) -> bool {
        use Note::*;
        match (self, later) {
            (Filled { column, rows }, Filled { column: other, rows: more })
            | (Incomplete { column, rows }, Incomplete { column: other, rows: more })
            | (Unseen { column, rows, .. }, Unseen { column: other, rows: more, .. })
            | (FarOutside { column, rows, .. }, FarOutside { column: other, rows: more, .. }) => {
                *rows += if column == other { *more } else { 0 };
                column == other
            }
            (BadRows { rows, .. }, BadRows { rows: more, .. }) => {
                *rows += more;
                true
            }
            (ReadAs { column, remedy, .. }, ReadAs { column: other, remedy: same, .. }) => {
                column == other && remedy == same
            }
            (Comment { .. }, Comment { .. })
            | (LineBreakInQuotes { .. }, LineBreakInQuotes { .. })
            | (NewFeature { .. }, NewFeature { .. }) => true,
            (earlier, later) => earlier == later,
        }
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let filled = |gaps: usize, fill: String| match gaps {
            0 => String::new(),
            _ => format!("; {} filled with {fill}", counted(gaps, "gap")),
        };
        let example = |value, line| format!("such as {} on line {line}", quoted(value));
        let (column, text) = match self {
            Self::Sheet { name } => {
                return write!(f, "read the sheet {} (--sheet picks another)", quoted(name));
            }
            Self::Encoding { name } => {
                return write!(f, "read the text as {name} (--encoding overrides)");
            }
            Self::Undecodable => {
                return write!(f, "bytes that are not in the encoding became � (check --encoding)");
            }
            Self::Title { line } => {
                return write!(f, "skipped the title above line {line} (--skip overrides)");
            }
            Self::NoHeader => {
                return write!(f, "no header: the first row is data (--header overrides)");
            }
            Self::NumbersAsHeader { line } => {
                return write!(
                    f,
                    "took the numbers on line {line} for names (--no-header overrides)"
                );
            }
            Self::Units { line } => {
                return write!(f, "skipped the units on line {line} (--no-units overrides)");
            }
            Self::Totals { line } => {
                return write!(f, "skipped the totals on line {line} (--no-totals overrides)");
            }
            Self::Comment { line } => {
                return write!(
                    f,
                    "skipped comments, the first on line {line} (--no-comments overrides)"
                );
            }
            Self::LineBreakInQuotes { line } => {
                return write!(
                    f,
                    "quotes join lines, first on line {line} (--quotes none overrides)"
                );
            }
            Self::BadRows { rows, line } => {
                return write!(f, "skipped {}, from line {line}", counted(*rows, "bad row"));
            }
            Self::NewFeature { line } => {
                return write!(f, "left out features that training lacked, first on line {line}");
            }
            Self::MatchedByPosition => {
                return write!(f, "matched the columns by position, for want of names");
            }
            Self::ComparedOnSample { rows } => {
                return write!(f, "compared scalings and metrics on a sample of {rows} rows");
            }
            Self::NewClasses { column, classes } => {
                (column, format!("never in training, and so never predicted: {}", listed(classes)))
            }
            Self::Lists { column } => {
                (column, "skipped, as its lists are not of numbers or not of one length".to_owned())
            }
            Self::ReadAs { column, value, line, meaning, remedy } => {
                let value = quoted(value);
                (
                    column,
                    format!("read {value} on line {line} as {meaning}, and any like it ({remedy})"),
                )
            }
            Self::Counts { column } => {
                (column, "counts the rows, but is a coordinate (--ignore leaves it out)".to_owned())
            }
            Self::Incomplete { column, rows } => {
                let rows = counted(*rows, "row");
                (
                    column,
                    format!("left out {rows} with a gap (--ignore leaves out the column instead)"),
                )
            }
            Self::Numbers { column, gaps, fill } => {
                let doubt = ", though named like an id (--id or --ignore leaves it out)";
                let doubt = if crate::spelling::name::is_id(column) { doubt } else { "" };
                (column, format!("numbers{doubt}{}", filled(*gaps, fill.to_string())))
            }
            Self::Dates { column, gaps, fill } => {
                (column, format!("dates{}", filled(*gaps, date::spell(*fill))))
            }
            Self::Categories { column, categories, gaps, fill } => (
                column,
                format!("categories {}{}", listed(categories), filled(*gaps, quoted(fill))),
            ),
            Self::Lookalikes { column, first, second } => (
                column,
                format!("{} and {} look alike, but are kept apart", quoted(first), quoted(second)),
            ),
            Self::LeftOut { column, reason } => (column, reason.to_string()),
            Self::NoTarget { column, rows } => {
                (column, format!("left out {} with no target", counted(*rows, "row")))
            }
            Self::Filled { column, rows } => {
                (column, format!("{} filled from the training rows", counted(*rows, "gap")))
            }
            Self::Unseen { column, rows, value, line } => {
                let (rows, example) = (counted(*rows, "row"), example(value, line));
                (column, format!("{rows} with a category not seen in training, {example}"))
            }
            Self::FarOutside { column, rows, value, line } => {
                let (rows, example) = (counted(*rows, "row"), example(value, line));
                (
                    column,
                    format!("{rows} far outside the training range, {example}: check the units"),
                )
            }
        };
        write!(f, "{}: {text}", quoted(column))
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Target => "the target",
            Self::Id => "the id",
            Self::Ignored => "ignored",
            Self::Empty => "left out, as it has no values",
            Self::RowNumbers => "left out, as it only numbers the rows (--numbers keeps it)",
            Self::Identifiers => "left out, as it holds identifiers (--numbers keeps it)",
            Self::FreeText => "left out, as free text or identifiers (--categories keeps it)",
            Self::NotNumbers => {
                "left out, as it does not hold numbers (--categories or --dates keeps it)"
            }
            Self::Index => {
                "left out, as the file's index (--numbers, --dates or --categories keeps it)"
            }
        })
    }
}

//! What went wrong, and where.

use std::fmt::{self, Display};

use crate::escape::{counted, listed, quoted, terminal_safe};
use crate::limits;

/// A result whose error is, by default, [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A [`Problem`] and its place. It displays as one line that is safe for a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file's name.
    pub file: String,
    /// The line of text, or the row of a sheet or an array, from 1.
    pub line: Option<u64>,
    /// The column's name.
    pub column: Option<String>,
    /// What is wrong there.
    #[source]
    pub problem: Box<Problem>,
    /// If this is about a bad row, the number of bad rows in all. Otherwise it is 0.
    pub bad_rows: usize,
    /// The locations of the next few bad rows.
    pub(crate) others: Vec<String>,
}

/// An error lists this many further bad rows. More would not fit on one line.
const OTHER_BAD_ROWS_SHOWN: usize = 3;

/// Why a table was refused. Each remedy names an option as the `knn` command spells it, which is
/// the name of a field in [`ReadOptions`](crate::ReadOptions) or
/// `EncodeOptions`.
///
/// `knn-table` shares this type, so some variants arise only in encoding a table or fitting a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Problem {
    #[error("{0}")]
    Io(#[from] std::io::Error),

    #[error("not a readable {format} file ({cause}): save it again, or as CSV")]
    Unreadable { format: &'static str, cause: String },

    #[error("this build cannot read Parquet: turn on the `parquet` feature, or save it as CSV")]
    ParquetDisabled,

    #[error(
        "not text, a workbook, Parquet or .npy: save it as one of those, \
         or for UTF-16 with no byte-order mark pass --encoding utf-16le"
    )]
    UnknownFormat,

    #[error("this is {what}, which is not read: {remedy}")]
    Unsupported { what: &'static str, remedy: &'static str },

    #[error("it holds {0}, which is not read: pass --ignore for it")]
    UnreadableColumn(&'static str),

    #[error("{option} is {}, but must be {requirement}", quoted(value))]
    InvalidOption { option: &'static str, value: String, requirement: &'static str },

    #[error("there is no sheet {}: pass --sheet with one of {}", quoted(name), listed(sheets))]
    NoSuchSheet { name: String, sheets: Vec<String> },

    #[error("there are no rows of data")]
    NoRows,

    #[error("this row could be column names or data: pass --header or --no-header")]
    AmbiguousHeader,

    #[error(
        "{} could have a decimal mark or a thousands mark: pass --decimal point or --decimal \
         comma",
        quoted(.0)
    )]
    AmbiguousNumber(String),

    #[error(
        "{} could have the day or the month first: pass --date-order dmy or --date-order mdy",
        quoted(.0)
    )]
    AmbiguousDate(String),

    #[error(
        "{} has another decimal mark than the rest of its column: correct it, or check --decimal",
        quoted(.0)
    )]
    OtherDecimal(String),

    #[error(
        "{} is not in the column's currency or unit, which is {}: convert it, \
         or train with the column in --categories or --ignore",
        quoted(value),
        if unit.is_empty() { "none".into() } else { quoted(unit) }
    )]
    OtherUnit { value: String, unit: String },

    #[error(
        "a quote opens in this row and never closes: close it, \
         or pass --quotes none if quotes are text"
    )]
    UnclosedQuote,

    #[error(
        "a quote in this row joins {0} lines that seem to be rows: pass --quotes none if quotes \
         are text, or --quotes double if one cell does span those lines"
    )]
    StrayQuote(u64),

    #[error(
        "a quote is escaped by a backslash, as Spark writes it: pass --quotes backslash, \
         or --quotes double if the backslash is text"
    )]
    EscapedQuote,

    #[error("{0}")]
    Malformed(&'static str),

    #[error(
        "{} where the table has {expected}: correct the row, \
         or pass --ragged if short rows end in gaps",
        counted(*found, "cell")
    )]
    ShortRow { expected: usize, found: usize },

    #[error(
        "{found} cells where the table has {expected}: put quotes around text that holds the \
         separator, or pass --separator or --skip"
    )]
    LongRow { expected: usize, found: usize },

    #[error(
        "more than the limit of {} columns: check that each row is on its own line",
        limits::COLUMNS
    )]
    TooManyColumns,

    #[error(
        "most lines have far fewer cells than the table's {0} columns: check --separator and --skip"
    )]
    ManyShortRows(usize),

    #[error("the index {0} is over the limit of {limit} columns", limit = limits::COLUMNS)]
    IndexTooHigh(usize),

    #[error(
        "a cell is over the limit of {} MiB: shorten it, or close its quote",
        limits::CELL_BYTES >> 20
    )]
    CellTooLong,

    #[error(
        "a row is over the limit of {} MiB: check that this is a table",
        limits::ROW_BYTES >> 20
    )]
    RowTooLong,

    #[error(
        "it has more than the limit of {limit} categories: pass --ignore for it",
        limit = limits::CATEGORIES
    )]
    TooManyCategories,

    #[error(
        "it has more than the limit of {limit} classes: check --target and --task",
        limit = limits::CLASSES
    )]
    TooManyClasses,

    #[error(
        "{rows} rows of {features} features are too many to hold: --ignore some columns, \
         such as any with many categories"
    )]
    TooManyFeatures { rows: usize, features: usize },

    #[error("there is not enough memory for more than its first {rows} rows")]
    OutOfMemory { rows: usize },

    #[error("there is not enough memory for its {rows} rows of {columns} columns, zeros included")]
    TooLargeAsDense { rows: usize, columns: usize },

    #[error("there is no column {}: the columns are {}", quoted(name), listed(columns))]
    NoSuchColumn { name: String, columns: Vec<String> },

    #[error("{} could mean any of {}: spell it exactly", quoted(name), listed(columns))]
    AmbiguousColumn { name: String, columns: Vec<String> },

    #[error(
        "{} where training had {expected}, and no names to match them by: \
         give the same columns in the same order, with or without the target",
        counted(*found, "column")
    )]
    WrongColumns { expected: usize, found: usize },

    #[error("there is no row {row} in a table of {}", counted(*rows, "row"))]
    NoSuchRow { row: usize, rows: usize },

    #[error(
        "{} is not a number: correct it, pass it to --missing if it marks a gap, \
         or train with the column in --categories or --ignore",
        quoted(.0)
    )]
    NotANumber(String),

    #[error(
        "{} is not a date like the others: correct it, pass it to --missing if it marks a gap, \
         or check --date-order",
        quoted(.0)
    )]
    NotADate(String),

    #[error(
        "the target {} is not a number: correct it, pass it to --missing if it marks a gap, \
         or pass --task classify",
        quoted(.0)
    )]
    TargetNotANumber(String),

    #[error("there is no value, and this model learned nothing to fill gaps with: give one")]
    Gap,

    #[error("{} too few for k = {k}, which needs at least {}", match rows { 1 => "1 row to learn from is".into(), _ => format!("{rows} rows to learn from are") }, k.saturating_add(1))]
    TooFewRows { rows: usize, k: usize },

    #[error("there is no column {} to score against: to predict these rows, use predict", quoted(.0))]
    NothingToScore(String),

    #[error(
        "leave-one-out would score the very rows that made its choices: give a number for -k and \
         name a --scale, with no other option on auto, or use --folds"
    )]
    ChoiceInLeaveOneOut,

    #[error(
        "haversine needs just latitude and longitude, but the features are {}: name the two in --features",
        listed(.0)
    )]
    NotAPlace(Vec<String>),

    #[error("--x and --y must be two different columns, and neither the target {}", quoted(.0))]
    NotAPlane(String),

    #[error("an axis must hold numbers, not dates or text: pick another column")]
    NotAnAxis,

    #[error("R² needs at least 2 rows to score, and there is 1: hold out more")]
    OneValueToScore,

    #[error("{0} is no latitude: give degrees from -90 to 90, in the column before longitude")]
    Latitude(f64),

    #[error("{0:e} is too large to measure distances with: correct it, or use a larger unit")]
    TooLarge(f64),

    #[error(transparent)]
    Search(#[from] knn_core::Error),

    #[error("every row has a gap, and a search fills none: pass --ignore for the emptiest columns")]
    NoCompleteRows,

    #[error(
        "no column is left to learn from, as {} holds lists that are not of numbers or not of one \
         length",
        quoted(.0)
    )]
    OnlyLists(String),

    #[error("no row has a target: check --target")]
    NoTargets,

    #[error(
        "no column is left to learn from: name one in --numbers or --categories, or check \
         --separator"
    )]
    NoFeatures,
}

impl Error {
    /// Fails with the first of `errors`, if there is one, and adds the locations of the next few.
    /// `rows` is the number of bad rows in all.
    pub(crate) fn of_bad_rows(mut errors: impl Iterator<Item = Self>, rows: usize) -> Result<()> {
        let Some(first) = errors.next() else { return Ok(()) };
        let others = errors.take(OTHER_BAD_ROWS_SHOWN).map(|error| error.in_brief()).collect();
        Err(Self { bad_rows: rows, others, ..first })
    }

    /// Counts the bad rows of a `later` batch too.
    pub fn add_bad_rows(&mut self, later: Self) {
        self.bad_rows += later.bad_rows;
        self.others.push(later.in_brief());
        self.others.extend(later.others);
        self.others.truncate(OTHER_BAD_ROWS_SHOWN);
    }

    fn in_brief(&self) -> String {
        use Problem::*;
        let cell = match &*self.problem {
            NotANumber(text) | TargetNotANumber(text) | NotADate(text) | OtherDecimal(text) => text,
            AmbiguousNumber(text) | AmbiguousDate(text) | OtherUnit { value: text, .. } => text,
            _ => "",
        };
        let detail = match (&*self.problem, &self.column) {
            (ShortRow { found, .. } | LongRow { found, .. }, _) => counted(*found, "cell"),
            (_, Some(column)) if cell.is_empty() => format!("in {}", quoted(column)),
            (_, Some(column)) => format!("{} in {}", quoted(cell), quoted(column)),
            (_, None) => return format!("line {}", self.line.unwrap_or(0)),
        };
        format!("line {} ({detail})", self.line.unwrap_or(0))
    }

    #[doc(hidden)]
    pub fn in_file(self, file: &str) -> Self {
        Self { file: file.to_owned(), ..self }
    }

    #[doc(hidden)]
    pub fn in_column(self, column: &str) -> Self {
        Self { column: Some(column.to_owned()), ..self }
    }
}

impl Problem {
    #[doc(hidden)]
    pub fn on_line(self, line: u64) -> Error {
        Error { line: Some(line), ..self.into() }
    }

    pub(crate) fn option(option: &'static str, value: &str, requirement: &'static str) -> Self {
        Self::InvalidOption { option, value: value.to_owned(), requirement }
    }

    pub(crate) fn unreadable(format: &'static str, cause: impl Display) -> Self {
        Self::Unreadable { format, cause: terminal_safe(&cause.to_string()).into_owned() }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        let (file, line, column, bad_rows, others) = Default::default();
        Self { file, line, column, problem: Box::new(problem), bad_rows, others }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Problem::Io(error).into()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", terminal_safe(&self.file))?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        if let Some(column) = &self.column {
            write!(f, ", column {}", quoted(column))?;
        }
        write!(f, ": {}", self.problem)?;
        match self.bad_rows {
            0 => Ok(()),
            1 => write!(f, "; --skip-bad-rows leaves the row out"),
            rows => write!(
                f,
                "; {rows} rows are bad, the next on {}; --skip-bad-rows leaves them out",
                self.others.join(", ")
            ),
        }
    }
}

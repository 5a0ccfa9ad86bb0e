//! The error type that every layer shares.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use crate::FileFault;

/// A result whose error is, by default, [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why points, a query, a parameter or a file were refused. Rows and columns count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// There is nothing to index, fit or score.
    #[error("there are no points: at least 1 row is needed")]
    NoPoints,

    /// The points have no coordinates.
    #[error("the points have no columns: at least 1 is needed")]
    NoColumns,

    /// Row numbers are `u32`.
    #[error("{rows} rows are more than the {} that an index can hold", u32::MAX)]
    TooManyRows { rows: usize },

    /// A flat slice ends in the middle of a row.
    #[error("{values} values do not make whole rows of {columns} columns")]
    IncompleteRow { values: usize, columns: usize },

    /// Nested rows differ in length.
    #[error("row {row} has length {found}, but row 0 has length {expected}")]
    RaggedRows { row: usize, expected: usize, found: usize },

    /// A query is not as wide as the points, or the points do not suit the metric.
    #[error("expected {expected} columns, but found {found}")]
    WrongWidth { expected: usize, found: usize },

    /// Two inputs that go together differ in length.
    #[error("expected {expected} {what}, but found {found}")]
    WrongLength { what: &'static str, expected: usize, found: usize },

    /// A value is NaN or infinite.
    #[error("row {row}, column {column} is {value}: values must be finite")]
    NotFinite { row: usize, column: usize, value: f64 },

    /// A target is NaN or infinite.
    #[error("the target of row {row} is {value}: targets must be finite")]
    TargetNotFinite { row: usize, value: f64 },

    /// A value is so large that a distance could overflow.
    #[error(
        "row {row}, column {column} is {value:e}, so large that distances would overflow: \
         rescale the data"
    )]
    TooLarge { row: usize, column: usize, value: f64 },

    /// Every value is so small that squared differences would vanish.
    #[error(
        "the largest value is {largest:e}, so small that distances would underflow: \
         rescale the data"
    )]
    TooSmall { largest: f64 },

    /// A distance is too large for the `f32` that it would be reported in.
    #[error("a distance is {value:e}, too large for an f32: search in f64, or rescale the data")]
    DistanceTooLarge { value: f64 },

    /// A latitude lies beyond a pole.
    #[error(
        "row {row}, column 0 is {value}, but a latitude lies within ±{limit}: \
         check the units, and that latitude comes before longitude"
    )]
    Latitude { row: usize, value: f64, limit: &'static str },

    /// `k` is 0, or more than the number of points.
    #[error("k is {k}, but must be between 1 and the number of points, {points}")]
    InvalidK { k: usize, points: usize },

    /// `k` is too large where each query leaves one point out.
    #[error("k is {k}, but each point has only {others} others")]
    InvalidKAmongOthers { k: usize, others: usize },

    /// A parameter is out of range.
    #[error("{name} is {value}, but must be {requirement}")]
    InvalidParameter { name: &'static str, value: String, requirement: &'static str },

    /// This index could not give exact answers under this metric.
    #[error("a {index} cannot search exactly under this metric, because {reason}")]
    InexactPairing { index: &'static str, reason: &'static str },

    /// A metric returned something that is not a distance.
    #[error("the metric returned {value}: a distance must be finite and not negative")]
    InvalidDistance { value: f64 },

    /// A user's own metric failed.
    #[error("the metric failed: {0}")]
    Metric(#[source] Box<dyn std::error::Error + Send + Sync>),

    /// A file could not be saved or loaded.
    #[error("{}{fault}", path.as_ref().map(|path| format!("{}: ", path.display())).unwrap_or_default())]
    File {
        path: Option<PathBuf>,
        #[source]
        fault: FileFault,
    },

    /// The memory for an index, a model, a result or the work on one could not be had.
    #[error("not enough memory for {bytes} bytes")]
    OutOfMemory { bytes: u128 },

    /// Ctrl-C stopped the work, which happens only under Python.
    #[doc(hidden)]
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// An [`Error::InvalidParameter`].
    #[doc(hidden)]
    pub fn parameter(name: &'static str, value: impl Display, requirement: &'static str) -> Self {
        Self::InvalidParameter { name, value: value.to_string(), requirement }
    }

    /// The same error about a subset of the user's rows, which names the row that `original` gives.
    #[doc(hidden)]
    pub fn renumbered(mut self, original: impl FnOnce(usize) -> usize) -> Self {
        if let Self::NotFinite { row, .. }
        | Self::TooLarge { row, .. }
        | Self::Latitude { row, .. } = &mut self
        {
            *row = original(*row);
        }
        self
    }

    /// An [`Error::WrongWidth`], unless the two agree.
    #[doc(hidden)]
    #[inline]
    pub fn check_width(expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::WrongWidth { expected, found }) }
    }

    /// An [`Error::InvalidK`], unless there are `k` neighbours to find among `points`.
    #[doc(hidden)]
    #[inline]
    pub fn check_k(k: usize, points: usize) -> Result<()> {
        if (1..=points).contains(&k) { Ok(()) } else { Err(Self::InvalidK { k, points }) }
    }

    /// An [`Error::InvalidParameter`] if `radius` is negative or NaN.
    #[doc(hidden)]
    #[inline]
    pub fn check_radius(radius: f64) -> Result<()> {
        if radius >= 0.0 { Ok(()) } else { Err(Self::parameter("the radius", radius, "0 or more")) }
    }

    /// An [`Error::WrongLength`], unless the two agree.
    #[doc(hidden)]
    pub fn check_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::WrongLength { what, expected, found }) }
    }
}

impl From<FileFault> for Error {
    fn from(fault: FileFault) -> Self {
        Self::File { path: None, fault }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        FileFault::Io(error).into()
    }
}

#[doc(hidden)]
impl Error {
    /// A [`FileFault::Damaged`].
    pub fn damaged(fault: impl Display) -> Self {
        FileFault::Damaged { fault: fault.to_string() }.into()
    }

    /// A [`FileFault::Damaged`], unless `sound`.
    pub fn check_sound(sound: bool, fault: impl Display) -> Result<()> {
        if sound { Ok(()) } else { Err(Self::damaged(fault)) }
    }

    /// A [`FileFault::WrongKind`], unless the two agree.
    pub fn check_held(found: String, expected: String) -> Result<()> {
        if found == expected {
            Ok(())
        } else {
            Err(FileFault::WrongKind { found, expected }.into())
        }
    }

    /// Names the file that this is about.
    pub fn in_file(self, path: &Path) -> Self {
        match self {
            Self::File { fault, .. } => Self::File { path: Some(path.to_owned()), fault },
            other => other,
        }
    }
}

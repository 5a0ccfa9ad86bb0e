//! What a file says that it holds.

use std::fmt;

use knn_core::{FileFault, Result};
use serde::{Deserialize, Serialize};

/// The kinds of thing that a file can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Brute force or a tree.
    Index,
    /// A classifier by the k nearest.
    Classifier,
    /// A regressor by the k nearest.
    Regressor,
    /// A classifier by all within a radius.
    RadiusClassifier,
    /// A regressor by all within a radius.
    RadiusRegressor,
}

impl Kind {
    const NAMES: [(Self, &str); 5] = [
        (Self::Index, "index"),
        (Self::Classifier, "classifier"),
        (Self::Regressor, "regressor"),
        (Self::RadiusClassifier, "radius classifier"),
        (Self::RadiusRegressor, "radius regressor"),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub(crate) fn named(name: &str) -> Result<Self> {
        let known = Self::NAMES.into_iter().find(|&(_, known)| known == name);
        Ok(known.ok_or_else(|| FileFault::Unknown { what: format!("a {name:?}") })?.0)
    }

    pub(crate) fn with_article(self) -> String {
        format!("{} {self}", if self == Self::Index { "an" } else { "a" })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a file holds. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contents {
    /// An index, or which model.
    pub kind: Kind,
    /// The index, which a model has too.
    pub index: IndexSummary,
}

/// The index in a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IndexSummary {
    /// `brute`, `kd` or `ball`.
    pub algorithm: String,
    /// The metric's name in lower case, or `own` if loading needs a metric of your own.
    pub metric: String,
    /// The type of the points: `f64`, `f32`, `f16`, `i8` or `u8`.
    pub float: String,
    /// The number of points.
    pub rows: usize,
    /// The number of coordinates in each.
    pub columns: usize,
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let IndexSummary { algorithm, metric, float, rows, columns } = &self.index;
        let [algorithm, metric, float] = [algorithm, metric, float].map(|name| name.escape_debug());
        write!(f, "{} of {rows} × {columns} {float} ({algorithm}, {metric} metric)", self.kind)
    }
}

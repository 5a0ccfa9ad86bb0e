#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod builtin;
mod metric;
mod metrics;

// The other knn crates build on these. They are not part of the stable interface.
#[doc(hidden)]
pub mod kernel;
#[doc(hidden)]
pub mod space;

pub use builtin::{BuiltinMetric, MetricName};
#[cfg(feature = "nalgebra")]
pub use knn_core::nalgebra;
#[cfg(feature = "ndarray")]
pub use knn_core::ndarray;
pub use knn_core::{
    AnyPoints, Error, FileFault, Float, IntoPoints, Points, Result, Scalar, ScalarType, f16,
    instruction_set,
};
pub use metric::Metric;
pub use metrics::{
    BrayCurtis, Canberra, Chebyshev, Correlation, Cosine, Dice, Euclidean, Hamming, Haversine,
    Jaccard, Mahalanobis, Manhattan, Minkowski, RogersTanimoto, RussellRao, SokalSneath,
    SquaredEuclidean, WeightedMinkowski, Yule,
};

#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
mod file_fault;
mod float;
#[doc(hidden)]
pub mod internal;
mod metric;
mod metrics;
mod points;

pub use error::{Error, Result};
pub use file_fault::FileFault;
pub use float::Float;
pub use internal::level::instruction_set;
pub use metric::Metric;
pub use metrics::{
    Chebyshev, Correlation, Cosine, Euclidean, Hamming, Haversine, Mahalanobis, Manhattan,
    Minkowski, SquaredEuclidean,
};
/// The release of nalgebra whose matrices [`Points`] accepts.
pub use nalgebra;
pub use points::{IntoPoints, Points};

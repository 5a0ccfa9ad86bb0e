//! The built-in metrics.

mod boolean;
mod correlation;
mod cosine;
#[cfg(feature = "nalgebra")]
mod covariance;
mod haversine;
mod mahalanobis;
mod minkowski;
mod power_bound;
mod ratios;
mod weighted_minkowski;

pub use boolean::{Dice, Jaccard, RogersTanimoto, RussellRao, SokalSneath, Yule};
pub use correlation::Correlation;
pub use cosine::Cosine;
pub use haversine::Haversine;
pub use mahalanobis::Mahalanobis;
pub use minkowski::Minkowski;
pub use ratios::{BrayCurtis, Canberra};
pub use weighted_minkowski::WeightedMinkowski;

use crate::{Error, Result};

/// The straight-line distance, `√Σ(aᵢ − bᵢ)²`.
///
/// ```
/// use knn_metrics::{Euclidean, Metric};
///
/// assert_eq!(Euclidean.distance(&[0.0, 0.0], &[3.0, 4.0])?, 5.0);
/// # Ok::<(), knn_metrics::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Euclidean;

/// The square of the Euclidean distance, `Σ(aᵢ − bᵢ)²`. Every index searches it exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SquaredEuclidean;

/// The city-block distance, `Σ|aᵢ − bᵢ|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Manhattan;

/// The largest difference on any axis, `max|aᵢ − bᵢ|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Chebyshev;

/// The share of coordinates that differ, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hamming;

/// Nothing out of nothing is 0. A whole that has overflowed gives NaN, which [`finite`] refuses.
#[inline(always)]
fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole + 0.0 * whole }
}

/// `distance`, unless it has overflowed.
fn finite(distance: f64) -> Result<f64> {
    if distance.is_finite() {
        return Ok(distance);
    }
    let remedy = "within the range of an f64: rescale the data";
    Err(Error::parameter("a distance", format_args!("{distance:e}"), remedy))
}

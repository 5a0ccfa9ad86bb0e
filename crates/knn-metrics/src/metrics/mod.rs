//! The built-in metrics.

mod correlation;
mod cosine;
mod haversine;
mod mahalanobis;
mod minkowski;
mod power_bound;

pub use correlation::Correlation;
pub use cosine::Cosine;
pub use haversine::Haversine;
pub use mahalanobis::Mahalanobis;
pub use minkowski::Minkowski;

use crate::internal::{Geometry, Space};
use crate::{Float, Metric, Result};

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

macro_rules! builtin {
    ($metric:ty, |$this:pat_param| $geometry:expr, $triangle:expr) => {
        impl<F: Float> Metric<F> for $metric {
            fn distance(&self, a: &[F], b: &[F]) -> Result<F> {
                let $this = self;
                Space::builtin($geometry, a.len())?.distance(a, b)
            }
            fn obeys_triangle_inequality(&self) -> bool {
                #[allow(unused_variables, reason = "only Minkowski's answer varies")]
                let $this = self;
                $triangle
            }
            fn geometry(&self) -> Option<Geometry> {
                let $this = self;
                Some($geometry)
            }
        }
    };
}

builtin!(Euclidean, |_| Geometry::Euclidean, true);
builtin!(SquaredEuclidean, |_| Geometry::SquaredEuclidean, false);
builtin!(Manhattan, |_| Geometry::Manhattan, true);
builtin!(Chebyshev, |_| Geometry::Chebyshev, true);
builtin!(Hamming, |_| Geometry::Hamming, true);
builtin!(Cosine, |_| Geometry::Cosine, false);
builtin!(Correlation, |_| Geometry::Correlation, false);
builtin!(Haversine, |this| Geometry::Haversine(*this), true);
builtin!(Mahalanobis, |this| Geometry::Mahalanobis(this.clone()), true);
builtin!(Minkowski, |this| this.simplest_geometry(), this.p() >= 1.0);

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
    ($metric:ty, |$this:pat_param| $geometry:expr) => {
        impl<F: Float> Metric<F> for $metric {
            fn distance(&self, a: &[F], b: &[F]) -> Result<F> {
                let $this = self;
                Space::builtin($geometry, a.len())?.distance(a, b)
            }
            fn obeys_triangle_inequality(&self) -> bool {
                let $this = self;
                Geometry::obeys_triangle_inequality(&$geometry)
            }
            fn geometry(&self) -> Option<Geometry> {
                let $this = self;
                Some($geometry)
            }
        }
    };
}

builtin!(Euclidean, |_| Geometry::Euclidean);
builtin!(SquaredEuclidean, |_| Geometry::SquaredEuclidean);
builtin!(Manhattan, |_| Geometry::Manhattan);
builtin!(Chebyshev, |_| Geometry::Chebyshev);
builtin!(Hamming, |_| Geometry::Hamming);
builtin!(Cosine, |_| Geometry::Cosine);
builtin!(Correlation, |_| Geometry::Correlation);
builtin!(Haversine, |this| Geometry::Haversine(*this));
builtin!(Mahalanobis, |this| Geometry::Mahalanobis(this.clone()));
builtin!(Minkowski, |this| this.simplest_geometry());
builtin!(Geometry, |this| this.clone());

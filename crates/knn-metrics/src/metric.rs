//! The trait that every metric implements.

use std::sync::Arc;

use crate::BuiltinMetric;
use crate::{Float, Result};

/// A way to measure the distance between two points.
///
/// Implement it for a metric of your own. Brute force takes any, and the ball tree takes one that
/// says it obeys the triangle inequality.
///
/// ```
/// use knn_metrics::{Metric, Result};
///
/// /// The distance between hours on a 24-hour clock.
/// struct Clock;
///
/// impl Metric<f64> for Clock {
///     fn distance(&self, a: &[f64], b: &[f64]) -> Result<f64> {
///         let gap = (a[0] - b[0]).abs() % 24.0;
///         Ok(gap.min(24.0 - gap))
///     }
///
///     fn obeys_triangle_inequality(&self) -> bool {
///         true
///     }
/// }
///
/// assert_eq!(Clock.distance(&[23.0], &[1.0])?, 2.0);
/// # Ok::<(), knn_metrics::Error>(())
/// ```
pub trait Metric<F: Float>: Send + Sync + 'static {
    /// The distance from `a` to `b`. An index reports these very bits. A built-in metric computes
    /// it in `f64`, and rounds it to `F`.
    ///
    /// A search passes the query as `a` and a stored point as `b`; a build passes two stored
    /// points. Both are finite and equally long. An index returns any error to its caller, and
    /// treats a negative or non-finite distance as one. It takes a distance from −0.0001 to 0 for a
    /// rounding error, and reports 0.
    fn distance(&self, a: &[F], b: &[F]) -> Result<F>;

    /// Like [`distance`](Metric::distance), but where that is above `limit`, any finite value above
    /// `limit` will do. Searches call this, so a costly metric can use it to stop early.
    fn distance_within(&self, a: &[F], b: &[F], limit: F) -> Result<F> {
        let _ = limit;
        self.distance(a, b)
    }

    /// Whether the distance is symmetric, and `d(a, c) ≤ d(a, b) + d(b, c)` for all points.
    ///
    /// The ball tree relies on this, allowing each distance a relative error of `√F::EPSILON`.
    fn obeys_triangle_inequality(&self) -> bool {
        false
    }

    /// Which of the built-in metrics this is. A metric of your own leaves it as `None`.
    fn builtin(&self) -> Option<BuiltinMetric> {
        None
    }
}

macro_rules! forward_metric {
    ($pointer:ident) => {
        impl<F: Float, M: Metric<F> + ?Sized> Metric<F> for $pointer<M> {
            fn distance(&self, a: &[F], b: &[F]) -> Result<F> {
                (**self).distance(a, b)
            }
            fn distance_within(&self, a: &[F], b: &[F], limit: F) -> Result<F> {
                (**self).distance_within(a, b, limit)
            }
            fn obeys_triangle_inequality(&self) -> bool {
                (**self).obeys_triangle_inequality()
            }
            fn builtin(&self) -> Option<BuiltinMetric> {
                (**self).builtin()
            }
        }
    };
}

forward_metric!(Box);
forward_metric!(Arc);

//! The index that looks at every point.

use std::fmt;
use std::marker::PhantomData;

use knn_core::{Float, IntoPoints, Result};
use knn_metrics::Metric;
use knn_search::Search;
use knn_search::engine::{Engine, HasEngine};
use knn_search::scan::Scan;
use knn_search::store::Embedded;

/// An index that looks at every point. It is the fastest in many dimensions, and takes any metric.
///
/// Under Euclidean, cosine, Mahalanobis and Manhattan distance it rules most points out from a
/// copy of one byte an axis, and measures only the rest. The answers are exact all the same.
///
/// ```
/// use knn_index::{BruteForce, Search, metrics::Cosine};
///
/// let index = BruteForce::new(&[[1.0_f32, 0.0], [0.0, 2.0]], Cosine)?;
/// assert_eq!(index.nearest(&[0.0, 5.0], 1)?[0].row, 1);
/// # Ok::<(), knn_index::Error>(())
/// ```
pub struct BruteForce<F: Float>(pub(crate) Scan, pub(crate) PhantomData<F>);

impl<F: Float> BruteForce<F> {
    /// Indexes a copy of `points`.
    pub fn new<'a>(points: impl IntoPoints<'a, F>, metric: impl Metric<F>) -> Result<Self> {
        Self::build(&Embedded::new(&points.into_any_points()?, metric)?)
    }

    pub(crate) fn retyped<G: Float>(self) -> BruteForce<G> {
        BruteForce(self.0, PhantomData)
    }

    pub(crate) fn build(points: &Embedded) -> Result<Self> {
        Ok(Self(Scan::build(points)?, PhantomData))
    }
}

impl<F: Float> Search<F> for BruteForce<F> {}

impl<F: Float> HasEngine for BruteForce<F> {
    #[inline]
    fn engine(&self) -> &dyn Engine {
        &self.0
    }

    fn build_alike(&self, points: &Embedded) -> Result<Box<dyn HasEngine>> {
        Ok(Box::new(Self::build(points)?))
    }
}

impl<F: Float> fmt::Debug for BruteForce<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BruteForce({} × {})", self.len(), self.dimension())
    }
}

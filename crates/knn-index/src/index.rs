//! Any kind of index, as one type.

use knn_metrics::{Float, IntoPoints, Metric, Result};
use knn_search::Search;
use knn_search::internal::{Embedded, Engine, Scan};

#[cfg(feature = "balltree")]
use crate::BallTree;
#[cfg(feature = "kdtree")]
use crate::KdTree;
use crate::{Algorithm, BruteForce, auto};

/// An exact nearest-neighbour index of any kind. Search it through [`Search`].
///
/// ```
/// use knn_index::{Index, KdTreeParams, Search, metrics::Euclidean};
///
/// let points = [[0.0, 0.0], [3.0, 4.0], [9.0, 9.0]];
/// let chosen = Index::new(&points, Euclidean)?;
/// let tree = Index::with_algorithm(&points, Euclidean, KdTreeParams::new().leaf_size(1))?;
/// assert_eq!(chosen.nearest_batch(&points, 2)?, tree.nearest_batch(&points, 2)?);
/// # Ok::<(), knn_index::Error>(())
/// ```
#[derive(Debug)]
pub struct Index<F: Float> {
    kind: Kind<F>,
    algorithm: Algorithm,
}

#[derive(Debug)]
enum Kind<F: Float> {
    BruteForce(BruteForce<F>),
    #[cfg(feature = "kdtree")]
    KdTree(KdTree<F>),
    #[cfg(feature = "balltree")]
    BallTree(BallTree<F>),
}

impl<F: Float> Index<F> {
    /// Indexes a copy of `points`, with the kind of index that suits them.
    pub fn new<'a>(points: impl IntoPoints<'a, F>, metric: impl Metric<F>) -> Result<Self> {
        Self::with_algorithm(points, metric, Algorithm::default())
    }

    /// Indexes a copy of `points` as `algorithm` says. A tree's parameters, or
    /// [`Hints`](crate::Hints), serve as one.
    pub fn with_algorithm<'a>(
        points: impl IntoPoints<'a, F>,
        metric: impl Metric<F>,
        algorithm: impl Into<Algorithm>,
    ) -> Result<Self> {
        Self::build(&Embedded::new(&points.into_points()?, metric)?, algorithm.into())
    }

    fn build(points: &Embedded<F>, algorithm: Algorithm) -> Result<Self> {
        let kind = match algorithm {
            Algorithm::Auto(hints) => return Self::build(points, auto::choose(points, hints)?),
            Algorithm::BruteForce => Kind::BruteForce(BruteForce(Scan::build(points)?)),
            #[cfg(feature = "kdtree")]
            Algorithm::KdTree(params) => Kind::KdTree(params.build_embedded(points)?),
            #[cfg(feature = "balltree")]
            Algorithm::BallTree(params) => Kind::BallTree(params.build_embedded(points)?),
        };
        Ok(Self { kind, algorithm })
    }

    /// The kind of index that was built. It is never [`Algorithm::Auto`].
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }
}

impl<F: Float> Search<F> for Index<F> {
    #[inline]
    fn engine(&self) -> &dyn Engine<F> {
        match &self.kind {
            Kind::BruteForce(index) => index.engine(),
            #[cfg(feature = "kdtree")]
            Kind::KdTree(index) => index.engine(),
            #[cfg(feature = "balltree")]
            Kind::BallTree(index) => index.engine(),
        }
    }
}

//! The ball tree and its options.

use std::fmt;

use knn_metrics::internal::Space;
use knn_metrics::{Error, Float, IntoPoints, Metric, Result};
use knn_search::Search;
use knn_search::internal::tree::{Limits, Tree, Work};
use knn_search::internal::{Embedded, Engine, Scratch};

use crate::balls::Balls;
use crate::split::PoleSplit;

/// An index of nested balls. It needs only the triangle inequality, so it takes a metric of your
/// own, and it suits clustered data in many dimensions.
///
/// ```
/// use knn_balltree::{BallTree, Search, metrics::Haversine};
///
/// let cities = [[51.5074, -0.1278], [48.8566, 2.3522], [40.7128, -74.0060]];
/// let tree = BallTree::new(&cities, Haversine::EARTH_KM)?;
/// let brussels = [50.8503, 4.3517];
/// assert_eq!(tree.nearest(&brussels, 1)?[0].row, 1);
/// # Ok::<(), knn_balltree::Error>(())
/// ```
pub struct BallTree<F: Float> {
    pub(crate) tree: Tree<F, Balls<F>>,
    pub(crate) params: BallTreeParams,
}

impl<F: Float> BallTree<F> {
    /// Builds a tree over a copy of `points`, with the default [`BallTreeParams`].
    pub fn new<'a>(points: impl IntoPoints<'a, F>, metric: impl Metric<F>) -> Result<Self> {
        BallTreeParams::new().build(points, metric)
    }

    /// The options that it was built with.
    pub fn params(&self) -> BallTreeParams {
        self.params
    }

    /// The most splits above any leaf.
    pub fn depth(&self) -> usize {
        self.tree.depth()
    }

    #[doc(hidden)]
    pub fn count_work(&self, point: &[F], k: usize, scratch: &mut Scratch<F>) -> Result<Work> {
        self.tree.count_work(point, k, scratch)
    }

    /// An error unless balls can bound distances in `space`.
    #[doc(hidden)]
    pub fn check_metric(space: &Space<F>) -> Result<()> {
        if space.obeys_triangle_inequality() {
            return Ok(());
        }
        let reason = "it is not known to obey the triangle inequality (a metric of your own says \
                      so in `obeys_triangle_inequality`): use brute force";
        Err(Error::InexactPairing { index: "ball tree", reason })
    }
}

impl<F: Float> Search<F> for BallTree<F> {
    #[inline]
    fn engine(&self) -> &dyn Engine<F> {
        &self.tree
    }
}

impl<F: Float> fmt::Debug for BallTree<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BallTree({} × {})", self.len(), self.dimension())
    }
}

/// How to build a [`BallTree`]. The options change its speed, never its answers.
///
/// ```
/// use knn_balltree::{BallTreeParams, metrics::Euclidean};
///
/// let params = BallTreeParams::new().leaf_size(1).max_depth(1).seed(7);
/// let tree = params.build(&[[0.0], [1.0], [2.0], [3.0]], Euclidean)?;
/// assert_eq!(tree.depth(), 1);
/// # Ok::<(), knn_balltree::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct BallTreeParams {
    pub(crate) limits: Limits,
    pub(crate) seed: u64,
}

impl BallTreeParams {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops splitting at this many points, at least 1. The default is 64.
    pub fn leaf_size(mut self, leaf_size: usize) -> Self {
        self.limits.leaf_size = leaf_size;
        self
    }

    /// Stops splitting at this depth, where 0 leaves the root whole. By default there is no limit.
    pub fn max_depth(mut self, max_depth: usize) -> Self {
        self.limits.max_depth = max_depth;
        self
    }

    /// Seeds the choice of each split's first point. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Builds a tree over a copy of `points`, on every core.
    pub fn build<'a, F: Float>(
        self,
        points: impl IntoPoints<'a, F>,
        metric: impl Metric<F>,
    ) -> Result<BallTree<F>> {
        self.build_embedded(&Embedded::new(&points.into_points()?, metric)?)
    }

    #[doc(hidden)]
    pub fn build_embedded<F: Float>(self, points: &Embedded<F>) -> Result<BallTree<F>> {
        BallTree::check_metric(points.space())?;
        let tree = Tree::build(points, self.limits, &PoleSplit { seed: self.seed })?;
        Ok(BallTree { tree, params: self })
    }
}

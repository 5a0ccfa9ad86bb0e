//! The ball tree, and how its options build one.

use std::fmt;
use std::marker::PhantomData;

use knn_core::{Error, Float, IntoPoints, Result};
use knn_metrics::Metric;
use knn_metrics::space::Space;
use knn_search::engine::{Engine, HasEngine};
use knn_search::store::Embedded;
use knn_search::tree::{Tree, query_stats};
use knn_search::{QueryStats, Search, TreeStats};

use crate::balls::Balls;
use crate::split::PoleSplit;
use crate::{BallTreeParams, leaf_size};

pub(crate) type Nodes = Tree<Balls>;

/// Not inlined, so that the kernels are compiled once, here, and not again in each program.
#[inline(never)]
fn engine(tree: &Nodes) -> &dyn Engine {
    tree
}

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
    pub(crate) tree: Nodes,
    pub(crate) params: BallTreeParams,
    pub(crate) float: PhantomData<F>,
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

    /// Its depth, balance and overlap. Only a metric of your own can make this fail.
    pub fn stats(&self) -> Result<TreeStats> {
        self.tree.stats()
    }

    /// The mean work of finding the `k` nearest to each of `queries`.
    pub fn query_stats<'q>(&self, queries: impl IntoPoints<'q, F>, k: usize) -> Result<QueryStats> {
        query_stats(self.engine(), queries.into_any_points()?, k)
    }

    /// The same tree, for queries and distances of another type.
    #[doc(hidden)]
    pub fn retyped<G: Float>(self) -> BallTree<G> {
        BallTree { tree: self.tree, params: self.params, float: PhantomData }
    }
}

impl BallTreeParams {
    /// Builds a tree over a copy of `points`, on every core.
    pub fn build<'a, F: Float>(
        self,
        points: impl IntoPoints<'a, F>,
        metric: impl Metric<F>,
    ) -> Result<BallTree<F>> {
        self.build_embedded(&Embedded::new(&points.into_any_points()?, metric)?)
    }

    /// An error unless balls can bound distances in `space`.
    #[doc(hidden)]
    pub fn check_metric(space: &Space) -> Result<()> {
        if space.obeys_triangle_inequality() {
            return Ok(());
        }
        let reason = "it is not known to obey the triangle inequality (a metric of your own says \
                      so in `obeys_triangle_inequality`): use brute force";
        Err(Error::InexactPairing { index: "ball tree", reason })
    }

    #[doc(hidden)]
    pub fn build_embedded<F: Float>(self, points: &Embedded) -> Result<BallTree<F>> {
        Self::check_metric(points.space())?;
        Ok(self.around(self.grow(points)?))
    }

    fn grow(self, points: &Embedded) -> Result<Nodes> {
        let mut limits = self.limits;
        if self.choose_leaf_size {
            limits.leaf_size = leaf_size::choose(self, points)?;
        }
        let largest_merge =
            if self.merge_overlapping { limits.leaf_size.saturating_mul(4) } else { 0 };
        let splitter = PoleSplit { seed: self.seed, rebalance: self.rebalance, largest_merge };
        Tree::build(points, limits, &splitter, Balls::new)
    }

    pub(crate) fn around<F: Float>(self, mut tree: Nodes) -> BallTree<F> {
        tree.bounds_mut().nearest_first = self.nearest_first;
        BallTree { tree, params: self, float: PhantomData }
    }
}

impl<F: Float> Search<F> for BallTree<F> {}

impl<F: Float> HasEngine for BallTree<F> {
    #[inline]
    fn engine(&self) -> &dyn Engine {
        engine(&self.tree)
    }

    fn build_alike(&self, points: &Embedded) -> Result<Box<dyn HasEngine>> {
        Ok(Box::new(self.params.build_embedded::<F>(points)?))
    }
}

impl<F: Float> fmt::Debug for BallTree<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BallTree({} × {})", self.len(), self.dimension())
    }
}

//! The KD-tree and its options.

use std::fmt;
use std::marker::PhantomData;

use knn_core::{Error, Float, IntoPoints, Result};
use knn_metrics::Metric;
use knn_metrics::space::Space;
use knn_search::engine::{Engine, HasEngine};
use knn_search::store::Embedded;
use knn_search::tree::{Limits, Tree, query_stats};
use knn_search::{QueryStats, Search, TreeStats};

use crate::SplitAxis;
use crate::boxes::{Boxes, ends_of, fits_f32};
use crate::split::MedianSplit;

pub(crate) type Nodes = Tree<Boxes>;

/// Not inlined, so that the kernels are compiled once, here, and not again in each program.
#[inline(never)]
fn engine(tree: &Nodes) -> &dyn Engine {
    tree
}

/// An index that splits space along one axis at a time. It is the fastest in few dimensions.
///
/// It takes every built-in metric but Minkowski with p < 1, and no metric of your own.
///
/// ```
/// use knn_kdtree::{KdTree, Search, metrics::Euclidean};
///
/// let tree = KdTree::new(&[[0.0, 0.0], [3.0, 4.0], [9.0, 9.0]], Euclidean)?;
/// let found = tree.nearest(&[3.0, 3.0], 2)?;
/// assert_eq!((found[0].row, found[0].distance), (1, 1.0));
/// # Ok::<(), knn_kdtree::Error>(())
/// ```
pub struct KdTree<F: Float> {
    pub(crate) tree: Nodes,
    pub(crate) params: KdTreeParams,
    pub(crate) float: PhantomData<F>,
}

impl<F: Float> KdTree<F> {
    /// Builds a tree over a copy of `points`, with the default [`KdTreeParams`].
    pub fn new<'a>(points: impl IntoPoints<'a, F>, metric: impl Metric<F>) -> Result<Self> {
        KdTreeParams::new().build(points, metric)
    }

    /// The options that it was built with.
    pub fn params(&self) -> KdTreeParams {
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
    pub fn retyped<G: Float>(self) -> KdTree<G> {
        KdTree { tree: self.tree, params: self.params, float: PhantomData }
    }
}

impl<F: Float> Search<F> for KdTree<F> {}

impl<F: Float> HasEngine for KdTree<F> {
    #[inline]
    fn engine(&self) -> &dyn Engine {
        engine(&self.tree)
    }

    fn build_alike(&self, points: &Embedded) -> Result<Box<dyn HasEngine>> {
        Ok(Box::new(self.params.build_embedded::<F>(points)?))
    }
}

impl<F: Float> fmt::Debug for KdTree<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KdTree({} × {})", self.len(), self.dimension())
    }
}

/// How to build a [`KdTree`]. The options change its speed, never its answers.
///
/// ```
/// use knn_kdtree::{KdTreeParams, SplitAxis, metrics::Manhattan};
///
/// let params = KdTreeParams::new().leaf_size(1).axis(SplitAxis::Cyclic);
/// let tree = params.build(&[[0.0], [1.0], [2.0], [3.0]], Manhattan)?;
/// assert_eq!(tree.stats()?.depth, 2);
/// # Ok::<(), knn_kdtree::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct KdTreeParams {
    pub(crate) limits: Limits,
    pub(crate) axis: SplitAxis,
}

impl KdTreeParams {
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

    /// How to choose the axis of each split.
    pub fn axis(self, axis: SplitAxis) -> Self {
        Self { axis, ..self }
    }

    /// Builds a tree over a copy of `points`, on every core.
    pub fn build<'a, F: Float>(
        self,
        points: impl IntoPoints<'a, F>,
        metric: impl Metric<F>,
    ) -> Result<KdTree<F>> {
        self.build_embedded(&Embedded::new(&points.into_any_points()?, metric)?)
    }

    /// An error unless boxes can bound distances in `space`.
    #[doc(hidden)]
    pub fn check_metric(space: &Space) -> Result<()> {
        let reason = if space.builtin_metric().is_none() {
            "it cannot bound a metric of your own: use the ball tree or brute force"
        } else if space.is_opaque() && space.obeys_triangle_inequality() {
            "its boxes cannot bound it: use the ball tree or brute force"
        } else if !space.obeys_triangle_inequality() {
            "it breaks the triangle inequality: use brute force"
        } else {
            return Ok(());
        };
        Err(Error::InexactPairing { index: "KD-tree", reason })
    }

    #[doc(hidden)]
    pub fn build_embedded<F: Float>(self, points: &Embedded) -> Result<KdTree<F>> {
        Self::check_metric(points.space())?;
        Ok(KdTree { tree: self.grow(points)?, params: self, float: PhantomData })
    }

    fn grow(self, points: &Embedded) -> Result<Nodes> {
        let splitter = MedianSplit { axis: self.axis, leaf_size: self.limits.leaf_size };
        if fits_f32(points.space(), points.view().scalar_type()) {
            Tree::build(points, self.limits, &splitter, |nodes, all| {
                ends_of(nodes, all).map(Boxes::F32)
            })
        } else {
            Tree::build(points, self.limits, &splitter, |nodes, all| {
                ends_of(nodes, all).map(Boxes::F64)
            })
        }
    }
}

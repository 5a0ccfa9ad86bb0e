//! The ball tree's options.

use knn_search::tree::Limits;

/// How to build a [`BallTree`](crate::BallTree). The options change its speed, never its answers.
///
/// ```
/// use knn_balltree::{BallTreeParams, metrics::Euclidean};
///
/// let params = BallTreeParams::new().leaf_size(1).max_depth(1).seed(7);
/// let tree = params.build(&[[0.0], [1.0], [2.0], [3.0]], Euclidean)?;
/// assert_eq!(tree.stats()?.depth, 1);
/// # Ok::<(), knn_balltree::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct BallTreeParams {
    pub(crate) limits: Limits,
    pub(crate) seed: u64,
    pub(crate) rebalance: bool,
    pub(crate) choose_leaf_size: bool,
    pub(crate) merge_overlapping: bool,
    pub(crate) nearest_first: bool,
}

impl Default for BallTreeParams {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            seed: 0,
            rebalance: true,
            choose_leaf_size: true,
            merge_overlapping: false,
            nearest_first: true,
        }
    }
}

impl BallTreeParams {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops splitting at this many points, at least 1. By default it is chosen from the data.
    pub fn leaf_size(mut self, leaf_size: usize) -> Self {
        self.limits.leaf_size = leaf_size;
        self.choose_leaf_size(false)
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

    /// Whether a split that leaves one side under an eighth of the points is moved to the median.
    /// On by default. Beyond a depth of 64 it is done regardless.
    pub fn rebalance(self, rebalance: bool) -> Self {
        Self { rebalance, ..self }
    }

    /// Whether the leaf size is chosen from the data: the more that balls overlap, the less a small
    /// leaf saves. On by default; off, it is 64.
    pub fn choose_leaf_size(self, choose_leaf_size: bool) -> Self {
        Self { choose_leaf_size, ..self }
    }

    /// Whether two sibling leaves that overlap heavily become one, of up to four times the leaf size.
    pub fn merge_overlapping(self, merge_overlapping: bool) -> Self {
        Self { merge_overlapping, ..self }
    }

    /// Whether a search visits the more promising child first. On by default.
    pub fn nearest_first(self, nearest_first: bool) -> Self {
        Self { nearest_first, ..self }
    }
}

//! What the KD-tree and the ball tree share.
//!
//! A tree is built by binary splits, which a [`Splitter`] chooses. It is stored with up to 16
//! children a node, so that one vector operation bounds them all; [`Bounds`] says how.

mod build;
mod cell;
mod cut;
mod engine;
mod node;
mod partition;
#[cfg(feature = "save")]
mod saving;
pub(crate) mod stats;
mod walk;

use fearless_simd::Simd;
use knn_core::memory::Array;
use knn_core::simd::{Lanes, Mask};
use knn_core::{Float, Result};
use knn_metrics::space::Space;

use crate::collect::Query;
pub use crate::sort::select::{count_less_and_equal, largest};
use crate::store::{RUN_SLOTS, Store};
pub use cell::Cell;
pub use cut::{Cut, Median};
pub(crate) use engine::TreeScratch;
use node::Depths;
pub use node::Node;
#[cfg(feature = "save")]
pub use saving::SavedBounds;
pub use stats::{mean_work, query_stats};

/// When to stop splitting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// A cell of this many points, or fewer, is not split.
    pub leaf_size: usize,
    /// The most binary splits above a leaf.
    pub max_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { leaf_size: RUN_SLOTS, max_depth: usize::MAX }
    }
}

/// A splitter's working memory.
pub struct SplitMemory<'a, F> {
    /// One for each point in the cell.
    pub keys: &'a mut [F],
    /// As long as `keys`.
    pub spare: &'a mut [F],
    /// Room for two points.
    pub points: [&'a mut [F]; 2],
}

/// How a tree splits.
pub trait Splitter<F: Float>: Sync {
    /// Fills the keys in `memory` and says where to cut them, unless all the points are identical.
    fn cut<S: Simd>(
        &self,
        simd: S,
        cell: &Cell<F>,
        depth: usize,
        memory: SplitMemory<F>,
    ) -> Result<Option<Cut<F>>>;

    /// The most points that two sibling leaves can have, and still be merged.
    fn largest_merge(&self) -> usize {
        0
    }

    /// Whether two such leaves are better as one.
    fn merges(&self, _leaves: [Cell<F>; 2]) -> Result<bool> {
        Ok(false)
    }
}

/// Keys up to this, which are those of sums too small to matter, are never pruned. They are free
/// to rank children that all contain the query.
pub const NEVER_PRUNED: u32 = (1 << 23) - 1;

/// How a tree bounds the children of each node.
pub trait Bounds: Sized + Send + Sync {
    /// For each child of `node`, the [`Float::key`] of a lower bound on the sum from `query` to any
    /// of its points. Children are visited in the order of these keys.
    fn keys<S: Simd>(&self, simd: S, node: usize, children: Mask, query: Query) -> Lanes<S, u32>;

    /// Whether the keys are those of estimates in `f32`, and not of sums.
    #[inline(always)]
    fn keys_are_estimates(&self) -> bool {
        false
    }

    /// Children that contain `query`, if that is a quicker way than their keys to choose among
    /// them.
    #[inline(always)]
    fn containing<S: Simd>(&self, _: S, _node: usize, _: Query) -> Mask {
        0
    }

    /// For each child of `node`, an upper bound on the sum from `query` to any of its points, but for
    /// the rounding of one sum.
    fn farthest<S: Simd>(
        &self,
        simd: S,
        node: usize,
        children: Mask,
        query: Query,
    ) -> Lanes<S, f64>;

    /// Whether children are visited by their keys, and not as they come.
    #[inline(always)]
    fn orders_children(&self) -> bool {
        true
    }

    /// The length between two children of `node`, which is at most 0 if they overlap.
    fn gap(&self, space: &Space, node: usize, lanes: [usize; 2]) -> Result<f64>;

    fn memory_bytes(&self) -> usize;
}

pub struct Tree<B> {
    store: Store,
    /// Children before their parents, so the root is last.
    nodes: Array<Node>,
    bounds: B,
    depths: Depths,
    /// The most nodes above any leaf.
    levels: usize,
}

impl<B: Bounds> Tree<B> {
    fn new(store: Store, nodes: Array<Node>, bounds: B, depths: Depths) -> Self {
        let levels = nodes.iter().map(|node| usize::from(node.level) + 1).max().unwrap_or(0);
        Self { store, nodes, bounds, depths, levels }
    }

    pub fn bounds_mut(&mut self) -> &mut B {
        &mut self.bounds
    }
}

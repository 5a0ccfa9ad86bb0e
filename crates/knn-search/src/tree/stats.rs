//! What a tree looks like, and what searching it costs.

use knn_core::memory::zeroed_vec;
use knn_core::{AnyPoints, Error, Result};

use super::{Bounds, Tree};
use crate::engine::{Engine, Scratch};
use crate::store::embed_rows;

/// The shape of a tree.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TreeStats {
    /// The most splits above any leaf.
    pub depth: usize,
    /// The number of leaves.
    pub leaves: usize,
    /// The points in the fullest leaf.
    pub largest_leaf: usize,
    /// From 0 to 1: the least mean depth that so many leaves could have, over the one they have.
    pub balance: f64,
    /// How well its balls or boxes keep apart.
    pub overlap: Overlap,
}

/// How well the children of each node keep apart. The more they overlap, the less a search skips.
///
/// The gap between two balls is the distance between their centres less both radii, and that
/// between two boxes is the distance between their nearest points. At 0 they overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// The pairs of children, over all nodes. A node has up to 16 children.
    pub pairs: usize,
    /// The pairs whose gap is 0.
    pub overlapping: usize,
    /// The mean gap. Under cosine and haversine it is a chord of the unit sphere.
    pub mean_gap: f64,
}

impl Overlap {
    /// The share of pairs that overlap, from 0 to 1.
    pub fn share(&self) -> f64 {
        self.overlapping as f64 / self.pairs.max(1) as f64
    }
}

/// The mean work of one query in a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct QueryStats {
    /// The distances measured to stored points. Brute force measures, or rules out, every one.
    pub distances: f64,
    /// The nodes opened, each of which bounds up to 16 children.
    pub nodes: f64,
}

impl<B: Bounds> Tree<B> {
    pub fn stats(&self) -> Result<TreeStats> {
        let (mut leaves, mut largest_leaf, mut overlap) = (0, 0, Overlap::default());
        for (number, node) in self.nodes.iter().enumerate() {
            for lane in (0..node.len()).filter(|&lane| node.inner_child(lane).is_none()) {
                (leaves, largest_leaf) = (leaves + 1, node.slots(lane).len().max(largest_leaf));
            }
            for pair in (0..node.len()).flat_map(|a| (0..a).map(move |b| [a, b])) {
                let gap = self.bounds.gap(self.store.space(), number, pair)?.max(0.0);
                overlap.pairs += 1;
                overlap.overlapping += usize::from(gap == 0.0);
                overlap.mean_gap += (gap - overlap.mean_gap) / overlap.pairs as f64;
            }
        }
        // In the most balanced tree, the leaves lie on the last two levels.
        let full = usize::ilog2(leaves.max(1));
        let least_mean = f64::from(full) + 2.0 * (1.0 - (1_u64 << full) as f64 / leaves as f64);
        let balance = if leaves > 1 { least_mean / self.depths.mean } else { 1.0 };
        Ok(TreeStats {
            depth: self.depths.deepest as usize,
            leaves,
            largest_leaf,
            balance,
            overlap,
        })
    }
}

/// The mean work of finding the `k` nearest to each of the user's `queries`.
pub fn query_stats(tree: &dyn Engine, queries: AnyPoints, k: usize) -> Result<QueryStats> {
    let (space, queries) = (tree.store().space(), queries.converted::<f64>()?);
    Error::check_width(space.columns(), queries.dimension())?;
    Error::check_k(k, tree.store().total_rows())?;
    space.check(queries.values(), 0)?;
    let (mut embedded, mut outside) = (zeroed_vec(queries.len(), space.dimension())?, vec![]);
    embed_rows(space, queries.values(), 0, &mut embedded, &mut outside)?;
    let points = embedded.chunks_exact(space.dimension()).take(queries.len() - outside.len());
    mean_work(tree, points, k, &mut Scratch::default())
}

/// The mean work of finding the `k` nearest to each of the embedded `points`.
pub fn mean_work(
    tree: &dyn Engine,
    points: impl ExactSizeIterator<Item = impl AsRef<[f64]>>,
    k: usize,
    scratch: &mut Scratch,
) -> Result<QueryStats> {
    let count = points.len().max(1) as f64;
    scratch.tree.walk.work = Default::default();
    for point in points.filter(|_| tree.store().len() > 0) {
        tree.nearest_one(point.as_ref(), k.min(tree.store().len()), scratch)?;
    }
    let work = scratch.tree.walk.work;
    Ok(QueryStats { distances: work.points as f64 / count, nodes: work.nodes as f64 / count })
}

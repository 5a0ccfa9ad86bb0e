//! What a search returns.

use std::ops::Index;
use std::slice::ChunksExact;

use bytemuck::Zeroable;
use knn_metrics::Float;

/// A stored point, and how far it is from the query.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
pub struct Neighbor<F> {
    /// The point's row in the data that the index was built from, counting from 0.
    pub row: u32,
    /// Its distance from the query.
    pub distance: F,
}

impl<F: Float> Neighbor<F> {
    /// Sorts by distance, then row. Distances are never negative, so their bits are in order.
    #[inline(always)]
    pub(crate) fn sort_key(&self) -> u128 {
        let is_narrow = size_of::<F>() == size_of::<u32>();
        let bits =
            if is_narrow { self.distance.key().into() } else { self.distance.to_f64().to_bits() };
        u128::from(bits) << 32 | u128::from(self.row)
    }
}

/// The `k` nearest neighbours of each query in a batch. Index it by query number.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbors<F> {
    pub(crate) found: Vec<Neighbor<F>>,
    pub(crate) k: usize,
}

impl<F> Neighbors<F> {
    /// The number of queries.
    pub fn len(&self) -> usize {
        self.found.len() / self.k
    }

    /// Whether there were no queries.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// The number of neighbours that each query has.
    pub fn k(&self) -> usize {
        self.k
    }

    /// One query's neighbours, nearest first, or `None` past the last query.
    pub fn get(&self, query: usize) -> Option<&[Neighbor<F>]> {
        self.iter().nth(query)
    }

    /// Each query's neighbours in turn.
    pub fn iter(&self) -> ChunksExact<'_, Neighbor<F>> {
        self.found.chunks_exact(self.k)
    }
}

impl<F> Index<usize> for Neighbors<F> {
    type Output = [Neighbor<F>];

    fn index(&self, query: usize) -> &Self::Output {
        &self.found[query * self.k..][..self.k]
    }
}

impl<'a, F> IntoIterator for &'a Neighbors<F> {
    type Item = &'a [Neighbor<F>];
    type IntoIter = ChunksExact<'a, Neighbor<F>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

//! An index's own copy of the points, with the row that each came from.

use knn_metrics::internal::Space;
use knn_metrics::{Error, Float, Result};

use super::{Blocks, Embedded};
use crate::Neighbor;

pub struct Store<F: Float> {
    space: Space<F>,
    pub(crate) blocks: Blocks<F>,
    /// The user's row for each slot.
    pub(crate) rows: Vec<u32>,
    /// The rows that have no slot, ascending.
    outside: Vec<u32>,
}

impl<F: Float> Store<F> {
    /// `positions` says which of `points` each slot of `blocks` holds.
    pub(crate) fn new(points: &Embedded<F>, blocks: Blocks<F>, mut positions: Vec<u32>) -> Self {
        let outside = points.outside.clone();
        if !outside.is_empty() {
            let all = 0..(points.len() + outside.len()) as u32;
            let inside: Vec<u32> = all.filter(|row| outside.binary_search(row).is_err()).collect();
            positions.iter_mut().for_each(|position| *position = inside[*position as usize]);
        }
        Self { space: points.space.clone(), blocks, rows: positions, outside }
    }

    #[inline(always)]
    pub fn space(&self) -> &Space<F> {
        &self.space
    }

    /// The number of slots.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// The number of the user's rows.
    #[inline(always)]
    pub(crate) fn total_rows(&self) -> usize {
        self.rows.len() + self.outside.len()
    }

    pub(crate) fn outside_rows(&self) -> &[u32] {
        &self.outside
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.blocks.memory_bytes() + self.total_rows() * size_of::<u32>()
    }

    /// The point at `slot`, which is at `sum` from a query.
    #[inline(always)]
    pub(crate) fn neighbor(&self, sum: F, slot: u32) -> Neighbor<F> {
        Neighbor { row: self.rows[slot as usize], distance: self.space.report(sum) }
    }

    /// Checks the width of the queries, and `k`.
    #[inline]
    pub(crate) fn check_request(&self, columns: usize, k: usize) -> Result<()> {
        Error::check_width(self.space.columns(), columns)?;
        Error::check_k(k, self.total_rows())
    }
}

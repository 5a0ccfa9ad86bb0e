//! Splitting a cell at the median of one axis.

use fearless_simd::Simd;
use knn_core::simd::LANES;
use knn_core::{Float, Result};
use knn_search::store::RUN_SLOTS;
use knn_search::tree::{Cell, Cut, Median, SplitMemory, Splitter};
use rand::RngExt;

/// How a [`KdTree`](crate::KdTree) chooses the axis of each split.
///
/// Every rule passes over an axis on which a sample of the points does not differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SplitAxis {
    /// The axis along which the points spread widest, by the mean gap in a sample of pairs.
    #[default]
    WidestSpread,
    /// Each axis in turn, by depth.
    Cyclic,
    /// An axis at random.
    Random {
        /// The same seed gives the same tree.
        seed: u64,
    },
}

/// From this depth on, splits are always even, which bounds the depth of any tree.
const UNEVEN_DEPTH: usize = 64;

pub(crate) struct MedianSplit {
    pub(crate) axis: SplitAxis,
    pub(crate) leaf_size: usize,
}

impl<F: Float> Splitter<F> for MedianSplit {
    #[inline(always)]
    fn cut<S: Simd>(
        &self,
        simd: S,
        cell: &Cell<F>,
        depth: usize,
        SplitMemory { keys, spare, points: [low, spreads] }: SplitMemory<F>,
    ) -> Result<Option<Cut<F>>> {
        cell.spreads(simd, spreads);
        if spreads.iter().all(|&spread| spread == F::ZERO) {
            cell.extent(simd, low, spreads);
            spreads.iter_mut().zip(low).for_each(|(high, low)| *high -= *low);
        }
        let Some(axis) = self.choose_axis(cell, depth, spreads) else { return Ok(None) };
        cell.read_axis(axis, keys);
        let median = Median::at(simd, keys, self.middle(cell), spare);
        // A long run of equal values stays on one side, so that the two boxes do not overlap and
        // identical points end up in one leaf.
        let long_run = median.equal > LANES.max(keys.len() / 8) && depth < UNEVEN_DEPTH;
        Ok(Some(if long_run { median.keeping_ties_together() } else { median.even() }))
    }
}

impl MedianSplit {
    #[inline(always)]
    fn choose_axis<F: Float>(&self, cell: &Cell<F>, depth: usize, spreads: &[F]) -> Option<usize> {
        let axes = spreads.len();
        let first = match self.axis {
            SplitAxis::Cyclic => depth % axes,
            SplitAxis::Random { seed } => cell.rng(seed).random_range(0..axes),
            SplitAxis::WidestSpread => {
                (0..axes).fold(
                    0,
                    |widest, axis| if spreads[axis] > spreads[widest] { axis } else { widest },
                )
            }
        };
        (first..axes).chain(0..first).find(|&axis| spreads[axis] > F::ZERO)
    }

    /// The median's rank, moved to the nearest slot at which leaves fill whole vectors.
    #[inline(always)]
    fn middle<F: Float>(&self, cell: &Cell<F>) -> usize {
        let unit = 1 << self.leaf_size.min(RUN_SLOTS).ilog2();
        let edge = (cell.first_slot() + cell.len() / 2 + unit / 2) / unit * unit;
        match edge.saturating_sub(cell.first_slot()) {
            rank if (1..cell.len()).contains(&rank) => rank,
            _ => cell.len() / 2,
        }
    }
}

//! Splitting a cell at the median of one axis.

use fearless_simd::Simd;
use knn_metrics::internal::LANES;
use knn_metrics::{Float, Result};
use knn_search::internal::tree::{Cell, Cut, Splitter, Workspace, count_less_and_equal, select};
use rand::RngExt;

/// How a [`KdTree`](crate::KdTree) chooses the axis of each split.
///
/// Every rule passes over an axis on which the points do not differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SplitAxis {
    /// The axis along which a sample of the points spreads widest.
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

/// The points whose spread stands for a cell's. More cost build time, and follow outliers.
const SAMPLE: usize = 64;

/// Below this depth splits are always even, which bounds the depth of any tree.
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
        Workspace { keys, spare, points: [low, high] }: Workspace<F>,
    ) -> Result<Option<Cut<F>>> {
        let mut sample = SAMPLE;
        let axis = loop {
            cell.extent(simd, sample, low, high);
            match self.choose_axis(cell, depth, low, high) {
                Some(axis) => break axis,
                None if sample >= cell.len() => return Ok(None),
                None => sample = cell.len(),
            }
        };
        cell.read_axis(axis, keys);
        let middle = self.middle(cell);
        let pivot = select(simd, keys, middle, spare);
        let (less, equal) = count_less_and_equal(simd, keys, pivot);
        // A long run of equal values stays on one side, so that the two boxes do not overlap and
        // identical points end up in one leaf.
        let ties = if equal > LANES && equal > keys.len() / 8 && depth < UNEVEN_DEPTH {
            let more = keys.len() - less - equal;
            if less > more { 0 } else { equal }
        } else {
            middle - less
        };
        Ok(Some(Cut { pivot, ties }))
    }
}

impl MedianSplit {
    #[inline(always)]
    fn choose_axis<F: Float>(
        &self,
        cell: &Cell<F>,
        depth: usize,
        low: &[F],
        high: &[F],
    ) -> Option<usize> {
        let axes = low.len();
        let first = match self.axis {
            SplitAxis::Cyclic => depth % axes,
            SplitAxis::Random { seed } => cell.rng(seed).random_range(0..axes),
            SplitAxis::WidestSpread => {
                let spreads = low.iter().zip(high).map(|(&low, &high)| high - low).enumerate();
                spreads
                    .fold(
                        (0, F::ZERO),
                        |widest, this| if this.1 > widest.1 { this } else { widest },
                    )
                    .0
            }
        };
        (first..axes).chain(0..first).find(|&axis| low[axis] < high[axis])
    }

    /// The median's rank, moved to the nearest edge of a block so that leaves fill whole vectors.
    #[inline(always)]
    fn middle<F: Float>(&self, cell: &Cell<F>) -> usize {
        let unit = if cell.len() > 64 && self.leaf_size >= 64 { 64 } else { LANES };
        let edge = (cell.first_slot() + cell.len() / 2 + unit / 2) / unit * unit;
        match edge.saturating_sub(cell.first_slot()) {
            rank if self.leaf_size >= LANES && (1..cell.len()).contains(&rank) => rank,
            _ => cell.len() / 2,
        }
    }
}

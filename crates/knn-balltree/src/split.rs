//! Splitting a cell between two poles: a point at random, and the point farthest from it.

use fearless_simd::Simd;
use knn_metrics::{Float, Result};
use knn_search::internal::tree::{
    Cell, Cut, Median, SplitMemory, Splitter, count_less_and_equal, largest,
};
use rand::RngExt;

/// A side with less than one part in this many makes a split lopsided. Left alone, such splits go
/// hundreds of levels deep on points like 2ⁱ.
const LOPSIDED: usize = 8;

pub(crate) struct PoleSplit {
    pub(crate) seed: u64,
}

impl<F: Float> Splitter<F> for PoleSplit {
    #[inline(always)]
    fn cut<S: Simd>(
        &self,
        simd: S,
        cell: &Cell<F>,
        _depth: usize,
        SplitMemory { keys, spare, .. }: SplitMemory<F>,
    ) -> Result<Option<Cut<F>>> {
        let len = cell.len();
        let first = cell.point(cell.rng(self.seed).random_range(0..len));
        cell.lengths_from(simd, first, keys)?;
        let (farthest, reach) = largest(simd, keys);
        if reach == F::ZERO && cell.rows(1).all(|row| row == first) {
            return Ok(None);
        }
        cell.lengths_from(simd, cell.point(farthest), spare)?;
        keys.iter_mut().zip(&*spare).for_each(|(to_first, &to_second)| *to_first -= to_second);

        let is_balanced = |left: usize| left.min(len - left) * LOPSIDED >= len;
        let (nearer_first, ties) = count_less_and_equal(simd, keys, F::ZERO);
        if is_balanced(nearer_first + ties) {
            return Ok(Some(Cut { pivot: F::ZERO, ties }));
        }
        let mut median = Median::at(simd, keys, len / 2, spare);
        // A far pole can drown the differences between the other points in rounding. Dividing those
        // by row would leave both balls covering them all, so the first pole alone orders them.
        if median.equal * LOPSIDED > len {
            cell.lengths_from(simd, first, keys)?;
            median = Median::at(simd, keys, len / 2, spare);
        }
        let apart = median.keeping_ties_together();
        let worthwhile = median.equal * LOPSIDED > len && is_balanced(median.less + apart.ties);
        Ok(Some(if worthwhile { apart } else { median.even() }))
    }
}

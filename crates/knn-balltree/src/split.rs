//! Splitting a cell between two poles: a point at random, and the point farthest from it.

use fearless_simd::Simd;
use knn_core::Result;
use knn_search::tree::{Cell, Cut, Median, SplitMemory, Splitter, count_less_and_equal, largest};
use rand::RngExt;

use crate::balls::ball_around;

/// A side with less than one part in this many makes a split lopsided. Left alone, such splits go
/// hundreds of levels deep on points like 2ⁱ.
const LOPSIDED: usize = 8;

/// From this depth on lopsided splits are always rebalanced, which bounds the depth of any tree.
const LOPSIDED_DEPTH: usize = 64;

/// Two balls overlap heavily if their centres are within this share of their two radii. Two halves
/// of a disc are at 0.4, and merging up to 0.35 already slowed most searches.
const HEAVY_OVERLAP: f64 = 0.25;

pub(crate) struct PoleSplit {
    pub(crate) seed: u64,
    pub(crate) rebalance: bool,
    pub(crate) largest_merge: usize,
}

impl Splitter<f64> for PoleSplit {
    #[inline(always)]
    fn cut<S: Simd>(
        &self,
        simd: S,
        cell: &Cell<f64>,
        depth: usize,
        SplitMemory { keys, spare, points: [first, second] }: SplitMemory<f64>,
    ) -> Result<Option<Cut<f64>>> {
        let len = cell.len();
        cell.read_point(cell.rng(self.seed).random_range(0..len), first);
        cell.lengths_from(simd, first, keys)?;
        let (farthest, reach) = largest(simd, keys);
        if reach == 0.0 && cell.positions(1).all(|at| cell.points().point(at, second) == first) {
            return Ok(None);
        }
        cell.read_point(farthest, second);
        cell.lengths_from(simd, second, spare)?;
        keys.iter_mut().zip(&*spare).for_each(|(to_first, &to_second)| *to_first -= to_second);

        let is_balanced = |left: usize| left.min(len - left) * LOPSIDED >= len;
        let (nearer_first, ties) = count_less_and_equal(simd, keys, 0.0);
        let stands =
            !self.rebalance && depth < LOPSIDED_DEPTH && (1..len).contains(&(nearer_first + ties));
        if stands || is_balanced(nearer_first + ties) {
            return Ok(Some(Cut { pivot: 0.0, ties }));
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

    fn largest_merge(&self) -> usize {
        self.largest_merge
    }

    fn merges(&self, [left, right]: [Cell<f64>; 2]) -> Result<bool> {
        let (a, b) = (ball_around(&left)?, ball_around(&right)?);
        Ok(left.space().length_between(&a.0, &b.0)? <= (a.1 + b.1) * HEAVY_OVERLAP)
    }
}

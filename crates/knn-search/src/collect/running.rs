//! The candidates for the k nearest so far, by their sums or by their estimates.
//!
//! Keeping candidates sorted costs a mispredicted branch or two for each. So they are only
//! appended while they are within a limit, and the limit is tightened now and then.

use fearless_simd::Simd;
use knn_core::Float;
use knn_core::simd::{LANES, Lanes, prefetch};

use super::shortlist::Shortlist;
use crate::sort::select::{coarse_keys, largest_with_coarse_key, select_few};
use crate::store::{RUN, RUN_SLOTS, Store};

/// The candidates that must gather before the limit is tightened again. Tightening costs as much
/// as measuring a leaf or two: from 3 to 8 searches got a tenth faster, and beyond that no more.
const SLOP: usize = 8;

#[derive(Default)]
pub(super) struct Running<F> {
    pub(super) k: usize,
    /// No point still to come whose score exceeds this is among the nearest.
    pub(super) limit: F,
    /// A factor and a floor, which take a candidate's score to the limit that it sets.
    tolerance: (F, F),
    /// The number of candidates at which to tighten the limit next.
    due: usize,
    pub(super) candidates: Shortlist<F>,
}

impl<F: Float> Running<F> {
    /// Starts a new query.
    #[inline(always)]
    pub(super) fn reset(&mut self, k: usize, limit: F, tolerance: (F, F)) {
        (self.k, self.limit, self.tolerance, self.due) = (k, limit, tolerance, k);
        self.candidates.reset();
    }

    /// A point whose score exceeds this is reported as strictly farther than one with `score`.
    #[inline(always)]
    pub(super) fn limit_of(&self, score: F) -> F {
        score * self.tolerance.0 + self.tolerance.1
    }

    #[inline(always)]
    pub(super) fn lower_limit(&mut self, limit: F) {
        self.limit = if limit < self.limit { limit } else { self.limit };
    }

    /// Takes the `scores` of the run from `first_block` on, and says whether any was within the limit.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn take_run<S: Simd>(
        &mut self,
        simd: S,
        store: &Store,
        scores: [Lanes<S, F>; RUN],
        first_block: usize,
    ) -> bool {
        let least = scores[0].min(scores[1]).min(scores[2].min(scores[3]));
        if self.limit != F::MAX && least.le(Lanes::splat(simd, self.limit)) == 0 {
            return false;
        }
        if self.k == 1 {
            self.replace_nearest(least.reduce_min());
        } else if self.limit == F::MAX {
            self.set_first_limit(simd, least, scores);
        }
        if let Some(rows) = store.rows[first_block * LANES..].first_chunk::<RUN_SLOTS>() {
            prefetch(rows);
        }
        self.candidates.push_run(simd, scores, self.limit, (first_block * LANES) as u32);
        true
    }

    /// Where one neighbour is wanted, a clearly nearer point puts out all the candidates at once.
    /// So there is seldom more than one, and nothing to select or sort. This relies on the limit
    /// being no higher than that of any candidate.
    #[inline(always)]
    fn replace_nearest(&mut self, least: F) {
        let limit = self.limit_of(least);
        self.candidates.clear_if(self.limit_of(limit) < self.limit);
        self.lower_limit(limit);
        self.due = SLOP;
    }

    /// Sets a first limit before anything is stored. The k-th least of a few of the sums, chosen
    /// by lane-wise minima, is nearly as low as the k-th least of all and far cheaper to find.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn set_first_limit<S: Simd>(&mut self, simd: S, least: Lanes<S, F>, sums: [Lanes<S, F>; RUN]) {
        let mut few = [0.0; 2 * LANES];
        // Beyond these, the k-th of so few minima lies too far above the true k-th to help.
        let kth = match self.k {
            k @ ..=10 => {
                coarse_keys(least).bits_as_f32().store(&mut few);
                select_few(simd, &few, LANES, k - 1)
            }
            k @ ..=28 => {
                coarse_keys(sums[0].min(sums[2])).bits_as_f32().store(&mut few);
                coarse_keys(sums[1].min(sums[3])).bits_as_f32().store(&mut few[LANES..]);
                select_few(simd, &few, 2 * LANES, k - 1)
            }
            _ => return,
        };
        self.lower_limit(self.limit_of(largest_with_coarse_key(kth)));
        self.due = self.k + SLOP;
    }

    /// Whether enough candidates have gathered to tighten the limit.
    #[inline(always)]
    pub(super) fn is_due(&self) -> bool {
        self.candidates.len() >= self.due
    }

    /// Lowers the limit to that of the k-th candidate. It returns false if many tie with that one.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn tighten<S: Simd>(&mut self, simd: S) -> bool {
        let kth = self.candidates.kth_score_or_above(simd, self.k);
        self.lower_limit(self.limit_of(kth));
        self.candidates.retain(simd, self.limit_of(kth));
        self.postpone();
        self.candidates.len() <= 2 * self.k + LANES
    }

    /// Lets some more candidates gather before the limit is next tightened.
    #[inline(always)]
    pub(super) fn postpone(&mut self) {
        self.due = self.candidates.len() + SLOP.max(self.k / 4);
    }
}

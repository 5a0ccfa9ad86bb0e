//! The collector of the k nearest points. Those within a radius are the nearest under a limit that
//! is known from the start.
//!
//! Keeping candidates sorted costs a mispredicted branch or two for each. So they are only
//! appended while they are within a limit, the limit is tightened now and then, and what remains
//! is sorted once, by reported distance and row.

use std::ops::Range;

use fearless_simd::Simd;
use knn_core::Result;
use knn_core::memory::reserve_total;
use knn_core::simd::{LANES, Lanes, prefetch};

use super::shortlist::Shortlist;
use super::{Collector, Query, runs};
use crate::Neighbor;
use crate::sort::select::{coarse_keys, largest_with_coarse_key, select_few};
use crate::sort::{SortScratch, sort_into};
use crate::store::{RUN, RUN_SLOTS, Store};

/// The candidates that must gather before the limit is tightened again. Tightening costs as much
/// as measuring a leaf or two: from 3 to 8 searches got a tenth faster, and beyond that no more.
const SLOP: usize = 8;

/// The order in which a search offers its points.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Arrival {
    #[default]
    AnyOrder,
    RowOrder,
}

#[derive(Default)]
pub(crate) struct Nearest {
    k: usize,
    arrival: Arrival,
    /// No point still to come whose sum exceeds this is among the nearest.
    limit: f64,
    /// The number of candidates at which to tighten the limit next.
    due: usize,
    candidates: Shortlist<f64>,
    tied: Vec<(Neighbor<f64>, f64, u32)>,
}

impl Collector for Nearest {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.limit
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn scan_run<S: Simd>(
        &mut self,
        simd: S,
        store: &Store,
        query: Query,
        first_block: usize,
        wanted: u64,
    ) {
        let Some(sums) = query.measure_run(simd, store, first_block, wanted, self.limit) else {
            return;
        };
        let least = sums[0].min(sums[1]).min(sums[2].min(sums[3]));
        if self.limit != f64::MAX && least.le(Lanes::splat(simd, self.limit)) == 0 {
            return;
        }
        if self.k == 1 {
            self.replace_nearest(query, least.reduce_min());
        } else if self.limit == f64::MAX {
            self.prime(simd, query, least, sums);
        }
        if wanted == u64::MAX {
            prefetch(&store.rows[first_block * LANES..][..RUN_SLOTS]);
        }
        self.candidates.push_run(simd, sums, self.limit, (first_block * LANES) as u32);
        self.review(simd, store);
    }

    /// Only the first k that are allowed can be among the nearest.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn take_identical<S: Simd>(
        &mut self,
        _: S,
        store: &Store,
        query: Query,
        slots: Range<usize>,
    ) -> Range<usize> {
        let mut needed = self.k;
        if let Some(allowed) = query.allowed {
            let mut found = 0;
            let mut runs = runs(slots.clone()).map(|(first_block, wanted)| {
                found += allowed.among(store, first_block, wanted).count_ones() as usize;
                found
            });
            needed = runs
                .position(|found| found >= self.k)
                .map_or(slots.len(), |run| (run + 1) * RUN_SLOTS);
        }
        slots.start..slots.end.min(slots.start + needed)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn scan_slots<S: Simd>(&mut self, simd: S, store: &Store, query: Query, slots: &[u32]) {
        for slots in slots.chunks(2 * LANES) {
            let mut sums = [0.0; 2 * LANES];
            query.measure_slots(simd, store, slots, self.limit, &mut sums);
            self.candidates.reserve(slots.len());
            for (&slot, sum) in slots.iter().zip(sums) {
                self.candidates.push_if(sum <= self.limit, sum, slot);
                if self.k == 1 {
                    self.lower_limit(query.space.limit(sum));
                }
            }
            self.review(simd, store);
        }
    }
}

impl Nearest {
    /// Starts a new query.
    #[inline(always)]
    pub(crate) fn reset(&mut self, k: usize, limit: f64, arrival: Arrival) {
        (self.k, self.arrival, self.limit, self.due) = (k, arrival, limit, k);
        self.candidates.reset();
    }

    /// Where one neighbour is wanted, a clearly nearer point puts out all the candidates at once.
    /// So there is seldom more than one, and nothing to select or sort. This relies on the limit
    /// being no higher than that of any candidate.
    #[inline(always)]
    fn replace_nearest(&mut self, query: Query, least: f64) {
        let limit = query.space.limit(least);
        self.candidates.clear_if(query.space.limit(limit) < self.limit);
        self.lower_limit(limit);
        self.due = SLOP;
    }

    #[inline(always)]
    fn lower_limit(&mut self, limit: f64) {
        self.limit = if limit < self.limit { limit } else { self.limit };
    }

    /// Sets a first limit before anything is stored. The k-th least of a few of the sums, chosen
    /// by lane-wise minima, is nearly as low as the k-th least of all and far cheaper to find.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn prime<S: Simd>(
        &mut self,
        simd: S,
        query: Query,
        least: Lanes<S, f64>,
        sums: [Lanes<S, f64>; RUN],
    ) {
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
        self.lower_limit(query.space.limit(largest_with_coarse_key(kth)));
        self.due = self.k + SLOP;
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn review<S: Simd>(&mut self, simd: S, store: &Store) {
        if self.candidates.len() >= self.due {
            self.tighten(simd, store);
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn tighten<S: Simd>(&mut self, simd: S, store: &Store) {
        let limit = store.space().limit(self.candidates.kth_score_or_above(simd, self.k));
        self.lower_limit(limit);
        self.candidates.retain(simd, limit);
        if self.candidates.len() > 2 * self.k + LANES {
            self.drop_losing_ties(store);
        }
        self.due = self.candidates.len() + SLOP.max(self.k / 4);
    }

    /// Keeps exactly the k best, so that a mass of ties does not pile up.
    #[cold]
    fn drop_losing_ties(&mut self, store: &Store) {
        let allocation = reserve_total(&mut self.tied, self.candidates.len());
        if self.candidates.is_refused(allocation) {
            return;
        }
        let entries = self.candidates.padded_scores().iter().zip(self.candidates.slots());
        self.tied.clear();
        self.tied.extend(entries.map(|(&sum, &slot)| (store.neighbor(sum, slot), sum, slot)));
        self.tied.select_nth_unstable_by_key(self.k - 1, |entry| entry.0.sort_key());
        self.lower_limit(store.space().limit(self.tied[self.k - 1].1));
        // Later rows lose every tie, so from here on only a smaller sum than the k-th's can win.
        if self.arrival == Arrival::RowOrder && store.space().reports_in_order() {
            self.lower_limit(self.tied[self.k - 1].1.next_down());
        }
        self.candidates.clear();
        for &(_, sum, slot) in &self.tied[..self.k] {
            self.candidates.push_if(true, sum, slot);
        }
    }

    /// Leaves the k nearest in `found`, in order.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(crate) fn finish<S: Simd>(
        &mut self,
        simd: S,
        store: &Store,
        sorting: &mut SortScratch,
        found: &mut Vec<Neighbor<f64>>,
    ) -> Result<()> {
        if self.candidates.len() > self.k.next_multiple_of(LANES) {
            self.tighten(simd, store);
        }
        self.candidates.check()?;
        sort_into(simd, store, &self.candidates, sorting, found)?;
        found.truncate(self.k);
        Ok(())
    }
}

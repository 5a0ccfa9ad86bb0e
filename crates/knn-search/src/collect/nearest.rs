//! The collector of the k nearest points. Those within a radius are the nearest under a limit that
//! is known from the start.
//!
//! What remains at the end is sorted once, by reported distance and row.

use std::ops::Range;

use fearless_simd::Simd;
use knn_core::Result;
use knn_core::memory::reserve_total;
use knn_core::simd::LANES;
use knn_metrics::space::Space;

use super::running::Running;
use super::{Collector, Query, runs};
use crate::Neighbor;
use crate::sort::{SortScratch, sort_into};
use crate::store::{RUN_SLOTS, Store};

/// The order in which a search offers its points.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Arrival {
    #[default]
    AnyOrder,
    RowOrder,
}

#[derive(Default)]
pub(crate) struct Nearest {
    pub(super) running: Running<f64>,
    arrival: Arrival,
    tied: Vec<(Neighbor<f64>, f64, u32)>,
}

impl Collector for Nearest {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.running.limit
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
        if let Some(sums) = query.measure_run(simd, store, first_block, wanted, self.limit())
            && self.running.take_run(simd, store, sums, first_block)
        {
            self.review(simd, store);
        }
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
        let mut needed = self.running.k;
        if let Some(allowed) = query.allowed {
            let mut found = 0;
            let mut runs = runs(slots.clone()).map(|(first_block, wanted)| {
                found += allowed.among(store, first_block, wanted).count_ones() as usize;
                found
            });
            needed = runs
                .position(|found| found >= self.running.k)
                .map_or(slots.len(), |run| (run + 1) * RUN_SLOTS);
        }
        slots.start..slots.end.min(slots.start + needed)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn scan_slots<S: Simd>(&mut self, simd: S, store: &Store, query: Query, slots: &[u32]) {
        for slots in slots.chunks(2 * LANES) {
            let mut sums = [0.0; 2 * LANES];
            query.measure_slots(simd, store, slots, self.running.limit, &mut sums);
            self.running.candidates.reserve(slots.len());
            for (&slot, sum) in slots.iter().zip(sums) {
                self.running.candidates.push_if(sum <= self.running.limit, sum, slot);
                if self.running.k == 1 {
                    self.running.lower_limit(query.space.limit(sum));
                }
            }
            self.review(simd, store);
        }
    }
}

impl Nearest {
    /// Starts a new query.
    #[inline(always)]
    pub(crate) fn reset(&mut self, space: &Space, k: usize, limit: f64, arrival: Arrival) {
        self.running.reset(k, limit, space.tolerance());
        self.arrival = arrival;
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn review<S: Simd>(&mut self, simd: S, store: &Store) {
        if self.running.is_due() && !self.running.tighten(simd) {
            self.drop_losing_ties(store);
        }
    }

    /// Keeps exactly the k best, so that a mass of ties does not pile up.
    #[cold]
    fn drop_losing_ties(&mut self, store: &Store) {
        let allocation = reserve_total(&mut self.tied, self.running.candidates.len());
        if self.running.candidates.record_failure(allocation) {
            return;
        }
        let entries =
            self.running.candidates.padded_scores().iter().zip(self.running.candidates.slots());
        self.tied.clear();
        self.tied.extend(entries.map(|(&sum, &slot)| (store.neighbor(sum, slot), sum, slot)));
        self.tied.select_nth_unstable_by_key(self.running.k - 1, |entry| entry.0.sort_key());
        self.running.lower_limit(store.space().limit(self.tied[self.running.k - 1].1));
        // Later rows lose every tie, so from here on only a smaller sum than the k-th's can win.
        if self.arrival == Arrival::RowOrder && store.space().reports_in_order() {
            self.running.lower_limit(self.tied[self.running.k - 1].1.next_down());
        }
        self.running.candidates.clear();
        for &(_, sum, slot) in &self.tied[..self.running.k] {
            self.running.candidates.push_if(true, sum, slot);
        }
        self.running.postpone();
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
        if self.running.candidates.len() > self.running.k.next_multiple_of(LANES)
            && !self.running.tighten(simd)
        {
            self.drop_losing_ties(store);
        }
        self.running.candidates.check()?;
        sort_into(simd, store, &self.running.candidates, sorting, found)?;
        found.truncate(self.running.k);
        Ok(())
    }
}

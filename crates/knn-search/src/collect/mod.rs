//! What the scan and the walk offer points to. It is all that varies between kinds of search.

mod columns;
pub(crate) mod cover;
pub(crate) mod estimates;
pub(crate) mod nearest;
pub(crate) mod query;
pub(crate) mod rows;
mod running;
pub(crate) mod shortlist;

use std::ops::Range;

use fearless_simd::Simd;
use knn_core::simd::LANES;

use crate::store::{RUN, RUN_SLOTS, Store};
pub use cover::{Hits, Visit};
pub use query::Query;

pub(crate) trait Collector: Sized {
    /// No point still to come whose sum exceeds this is wanted.
    fn limit(&self) -> f64;

    /// The same for a point's estimate.
    #[inline(always)]
    fn limit_of_estimates(&self, query: Query) -> f32 {
        query.limit_of_estimates(self.limit())
    }

    /// Measures the points that `wanted` selects, of the [`RUN`] blocks from `first_block` on.
    fn scan_run<S: Simd>(
        &mut self,
        simd: S,
        store: &Store,
        query: Query,
        first_block: usize,
        wanted: u64,
    );

    /// Measures points that lie scattered over the store.
    fn scan_slots<S: Simd>(&mut self, simd: S, store: &Store, query: Query, slots: &[u32]);

    /// Takes points that are all the same and in row order, and returns the few to be measured.
    fn take_identical<S: Simd>(
        &mut self,
        simd: S,
        store: &Store,
        query: Query,
        slots: Range<usize>,
    ) -> Range<usize>;

    /// The sum up to which points are wanted whatever their distance, if any.
    #[inline(always)]
    fn certain(&self) -> Option<f64> {
        None
    }

    /// Takes points that are known to be within [`Collector::certain`].
    #[inline(always)]
    fn take_all(&mut self, _slots: Range<usize>) {}

    /// Measures the points at `slots` that the query allows.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, store: &Store, query: Query, slots: Range<usize>) {
        for (first_block, wanted) in runs(slots) {
            let wanted = query.allowed(store, first_block, wanted);
            if query.allowed.is_none() || wanted != 0 {
                self.scan_run(simd, store, query, first_block, wanted);
            }
        }
    }

    /// [`Collector::scan_run`], compiled apart from a caller that seldom needs it.
    #[inline(never)]
    fn scan_run_not_inlined<S: Simd>(
        &mut self,
        simd: S,
        store: &Store,
        query: Query,
        first_block: usize,
        wanted: u64,
    ) {
        simd.vectorize(
            #[inline(always)]
            || self.scan_run(simd, store, query, first_block, wanted),
        );
    }
}

/// Cuts `slots` into runs: the first block of each, and a bit for each of its slots.
#[inline(always)]
pub(crate) fn runs(mut slots: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let run = slots.start..slots.end.min((slots.start / LANES + RUN) * LANES);
            slots.start = run.end;
            let bits = || (u64::MAX >> (RUN_SLOTS - run.len())) << (run.start % LANES);
            (!run.is_empty()).then(|| (run.start / LANES, bits()))
        },
    )
}

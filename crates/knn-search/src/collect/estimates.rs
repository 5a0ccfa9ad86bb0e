//! The collector that finds the k nearest of narrow `f32` points by their estimates, and measures
//! only the few that remain at the end. A tree's search is then a quarter faster than in `f64`.
//!
//! It gives up where estimates cannot decide, because they overflow or too many of them tie.

use std::ops::Range;

use fearless_simd::Simd;
use knn_core::ScalarType;
use knn_core::simd::LANES;
use knn_metrics::kernel::{Kernel, fold_narrow};
use knn_metrics::with_fold;

use super::columns::fold_run;
use super::nearest::Nearest;
use super::running::Running;
use super::{Collector, Query};
use crate::store::Store;

/// For more neighbours, measuring each again takes longer than the estimates save.
const MOST_NEIGHBORS: usize = 64;

#[derive(Default)]
pub(crate) struct Estimates {
    running: Running<f32>,
    has_given_up: bool,
}

impl Estimates {
    /// Whether it can find the `k` nearest in `store`.
    #[inline(always)]
    pub(crate) fn can_search(store: &Store, k: usize) -> bool {
        store.blocks.scalar_type() == ScalarType::F32
            && store.blocks.view().width == LANES
            // Rounding a query can turn a mismatch into a match, which no margin allows for.
            && store.space().kernel() != Some(Kernel::Mismatches)
            && k <= MOST_NEIGHBORS
    }

    /// Starts a new query, which has no filter.
    #[inline(always)]
    pub(crate) fn reset(&mut self, query: Query, k: usize) {
        self.running.reset(k, f32::MAX, query.space.tolerance_of_estimates(query.margin));
        self.has_given_up = false;
    }

    /// Measures the candidates and gives them to `nearest`, unless it has given up.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(crate) fn hand_over<S: Simd>(
        &mut self,
        simd: S,
        store: &Store,
        query: Query,
        nearest: &mut Nearest,
    ) -> bool {
        let Self { running, has_given_up } = self;
        if running.candidates.len() > running.k {
            running.tighten(simd);
        }
        // A point whose estimate overflowed was never a candidate. Only a finite limit rules it out.
        if *has_given_up || running.limit == f32::MAX || running.candidates.check().is_err() {
            return false;
        }
        let (slots, measured) = (running.candidates.slots(), &mut nearest.running.candidates);
        let (values, point) =
            (store.blocks.values_from::<f32>(0).as_chunks::<LANES>().0, query.point);
        measured.reserve(slots.len());
        with_fold!(kernel(query), K => for &slot in slots {
            let (block, lane) = (slot as usize / LANES, slot as usize % LANES);
            let axes = &values[block * point.len()..][..point.len()];
            let gaps = point.iter().zip(axes).map(|(own, axis)| own - f64::from(axis[lane]));
            measured.push_if(true, fold_narrow::<K, S>(simd, gaps), slot);
        });
        true
    }

    /// With a limit of 0, the walk soon ends.
    #[cold]
    fn give_up(&mut self) {
        self.running.reset(self.running.k, 0.0, (0.0, 0.0));
        self.has_given_up = true;
    }
}

#[inline(always)]
fn kernel(query: Query) -> Kernel {
    query.axis_kernel().expect("points that lie axis by axis have a kernel")
}

impl Collector for Estimates {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.running.limit.into()
    }

    #[inline(always)]
    fn limit_of_estimates(&self, _: Query) -> f32 {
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
        let (running, values) = (&mut self.running, store.blocks.values_from(first_block));
        let estimates = with_fold!(kernel(query), K => {
            fold_run::<K, S, f32, f32>(simd, query.point, values, wanted)
        });
        if running.take_run(simd, store, estimates, first_block)
            && running.is_due()
            && !running.tighten(simd)
        {
            self.give_up();
        }
    }

    fn scan_slots<S: Simd>(&mut self, _: S, _: &Store, _: Query, _: &[u32]) {
        self.give_up();
    }

    /// Only the first k can be among the nearest.
    #[inline(always)]
    fn take_identical<S: Simd>(
        &mut self,
        _: S,
        _: &Store,
        _: Query,
        slots: Range<usize>,
    ) -> Range<usize> {
        slots.start..slots.end.min(slots.start + self.running.k)
    }
}

//! The collector that keeps nothing: it reports which points are within a radius, in no order and
//! without their distances. Counting and DBSCAN are built on it.

use std::ops::Range;

use fearless_simd::Simd;
use knn_core::simd::{LANES, set_bits};
use knn_metrics::space::Reach;

use super::query::at_most;
use super::{Collector, Query};
use crate::store::{RUN, Store};

/// Some of the points within a query's radius.
#[derive(Clone, Debug)]
pub enum Hits {
    /// A bit for each slot from the first on.
    Run(usize, u64),
    /// All of these slots.
    Span(Range<usize>),
}

impl Hits {
    #[inline]
    pub fn count(&self) -> usize {
        match self {
            Self::Run(_, bits) => bits.count_ones() as usize,
            Self::Span(slots) => slots.len(),
        }
    }

    #[inline]
    pub fn slots(self) -> impl Iterator<Item = usize> {
        let (first, bits, span) = match self {
            Self::Run(first, bits) => (first, bits, 0..0),
            Self::Span(slots) => (0, 0, slots),
        };
        set_bits(bits).map(move |at| first + at).chain(span)
    }
}

/// Is told a query's number, and some of its hits.
pub type Visit<'a> = &'a dyn Fn(usize, Hits);

pub(crate) struct Cover<'a> {
    pub(crate) query: usize,
    pub(crate) reach: Reach,
    pub(crate) visit: Visit<'a>,
}

impl Collector for Cover<'_> {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.reach.limit
    }

    #[inline(always)]
    fn scan_run<S: Simd>(
        &mut self,
        simd: S,
        store: &Store,
        query: Query,
        first_block: usize,
        wanted: u64,
    ) {
        let Some(sums) = query.measure_run(simd, store, first_block, wanted, self.reach.limit)
        else {
            return;
        };
        let mut within = at_most(simd, sums, self.reach.certain);
        let possible = at_most(simd, sums, self.reach.limit);
        if within != possible {
            let mut all = [[0.0; LANES]; RUN];
            for i in 0..RUN {
                all[i] = sums[i].to_array();
            }
            for at in set_bits(possible & !within) {
                within |= u64::from(self.reach.covers(query.space, all.as_flattened()[at])) << at;
            }
        }
        if within != 0 {
            (self.visit)(self.query, Hits::Run(first_block * LANES, within));
        }
    }

    #[inline(always)]
    fn scan_slots<S: Simd>(&mut self, simd: S, store: &Store, query: Query, slots: &[u32]) {
        for slots in slots.chunks(LANES) {
            let mut sums = [0.0; LANES];
            query.measure_slots(simd, store, slots, self.reach.limit, &mut sums);
            for (&slot, sum) in slots.iter().zip(sums) {
                if sum <= self.reach.limit && self.reach.covers(query.space, sum) {
                    (self.visit)(self.query, Hits::Run(slot as usize, 1));
                }
            }
        }
    }

    #[inline(always)]
    fn take_identical<S: Simd>(
        &mut self,
        simd: S,
        store: &Store,
        query: Query,
        slots: Range<usize>,
    ) -> Range<usize> {
        if !slots.is_empty() {
            let mut sum = [0.0];
            query.measure_slots(simd, store, &[slots.start as u32], f64::MAX, &mut sum);
            if self.reach.covers(query.space, sum[0]) {
                self.take_all(slots);
            }
        }
        0..0
    }

    #[inline(always)]
    fn certain(&self) -> Option<f64> {
        Some(self.reach.certain)
    }

    #[inline(always)]
    fn take_all(&mut self, slots: Range<usize>) {
        (self.visit)(self.query, Hits::Span(slots));
    }
}

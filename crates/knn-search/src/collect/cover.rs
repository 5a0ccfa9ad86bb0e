//! The collector that keeps nothing: it reports which points are within a radius, in no order and
//! without their distances. Counting and DBSCAN are built on it.

use std::ops::Range;

use fearless_simd::Simd;
use knn_core::Float;
use knn_core::simd::{LANES, Lanes, set_bits};
use knn_metrics::space::Reach;

use super::{Collector, Query};
use crate::store::{RUN, Store};

/// Some of the points within a query's radius. Slots run on past the store's, through the rows that
/// are outside the space.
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

pub(crate) struct Cover<'a, F> {
    pub(crate) query: usize,
    pub(crate) reach: Reach<F>,
    pub(crate) visit: Visit<'a>,
}

impl<F: Float> Collector<F> for Cover<'_, F> {
    #[inline(always)]
    fn limit(&self) -> F {
        self.reach.limit
    }

    #[inline(always)]
    fn scan_run<S: Simd>(
        &mut self,
        simd: S,
        store: &Store<F>,
        query: Query<F>,
        first_block: usize,
        wanted: u64,
    ) {
        let sums = query.measure_run(simd, store, first_block, wanted, self.reach.limit);
        let (mut within, mut possible) = (0, 0);
        for (i, sums) in sums.into_iter().enumerate() {
            within |= u64::from(sums.le(Lanes::splat(simd, self.reach.certain))) << (i * LANES);
            possible |= u64::from(sums.le(Lanes::splat(simd, self.reach.limit))) << (i * LANES);
        }
        if within != possible {
            let mut all = [[F::ZERO; LANES]; RUN];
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
    fn scan_slots<S: Simd>(&mut self, simd: S, store: &Store<F>, query: Query<F>, slots: &[u32]) {
        for slot in slots.iter().map(|&slot| slot as usize) {
            let sum = query.measure_slot(simd, store, slot, self.reach.limit);
            if self.reach.covers(query.space, sum) {
                (self.visit)(self.query, Hits::Run(slot, 1));
            }
        }
    }

    #[inline(always)]
    fn take_identical<S: Simd>(
        &mut self,
        simd: S,
        store: &Store<F>,
        query: Query<F>,
        slots: Range<usize>,
    ) -> Range<usize> {
        if !slots.is_empty()
            && self.reach.covers(query.space, query.measure_slot(simd, store, slots.start, F::MAX))
        {
            self.take_all(slots);
        }
        0..0
    }

    #[inline(always)]
    fn certain(&self) -> Option<F> {
        Some(self.reach.certain)
    }

    #[inline(always)]
    fn take_all(&mut self, slots: Range<usize>) {
        (self.visit)(self.query, Hits::Span(slots));
    }
}

//! The collector of the k nearest points, for scan and walk alike.
//!
//! Keeping candidates sorted costs a mispredicted branch or two for each. So they are only
//! appended while they are within a limit, the limit is tightened now and then, and what remains
//! is sorted once, by reported distance and row.

use std::ops::Range;

use fearless_simd::Simd;
use knn_metrics::Float;
use knn_metrics::internal::{LANES, Lanes, Mask, first_lanes, prefetch};

use super::engine::first_of;
use super::select::{STEP, ranks, select_few};
use super::shortlist::Shortlist;
use super::{Query, Store};
use crate::Neighbor;

/// Up to this many candidates, counting ranks is faster than a comparison sort.
const RANK_SORT: usize = 512;

/// A scan measures this many blocks between looks at the limit.
const RUN: usize = 4;

/// The slots in such a run. Leaves are fastest at this size.
pub const RUN_SLOTS: usize = RUN * LANES;

/// The candidates that must gather before the limit is tightened again. Tightening costs as much
/// as measuring a leaf or two: from 3 to 8 searches got a tenth faster, and beyond that no more.
const SLOP: usize = 8;

#[derive(Default)]
pub(crate) struct Nearest<F> {
    k: usize,
    /// No point whose sum exceeds this is among the nearest.
    limit: F,
    /// The number of candidates at which to tighten the limit next.
    due: usize,
    candidates: Shortlist<F>,
    sort_keys: Vec<f32>,
    tied: Vec<(Neighbor<F>, F, u32)>,
}

impl<F: Float> Nearest<F> {
    /// Starts a new query.
    #[inline(always)]
    pub(crate) fn reset(&mut self, k: usize) {
        (self.k, self.limit, self.due) = (k, F::MAX, k);

        self.candidates.clear();
    }

    #[inline(always)]
    pub(crate) fn k(&self) -> usize {
        self.k
    }

    #[inline(always)]
    pub(crate) fn limit(&self) -> F {
        self.limit
    }

    /// Measures the points at `slots`.
    #[inline(always)]
    pub(crate) fn scan<S: Simd>(
        &mut self,
        simd: S,
        store: &Store<F>,
        query: Query<F>,
        slots: Range<usize>,
    ) {
        let mut start = slots.start;
        while start < slots.end {
            let run = start..slots.end.min((start / LANES + RUN) * LANES);
            start = run.end;
            let wanted = (u64::MAX >> (RUN_SLOTS - run.len())) << (run.start % LANES);
            self.scan_run(simd, store, query, run.start / LANES, wanted);
        }
    }

    /// Measures the points that `wanted` selects, of the [`RUN`] blocks from `first_block` on.
    #[inline(always)]
    fn scan_run<S: Simd>(
        &mut self,
        simd: S,
        store: &Store<F>,
        query: Query<F>,
        first_block: usize,
        wanted: u64,
    ) {
        let infinity = Lanes::splat(simd, F::INFINITY);
        let size = LANES * query.point.len();
        let blocks = store.blocks.from(first_block, size);
        let lanes_of = |block: usize| (wanted >> (block * LANES)) as Mask & first_lanes(LANES);
        let mut sums = [infinity; RUN];
        let whole = wanted == u64::MAX;
        if whole {
            sums = query.measure_run(simd, &blocks[..RUN * size], self.limit);
        } else {
            for (i, sums) in sums.iter_mut().enumerate() {
                if lanes_of(i) != 0 {
                    let measured =
                        query.measure(simd, &blocks[i * size..][..size], lanes_of(i), self.limit);
                    *sums = measured.selected_or(lanes_of(i), infinity);
                }
            }
        }
        let least = sums[0].min(sums[1]).min(sums[2].min(sums[3]));
        if self.limit != F::MAX && least.le(Lanes::splat(simd, self.limit)) == 0 {
            return;
        }
        if self.k == 1 {
            self.replace_nearest(query, least.reduce_min());
        } else if self.limit == F::MAX {
            self.prime(simd, query, least, sums);
        }
        if whole {
            prefetch(&store.rows[first_block * LANES..][..RUN_SLOTS]);
        }
        self.candidates.push_run(simd, sums, self.limit, (first_block * LANES) as u32);
        self.review(simd, store);
    }

    /// [`Nearest::scan_run`], compiled apart from a caller that seldom needs it.
    #[inline(never)]
    pub(crate) fn scan_run_apart<S: Simd>(
        &mut self,
        simd: S,
        store: &Store<F>,
        query: Query<F>,
        first_block: usize,
        wanted: u64,
    ) {
        simd.vectorize(
            #[inline(always)]
            || self.scan_run(simd, store, query, first_block, wanted),
        );
    }

    /// Measures points that lie scattered over the store, as the last step before finishing.
    #[inline(always)]
    pub(crate) fn scan_slots<S: Simd>(
        &mut self,
        simd: S,
        store: &Store<F>,
        query: Query<F>,
        slots: &[u32],
    ) {
        for slots in slots.chunks(2 * LANES) {
            slots.iter().for_each(|&slot| store.blocks.prefetch(slot as usize));
            self.candidates.reserve(slots.len());
            for &slot in slots {
                let (block, lane) = (slot as usize / LANES, slot as usize % LANES);
                let block = store.blocks.block(block, query.point.len());
                let sum = query.measure_one(simd, block, lane, self.limit);
                self.candidates.push_if(sum <= self.limit, sum, slot);
            }
            self.review(simd, store);
        }
    }

    /// Where one neighbour is wanted, a clearly nearer point puts out all the candidates at once.
    /// So there is seldom more than one, and nothing to select or sort.
    #[inline(always)]
    fn replace_nearest(&mut self, query: Query<F>, least: F) {
        let limit = query.space.limit(least);
        self.candidates.clear_if(query.space.limit(limit) < self.limit);
        self.lower_limit(limit);
        self.due = SLOP;
    }

    #[inline(always)]
    fn lower_limit(&mut self, limit: F) {
        self.limit = if limit < self.limit { limit } else { self.limit };
    }

    /// Sets a first limit before anything is stored. The k-th least of a few of the sums, chosen
    /// by lane-wise minima, is nearly as low as the k-th least of all and far cheaper to find.
    #[inline(always)]
    fn prime<S: Simd>(
        &mut self,
        simd: S,
        query: Query<F>,
        least: Lanes<S, F>,
        sums: [Lanes<S, F>; RUN],
    ) {
        let mut few = [0.0; 2 * LANES];
        let key = match self.k {
            k @ ..=10 => {
                coarse(least).store(&mut few);
                select_few(simd, &few, LANES, k - 1).to_bits() << 1 | 1
            }
            k @ ..=28 => {
                coarse(sums[0].min(sums[2])).store(&mut few);
                coarse(sums[1].min(sums[3])).store(&mut few[LANES..]);
                select_few(simd, &few, 2 * LANES, k - 1).to_bits() << 1 | 1
            }
            _ => return,
        };
        self.lower_limit(query.space.limit(F::largest_with_key(key)));
        self.due = self.k + SLOP;
    }

    #[inline(always)]
    fn review<S: Simd>(&mut self, simd: S, store: &Store<F>) {
        if self.candidates.len() >= self.due {
            self.tighten(simd, store);
        }
    }

    #[inline(always)]
    fn tighten<S: Simd>(&mut self, simd: S, store: &Store<F>) {
        let kth = self.candidates.kth_score(simd, self.k);
        self.lower_limit(store.space().limit(kth));
        self.candidates.retain(simd, self.limit);
        if self.candidates.len() > 2 * self.k + LANES {
            self.drop_losing_ties(store);
        }
        self.due = self.candidates.len() + SLOP.max(self.k / 4);
    }

    /// Keeps exactly the k best, so that a mass of ties does not pile up.
    #[cold]
    fn drop_losing_ties(&mut self, store: &Store<F>) {
        let entries = self.candidates.padded_scores().iter().zip(self.candidates.slots());
        self.tied.clear();
        self.tied.extend(entries.map(|(&sum, &slot)| (neighbor(store, sum, slot), sum, slot)));
        self.tied.select_nth_unstable_by_key(self.k, |entry| entry.0.sort_key());
        self.candidates.clear();
        for &(_, sum, slot) in &self.tied[..self.k] {
            self.candidates.push_if(true, sum, slot);
        }
    }

    /// Leaves the k nearest in `found`, in order.
    #[inline(always)]
    pub(crate) fn finish<S: Simd>(
        &mut self,
        simd: S,
        store: &Store<F>,
        found: &mut Vec<Neighbor<F>>,
    ) {
        if self.candidates.len() > self.k.next_multiple_of(LANES) {
            self.tighten(simd, store);
        }
        let (sums, slots) = (self.candidates.padded_scores(), self.candidates.slots());
        if let &[slot] = slots {
            found.clear();
            found.push(neighbor(store, sums[0], slot));
        } else if slots.len() > RANK_SORT {
            found.clear();
            found.extend(sums.iter().zip(slots).map(|(&sum, &slot)| neighbor(store, sum, slot)));
            found.sort_unstable_by_key(Neighbor::sort_key);
        } else {
            found.resize(slots.len(), Neighbor { row: 0, distance: F::ZERO });
            let (found, rows) = (&mut found[..], &store.rows[..]);
            let keys = first_of(&mut self.sort_keys, sums.len());
            write_distinct_keys(simd, sums, slots.len(), keys);
            for start in (0..sums.len() / LANES).map(|block| block * LANES) {
                let lanes = Lanes::load(simd, &keys[start..]);
                let places = Lanes::from_counts(ranks(
                    simd,
                    lanes,
                    &keys[..slots.len().next_multiple_of(STEP)],
                ))
                .to_array();
                let slots = &slots[start..slots.len().min(start + LANES)];
                let distances =
                    store.space().report_lanes(Lanes::load(simd, &sums[start..]), slots.len());
                for ((&slot, place), distance) in slots.iter().zip(places).zip(distances) {
                    found[place as usize] = Neighbor { row: rows[slot as usize], distance };
                }
            }
            sort_nearly_sorted(found);
        }
        found.truncate(self.k);
    }
}

#[inline(always)]
fn neighbor<F: Float>(store: &Store<F>, sum: F, slot: u32) -> Neighbor<F> {
    Neighbor { row: store.rows[slot as usize], distance: store.space().report(sum) }
}

/// Sums in 32 bits, in order but for near ties. Halved keys are finite floats, and ranking floats
/// takes a third fewer instructions than ranking integers.
#[inline(always)]
fn coarse<S: Simd, F: Float>(sums: Lanes<S, F>) -> Lanes<S, f32> {
    Lanes::from_vector(sums.keys().into_vector() >> 1).bits_as_f32()
}

/// Like [`coarse`] for the first `len` of `sums`, with the padding last. Each key ends in its own
/// position, so no two are equal.
#[inline(always)]
fn write_distinct_keys<S: Simd, F: Float>(simd: S, sums: &[F], len: usize, keys: &mut [f32]) {
    let leading_bits = !(sums.len().next_power_of_two() as u32 - 1);
    for start in (0..sums.len() / LANES).map(|block| block * LANES) {
        let leading = Lanes::load(simd, &sums[start..]).keys().into_vector() >> 1 & leading_bits;
        let distinct = Lanes::from_vector(leading) + Lanes::counting_from(simd, start as u32);
        let last = Lanes::splat(simd, f32::INFINITY);
        distinct
            .bits_as_f32()
            .selected_or(first_lanes(len - start), last)
            .store(&mut keys[start..]);
    }
}

#[inline(always)]
fn sort_nearly_sorted<F: Float>(neighbors: &mut [Neighbor<F>]) {
    for mut i in 1..neighbors.len() {
        // The first test alone settles nearly every pair.
        while i > 0
            && neighbors[i].distance <= neighbors[i - 1].distance
            && neighbors[i].sort_key() < neighbors[i - 1].sort_key()
        {
            neighbors.swap(i, i - 1);
            i -= 1;
        }
    }
}

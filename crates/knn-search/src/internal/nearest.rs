//! The collector of the k nearest points, for scan and walk alike.
//!
//! Keeping candidates sorted costs a mispredicted branch or two for each. So they are only
//! appended while they are within a limit, the limit is tightened now and then, and what remains
//! is sorted once, by reported distance and row.

use std::ops::Range;

use fearless_simd::Simd;
use knn_metrics::internal::{LANES, Lanes, Mask, first_lanes};
use knn_metrics::{Float, Result};

use super::Store;
use super::blocks::Ruler;
use super::engine::first_of;
use super::select::{STEP, ranks};
use super::shortlist::Shortlist;
use crate::Neighbor;

/// Up to this many candidates, counting ranks is faster than a comparison sort.
const RANK_SORT: usize = 512;

/// A scan measures this many blocks between looks at the limit.
const RUN: usize = 4;

#[derive(Default)]
pub(crate) struct Nearest<F> {
    k: usize,
    /// No point whose sum exceeds this is among the nearest.
    limit: F,
    /// The number of candidates at which to tighten the limit next.
    due: usize,
    candidates: Shortlist<F>,
    sort_keys: Vec<u32>,
    tied: Vec<(Neighbor<F>, F, u32)>,
}

impl<F: Float> Nearest<F> {
    /// Starts a new query.
    #[inline(always)]
    pub(crate) fn reset(&mut self, k: usize) {
        (self.k, self.limit, self.due) = (k, F::INFINITY, k);
        self.candidates.clear();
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
        ruler: Ruler<F>,
        slots: Range<usize>,
    ) -> Result<()> {
        let mut block = slots.start / LANES;
        let mut wanted = !first_lanes(slots.start % LANES);
        while block * LANES < slots.end {
            self.candidates.reserve(RUN * LANES);
            for _ in 0..RUN {
                wanted &= first_lanes(slots.end - block * LANES);
                self.offer(simd, ruler, block, wanted)?;
                (block, wanted) = (block + 1, Mask::MAX);
                if block * LANES >= slots.end {
                    break;
                }
            }
            self.review(simd, store);
        }
        Ok(())
    }

    /// Measures the points of `block` that `wanted` selects.
    #[inline(always)]
    pub(crate) fn scan_lanes<S: Simd>(
        &mut self,
        simd: S,
        store: &Store<F>,
        ruler: Ruler<F>,
        block: usize,
        wanted: Mask,
    ) -> Result<()> {
        self.candidates.reserve(LANES);
        self.offer(simd, ruler, block, wanted)?;
        self.review(simd, store);
        Ok(())
    }

    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, ruler: Ruler<F>, block: usize, wanted: Mask) -> Result<()> {
        let sums = ruler.measure(simd, block, wanted, self.limit)?;
        let within = sums.le(Lanes::splat(simd, self.limit)) & wanted;
        self.candidates.push_lanes(within, sums, Lanes::counting_from(simd, (block * LANES) as u32));
        Ok(())
    }

    #[inline(always)]
    fn review<S: Simd>(&mut self, simd: S, store: &Store<F>) {
        if self.candidates.len() >= self.due {
            self.tighten(simd, store);
        }
    }

    #[inline(always)]
    fn tighten<S: Simd>(&mut self, simd: S, store: &Store<F>) {
        self.limit = store.space().limit(self.candidates.kth_score(simd, self.k));
        self.candidates.retain(simd, self.limit);
        if self.candidates.len() > 2 * self.k + LANES {
            self.drop_losing_ties(store);
        }
        self.due = self.candidates.len() + 1 + self.k / 4;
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
    pub(crate) fn finish<S: Simd>(&mut self, simd: S, store: &Store<F>, found: &mut Vec<Neighbor<F>>) {
        if self.candidates.len() > self.k.next_multiple_of(LANES) {
            self.tighten(simd, store);
        }
        let (sums, slots) = (self.candidates.padded_scores(), self.candidates.slots());
        if slots.len() == 1 || slots.len() > RANK_SORT {
            found.clear();
            found.extend(sums.iter().zip(slots).map(|(&sum, &slot)| neighbor(store, sum, slot)));
            found.sort_unstable_by_key(Neighbor::sort_key);
        } else {
            found.resize(slots.len(), Neighbor { row: 0, distance: F::ZERO });
            let keys = first_of(&mut self.sort_keys, sums.len());
            write_distinct_keys(simd, sums, slots.len(), keys);
            for start in (0..slots.len()).step_by(LANES) {
                let lanes = Lanes::load(simd, &keys[start..]);
                let places = ranks(simd, lanes, &keys[..slots.len().next_multiple_of(STEP)]);
                let entries = sums[start..].iter().zip(&slots[start..]);
                for (place, (&sum, &slot)) in places.to_array().iter().zip(entries) {
                    found[*place as usize] = neighbor(store, sum, slot);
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

/// Keys that order the first `len` of `sums` but for near ties, and put the padding last. Each ends
/// in its own position, so no two are equal.
#[inline(always)]
fn write_distinct_keys<S: Simd, F: Float>(simd: S, sums: &[F], len: usize, keys: &mut [u32]) {
    let leading_bits = !(sums.len().next_power_of_two() as u32 - 1);
    for start in (0..len).step_by(LANES) {
        let leading = Lanes::load(simd, &sums[start..]).keys() & leading_bits;
        let distinct = Lanes::from_vector(leading) + Lanes::counting_from(simd, start as u32);
        let last = Lanes::splat(simd, u32::MAX);
        distinct.selected_or(first_lanes(len - start), last).store(&mut keys[start..]);
    }
}

#[inline(always)]
fn sort_nearly_sorted<F: Float>(neighbors: &mut [Neighbor<F>]) {
    for mut i in 1..neighbors.len() {
        while i > 0 && neighbors[i].precedes(&neighbors[i - 1]) {
            neighbors.swap(i, i - 1);
            i -= 1;
        }
    }
}

//! Turns a query's last candidates into neighbours, sorted by reported distance and row.

mod radix;
pub(crate) mod select;

use fearless_simd::Simd;
use knn_core::Result;
use knn_core::memory::reserve;
use knn_core::simd::{LANES, Lanes, first_lanes};

use crate::Neighbor;
use crate::collect::shortlist::Shortlist;
use crate::reuse::grown_to;
use crate::store::Store;
use radix::RadixScratch;
use select::{STEP, coarse_keys, ranks};

/// Up to this many candidates, counting ranks is faster than a radix sort.
const RANK_SORT: usize = 256;

#[derive(Default)]
pub(crate) struct SortScratch {
    keys: Vec<f32>,
    radix: RadixScratch,
}

/// Replaces `found` with all of `candidates`, in order.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn sort_into<S: Simd>(
    simd: S,
    store: &Store,
    candidates: &Shortlist<f64>,
    SortScratch { keys, radix }: &mut SortScratch,
    found: &mut Vec<Neighbor<f64>>,
) -> Result<()> {
    let (sums, slots) = (candidates.padded_scores(), candidates.slots());
    if let &[slot] = slots {
        found.clear();
        found.push(store.neighbor(sums[0], slot));
    } else if slots.len() > RANK_SORT {
        radix.unsorted.clear();
        reserve(&mut radix.unsorted, slots.len())?;
        for (start, slots) in (0..).step_by(LANES).zip(slots.chunks(LANES)) {
            let distances =
                store.space().report_lanes(Lanes::load(simd, &sums[start..]), slots.len());
            let neighbor =
                |(&slot, distance)| Neighbor { row: store.rows[slot as usize], distance };
            radix.unsorted.extend(slots.iter().zip(distances).map(neighbor));
        }
        radix.sort_into(found)?;
    } else {
        found.resize(slots.len(), Neighbor { row: 0, distance: 0.0 });
        place_by_rank(simd, store, (sums, slots), grown_to(keys, sums.len()), found);
        sort_nearly_sorted(found);
    }
    Ok(())
}

/// Fills `found` in the order of the sums, but for ties and near ties.
#[cfg_attr(not(unoptimized), inline(always))]
fn place_by_rank<S: Simd>(
    simd: S,
    store: &Store,
    (sums, slots): (&[f64], &[u32]),
    keys: &mut [f32],
    found: &mut [Neighbor<f64>],
) {
    let starts = (0..sums.len() / LANES).map(|block| block * LANES);
    // Each key ends in its own position, so no two are equal. The padding sorts last.
    let leading_bits = !(sums.len().next_power_of_two() as u32 - 1);
    for start in starts.clone() {
        let leading = coarse_keys(Lanes::load(simd, &sums[start..])).into_vector() & leading_bits;
        // Starting from a normal float keeps them apart in a process that flushes tiny ones to 0.
        let positions = Lanes::counting_from(simd, f32::MIN_POSITIVE.to_bits() + start as u32);
        let distinct = (Lanes::from_vector(leading) + positions).bits_as_f32();
        let present = first_lanes(slots.len() - start);
        distinct.selected_or(present, Lanes::splat(simd, f32::INFINITY)).store(&mut keys[start..]);
    }
    let (all_keys, rows) = (&keys[..slots.len().next_multiple_of(STEP)], &store.rows[..]);
    for start in starts {
        let places = Lanes::from_counts(ranks(simd, Lanes::load(simd, &keys[start..]), all_keys));
        let slots = &slots[start..slots.len().min(start + LANES)];
        let distances = store.space().report_lanes(Lanes::load(simd, &sums[start..]), slots.len());
        for ((&slot, place), distance) in slots.iter().zip(places.to_array()).zip(distances) {
            found[place as usize] = Neighbor { row: rows[slot as usize], distance };
        }
    }
}

/// An insertion sort, which gives way once long runs of ties would make it quadratic.
#[inline(always)]
fn sort_nearly_sorted(neighbors: &mut [Neighbor<f64>]) {
    let mut swaps_left = 4 * neighbors.len();
    for mut i in 1..neighbors.len() {
        // The test of distances alone settles nearly every pair.
        while i > 0
            && neighbors[i].distance <= neighbors[i - 1].distance
            && neighbors[i].sort_key() < neighbors[i - 1].sort_key()
        {
            if swaps_left == 0 {
                return neighbors.sort_unstable_by_key(Neighbor::sort_key);
            }
            neighbors.swap(i, i - 1);
            (i, swaps_left) = (i - 1, swaps_left - 1);
        }
    }
}

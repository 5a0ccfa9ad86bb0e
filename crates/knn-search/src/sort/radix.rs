//! Sorts many neighbours in linear time, three times as fast as by comparing them.

use knn_core::Result;
use knn_core::interrupt::poll_after;
use knn_core::memory::{extend, reserve_total};

use crate::Neighbor;
use crate::reuse::grown_to;

#[derive(Default)]
pub(crate) struct RadixScratch {
    pub(crate) unsorted: Vec<Neighbor<f64>>,
    /// Twice over, a key above each neighbour's place in `unsorted`.
    entries: Vec<u64>,
    starts: Vec<u32>,
}

impl RadixScratch {
    /// Replaces `sorted` with `self.unsorted`, by distance and then row.
    ///
    /// Each distance is rounded down to a key of two digits, which order nearly all of them. The
    /// few that share a key are then compared.
    pub(crate) fn sort_into(&mut self, sorted: &mut Vec<Neighbor<f64>>) -> Result<()> {
        let (unsorted, len) = (&self.unsorted, self.unsorted.len());
        // More values of a digit than this share of the neighbours cost more to count than they save.
        let bits = (len / 2).max(2).ilog2().min(12);
        let (mask, last_key) = ((1 << bits) - 1, (1_u32 << (2 * bits)) - 1);
        let farthest = unsorted.iter().fold(0, |bits, n| n.distance.to_bits().max(bits));
        let scale = (f64::from(last_key) / f64::from_bits(farthest)).min(f64::MAX);

        reserve_total(&mut self.entries, 2 * len)?;
        let (entries, spare) = grown_to(&mut self.entries, 2 * len).split_at_mut(len);
        let starts = grown_to(&mut self.starts, 2 << bits);
        starts.fill(0);
        let (low_starts, high_starts) = starts.split_at_mut(1 << bits);
        for (place, (entry, neighbor)) in entries.iter_mut().zip(unsorted).enumerate() {
            let key = ((neighbor.distance * scale) as u32).min(last_key) as usize;
            *entry = (key as u64) << 32 | place as u64;
            low_starts[key & mask] += 1;
            high_starts[key >> bits] += 1;
        }
        distribute(entries, spare, low_starts, |entry| (entry >> 32) as usize & mask);
        distribute(spare, entries, high_starts, |entry| (entry >> (32 + bits)) as usize);

        sorted.clear();
        extend(sorted, entries.iter().map(|&entry| unsorted[entry as u32 as usize]))?;
        let mut next = 1;
        while let Some(ahead) =
            entries[next - 1..].windows(2).position(|pair| (pair[0] ^ pair[1]) >> 32 == 0)
        {
            let start = next - 1 + ahead;
            let same =
                entries[start..].iter().take_while(|&entry| (entry ^ entries[start]) >> 32 == 0);
            next = start + same.count();
            sorted[start..next].sort_unstable_by_key(Neighbor::sort_key);
        }
        poll_after(len)
    }
}

/// A stable counting sort by `digit`, of whose values `counts` has the numbers.
#[inline(always)]
fn distribute(from: &[u64], to: &mut [u64], counts: &mut [u32], digit: impl Fn(u64) -> usize) {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for &entry in from {
        let next = &mut counts[digit(entry)];
        to[*next as usize] = entry;
        *next += 1;
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_radix_sort_orders_by_distance_and_then_row() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let distances: [fn(f64) -> f64; 5] = [
            |uniform| uniform,
            |_| 0.0,
            |uniform| (uniform * 4.0).floor(),
            |uniform| uniform * f64::MIN_POSITIVE,
            |uniform| if uniform < 0.01 { f64::MAX } else { uniform },
        ];
        let (mut scratch, mut sorted) = (RadixScratch::default(), Vec::new());
        for len in [1, 2, 9000, 300, 5] {
            for distance in distances {
                let neighbor = |row| Neighbor { row, distance: distance(random.random()) };
                let mut expected: Vec<_> = (0..len).rev().map(neighbor).collect();
                scratch.unsorted.clone_from(&expected);
                scratch.sort_into(&mut sorted).unwrap();
                expected.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.row.cmp(&b.row)));
                assert_eq!(sorted, expected);
            }
        }
    }
}

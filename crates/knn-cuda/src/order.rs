//! The order in which queries meet the points.
//!
//! Each round is judged by the nearest points of the rounds before it. If the rows were sorted, say by
//! class, those could all be far away, and a whole round would pass. So runs of 64 slots are taken
//! from all over the store. A point's number in this order is its *position*.

use knn_search::store::RUN_SLOTS;

use crate::kernels::TILE;

#[derive(Clone, Copy)]
pub(crate) struct Order {
    /// Enough for whole tiles, so the last may hold no point.
    runs: u64,
    stride: u64,
}

impl Order {
    pub(crate) fn new(slots: usize) -> Self {
        let runs = (slots.next_multiple_of(TILE) / RUN_SLOTS) as u64;
        // Multiples of the golden ratio spread evenly from the first few on.
        let mut stride = (runs as f64 * 0.618_034) as u64;
        while greatest_common_divisor(stride, runs) != 1 {
            stride += 1;
        }
        Self { runs, stride }
    }

    pub(crate) fn positions(self) -> usize {
        self.runs as usize * RUN_SLOTS
    }

    pub(crate) fn slot(self, position: usize) -> usize {
        let run = (position / RUN_SLOTS) as u64 * self.stride % self.runs;
        run as usize * RUN_SLOTS + position % RUN_SLOTS
    }

    /// A bit for each position, from a bit for each slot.
    pub(crate) fn bits(self, by_slot: &[u64]) -> impl Iterator<Item = u64> {
        let word = move |position| by_slot.get(self.slot(position) / RUN_SLOTS).map_or(0, |&w| w);
        (0..self.positions()).step_by(RUN_SLOTS).map(word)
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slot_has_one_position() {
        for len in [0, 1, 64, 65, 128, 129, 640, 1920, 13_441] {
            let order = Order::new(len);
            let mut slots = Vec::from_iter((0..order.positions()).map(|at| order.slot(at)));
            slots.sort_unstable();
            assert_eq!(slots, Vec::from_iter(0..len.next_multiple_of(TILE)));
        }
    }

    #[test]
    fn the_first_positions_come_from_all_over() {
        let order = Order::new(1_000_000);
        let mut tenths = Vec::from_iter((0..1024).map(|at| order.slot(at) / 100_000));
        tenths.sort_unstable();
        tenths.dedup();
        assert_eq!(tenths.len(), 10);
    }

    #[test]
    fn bits_follow_their_slots() {
        let (order, by_slot) = (Order::new(300), [1, 2, 3, 4, 5]);
        for (run, word) in order.bits(&by_slot).enumerate() {
            let first = order.slot(run * RUN_SLOTS);
            assert_eq!(word, if first < 300 { first as u64 / 64 + 1 } else { 0 });
        }
    }
}

//! The CRC-32 of any part of some bytes, from one pass over them on every core.

use std::ops::Range;

use crc32fast::Hasher;
use knn_core::Result;
use knn_core::interrupt::Interrupt;
use knn_core::memory::HUGE_PAGE;
use rayon::prelude::*;

/// Small enough to stay in a core's own cache between being read and being summed.
pub(crate) const BLOCK: usize = 256 << 10;

/// The sum of each block.
pub(crate) struct Checksums(Vec<Hasher>);

impl Checksums {
    pub(crate) fn of(bytes: &[u8]) -> Result<Self> {
        Self::of_blocks(bytes.as_chunks::<BLOCK>().0.iter().collect(), |block| Ok(sum(block)))
    }

    /// Calls `sum` with each of `blocks`, unless one fails.
    pub(crate) fn of_blocks<B: Send>(
        blocks: Vec<B>,
        sum: impl Fn(B) -> Result<Hasher> + Send + Sync,
    ) -> Result<Self> {
        // A huge page's worth repays waking a thread, and two threads would both clear a new one.
        const TASK: usize = HUGE_PAGE / BLOCK;
        let interrupt = Interrupt::current();
        let in_turn = |blocks: Vec<B>| {
            interrupt.check()?;
            blocks.into_iter().map(&sum).collect::<Result<Vec<_>>>()
        };
        if blocks.len() <= TASK {
            return in_turn(blocks).map(Self);
        }
        let tasks: Result<Vec<_>> = blocks.into_par_iter().chunks(TASK).map(in_turn).collect();
        Ok(Self(tasks?.concat()))
    }

    /// The sum of `range` of the `bytes` that these are of.
    pub(crate) fn within(&self, bytes: &[u8], range: Range<usize>) -> Hasher {
        let blocks = range.start.div_ceil(BLOCK)..range.end / BLOCK;
        if blocks.is_empty() {
            return sum(&bytes[range]);
        }
        let mut whole = sum(&bytes[range.start..blocks.start * BLOCK]);
        self.0[blocks.clone()].iter().for_each(|block| whole.combine(block));
        whole.update(&bytes[blocks.end * BLOCK..range.end]);
        whole
    }
}

fn sum(bytes: &[u8]) -> Hasher {
    let mut sum = Hasher::new();
    sum.update(bytes);
    sum
}

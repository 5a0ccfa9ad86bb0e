//! The prefilter's copy of the points: one byte an axis, in the order that its instructions read.

use std::ops::Range;

use knn_core::memory::{Aligned, Array, filled};
use knn_core::simd::LANES;
use knn_core::{Result, vectorized};
use knn_metrics::space::Space;
use rayon::prelude::*;

use super::coding::{Coding, with_coding};
use super::scaling::Scaling;
use super::threshold::BlockRounding;
use super::transpose::write_strips;
use crate::store::{Embedded, RUN_SLOTS};

/// With more axes, a sum of byte products could overflow an `i32`.
pub(super) const MAX_DIMENSION: usize = 1 << 16;

pub(super) struct Codes {
    pub(super) scaling: Scaling,
    /// The words in each point's code.
    pub(super) words: usize,
    /// Strips of `words` vectors. A vector holds one word of each of the strip's points.
    /// There are none where the stored points serve as their own codes.
    pub(super) bytes: Option<Array<u8>>,
    pub(super) roundings: Array<BlockRounding>,
}

/// The points that are tested together. The collector takes as many at once.
pub(super) const PANEL: usize = RUN_SLOTS;
pub(super) const PANEL_BLOCKS: usize = PANEL / LANES;

/// The size of the codes of some points.
pub(super) struct CodeSize {
    /// Enough for whole panels.
    pub(super) blocks: usize,
    pub(super) words: usize,
    pub(super) block_bytes: usize,
}

impl CodeSize {
    pub(super) fn of(space: &Space, len: usize) -> Self {
        with_coding!(space, C => {
            let blocks = len.div_ceil(LANES).next_multiple_of(PANEL_BLOCKS);
            let words = space.dimension().div_ceil(size_of::<<C as Coding>::Word>());
            Self { blocks, words, block_bytes: C::STRIPS * words * 64 }
        })
    }
}

impl Codes {
    /// Codes `points`, whose positions `blocks` yields 16 at a time.
    pub(super) fn new(
        points: &Embedded,
        blocks: impl IndexedParallelIterator<Item = Range<usize>>,
    ) -> Result<Self> {
        with_coding!(points.space(), C => Self::with::<C>(points, blocks))
    }

    fn with<C: Coding>(
        points: &Embedded,
        blocks: impl IndexedParallelIterator<Item = Range<usize>>,
    ) -> Result<Self> {
        let dimension = points.space().dimension();
        let scaling = Scaling::new(points);
        let CodeSize { blocks: count, words, block_bytes } =
            CodeSize::of(points.space(), points.len());
        let keeps_bytes = scaling.byte_offset.is_none();
        // Without bytes to keep, each block gets a line that stays unused.
        let block_bytes = if keeps_bytes { block_bytes } else { 64 };
        let mut bytes = Aligned::zeroed(count, block_bytes)?;
        let mut roundings = filled(BlockRounding::default(), count)?;
        let (view, padded) = (points.view(), dimension.next_multiple_of(LANES));
        let outputs = bytes.par_chunks_mut(block_bytes).zip(&mut roundings);
        blocks.zip(outputs).try_for_each_init(
            // The last code is followed by room for a whole vector to be loaded.
            || (vec![0.0; dimension], vec![0.0; padded], vec![0; LANES * padded + 64]),
            |(point, values, codes), (positions, (bytes, roundings))| {
                codes[positions.len() * padded..].fill(0);
                let strips = bytes.as_chunks_mut().0;
                vectorized!(simd => {
                    for (at, code) in positions.zip(codes.chunks_mut(padded)) {
                        let room = (&mut point[..], &mut values[..]);
                        let rounding = scaling.encode_point::<C, _>(simd, (view, at), room, code);
                        roundings.set(at % LANES, rounding);
                    }
                    if keeps_bytes {
                        write_strips::<C, _>(simd, (codes, padded), dimension, 0, strips);
                    }
                });
                points.interrupt.check()
            },
        )?;
        Ok(Self {
            scaling,
            words,
            bytes: keeps_bytes.then(|| Array::new(bytes)),
            roundings: Array::new(roundings),
        })
    }

    /// The roundings of the panel that starts at `first_block`.
    #[inline(always)]
    pub(super) fn roundings(&self, first_block: usize) -> &[BlockRounding] {
        &self.roundings[first_block..][..PANEL_BLOCKS]
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.bytes.as_deref().map_or(0, <[u8]>::len) + size_of_val(&*self.roundings)
    }
}

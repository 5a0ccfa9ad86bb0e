//! The prefilter's copy of the points: one byte an axis, in the order that its instructions read.

use knn_core::memory::{Aligned, filled};
use knn_core::simd::LANES;
use knn_core::{Float, Result, vectorized};
use knn_metrics::space::Space;
use rayon::prelude::*;

use super::coding::{Coding, with_coding};
use super::scaling::Scaling;
use super::threshold::BlockRounding;
use crate::store::{Array, Embedded, RUN_SLOTS};

/// With more axes, a sum of byte products could overflow an `i32`.
pub(super) const MAX_DIMENSION: usize = 1 << 16;

pub(super) struct Codes<F> {
    pub(super) scaling: Scaling<F>,
    /// The words in each point's code.
    pub(super) words: usize,
    /// Strips of `words` vectors. A vector holds one word of each of the strip's points.
    pub(super) bytes: Array<u8>,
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
    pub(super) fn of<F: Float>(space: &Space<F>, len: usize) -> Self {
        with_coding!(space, C => {
            let blocks = len.div_ceil(LANES).next_multiple_of(PANEL_BLOCKS);
            let words = space.dimension().div_ceil(size_of::<<C as Coding>::Word>());
            Self { blocks, words, block_bytes: C::STRIPS * words * 64 }
        })
    }
}

impl<F: Float> Codes<F> {
    /// Codes `points`, which `blocks` yields 16 rows at a time.
    pub(super) fn new<'a>(
        points: &Embedded<F>,
        blocks: impl IndexedParallelIterator<Item = &'a [F]>,
    ) -> Result<Self> {
        with_coding!(points.space(), C => Self::with::<C>(points, blocks))
    }

    fn with<'a, C: Coding>(
        points: &Embedded<F>,
        blocks: impl IndexedParallelIterator<Item = &'a [F]>,
    ) -> Result<Self> {
        let dimension = points.space().dimension();
        let scaling = Scaling::new(points);
        let CodeSize { blocks: count, words, block_bytes } =
            CodeSize::of(points.space(), points.len());
        let mut bytes = Aligned::zeroed(count, block_bytes)?;
        let mut roundings = filled(BlockRounding::default(), count)?;
        let padded = dimension.next_multiple_of(LANES);
        let outputs = bytes.par_chunks_mut(block_bytes).zip(&mut roundings);
        blocks.zip(outputs).try_for_each_init(
            || (vec![0.0; padded], vec![0_u64; padded / 8]),
            |(values, code), (rows, (bytes, roundings))| {
                let out: &mut [C::Word] = bytemuck::cast_slice_mut(bytes);
                vectorized!(simd => for (lane, point) in rows.chunks_exact(dimension).enumerate() {
                    let bytes = bytemuck::cast_slice_mut(code);
                    let threshold = scaling.encode::<C, _>(simd, point, false, values, bytes);
                    roundings.set(lane, threshold.rounding);
                    interleave::<C>(&bytemuck::cast_slice(code)[..words], lane, out);
                });
                points.interrupt.check()
            },
        )?;
        Ok(Self { scaling, words, bytes: Array::new(bytes), roundings: Array::new(roundings) })
    }

    #[inline(always)]
    pub(super) fn strips(&self, first: usize, count: usize) -> &[[u8; 64]] {
        &self.bytes.as_chunks().0[first * self.words..][..count * self.words]
    }

    /// The roundings of the panel that starts at `first_block`.
    #[inline(always)]
    pub(super) fn roundings(&self, first_block: usize) -> &[BlockRounding] {
        &self.roundings[first_block..][..PANEL_BLOCKS]
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.roundings)
    }
}

/// Writes one point's `code` into its place in each vector of its strip of `block`.
#[inline(always)]
fn interleave<C: Coding>(code: &[C::Word], lane: usize, block: &mut [C::Word]) {
    let per_vector = LANES / C::STRIPS;
    let strip = &mut block[lane % C::STRIPS * code.len() * per_vector..];
    for (vector, &word) in strip.chunks_exact_mut(per_vector).zip(code) {
        vector[lane / C::STRIPS % per_vector] = word;
    }
}

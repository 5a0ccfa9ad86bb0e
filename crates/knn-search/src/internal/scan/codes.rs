//! The filter's copy of the points: one byte an axis, in the order that its instructions read.

use fearless_simd::Simd;
use knn_metrics::internal::{Kernel, LANES};
use knn_metrics::{Float, Result, vectorized};
use rayon::prelude::*;

use super::coding::{BlockRounding, Coding, Differences, Gate, Products};
use super::panel::PANEL_BLOCKS;
use crate::internal::rows::{extent_of_rows, mean_of_rows};
use crate::internal::{Array, Embedded};

/// With more axes, a sum of byte products could overflow an `i32`.
pub(super) const MAX_DIMENSION: usize = 1 << 16;

/// Enough rows to place the frame. A poor frame costs only speed.
const SAMPLE: usize = 256;

/// Moves and scales points to where they are coded: `(point - origin) * gain`.
pub(super) struct Frame<F> {
    origin: Vec<F>,
    pub(super) gain: F,
}

impl<F: Float> Frame<F> {
    fn new(points: &Embedded<F>) -> Self {
        let sample = typical_rows(points);
        let (mut low, mut high) = (sample[0].to_vec(), sample[0].to_vec());
        extent_of_rows(sample.iter().copied(), &mut low, &mut high);
        let width =
            low.iter().zip(&high).map(|(&low, &high)| (high - low).to_f64()).fold(0.0, f64::max);
        let gain = F::from_f64(255.0 / width);
        let gain = if gain <= F::MAX { gain } else { F::ONE };
        if points.space().kernel() == Some(Kernel::Squares) {
            let mut origin = low;
            mean_of_rows(sample.into_iter(), &mut origin);
            return Self { origin, gain };
        }
        // Narrower axes sit in the middle of the grid, a whole number of steps in.
        let margin =
            |low: F, high: F| F::from_f64(((255.0 - ((high - low) * gain).to_f64()) / 2.0).trunc());
        let origin = low.iter().zip(&high).map(|(&low, &high)| low - margin(low, high) / gain);
        Self { origin: origin.collect(), gain }
    }

    /// Codes `point` into `bytes`. `values` is as long, and zero past the point's length.
    #[inline(always)]
    pub(super) fn encode<C: Coding, S: Simd>(
        &self,
        simd: S,
        point: &[F],
        is_query: bool,
        values: &mut [f32],
        bytes: &mut [u8],
    ) -> Gate {
        for (value, (&x, &origin)) in values.iter_mut().zip(point.iter().zip(&self.origin)) {
            *value = ((x - origin) * self.gain).to_f64() as f32;
        }
        C::encode(simd, values, is_query, bytes)
    }
}

/// An even sample of the rows, without those so far out that they would stretch the frame.
fn typical_rows<'a, F: Float>(points: &'a Embedded<F>) -> Vec<&'a [F]> {
    let stride = points.len().div_ceil(SAMPLE);
    let rows: Vec<_> = (0..points.len()).step_by(stride).map(|at| points.point(at)).collect();
    // The distance to the next sampled row, unlike that to the mean, is not dragged by an outlier.
    let gap = |(a, b): (&&[F], &&[F])| {
        vectorized!(simd => points.space().sum(simd, a, b))
            .map_or(0.0, |sum| points.space().length(sum).to_f64())
    };
    let gaps: Vec<f64> = rows.iter().zip(rows.iter().cycle().skip(1)).map(gap).collect();
    let usual = *gaps.clone().select_nth_unstable_by(gaps.len() * 3 / 4, f64::total_cmp).1;
    rows.into_iter().zip(gaps).filter(|&(_, gap)| gap <= 4.0 * usual).map(|(row, _)| row).collect()
}

pub(super) struct Codes<F> {
    pub(super) frame: Frame<F>,
    /// The words in each point's code.
    pub(super) words: usize,
    /// Strips of `words` vectors. A vector holds one word of each of the strip's points.
    bytes: Array<u8>,
    roundings: Vec<BlockRounding>,
}

impl<F: Float> Codes<F> {
    /// Codes `points`, which `blocks` yields 16 rows at a time.
    pub(super) fn new<'a>(
        points: &Embedded<F>,
        blocks: impl IndexedParallelIterator<Item = &'a [F]>,
    ) -> Result<Self> {
        match points.space().kernel() {
            Some(Kernel::Squares) => Self::with::<Products>(points, blocks),
            _ => Self::with::<Differences>(points, blocks),
        }
    }

    fn with<'a, C: Coding>(
        points: &Embedded<F>,
        blocks: impl IndexedParallelIterator<Item = &'a [F]>,
    ) -> Result<Self> {
        let dimension = points.space().dimension();
        let frame = Frame::new(points);
        let words = dimension.div_ceil(size_of::<C::Word>());
        let block_bytes = C::STRIPS * words * 64;
        let count = blocks.len().next_multiple_of(PANEL_BLOCKS);
        let mut bytes = Array::zeroed(count, block_bytes)?;
        let mut roundings = vec![BlockRounding::default(); count];
        let padded = dimension.next_multiple_of(LANES);
        let outputs = bytes.par_chunks_mut(block_bytes).zip(&mut roundings);
        blocks.zip(outputs).for_each_init(
            || (vec![0.0; padded], vec![0_u64; padded / 8]),
            |(values, code), (rows, (bytes, roundings))| {
                let out: &mut [C::Word] = bytemuck::cast_slice_mut(bytes);
                let per_vector = LANES / C::STRIPS;
                vectorized!(simd => for (lane, point) in rows.chunks_exact(dimension).enumerate() {
                    let gate = frame.encode::<C, _>(simd, point, false, values, bytemuck::cast_slice_mut(code));
                    let strip = &mut out[lane % C::STRIPS * words * per_vector..][..words * per_vector];
                    let code: &[C::Word] = bytemuck::cast_slice(code);
                    for (vector, &word) in strip.chunks_exact_mut(per_vector).zip(code) {
                        vector[lane / C::STRIPS % per_vector] = word;
                    }
                    roundings.set(lane, gate.rounding);
                });
            },
        );
        Ok(Self { frame, words, bytes, roundings })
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

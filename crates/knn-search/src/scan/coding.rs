//! How a point becomes one byte an axis, and how two such codes estimate a distance.
//!
//! The estimate is the distance between the rounded points, so by the triangle inequality it is
//! within the two rows' [`Rounding::error`] of the truth. docs/exactness.md derives each margin.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u8x64, u32x16, u64x8};
use knn_core::simd::LANES;

use super::instructions::{
    SHARED_TOTAL, absolute_differences, add_dot_products, adds_in_16_bits, largest_shared_total,
};
use super::threshold::{Rounding, Threshold};

/// Keeps errors above 0, so that no product of 0 and infinity arises, and covers f32 underflow.
const LEAST_ERROR: f32 = 1.0 / (1u64 << 40) as f32;
/// A row with a larger scaled value is not coded: its squares could overflow an f32.
const LARGEST_VALUE: f32 = (1u64 << 40) as f32;

/// Evaluates an expression with a type name bound to the [`Coding`] for a space that has a prefilter.
macro_rules! with_coding {
    ($space:expr, $coding:ident => $body:expr) => {
        if $space.kernel() == Some(knn_metrics::kernel::Kernel::Squares) {
            type $coding = super::coding::Products;
            $body
        } else {
            type $coding = super::coding::Differences;
            $body
        }
    };
}
pub(super) use with_coding;

pub(super) trait Coding {
    /// The consecutive axes of one point that an instruction takes together.
    type Word: bytemuck::Pod;
    /// The vectors that hold one word of each point in a block.
    const STRIPS: usize = size_of::<Self::Word>() * LANES / 64;
    /// Whether [`Coding::accumulate`] adds dot products, which can also be taken two words at once.
    const MULTIPLIES: bool;

    /// Rounds scaled `values`, which zeros pad to whole blocks, into as many `bytes`.
    fn encode<S: Simd>(simd: S, values: &[f32], is_query: bool, bytes: &mut [u8]) -> Threshold;

    /// The rounding of a point that is its own code: `step` times the whole numbers in `values`.
    fn rounding_of_whole<S: Simd>(simd: S, values: &[f32], step: f32) -> Rounding<f32>;

    /// Where the sums of a query's `code` start, if `zeros` are the bytes that stand for 0 in points.
    fn bias(code: &[u8], zeros: impl Iterator<Item = i32>) -> i32;

    /// The words of `a` and `b` in turn.
    fn interleave<S: Simd>(a: u8x64<S>, b: u8x64<S>) -> (u8x64<S>, u8x64<S>);

    fn broadcast<S: Simd>(simd: S, word: Self::Word) -> u8x64<S>;

    fn accumulate<S: Simd>(sums: i32x16<S>, points: u8x64<S>, query: u8x64<S>) -> i32x16<S>;

    /// One sum for each point of a block, from the sums of its first and last strip.
    fn merge<S: Simd>(first: i32x16<S>, last: i32x16<S>) -> f32x16<S>;

    /// The points that may be within the threshold's reach.
    fn passes<S: Simd>(sums: f32x16<S>, points: Rounding<f32x16<S>>, threshold: &Threshold) -> u16;

    fn estimate(sum: f32, point: Rounding<f32>, query: Rounding<f32>) -> f32;
}

/// Covers the rounding in a sum of `len` f32 terms taken 16 at a time, and in the tests.
#[inline(always)]
fn inflation(len: usize) -> f32 {
    1.0 + (len / LANES + 64) as f32 * f32::EPSILON
}

#[inline(always)]
fn store_bytes<S: Simd>(codes: f32x16<S>, bytes: &mut [u8; LANES]) {
    for (byte, code) in bytes.iter_mut().zip(*codes.to_int::<i32x16<S>>()) {
        *byte = code as u8;
    }
}

/// For Euclidean distance: each row has its own step, and codes are multiplied.
pub(super) struct Products;

impl Products {
    /// That of a row of `len` codes, which miss its values by `residue` in total square.
    #[inline(always)]
    fn rounding<S: Simd>(squares: i32x16<S>, step: f32, residue: f32, len: usize) -> Rounding<f32> {
        // Codes of up to 255 may overflow the sign bit, but no further.
        let square = squares.reduce_sum().cast_unsigned() as f32 * (step * step);
        // Cancellation in the estimate's square is under 2⁻²⁰ of the two squared lengths.
        let cancellation = square.sqrt() * (1.01 / 1024.0);
        let error = (residue.sqrt() + cancellation) * inflation(len) + LEAST_ERROR;
        Rounding { error, step, square }
    }
}

impl Coding for Products {
    type Word = u32;
    const MULTIPLIES: bool = true;

    #[inline(always)]
    fn encode<S: Simd>(simd: S, values: &[f32], is_query: bool, bytes: &mut [u8]) -> Threshold {
        // The instructions multiply unsigned bytes by signed ones, so points are shifted up.
        const SHIFT: f32 = 128.0;
        let shift = if is_query { 0.0 } else { SHIFT };
        let blocks = values.as_chunks::<LANES>().0;
        let zero = f32x16::splat(simd, 0.0);
        let mut largest = f32x16::splat(simd, LEAST_ERROR);
        for block in blocks {
            largest = largest.max(f32x16::from_slice(simd, block).abs());
        }
        let largest = largest.reduce_max();
        if largest > LARGEST_VALUE {
            bytes.fill(shift as u8);
            let rounding = Rounding { error: f32::INFINITY, step: 0.0, square: 0.0 };
            return Threshold::open(0, rounding);
        }
        let (largest, top) = match is_query && adds_in_16_bits(simd) {
            true => (largest.max(largest_shared_total(values)), SHARED_TOTAL),
            false => (largest, 127.0),
        };
        let (step, units) = (largest / top, top / largest);
        let (mut total, mut residue, mut squares) = (zero, zero, i32x16::splat(simd, 0));
        for (block, bytes) in blocks.iter().zip(bytes.as_chunks_mut().0) {
            let values = f32x16::from_slice(simd, block);
            let codes = (values * units).round_ties_even();
            let missed = values - codes * step;
            (total, residue) = (total + codes, missed.mul_add(missed, residue));
            squares += (codes * codes).to_int::<i32x16<S>>();
            store_bytes(codes + shift, bytes);
        }
        let bias = -(SHIFT as i32) * total.reduce_sum() as i32;
        Threshold::open(bias, Self::rounding(squares, step, residue.reduce_sum(), values.len()))
    }

    #[inline(always)]
    fn rounding_of_whole<S: Simd>(simd: S, values: &[f32], step: f32) -> Rounding<f32> {
        let mut squares = i32x16::splat(simd, 0);
        for block in values.as_chunks::<LANES>().0 {
            let codes = f32x16::from_slice(simd, block);
            squares += (codes * codes).to_int::<i32x16<S>>();
        }
        Self::rounding(squares, step, 0.0, values.len())
    }

    #[inline(always)]
    fn bias(code: &[u8], zeros: impl Iterator<Item = i32>) -> i32 {
        -code
            .iter()
            .zip(zeros)
            .map(|(&byte, zero)| i32::from(byte.cast_signed()) * zero)
            .sum::<i32>()
    }

    #[inline(always)]
    fn interleave<S: Simd>(a: u8x64<S>, b: u8x64<S>) -> (u8x64<S>, u8x64<S>) {
        let (low, high) = a.bitcast::<u32x16<S>>().interleave(b.bitcast::<u32x16<S>>());
        (low.bitcast(), high.bitcast())
    }

    #[inline(always)]
    fn broadcast<S: Simd>(simd: S, word: u32) -> u8x64<S> {
        u32x16::splat(simd, word).bitcast()
    }

    #[inline(always)]
    fn accumulate<S: Simd>(sums: i32x16<S>, points: u8x64<S>, query: u8x64<S>) -> i32x16<S> {
        add_dot_products(sums, points, query)
    }

    #[inline(always)]
    fn merge<S: Simd>(only: i32x16<S>, _: i32x16<S>) -> f32x16<S> {
        only.to_float()
    }

    #[inline(always)]
    fn passes<S: Simd>(sums: f32x16<S>, points: Rounding<f32x16<S>>, threshold: &Threshold) -> u16 {
        // estimate² ≤ (reach + error)², with the terms that concern only the query on the right.
        let [per_error, per_product, right] = threshold.terms;
        let own = points.error.mul_add(-points.error, points.square);
        let left = (sums * points.step).mul_add(per_product, points.error.mul_add(per_error, own));
        left.simd_le(right).to_bitmask() as u16
    }

    #[inline(always)]
    fn estimate(sum: f32, point: Rounding<f32>, query: Rounding<f32>) -> f32 {
        let square = (point.square + query.square) - sum * point.step * (2.0 * query.step);
        if square > 0.0 { square.sqrt() } else { 0.0 }
    }
}

/// For Manhattan distance: all rows share one grid of step 1, and codes are subtracted.
pub(super) struct Differences;

impl Differences {
    /// That of a row of `len` codes, which miss its values by `residue` in all.
    #[inline(always)]
    fn rounding(residue: f32, len: usize) -> Rounding<f32> {
        // Scaling a value on the grid, and the test, each round by a few epsilons of 255.
        let scaling = len as f32 * (4.0 * 255.0 * f32::EPSILON);
        Rounding { error: (residue + scaling) * inflation(len), step: 1.0, square: 0.0 }
    }
}

impl Coding for Differences {
    type Word = u64;
    const MULTIPLIES: bool = false;

    #[inline(always)]
    fn encode<S: Simd>(simd: S, values: &[f32], _: bool, bytes: &mut [u8]) -> Threshold {
        let mut residue = f32x16::splat(simd, 0.0);
        for (block, bytes) in values.as_chunks::<LANES>().0.iter().zip(bytes.as_chunks_mut().0) {
            let values = f32x16::from_slice(simd, block);
            let codes = values.max(0.0).min(255.0).round_ties_even();
            residue += (values - codes).abs();
            store_bytes(codes, bytes);
        }
        Threshold::open(0, Self::rounding(residue.reduce_sum(), values.len()))
    }

    #[inline(always)]
    fn rounding_of_whole<S: Simd>(_: S, values: &[f32], _: f32) -> Rounding<f32> {
        Self::rounding(0.0, values.len())
    }

    #[inline(always)]
    fn bias(_: &[u8], _: impl Iterator<Item = i32>) -> i32 {
        0
    }

    #[inline(always)]
    fn interleave<S: Simd>(a: u8x64<S>, b: u8x64<S>) -> (u8x64<S>, u8x64<S>) {
        let (low, high) = a.bitcast::<u64x8<S>>().interleave(b.bitcast::<u64x8<S>>());
        (low.bitcast(), high.bitcast())
    }

    #[inline(always)]
    fn broadcast<S: Simd>(simd: S, word: u64) -> u8x64<S> {
        u64x8::splat(simd, word).bitcast()
    }

    #[inline(always)]
    fn accumulate<S: Simd>(sums: i32x16<S>, points: u8x64<S>, query: u8x64<S>) -> i32x16<S> {
        sums + absolute_differences(points, query).bitcast::<i32x16<S>>()
    }

    #[inline(always)]
    fn merge<S: Simd>(even: i32x16<S>, odd: i32x16<S>) -> f32x16<S> {
        // Each strip leaves its sums in every other lane.
        (even | (odd.bitcast::<u64x8<S>>() << 32).bitcast::<i32x16<S>>()).to_float()
    }

    #[inline(always)]
    fn passes<S: Simd>(sums: f32x16<S>, points: Rounding<f32x16<S>>, threshold: &Threshold) -> u16 {
        (sums - points.error).simd_le(threshold.reach()).to_bitmask() as u16
    }

    #[inline(always)]
    fn estimate(sum: f32, _: Rounding<f32>, _: Rounding<f32>) -> f32 {
        sum
    }
}

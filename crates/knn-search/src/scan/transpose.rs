//! Lays out rows of bytes in the order that the prefilter's instructions read.
//!
//! A build does so once for its codes. A search does so for each panel of 8-bit points, which then
//! need no second copy.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use knn_core::simd::{LANES, prefetch};

use super::coding::Coding;
use crate::store::RUN_SLOTS;

/// Fills `strips` from `rows` that are `stride` bytes apart, as far as those go. `offset` is added
/// to each byte to make it unsigned.
#[inline(never)]
pub(super) fn write_strips<C: Coding, S: Simd>(
    simd: S,
    (rows, stride): (&[u8], usize),
    dimension: usize,
    offset: u8,
    strips: &mut [[u8; 64]],
) {
    let (words, side) = (dimension.div_ceil(size_of::<C::Word>()), LANES / C::STRIPS);
    let strips = strips.chunks_exact_mut(words).take(rows.len() / stride / LANES * C::STRIPS);
    let last_bytes = std::array::from_fn(|at| if at <= (dimension - 1) % 64 { u8::MAX } else { 0 });
    simd.vectorize(
        #[inline(always)]
        || {
            let (all, last) = (u8x64::splat(simd, u8::MAX), u8x64::simd_from(simd, last_bytes));
            let mut next_panel =
                rows.get(RUN_SLOTS * stride..).unwrap_or_default().iter().step_by(64);
            for (number, strip) in strips.enumerate() {
                let first_row = number / C::STRIPS * LANES + number % C::STRIPS;
                for (start, out) in (0..).step_by(64).zip(strip.chunks_mut(side)) {
                    // Past the end of a row come bytes of the next, which must read as zeros.
                    let own = if start + 64 < dimension { all } else { last };
                    let mut square = [all; LANES];
                    for (i, bytes) in square[..side].iter_mut().enumerate() {
                        // The processor does not foresee so many short streams by itself.
                        if let Some(line) = next_panel.next() {
                            prefetch(std::slice::from_ref(line));
                        }
                        let row = &rows[(first_row + i * C::STRIPS) * stride..];
                        *bytes = (load(simd, &row[start..]) + offset) & own;
                    }
                    let square = transpose::<C, S>(square);
                    match out.len() == side {
                        true => (0..side).for_each(
                            #[inline(always)]
                            |i| out[i] = *square[i],
                        ),
                        false => out.iter_mut().zip(square).for_each(|(out, bytes)| *out = *bytes),
                    }
                }
            }
        },
    );
}

/// The first 64 of `bytes`, or all of them and then zeros.
#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
    #[cold]
    fn padded(bytes: &[u8]) -> [u8; 64] {
        std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
    }
    match bytes.first_chunk::<64>() {
        Some(bytes) => u8x64::from_slice(simd, bytes),
        None => padded(bytes).simd_into(simd),
    }
}

/// Transposes a square of words. Each round is a perfect shuffle of the vectors.
#[inline(always)]
fn transpose<C: Coding, S: Simd>(mut square: [u8x64<S>; LANES]) -> [u8x64<S>; LANES] {
    let half = LANES / C::STRIPS / 2;
    for _ in 0..=half.ilog2() {
        let before = square;
        for i in 0..half {
            (square[2 * i], square[2 * i + 1]) = C::interleave(before[i], before[i + half]);
        }
    }
    square
}

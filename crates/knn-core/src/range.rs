//! Checks that values are finite, and small enough to measure.

use bytemuck::cast_slice;

use crate::simd::{LANES, Lanes, first_lanes};
use crate::{Error, Float, Result, Scalar, ScalarType, f16, vectorized};

/// The largest magnitude in `values`, which are rows from number `first_row` on, or an error that
/// names the first value that is not finite or exceeds `limit`.
#[inline]
pub fn largest_magnitude<F: Float>(
    values: &[F],
    columns: usize,
    first_row: usize,
    limit: F,
) -> Result<F> {
    let (groups, tail) = values.as_chunks::<LANES>();
    let (mut largest, mut within) =
        if groups.is_empty() { (F::ZERO, true) } else { scan(groups, limit) };
    for value in tail.iter().map(|value| value.abs()) {
        largest = if value > largest { value } else { largest };
        within &= value <= limit;
    }
    if within { Ok(largest) } else { Err(first_fault(values, columns, first_row, limit.to_f64())) }
}

/// An error that names the first NaN or infinity in `values`, rows from number `first_row` on.
#[inline]
pub fn check_finite<T: Scalar>(values: &[T], columns: usize, first_row: usize) -> Result<()> {
    match T::TYPE {
        ScalarType::F64 => {
            largest_magnitude(cast_slice(values), columns, first_row, f64::MAX).map(drop)
        }
        ScalarType::F32 => {
            largest_magnitude(cast_slice(values), columns, first_row, f32::MAX).map(drop)
        }
        ScalarType::F16 if !are_finite(cast_slice(values)) => {
            Err(first_fault(values, columns, first_row, f64::MAX))
        }
        ScalarType::F16 | ScalarType::I8 | ScalarType::U8 => Ok(()),
    }
}

fn are_finite(halves: &[f16]) -> bool {
    vectorized!(_ => halves.iter().fold(true, |all, half| all & half.is_finite()))
}

fn scan<F: Float>(groups: &[[F; LANES]], limit: F) -> (F, bool) {
    vectorized!(simd => {
        let (mut largest, mut within) = (Lanes::splat(simd, F::ZERO), first_lanes(LANES));
        for group in groups {
            let magnitudes = Lanes::load(simd, group).abs();
            largest = largest.max(magnitudes);
            within &= magnitudes.le(Lanes::splat(simd, limit));
        }
        (largest.reduce_max(), within == first_lanes(LANES))
    })
}

#[cold]
fn first_fault<T: Scalar>(values: &[T], columns: usize, first_row: usize, limit: f64) -> Error {
    let at = values.iter().take_while(|value| value.as_f64().abs() <= limit).count();
    let (row, column, value) = (first_row + at / columns, at % columns, values[at].as_f64());
    if value.is_finite() {
        Error::TooLarge { row, column, value }
    } else {
        Error::NotFinite { row, column, value }
    }
}

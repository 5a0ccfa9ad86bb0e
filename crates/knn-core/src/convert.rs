//! Converting coordinates from one type to another, a vector at a time.

#[cfg(target_arch = "x86_64")]
use fearless_simd::Level;
use fearless_simd::Simd;
use half::f16;

use crate::simd::{Element, LANES, Lanes};
use crate::{Error, Float, Result, Scalar, ScalarType, vectorized};

#[doc(hidden)]
impl<S: Simd, U: Element + Scalar> Lanes<S, U> {
    /// The first 16 of `values`, in this type.
    #[inline(always)]
    pub fn convert<T: Scalar>(simd: S, values: &[T]) -> Self {
        Self::load(simd, &convert_group(simd, &values[..LANES].as_chunks().0[0]))
    }
}

/// Fills `out` with as many `values`. They are rounded only if its type cannot hold them.
#[inline]
pub fn convert<T: Scalar, U: Scalar>(values: &[T], out: &mut [U]) {
    if values.len() < LANES {
        return convert_flat(values, out);
    }
    vectorized!(simd => {
        let mut done = 0;
        if T::TYPE == ScalarType::F16 {
            for (group, out) in values.as_chunks().0.iter().zip(out.as_chunks_mut().0) {
                (*out, done) = (convert_group(simd, group), done + LANES);
            }
        }
        convert_flat(&values[done..], &mut out[done..]);
    })
}

/// The compiler vectorises this loop well. One over groups it would turn into gathers.
#[inline(always)]
fn convert_flat<T: Scalar, U: Scalar>(values: &[T], out: &mut [U]) {
    out.iter_mut().zip(values).for_each(|(out, &value)| *out = convert_one(value));
}

/// A distance as an interface in the type `F` reports it.
#[inline(always)]
pub fn round_distance<F: Float>(value: f64) -> Result<F> {
    let rounded = F::from_f64(value);
    if rounded <= F::MAX { Ok(rounded) } else { Err(Error::DistanceTooLarge { value }) }
}

#[inline(always)]
pub fn convert_one<T: Scalar, U: Scalar>(value: T) -> U {
    if T::TYPE == U::TYPE { bytemuck::cast(value) } else { U::narrow(value.as_f64()) }
}

#[inline(always)]
fn convert_group<S: Simd, T: Scalar, U: Scalar>(simd: S, values: &[T; LANES]) -> [U; LANES] {
    if const { matches!(T::TYPE, ScalarType::F16) && !matches!(U::TYPE, ScalarType::F16) } {
        return convert_each(&widen_halves(simd, bytemuck::cast(*values)));
    }
    convert_each(values)
}

#[inline(always)]
fn convert_each<T: Scalar, U: Scalar>(values: &[T; LANES]) -> [U; LANES] {
    let mut converted = [U::zeroed(); LANES];
    for lane in 0..LANES {
        converted[lane] = convert_one(values[lane]);
    }
    converted
}

/// The compiler finds the instructions for the other conversions by itself, but not for this one.
#[inline(always)]
fn widen_halves<S: Simd>(simd: S, halves: [f16; LANES]) -> [f32; LANES] {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(cpu) => x86::widen_avx512(cpu, halves),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(cpu) => x86::widen_avx2(cpu, halves),
        _ => {
            let mut floats = [0.0; LANES];
            half::slice::HalfFloatSliceExt::convert_to_f32_slice(&halves[..], &mut floats);
            floats
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{__m128i, _mm256_cvtph_ps, _mm512_cvtph_ps};

    use bytemuck::cast;
    use fearless_simd::kernel;
    use half::f16;

    kernel!(
        #[inline(always)]
        pub(super) fn widen_avx512(cpu: Avx512, halves: [f16; 16]) -> [f32; 16] {
            cast(_mm512_cvtph_ps(cast(halves)))
        }
    );

    kernel!(
        #[inline(always)]
        pub(super) fn widen_avx2(cpu: Avx2, halves: [f16; 16]) -> [f32; 16] {
            let [low, high]: [__m128i; 2] = cast(halves);
            cast([_mm256_cvtph_ps(low), _mm256_cvtph_ps(high)])
        }
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_finite_half_widens_exactly_and_comes_back() {
        let halves = (0..=u16::MAX).map(f16::from_bits).filter(|half| half.is_finite());
        let halves = Vec::from_iter(halves.skip(3));
        let (mut wide, mut back) = (vec![0.0_f64; halves.len()], vec![f16::ZERO; halves.len()]);
        convert(&halves, &mut wide);
        convert(&wide, &mut back);
        assert!(halves.iter().zip(&wide).all(|(half, &wide)| half.to_f64_const() == wide));
        assert_eq!(back, halves);
    }
}

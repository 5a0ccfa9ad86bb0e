//! The two byte operations that portable vectors lack, with the best instruction for each.

#[cfg(target_arch = "x86_64")]
use fearless_simd::Level;
use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u8x64, u16x32, u32x16, u64x8};

/// Whether products are added in 16 bits first, which limits the signed bytes.
#[inline(always)]
pub(super) fn adds_in_16_bits<S: Simd>(simd: S) -> bool {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => true,
        _ => false,
    }
}

/// The largest total of the positive, or of the negative, `values` whose products share 16 bits.
/// Scaled so that this is [`SHARED_TOTAL`] and then rounded, they can be the signed bytes.
#[inline(always)]
pub(super) fn largest_shared_total(values: &[f32]) -> f32 {
    let halves = values
        .as_chunks::<8>()
        .0
        .iter()
        .flat_map(|v| [[v[0], v[1], v[4], v[5]], [v[2], v[3], v[6], v[7]]]);
    let totals = halves.flat_map(|four| {
        [1.0, -1.0].map(|sign| four.iter().map(|value| (sign * value).max(0.0)).sum())
    });
    totals.fold(0.0, f32::max)
}

/// Rounding four values adds at most 2, and 128 × 255 just fits in 16 bits.
pub(super) const SHARED_TOTAL: f32 = 126.0;

/// [`add_dot_products`] twice. With AVX2 this takes three multiplications in place of four, and is
/// 1.3 times as fast. Four at once gain only a twentieth more, and need coarser bytes.
#[inline(always)]
pub(super) fn add_two_dot_products<S: Simd>(
    sums: i32x16<S>,
    unsigned: [u8x64<S>; 2],
    signed: [u8x64<S>; 2],
) -> i32x16<S> {
    match sums.token().level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(cpu) => {
            let both =
                x86::two_dots_avx2(cpu, [*unsigned[0], *unsigned[1]], [*signed[0], *signed[1]]);
            sums + i32x16::simd_from(sums.token(), both)
        }
        _ => {
            add_dot_products(add_dot_products(sums, unsigned[0], signed[0]), unsigned[1], signed[1])
        }
    }
}

/// Adds to each lane the dot product of its four `unsigned` bytes and its four `signed` bytes.
#[inline(always)]
pub(super) fn add_dot_products<S: Simd>(
    sums: i32x16<S>,
    unsigned: u8x64<S>,
    signed: u8x64<S>,
) -> i32x16<S> {
    let simd = sums.token();
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(cpu) => x86::dot_avx512(cpu, *sums, *unsigned, *signed).simd_into(simd),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(cpu) => sums + i32x16::simd_from(simd, x86::dot_avx2(cpu, *unsigned, *signed)),
        _ => {
            let (unsigned, signed): (u16x32<S>, i16x32<S>) = (unsigned.bitcast(), signed.bitcast());
            let even = (unsigned & 0xff).cast_signed().pairwise_dot_product((signed << 8) >> 8);
            let odd = (unsigned >> 8).cast_signed().pairwise_dot_product(signed >> 8);
            sums + even + odd
        }
    }
}

/// For each eight bytes, the sum of their absolute differences.
#[inline(always)]
pub(super) fn absolute_differences<S: Simd>(a: u8x64<S>, b: u8x64<S>) -> u64x8<S> {
    let simd = a.token();
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(cpu) => x86::differences_avx512(cpu, *a, *b).simd_into(simd),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(cpu) => x86::differences_avx2(cpu, *a, *b).simd_into(simd),
        _ => {
            let fours: u32x16<S> =
                (a.max(b) - a.min(b)).pairwise_widening_add().pairwise_widening_add();
            fours.pairwise_widening_add()
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;
    use fearless_simd::kernel;

    kernel!(
        #[inline(always)]
        pub(super) fn dot_avx512(
            cpu: Avx512,
            sums: [i32; 16],
            a: [u8; 64],
            b: [u8; 64],
        ) -> [i32; 16] {
            cast(_mm512_dpbusd_epi32(cast(sums), cast(a), cast(b)))
        }
    );

    kernel!(
        #[inline(always)]
        pub(super) fn dot_avx2(cpu: Avx2, a: [u8; 64], b: [u8; 64]) -> [i32; 16] {
            let (a, b): ([__m256i; 2], [__m256i; 2]) = (cast(a), cast(b));
            let ones = _mm256_set1_epi16(1);
            let low = _mm256_madd_epi16(_mm256_maddubs_epi16(a[0], b[0]), ones);
            cast([low, _mm256_madd_epi16(_mm256_maddubs_epi16(a[1], b[1]), ones)])
        }
    );

    kernel!(
        #[inline(always)]
        pub(super) fn two_dots_avx2(cpu: Avx2, a: [[u8; 64]; 2], b: [[u8; 64]; 2]) -> [i32; 16] {
            let (a, b): ([__m256i; 4], [__m256i; 4]) = (cast(a), cast(b));
            let low = _mm256_add_epi16(
                _mm256_maddubs_epi16(a[0], b[0]),
                _mm256_maddubs_epi16(a[2], b[2]),
            );
            let high = _mm256_add_epi16(
                _mm256_maddubs_epi16(a[1], b[1]),
                _mm256_maddubs_epi16(a[3], b[3]),
            );
            let ones = _mm256_set1_epi16(1);
            cast([_mm256_madd_epi16(low, ones), _mm256_madd_epi16(high, ones)])
        }
    );

    kernel!(
        #[inline(always)]
        pub(super) fn differences_avx512(cpu: Avx512, a: [u8; 64], b: [u8; 64]) -> [u64; 8] {
            cast(_mm512_sad_epu8(cast(a), cast(b)))
        }
    );

    kernel!(
        #[inline(always)]
        pub(super) fn differences_avx2(cpu: Avx2, a: [u8; 64], b: [u8; 64]) -> [u64; 8] {
            let (a, b): ([__m256i; 2], [__m256i; 2]) = (cast(a), cast(b));
            cast([_mm256_sad_epu8(a[0], b[0]), _mm256_sad_epu8(a[1], b[1])])
        }
    );
}

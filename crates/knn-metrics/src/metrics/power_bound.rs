//! Rules a point out under a Minkowski metric, without taking a single power.

use fearless_simd::Simd;

use knn_core::simd::{Lanes, for_each_group};

/// Whether the `p`-norm of `a - b` is certainly above `limit`: whether `Σ (gap / limit)ᵖ` exceeds 1.
#[inline(always)]
pub(super) fn is_beyond<S: Simd>(simd: S, [a, b]: [&[f64]; 2], p: f64, limit: f64) -> bool {
    // Beyond this a power's rounding outgrows any margin that is linear in `p`. A subnormal limit
    // may have no finite reciprocal.
    if p > 1e5 || !limit.is_normal() {
        return false;
    }
    let (p, scale, mut sums) = (p as f32, limit.recip(), Lanes::splat(simd, 0.0));
    for_each_group(
        simd,
        [a, b],
        #[inline(always)]
        |a, b| {
            let bases = (a - b).abs().map(
                #[inline(always)]
                |gap| (gap * scale) as f32,
            );
            sums = sums
                + bases.map(
                    #[inline(always)]
                    |base| power_from_below(base, p),
                );
        },
    );
    // Room for the rounding of each term, of each gap before its power, and of both sums.
    sums.reduce_sum() > 1.001 + (p + a.len() as f32) * 1e-6
}

/// At most `baseᵖ`, and within a few hundredths of it for small `p`.
///
/// A float's bits are nearly its logarithm. Each parabola takes up most of the difference, and stays
/// under the true curve.
#[inline(always)]
fn power_from_below(base: f32, p: f32) -> f32 {
    const ONE: f32 = (1 << 23) as f32;
    let bits = base.to_bits() as i32;
    let fraction = (bits & 0x7f_ffff) as f32 / ONE;
    let logarithm = ((bits >> 23) - 127) as f32 + fraction * (1.0 + 0.27 * (1.0 - fraction));
    let exponent = (p * logarithm).clamp(-126.0, 126.0);
    let whole = exponent.floor();
    let fraction = exponent - whole;
    // The sum's low bits are `whole + 127`, which the shift makes the exponent of a float.
    let scale = f32::from_bits((whole + 127.0 + ONE).to_bits() << 23);
    let power = scale * (1.0 + fraction * (1.0 - 0.39 * (1.0 - fraction)));
    if base >= f32::MIN_POSITIVE { power } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_is_under_the_power_and_near_it() {
        for p in [0.01, 0.5, 1.0, 1.5, 3.0, 47.0, 1000.0] {
            for base in (0..=f32::INFINITY.to_bits()).step_by(9973).map(f32::from_bits) {
                let (bound, power) =
                    (f64::from(power_from_below(base, p)), f64::from(base).powf(p.into()));
                assert!(bound <= power * (1.0001 + f64::from(p) * 2e-7) + 2e-38, "{base}^{p}");
                assert!(
                    p > 3.0 || !(1e-9..1e9).contains(&base) || bound > 0.93 * power,
                    "{base}^{p}"
                );
            }
        }
    }
}

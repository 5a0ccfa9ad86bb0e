//! How far a quick estimate of a sum may exceed the limit, while the sum itself does not.
//!
//! An estimate is a sum in `f32`, or one over a unit vector that was rounded otherwise. Either moves
//! a point by some small error. docs/exactness.md derives the bound.

use fearless_simd::Simd;
use knn_core::simd::{LANES, Lanes, for_each_group};

use super::Space;
use crate::kernel::Kernel;

/// The share by which the limit is raised, so that the bound needs no square root.
pub(super) const SHARE: f64 = 1.0 / 1024.0;

impl Space {
    /// What to add to the limit where `query` is rounded to `f32`.
    #[inline(always)]
    pub fn margin_of_f32<S: Simd>(&self, simd: S, query: &[f64]) -> f64 {
        if query.len() < LANES {
            return self.margin(query.iter().map(|&value| rounding_error(value)).sum());
        }
        let mut errors = Lanes::splat(simd, 0.0);
        for_each_group(
            simd,
            [query, query],
            #[inline(always)]
            |values, _| errors = errors + values.map(rounding_error),
        );
        self.margin(errors.reduce_sum())
    }

    /// What to add to the limit where unit vectors come from [`super::Normalizer::estimate`].
    #[inline(always)]
    pub fn margin_of_unit_vectors(&self) -> f64 {
        self.margin(4.0 * f64::EPSILON)
    }

    #[inline(always)]
    fn margin(&self, error: f64) -> f64 {
        let is_squared = self.kernel() == Some(Kernel::Squares);
        f64::from(f32::MIN_POSITIVE) + if is_squared { error * error / SHARE } else { error }
    }

    /// A point whose estimate exceeds this has a sum beyond `limit`. It is an `f32` so that it is
    /// infinite wherever the estimate of a point within the limit could overflow.
    #[inline(always)]
    pub fn limit_of_estimates(&self, limit: f64, margin: f64) -> f32 {
        ((limit + margin) * self.slack_of_estimates) as f32
    }

    /// A factor and a floor, such that a point whose estimate exceeds `s * factor + floor` is reported
    /// as strictly farther than one whose estimate is `s`. The bound applies twice: from that
    /// estimate to its sum, and from the limit of that sum back to an estimate.
    #[inline(always)]
    pub fn tolerance_of_estimates(&self, margin: f64) -> (f32, f32) {
        let factor = self.slack_of_estimates * self.slack_of_estimates * self.slack;
        (factor as f32, (2.0 * margin * factor) as f32)
    }
}

#[inline(always)]
fn rounding_error(value: f64) -> f64 {
    (value - f64::from(value as f32)).abs()
}

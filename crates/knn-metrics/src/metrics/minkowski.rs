//! The p-norm, for any p.

use super::power_bound::is_beyond;
use crate::BuiltinMetric;
use crate::{Error, Result};
use knn_core::simd::LANES;
use knn_core::vectorized;

/// The distance `(Σ|aᵢ − bᵢ|ᵖ)^(1/p)`.
///
/// With p = 1, 2 or infinity it is Manhattan, Euclidean or Chebyshev distance, bit for bit and as
/// fast. Below 1 it breaks the triangle inequality, so only brute force takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Minkowski {
    p: f64,
}

impl Minkowski {
    /// The metric of order `p`, which must be above 0.
    pub fn new(p: f64) -> Result<Self> {
        if p > 0.0 { Ok(Self { p }) } else { Err(Error::parameter("p", p, "above 0")) }
    }

    /// The order.
    pub fn p(self) -> f64 {
        self.p
    }

    /// The same metric, as one with a kernel of its own if there is one.
    pub(crate) fn simplest(self) -> BuiltinMetric {
        match self.p {
            1.0 => BuiltinMetric::Manhattan,
            2.0 => BuiltinMetric::Euclidean,
            f64::INFINITY => BuiltinMetric::Chebyshev,
            _ => BuiltinMetric::Minkowski(self),
        }
    }

    /// The distance, or infinity if a cheap bound puts it beyond `limit`.
    pub(crate) fn measure(self, a: &[f64], b: &[f64], limit: f64) -> Result<f64> {
        // Among few axes or under a high order, one gap alone rules out most points, and sooner.
        let is_far = (a.len() < LANES || self.p > 100.0)
            && a.iter().zip(b).any(|(&a, &b)| (a - b).abs() > limit);
        if is_far || limit < f64::MAX && vectorized!(simd => is_beyond(simd, [a, b], self.p, limit))
        {
            return Ok(f64::INFINITY);
        }
        let gaps = || a.iter().zip(b).map(|(&a, &b)| (a - b).abs());
        let largest = gaps().fold(0.0, f64::max);
        if largest == 0.0 {
            return Ok(0.0);
        }
        // Dividing by the largest gap keeps every power within 0..=1, whatever p is.
        let sum: f64 = gaps().map(|gap| self.power(gap / largest)).sum();
        let distance = largest * libm::pow(sum, self.p.recip());
        if distance == f64::INFINITY {
            return Err(Error::parameter("p", self.p, "large enough that distances stay finite"));
        }
        Ok(distance)
    }

    fn power(self, base: f64) -> f64 {
        // Multiplying is several times faster than `pow` for the orders that people use.
        match self.p {
            1.0 => base,
            2.0 => base * base,
            3.0 => base * base * base,
            4.0 => (base * base) * (base * base),
            p => libm::pow(base, p),
        }
    }
}

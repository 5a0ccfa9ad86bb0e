//! The two float types, behind one trait.

use std::cmp::Ordering;
use std::ops::Neg;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, u32x16};

use crate::Scalar;
use crate::simd::{Element, Lanes};

/// The type of an index's queries and distances: `f32` or `f64`.
///
/// Distances are computed in `f64`, and rounded to this type only as they are reported.
pub trait Float: Scalar + Element + Neg<Output = Self> {
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// Positive infinity.
    const INFINITY: Self;
    /// The largest finite value.
    const MAX: Self;
    /// The smallest positive value that has full precision.
    const MIN_POSITIVE: Self;
    /// The gap between 1 and the next value.
    const EPSILON: Self;

    /// Rounds to this type.
    fn from_f64(value: f64) -> Self;
    /// Widens, exactly.
    fn to_f64(self) -> f64;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The greatest value below this one.
    fn next_down(self) -> Self;
    /// A total order, for sorting.
    fn total_cmp(&self, other: &Self) -> Ordering;

    /// The largest `f64` that rounds to this value, which is not negative.
    #[doc(hidden)]
    fn largest_rounding_to(self) -> f64;
    /// The leading 32 bits, which order values that are not negative.
    #[doc(hidden)]
    fn key(self) -> u32;
    /// The largest value that has this key. For infinity's key it may be NaN.
    #[doc(hidden)]
    fn largest_with_key(key: u32) -> Self;
    /// [`Float::key`] of 16 values.
    #[doc(hidden)]
    fn keys<S: Simd>(parts: [Self::Vector<S>; 2]) -> u32x16<S>;
    #[doc(hidden)]
    fn sqrt_vector<S: Simd>(vector: Self::Vector<S>) -> Self::Vector<S>;
}

macro_rules! impl_float {
    ($float:ty, $vector:ident, |$parts:ident| $keys:expr) => {
        impl Element for $float {
            type Vector<S: Simd> = $vector<S>;
        }

        impl Float for $float {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const INFINITY: Self = Self::INFINITY;
            const MAX: Self = Self::MAX;
            const MIN_POSITIVE: Self = Self::MIN_POSITIVE;
            const EPSILON: Self = Self::EPSILON;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                self.sqrt()
            }
            #[inline(always)]
            fn abs(self) -> Self {
                self.abs()
            }
            #[inline(always)]
            fn next_down(self) -> Self {
                self.next_down()
            }
            #[inline(always)]
            fn total_cmp(&self, other: &Self) -> Ordering {
                self.total_cmp(other)
            }
            #[inline]
            fn largest_rounding_to(self) -> f64 {
                let (value, next) = (self.to_f64(), self.next_up().to_f64());
                if size_of::<Self>() == size_of::<f64>() || !(0.0..f64::INFINITY).contains(&value) {
                    return value;
                }
                // Past the largest value, the gap is the same as the one below it.
                let gap =
                    if next.is_finite() { next - value } else { value - self.next_down().to_f64() };
                let middle = value + gap / 2.0;
                if middle as Self == self { middle } else { middle.next_down() }
            }
            #[inline(always)]
            fn key(self) -> u32 {
                (self.to_bits() >> (8 * size_of::<Self>() - 32)) as u32
            }
            #[inline(always)]
            fn largest_with_key(key: u32) -> Self {
                let bits = u64::from(key) << 32 | u64::from(u32::MAX);
                Self::from_bits((bits >> (64 - 8 * size_of::<Self>())) as _)
            }
            #[inline(always)]
            fn keys<S: Simd>($parts: [$vector<S>; 2]) -> u32x16<S> {
                $keys
            }
            #[inline(always)]
            fn sqrt_vector<S: Simd>(vector: $vector<S>) -> $vector<S> {
                vector.sqrt()
            }
        }
    };
}

impl_float!(f32, f32x16, |parts| parts[0].bitcast());
impl_float!(f64, f64x8, |parts| {
    let low: u32x16<S> = parts[0].bitcast();
    low.unzip_high(parts[1].bitcast::<u32x16<S>>())
});

#[doc(hidden)]
impl<S: Simd, F: Float> Lanes<S, F> {
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self([F::sqrt_vector(self.0[0]), F::sqrt_vector(self.0[1])])
    }

    /// The leading 32 bits of each lane, which order values that are not negative.
    #[inline(always)]
    pub fn keys(self) -> Lanes<S, u32> {
        Lanes::from_vector(F::keys(self.0))
    }
}

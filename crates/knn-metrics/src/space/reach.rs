//! A radius, in the sums that an index compares.

use super::{Report, Space};

/// A radius is judged on the reported distance, and a report rounds. So between the sums that are
/// certainly within it and those certainly not, there is a narrow band that has to be reported.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub radius: f64,
    /// Every sum up to this is within the radius.
    pub certain: f64,
    /// A point whose sum, or lower bound, exceeds this is not.
    pub limit: f64,
}

impl Reach {
    /// `radius` is not negative, and may be infinite.
    #[inline]
    pub fn new(space: &Space, radius: f64) -> Self {
        let r = radius;
        let (sum, farthest) = match space.report {
            Report::Sum => (r, f64::MAX),
            Report::SquareRoot => (r * r, f64::MAX),
            Report::Half => (2.0 * r, 2.0),
            Report::Arc(metric) => (metric.squared_chord(r), space.report(f64::MAX)),
            Report::ShareOfColumns => (r * space.dimension() as f64, 1.0),
        };
        let sum = if radius >= farthest { f64::INFINITY } else { sum };
        let clamp = |sum: f64| sum.clamp(0.0, f64::MAX);
        let certain = clamp(sum / space.slack() - f64::MIN_POSITIVE);
        Self { radius, certain, limit: clamp(space.limit(sum)) }
    }

    /// Whether a point at `sum` is within the radius.
    #[inline]
    pub fn covers(self, space: &Space, sum: f64) -> bool {
        space.report(sum) <= self.radius
    }
}

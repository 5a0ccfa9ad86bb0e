//! A metric of the user's own, in whichever float type it was written for.

use std::any::Any;
use std::sync::Arc;

use knn_core::convert::convert;
use knn_core::memory::Buffer;

use crate::{Error, Float, Metric, Result};

/// A distance this little below 0 is taken for 0. A formula such as `1 - cosine` rounds to there,
/// even in `f32` and over many columns.
const ROUNDING_BELOW_ZERO: f64 = 1e-4;

#[derive(Clone)]
pub enum OwnMetric {
    F64(Arc<dyn Metric<f64>>),
    F32(Arc<dyn Metric<f32>>),
}

impl OwnMetric {
    pub(super) fn new<F: Float>(metric: impl Metric<F>) -> Self {
        let metric: Arc<dyn Metric<F>> = Arc::new(metric);
        let metric: &dyn Any = &metric;
        let of_f32 = || metric.downcast_ref().cloned().map(Self::F32);
        metric
            .downcast_ref()
            .cloned()
            .map(Self::F64)
            .or_else(of_f32)
            .expect("a float is f32 or f64")
    }

    pub(super) fn epsilon(&self) -> f64 {
        match self {
            Self::F64(_) => f64::EPSILON,
            Self::F32(_) => f32::EPSILON.into(),
        }
    }

    pub(super) fn obeys_triangle_inequality(&self) -> bool {
        match self {
            Self::F64(metric) => metric.obeys_triangle_inequality(),
            Self::F32(metric) => metric.obeys_triangle_inequality(),
        }
    }

    pub(super) fn measure(&self, a: &[f64], b: &[f64], limit: f64) -> Result<f64> {
        match self {
            Self::F64(metric) => checked_distance(&**metric, a, b, limit),
            Self::F32(metric) => {
                let (mut rounded_a, mut rounded_b) = (Buffer::new(a.len()), Buffer::new(b.len()));
                convert(a, &mut rounded_a);
                convert(b, &mut rounded_b);
                checked_distance(&**metric, &rounded_a, &rounded_b, limit)
            }
        }
    }
}

/// What `metric` gives, unless that is not a distance. One beyond `limit` may be inexact.
#[inline]
pub fn checked_distance<F: Float>(
    metric: &dyn Metric<F>,
    a: &[F],
    b: &[F],
    limit: f64,
) -> Result<f64> {
    let limit = if limit == f64::MAX { F::MAX } else { F::from_f64(limit) };
    match metric.distance_within(a, b, limit)?.to_f64() {
        // `abs` clears the sign of -0, which would sort apart from 0.
        distance @ 0.0..=f64::MAX => Ok(distance.abs()),
        low if (-ROUNDING_BELOW_ZERO..0.0).contains(&low) => Ok(0.0),
        value => Err(Error::InvalidDistance { value }),
    }
}

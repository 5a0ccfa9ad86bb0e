//! A metric as an index sees it.
//!
//! Every built-in metric is three steps: *embed* each point, *sum* the differences between two
//! embedded points, and *report* the sum as a distance. Indexes store embedded points and compare
//! sums, so cosine, haversine and Mahalanobis all run on the Euclidean kernel.

mod estimate;
mod norm;
mod own;
mod reach;
mod steps;

use fearless_simd::Simd;
use knn_core::convert::{convert, round_distance};
use knn_core::memory::Buffer;
use knn_core::range::{check_finite, largest_magnitude};
use knn_core::simd::{LANES, Lanes};
use knn_core::vectorized;
pub use norm::{Norm, Normalizer};
pub use own::{OwnMetric, checked_distance};
pub use reach::Reach;
use steps::{Embedding, Report, Sum, steps};

use crate::kernel::{Kernel, NARROW, fold_pair};
use crate::{BuiltinMetric, Error, Float, Metric, Result, Scalar, ScalarType, with_fold};

/// A metric, checked against a number of columns.
#[derive(Clone)]
pub struct Space {
    /// `None` for a user's own metric.
    builtin: Option<BuiltinMetric>,
    embedding: Embedding,
    sum: Sum,
    report: Report,
    columns: usize,
    dimension: usize,
    /// The largest embedded coordinate that cannot overflow a sum.
    largest_value: f64,
    /// One plus the relative error that comparisons of sums must allow for.
    slack: f64,
    /// The same, where one of the two is an estimate.
    slack_of_estimates: f64,
}

impl Space {
    pub fn new<F: Float>(metric: impl Metric<F>, columns: usize) -> Result<Self> {
        match metric.builtin() {
            Some(builtin) => Self::builtin(builtin, columns),
            None => {
                let sum = Sum::Own(OwnMetric::new(metric));
                Self::of_steps(None, (Embedding::Identity, sum, Report::Sum), columns)
            }
        }
    }

    #[inline]
    pub fn builtin(metric: BuiltinMetric, columns: usize) -> Result<Self> {
        let steps = steps(&metric);
        Self::of_steps(Some(metric), steps, columns)
    }

    #[inline]
    fn of_steps(
        builtin: Option<BuiltinMetric>,
        (embedding, sum, report): (Embedding, Sum, Report),
        columns: usize,
    ) -> Result<Self> {
        let (expected, dimension) = match (&embedding, &sum) {
            (Embedding::Sphere(_), _) => (2, 3),
            (Embedding::Whitened(metric), _) => (metric.columns(), metric.rank()),
            (_, Sum::WeightedMinkowski(metric)) => (metric.weights().len(), columns),
            _ => (columns, columns),
        };
        if columns == 0 {
            return Err(Error::NoColumns);
        }
        Error::check_width(expected, columns)?;
        // A gap is up to twice a value, and what is left over is room for the slack.
        let room = f64::MAX / (16.0 * dimension as f64);
        // Two sums of the same gaps differ by `dimension` roundings each, at half an epsilon. The
        // rest covers the gaps' own rounding, and a report that merges neighbouring sums.
        let slack = |epsilon: f64| match (dimension + 32) as f64 * epsilon {
            error @ ..1.0 => 1.0 + 2.0 * error,
            error => libm::exp(2.0 * error),
        };
        let slack_of_estimates = slack(f32::EPSILON.into()) * (1.0 + estimate::SHARE);
        let of_formula = |epsilon: f64| (f64::MAX, 1.0 + 4.0 * epsilon.sqrt());
        let (largest_value, slack) = match &sum {
            Sum::Kernel(Kernel::Squares) => (room.sqrt(), slack(f64::EPSILON)),
            Sum::Kernel(_) | Sum::Minkowski(_) => (room, slack(f64::EPSILON)),
            Sum::WeightedMinkowski(_) | Sum::Formula(_) => of_formula(f64::EPSILON),
            Sum::Own(metric) => of_formula(metric.epsilon()),
        };
        Ok(Self {
            builtin,
            embedding,
            sum,
            report,
            columns,
            dimension,
            largest_value,
            slack,
            slack_of_estimates,
        })
    }

    /// The width of the user's points.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The width of embedded points.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The vector kernel, unless the metric is measured a pair at a time by [`Space::opaque_sum`].
    #[inline(always)]
    pub fn kernel(&self) -> Option<Kernel> {
        if let Sum::Kernel(kernel) = self.sum { Some(kernel) } else { None }
    }

    /// The metric, unless it is a user's own.
    pub fn builtin_metric(&self) -> Option<&BuiltinMetric> {
        self.builtin.as_ref()
    }

    pub fn own_metric(&self) -> Option<&OwnMetric> {
        if let Sum::Own(metric) = &self.sum { Some(metric) } else { None }
    }

    /// Whether an index can use nothing but the distances between points. The other metrics grow
    /// with the gap on each axis, so a box bounds them.
    #[inline(always)]
    pub fn is_opaque(&self) -> bool {
        !matches!(self.sum, Sum::Kernel(_) | Sum::Minkowski(_))
    }

    /// Whether [`Space::length`] obeys the triangle inequality between embedded points.
    pub fn obeys_triangle_inequality(&self) -> bool {
        match &self.sum {
            Sum::Kernel(_) => true,
            Sum::Own(metric) => metric.obeys_triangle_inequality(),
            Sum::Minkowski(_) | Sum::WeightedMinkowski(_) | Sum::Formula(_) => {
                self.builtin.as_ref().is_some_and(BuiltinMetric::obeys_triangle_inequality)
            }
        }
    }

    /// Whether points need [`Space::embed`]. If not, they only need [`Space::check`].
    #[inline]
    pub fn transforms(&self) -> bool {
        !matches!(self.embedding, Embedding::Identity)
    }

    /// Whether an index keeps a [`Norm`] for each point, in place of an embedded copy. It does for
    /// wide points, whose copy would be large, and most of which the prefilter rules out unread.
    #[inline(always)]
    pub fn normalizes_on_read(&self) -> bool {
        matches!(self.embedding, Embedding::Normalized { .. }) && self.dimension > NARROW
    }

    /// Whether a row's mean is taken from it before it is scaled to length 1.
    #[inline(always)]
    pub fn centres_rows(&self) -> bool {
        matches!(self.embedding, Embedding::Normalized { is_centred: true })
    }

    /// Checks the user's rows from number `first_row` on, and returns their largest magnitude.
    /// That is 0 for the smaller types, whose every finite value can be measured.
    #[inline]
    pub fn check<T: Scalar>(&self, rows: &[T], first_row: usize) -> Result<f64> {
        let limit = if self.transforms() { f64::MAX } else { self.largest_value };
        self.check_within(rows, first_row, limit)
    }

    /// Whether the `values` in an index's blocks are small enough to measure.
    pub fn is_in_range<T: Scalar>(&self, values: &[T]) -> bool {
        let limit = if self.normalizes_on_read() { f64::MAX } else { self.largest_value };
        self.check_within(values, 0, limit).is_ok()
    }

    #[inline]
    fn check_within<T: Scalar>(&self, rows: &[T], first_row: usize, limit: f64) -> Result<f64> {
        match T::TYPE {
            ScalarType::F64 => {
                largest_magnitude(bytemuck::cast_slice(rows), self.columns, first_row, limit)
            }
            _ => check_finite(rows, self.columns, first_row).map(|()| 0.0),
        }
    }

    /// Refuses embedded points whose largest magnitude leaves no room to square their differences.
    pub fn check_scale(&self, largest: f64) -> Result<()> {
        let squared = self.kernel() == Some(Kernel::Squares);
        if squared && largest > 0.0 && largest < f64::MIN_POSITIVE.sqrt() / f64::EPSILON {
            return Err(Error::TooSmall { largest });
        }
        Ok(())
    }

    /// Embeds the checked point at `row`, or returns false if it has no place in the space.
    ///
    /// That is a row with no direction under cosine or correlation, which is at 1 from everything.
    #[inline(always)]
    pub fn embed(&self, row: usize, point: &[f64], out: &mut [f64]) -> Result<bool> {
        match &self.embedding {
            Embedding::Identity => out.copy_from_slice(point),
            Embedding::Normalized { is_centred } => {
                let Some(normalizer) = Normalizer::of(point, *is_centred) else { return Ok(false) };
                out.iter_mut().zip(point).for_each(|(out, &value)| *out = normalizer.apply(value));
            }
            Embedding::Sphere(metric) => metric.to_unit_vector(row, point, out)?,
            Embedding::Whitened(metric) => {
                metric.whiten(point, out);
                if !out.iter().all(|value| value.abs() <= self.largest_value) {
                    return Err(too_large(row, point));
                }
            }
        }
        Ok(true)
    }

    /// The sum between two embedded points.
    #[inline(always)]
    pub fn sum<S: Simd>(&self, simd: S, a: &[f64], b: &[f64]) -> Result<f64> {
        match self.kernel() {
            Some(kernel) => Ok(with_fold!(kernel, K => fold_pair::<K, S>(simd, a, b))),
            None => self.opaque_sum(a, b, f64::INFINITY),
        }
    }

    /// The sum under a metric that has no kernel. One beyond `limit` may come back as infinity.
    pub fn opaque_sum(&self, a: &[f64], b: &[f64], limit: f64) -> Result<f64> {
        match &self.sum {
            Sum::Kernel(_) => unreachable!("a kernel is not opaque"),
            Sum::Minkowski(metric) => metric.measure(a, b, limit),
            Sum::WeightedMinkowski(metric) => metric.measure(a, b, limit),
            Sum::Formula(measure) => measure(a, b),
            Sum::Own(metric) => metric.measure(a, b, limit),
        }
    }

    /// The distance that a sum stands for.
    #[inline(always)]
    pub fn report(&self, sum: f64) -> f64 {
        match self.report {
            Report::Sum => sum,
            Report::SquareRoot => sum.sqrt(),
            Report::Half => (sum / 2.0).min(2.0),
            Report::Arc(metric) => metric.arc(sum),
            Report::ShareOfColumns => sum / self.dimension as f64,
        }
    }

    /// Whether a larger sum is certain never to be reported as a smaller distance. `asin` is only
    /// known to be accurate.
    pub fn reports_in_order(&self) -> bool {
        !matches!(self.report, Report::Arc(_))
    }

    /// [`Space::report`] for the first `len` of `sums`.
    #[inline(always)]
    pub fn report_lanes<S: Simd>(&self, sums: Lanes<S, f64>, len: usize) -> [f64; LANES] {
        if let Report::SquareRoot = self.report {
            return sums.sqrt().to_array();
        }
        let mut distances = sums.to_array();
        distances.iter_mut().take(len).for_each(|sum| *sum = self.report(*sum));
        distances
    }

    /// A limit such that a point whose sum, or lower bound, exceeds it is reported as strictly
    /// farther than a point at `sum`.
    #[inline(always)]
    pub fn limit(&self, sum: f64) -> f64 {
        sum * self.tolerance().0 + self.tolerance().1
    }

    /// The factor and the floor of [`Space::limit`].
    #[inline(always)]
    pub fn tolerance(&self) -> (f64, f64) {
        (self.slack, f64::MIN_POSITIVE)
    }

    /// The distance between embedded points that a sum stands for.
    #[inline(always)]
    pub fn length(&self, sum: f64) -> f64 {
        if self.kernel() == Some(Kernel::Squares) { sum.sqrt() } else { sum }
    }

    /// The distance between two embedded points.
    pub fn length_between(&self, a: &[f64], b: &[f64]) -> Result<f64> {
        Ok(self.length(vectorized!(simd => self.sum(simd, a, b))?))
    }

    /// The factor by which a computed sum or length can differ from the true one, with room over.
    #[inline(always)]
    pub fn slack(&self) -> f64 {
        self.slack
    }

    /// The most that underflow can take from a length, with room over.
    pub fn underflow(&self) -> f64 {
        self.length(f64::MIN_POSITIVE * self.dimension as f64)
    }

    /// All three steps, for one pair of the user's points.
    #[inline]
    pub(crate) fn distance<F: Float>(&self, a: &[F], b: &[F]) -> Result<F> {
        if F::TYPE == ScalarType::F64 {
            return self
                .distance_in_f64(bytemuck::cast_slice(a), bytemuck::cast_slice(b))
                .map(F::from_f64);
        }
        let mut both = Buffer::new(a.len() + b.len());
        let (wide_a, wide_b) = both.split_at_mut(a.len());
        convert(a, wide_a);
        convert(b, wide_b);
        round_distance(self.distance_in_f64(wide_a, wide_b)?)
    }

    #[inline]
    fn distance_in_f64(&self, a: &[f64], b: &[f64]) -> Result<f64> {
        Error::check_width(self.columns, b.len())?;
        self.check(a, 0)?;
        self.check(b, 1)?;
        let mut embedded = Vec::new();
        let (a, b) = if self.transforms() {
            embedded.resize(2 * self.dimension, 0.0);
            let (first, second) = embedded.split_at_mut(self.dimension);
            if !(self.embed(0, a, first)? & self.embed(1, b, second)?) {
                return Ok(1.0);
            }
            (&*first, &*second)
        } else {
            (a, b)
        };
        Ok(self.report(vectorized!(simd => self.sum(simd, a, b))?))
    }
}

impl<F: Float> Metric<F> for Space {
    fn distance(&self, a: &[F], b: &[F]) -> Result<F> {
        Error::check_width(self.columns, a.len())?;
        Self::distance(self, a, b)
    }

    fn obeys_triangle_inequality(&self) -> bool {
        let of_embedded = || Self::obeys_triangle_inequality(self);
        self.builtin.as_ref().map_or_else(of_embedded, BuiltinMetric::obeys_triangle_inequality)
    }

    fn builtin(&self) -> Option<BuiltinMetric> {
        self.builtin.clone()
    }
}

#[cold]
fn too_large(row: usize, point: &[f64]) -> Error {
    let column = (0..point.len()).max_by(|&a, &b| point[a].abs().total_cmp(&point[b].abs()));
    let column = column.unwrap_or_default();
    Error::TooLarge { row, column, value: point[column] }
}

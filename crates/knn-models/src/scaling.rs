//! Putting columns on comparable scales.

use std::fmt;
use std::ops::Add;

use knn_core::memory::{TryVec, zeroed_vec};
use knn_core::range::{check_finite, largest_magnitude};
use knn_core::{Error, Float, IntoPoints, Points, Result, Scalar, with_points};
use knn_metrics::Metric;
use knn_search::threads::TASK_VALUES;
use rayon::prelude::*;

/// A way to put columns on comparable scales. A column with no spread is only moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scaling {
    /// Leaves them as they are.
    #[default]
    None,
    /// To mean 0 and standard deviation 1.
    Standard,
    /// To the range from 0 to 1.
    MinMax,
    /// To median 0 and interquartile range 1, which outliers do not disturb.
    Robust,
}

impl Scaling {
    /// Every one.
    pub const ALL: [Self; 4] = [Self::None, Self::Standard, Self::MinMax, Self::Robust];

    /// An error if it would spoil the units of `metric`.
    #[doc(hidden)]
    pub fn check_metric<F: Float>(self, metric: &dyn Metric<F>) -> Result<()> {
        match metric.builtin().and_then(|metric| metric.refusal_of_scaling()) {
            Some(requirement) if self != Self::None => {
                Err(Error::parameter("the scaling", self, requirement))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Scaling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["none", "standard", "minmax", "robust"][*self as usize])
    }
}

/// A fitted [`Scaling`], which takes each value to `(value − centre) / scale`.
///
/// A model fits its own, through [`Params::scaling`](crate::Params::scaling).
///
/// ```
/// use knn_models::{Scaler, Scaling};
///
/// let scaler = Scaler::fit(&[[20.0, 10_000.0], [60.0, 90_000.0]], Scaling::MinMax)?;
/// assert_eq!(scaler.transform(&[[30.0, 50_000.0]])?.values(), [0.25, 0.5]);
/// # Ok::<(), knn_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Scaler {
    pub(crate) scaling: Scaling,
    pub(crate) centres: Vec<f64>,
    pub(crate) scales: Vec<f64>,
}

impl Scaler {
    /// Learns each column's centre and scale from `points`.
    pub fn fit<'a, F: Float>(points: impl IntoPoints<'a, F>, scaling: Scaling) -> Result<Self> {
        let points = points.into_points()?;
        // Half the range of an f64 leaves room for the difference between any two values.
        let limit = F::from_f64(F::MAX.to_f64().min(f64::MAX / 2.0));
        largest_magnitude(points.values(), points.dimension(), 0, limit)?;
        if points.is_empty() {
            return Err(Error::NoPoints);
        }
        let (centres, mut scales) = match scaling {
            Scaling::None => (vec![0.0; points.dimension()], vec![1.0; points.dimension()]),
            Scaling::Standard => means_and_deviations(&points),
            Scaling::MinMax => lows_and_ranges(&points),
            Scaling::Robust => medians_and_spreads(&points)?,
        };
        // A spread of a few roundings is noise, which scaling would make as loud as any column.
        for (scale, centre) in scales.iter_mut().zip(&centres) {
            if *scale <= 10.0 * F::EPSILON.to_f64() * centre.abs() {
                *scale = 1.0;
            }
        }
        Ok(Self { scaling, centres, scales })
    }

    /// Leaves `columns` as they are, such as those that indicate a category.
    pub fn except(mut self, columns: &[usize]) -> Result<Self> {
        for &column in columns {
            if column >= self.scales.len() {
                return Err(Error::parameter("an unscaled column", column, "one of the columns"));
            }
            (self.centres[column], self.scales[column]) = (0.0, 1.0);
        }
        Ok(self)
    }

    /// Which scaling it is.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// What is subtracted from each column.
    pub fn centres(&self) -> &[f64] {
        &self.centres
    }

    /// What each column is then divided by.
    pub fn scales(&self) -> &[f64] {
        &self.scales
    }

    /// A scaled copy of `points`.
    pub fn transform<'a, F: Float>(
        &self,
        points: impl IntoPoints<'a, F>,
    ) -> Result<Points<'static, F>> {
        with_points!(&points.into_any_points()?, points => self.scale(points))
    }

    pub(crate) fn scale<T: Scalar, F: Float>(
        &self,
        points: &Points<T>,
    ) -> Result<Points<'static, F>> {
        let columns = self.scales.len();
        if !points.is_empty() {
            Error::check_width(columns, points.dimension())?;
        }
        let mut scaled = zeroed_vec(points.len(), columns)?;
        let task = TASK_VALUES.next_multiple_of(columns);
        let scale = |(out, values): (&mut [F], &[T])| {
            for (out, row) in out.chunks_exact_mut(columns).zip(values.chunks_exact(columns)) {
                let terms = row.iter().zip(&self.centres).zip(&self.scales);
                for (out, ((value, centre), scale)) in out.iter_mut().zip(terms) {
                    *out = F::from_f64((value.as_f64() - centre) / scale);
                }
            }
            check_finite(out, columns, 0).is_ok()
        };
        if scaled.par_chunks_mut(task).zip(points.values().par_chunks(task)).all(scale) {
            return Points::from_vec(scaled, columns);
        }
        // The error gives the value that the user passed.
        check_finite(points.values(), columns, 0)?;
        scale((&mut scaled, points.values()));
        let at = scaled.iter().take_while(|value| value.to_f64().is_finite()).count();
        let value = points.values()[at].as_f64();
        Err(Error::TooLarge { row: at / columns, column: at % columns, value })
    }
}

/// Combines a term for each value of each column of `points`. `term` is told the column.
fn fold_columns<F: Float>(
    points: &Points<F>,
    start: f64,
    term: impl Fn(f64, usize) -> f64 + Sync,
    combine: impl Fn(f64, f64) -> f64 + Sync,
) -> Vec<f64> {
    let columns = points.dimension();
    let fold = |values: &[F]| {
        let mut folded = vec![start; columns];
        for row in values.chunks_exact(columns) {
            for (column, (folded, value)) in folded.iter_mut().zip(row).enumerate() {
                *folded = combine(*folded, term(value.to_f64(), column));
            }
        }
        folded
    };
    // The parts are fixed and combined in order, so the threads change no bit.
    let part = (4 * TASK_VALUES).next_multiple_of(64 * columns);
    let parts: Vec<_> = points.values().par_chunks(part).map(fold).collect();
    (0..columns).map(|column| parts.iter().map(|part| part[column]).fold(start, &combine)).collect()
}

fn lows_and_ranges<F: Float>(points: &Points<F>) -> (Vec<f64>, Vec<f64>) {
    let lows = fold_columns(points, f64::MAX, |x, _| x, |low, x| if x < low { x } else { low });
    let highs = fold_columns(points, f64::MIN, |x, _| x, |high, x| if x > high { x } else { high });
    let ranges = highs.iter().zip(&lows).map(|(high, low)| high - low).collect();
    (lows, ranges)
}

fn means_and_deviations<F: Float>(points: &Points<F>) -> (Vec<f64>, Vec<f64>) {
    // Working within each column's range keeps the sums finite, and a constant column exact.
    let (lows, ranges) = lows_and_ranges(points);
    let units: Vec<_> = ranges.iter().map(|range| range.max(f64::MIN_POSITIVE).recip()).collect();
    let (rows, columns) = (points.len() as f64, 0..points.dimension());
    let sums = fold_columns(points, 0.0, |x, i| (x - lows[i]) * units[i], f64::add);
    let means: Vec<_> = columns.clone().map(|i| lows[i] + sums[i] / rows / units[i]).collect();
    let squares = fold_columns(points, 0.0, |x, i| ((x - means[i]) * units[i]).powi(2), f64::add);
    (means, columns.map(|i| (squares[i] / rows).sqrt() / units[i]).collect())
}

fn medians_and_spreads<F: Float>(points: &Points<F>) -> Result<(Vec<f64>, Vec<f64>)> {
    let of_column = |column: usize| {
        let mut values = points.rows().map(|row| row[column].to_f64()).try_vec()?;
        let [low, median, high] = [0.25, 0.5, 0.75].map(|share| quantile(&mut values, share));
        Ok((median, high - low))
    };
    (0..points.dimension()).into_par_iter().map(of_column).collect()
}

/// Interpolates between the two nearest ranks, as NumPy does.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    let rank = share * (values.len() - 1) as f64;
    let (_, &mut below, rest) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    let above = rest.iter().copied().reduce(f64::min).unwrap_or(below);
    below + (above - below) * rank.fract()
}

//! Turns a covariance matrix into the whitening that Mahalanobis distance applies.

use knn_core::memory::reserve;
use knn_core::nalgebra::DMatrix;
use knn_core::range::check_finite;

use super::mahalanobis::Mahalanobis;
use crate::{Error, Float, IntoPoints, Points, Result};

/// Leaves room for a matrix that was computed, or printed, with the digits of an f32.
const TOLERANCE: f64 = 1e-6;

impl Mahalanobis {
    /// From a symmetric, positive semi-definite covariance matrix.
    ///
    /// Points are centred on `mean` first. That changes only the rounding, so any point near the
    /// data serves.
    ///
    /// ```
    /// use knn_metrics::{Mahalanobis, Metric};
    ///
    /// let metric = Mahalanobis::new(&[0.0, 0.0], &[[4.0, 0.0], [0.0, 1.0]])?;
    /// assert_eq!(metric.distance(&[0.0, 0.0], &[6.0, 4.0])?, 5.0);
    /// # Ok::<(), knn_metrics::Error>(())
    /// ```
    pub fn new<'a>(mean: &[f64], covariance: impl IntoPoints<'a, f64>) -> Result<Self> {
        Self::factorize(mean, &checked_matrix(mean, covariance.into_points()?)?, f64::EPSILON)
    }

    /// From the inverse of a covariance matrix, which must be positive semi-definite.
    #[doc(hidden)]
    pub fn from_precision(mean: &[f64], precision: Points<f64>) -> Result<Self> {
        let precision = checked_matrix(mean, precision)?;
        // Factoring it with a diagonal of ones makes the rounding independent of each column's unit.
        let scales = precision.diagonal().map(|v| if v == 0.0 { 1.0 } else { v.abs().sqrt() });
        let unit = precision.map_with_location(|i, j, value| {
            value.midpoint(precision[(j, i)]) / (scales[i] * scales[j])
        });
        // Cholesky's method is the faster by far, but fails on a singular matrix.
        let mut directions = match unit.clone().cholesky() {
            Some(cholesky) => cholesky.unpack(),
            None => {
                let eigen = unit.symmetric_eigen();
                if eigen.eigenvalues.min() < -TOLERANCE * eigen.eigenvalues.max() {
                    return Err(Error::parameter(
                        "the inverse covariance",
                        "indefinite",
                        "positive semi-definite",
                    ));
                }
                let roots = eigen.eigenvalues.map(|value| value.max(0.0).sqrt());
                eigen.eigenvectors.map_with_location(|_, j, value| value * roots[j])
            }
        };
        directions.column_iter_mut().for_each(|mut column| column.component_mul_assign(&scales));
        Self::from_whitening(mean, directions.as_slice())
    }

    /// From the sample covariance of `points`.
    pub fn estimate<'a, F: Float>(points: impl IntoPoints<'a, F>) -> Result<Self> {
        let points = points.into_points()?;
        let columns = points.dimension();
        check_finite(points.values(), columns, 0)?;
        if points.len() < 2 {
            return Err(Error::parameter("the number of rows", points.len(), "at least 2"));
        }
        check_room(columns)?;
        // Summing offsets from the first row gives a constant column exactly no variance.
        let first = &points.values()[..columns];
        let mut mean = vec![0.0; columns];
        for row in points.rows() {
            for (sum, (value, first)) in mean.iter_mut().zip(row.iter().zip(first)) {
                *sum += value.to_f64() - first.to_f64();
            }
        }
        for (sum, first) in mean.iter_mut().zip(first) {
            *sum = first.to_f64() + *sum / points.len() as f64;
        }

        let mut scatter = DMatrix::zeros(columns, columns);
        let mut centred = vec![0.0; columns];
        for row in points.rows() {
            centre(row, &mean, &mut centred);
            for (sums, a) in scatter.as_mut_slice().chunks_exact_mut(columns).zip(&centred) {
                sums.iter_mut().zip(&centred).for_each(|(sum, b)| *sum += a * b);
            }
        }
        for column in 0..columns {
            let varies = || points.rows().any(|row| row[column] != first[column]);
            if !f64::is_normal(scatter[(column, column)]) && varies() {
                let requirement = "within the range of an f64: rescale the data";
                return Err(Error::parameter("a variance", scatter[(column, column)], requirement));
            }
        }
        Self::factorize(&mean, &(scatter / (points.len() - 1) as f64), F::EPSILON.to_f64())
    }

    /// `precision` is the relative rounding error of the data behind the covariance.
    fn factorize(mean: &[f64], covariance: &DMatrix<f64>, precision: f64) -> Result<Self> {
        let refuse =
            |fault, requirement| Err(Error::parameter("the covariance", fault, requirement));
        let columns = mean.len();

        // Factoring the correlations instead makes "no variance" independent of each column's unit.
        let scales = covariance.diagonal().map(|v| if v > 0.0 { v.sqrt().recip() } else { 0.0 });
        let correlation = covariance.map_with_location(|i, j, value| value * scales[i] * scales[j]);
        // A column with no variance can have no covariance either.
        let is_flat_but_related = |j: usize| scales[j] == 0.0 && covariance.column(j).amax() > 0.0;
        if (0..columns).any(is_flat_but_related) || correlation.amax() > 1.0 + TOLERANCE {
            return refuse("indefinite", "positive semi-definite");
        }
        if (&correlation - correlation.transpose()).amax() > TOLERANCE {
            return refuse("asymmetric", "symmetric");
        }
        let eigen = correlation.symmetric_eigen();
        let largest = eigen.eigenvalues.max();
        if eigen.eigenvalues.min() < -TOLERANCE * largest {
            return refuse("indefinite", "positive semi-definite");
        }

        // Smaller variances are rounding noise, of the arithmetic above or of the data.
        let noise = (64.0 * columns as f64 * f64::EPSILON).max(256.0 * precision * precision);
        let mut factor = Vec::new();
        reserve(&mut factor, columns * columns)?;
        for (variance, direction) in eigen.eigenvalues.iter().zip(eigen.eigenvectors.column_iter())
        {
            if *variance > noise * largest {
                factor.extend(direction.iter().zip(&scales).map(|(v, s)| v * s / variance.sqrt()));
            }
        }
        // With no variance at all, one null direction puts every point at distance 0.
        factor.resize(factor.len().max(columns), 0.0);
        Ok(Self { mean: mean.into(), factor: factor.into() })
    }
}

fn checked_matrix(mean: &[f64], covariance: Points<f64>) -> Result<DMatrix<f64>> {
    let columns = covariance.dimension();
    Error::check_length("rows in the covariance", columns, covariance.len())?;
    Error::check_length("values in the mean", columns, mean.len())?;
    check_finite(mean, columns, 0)?;
    check_finite(covariance.values(), columns, 0)?;
    check_room(columns)?;
    Ok(DMatrix::from_row_slice(columns, columns, covariance.values()))
}

/// nalgebra aborts where a matrix does not fit, so the room for those of a factoring is tried first.
fn check_room(columns: usize) -> Result<()> {
    const MATRICES: usize = 5;
    let mut room = Vec::<f64>::new();
    reserve(std::hint::black_box(&mut room), columns.saturating_mul(MATRICES * columns))
}

fn centre<F: Float>(row: &[F], mean: &[f64], centred: &mut [f64]) {
    for (out, (value, mean)) in centred.iter_mut().zip(row.iter().zip(mean)) {
        *out = value.to_f64() - mean;
    }
}

//! How good predictions are.

use knn_metrics::{Error, Result};

/// The share of predictions that are right, from 0 to 1.
///
/// ```
/// assert_eq!(knn_models::accuracy(&["a", "b", "b", "a"], &["a", "b", "a", "a"])?, 0.75);
/// # Ok::<(), knn_models::Error>(())
/// ```
pub fn accuracy<L: PartialEq>(truth: &[L], predicted: &[L]) -> Result<f64> {
    check_pairs(truth.len(), predicted.len())?;
    let right = truth.iter().zip(predicted).filter(|(truth, predicted)| truth == predicted);
    Ok(right.count() as f64 / truth.len() as f64)
}

/// The coefficient of determination: 1 if perfect, 0 for always predicting the mean, less if worse.
///
/// Where the truth is constant, it is 1 if the predictions equal it and 0 if not, as in
/// scikit-learn.
///
/// ```
/// assert_eq!(knn_models::r2(&[0.0, 2.0, 4.0], &[1.0, 2.0, 3.0])?, 0.75);
/// # Ok::<(), knn_models::Error>(())
/// ```
pub fn r2(truth: &[f64], predicted: &[f64]) -> Result<f64> {
    check_pairs(truth.len(), predicted.len())?;
    check_targets(truth)?;
    check_targets(predicted)?;
    if truth.iter().all(|&value| value == truth[0]) {
        return Ok(f64::from(truth == predicted));
    }
    // A power of two changes no digit, and keeps the squares in range at any scale.
    let largest = truth.iter().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    let unit = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
    let scaled = || truth.iter().map(|value| value / unit);
    let mean = scaled().sum::<f64>() / truth.len() as f64;
    let spread: f64 = scaled().map(|value| (value - mean).powi(2)).sum();
    let missed: f64 =
        scaled().zip(predicted).map(|(value, guess)| (value - guess / unit).powi(2)).sum();
    Ok(1.0 - missed / spread)
}

fn check_pairs(truth: usize, predicted: usize) -> Result<()> {
    Error::check_length("targets, one for each prediction", predicted, truth)?;
    if truth == 0 { Err(Error::NoPoints) } else { Ok(()) }
}

pub(crate) fn check_targets(targets: &[f64]) -> Result<()> {
    match targets.iter().position(|target| !target.is_finite()) {
        Some(row) => Err(Error::TargetNotFinite { row, value: targets[row] }),
        None => Ok(()),
    }
}

//! Correlation distance, as cosine distance between centred rows.

use crate::{Cosine, Float};

/// One minus Pearson's correlation between the coordinates of two points, from 0 to 2.
///
/// A row whose values are all the same is at distance 1 from everything, itself included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Correlation;

impl Correlation {
    /// Writes `row` centred and scaled to length 1, or returns false if it is flat.
    #[inline(always)]
    pub(crate) fn standardize<F: Float>(row: &[F], unit: &mut [F]) -> bool {
        // From the first value, a flat row is exactly 0. Quarters leave room for two subtractions.
        let shifted = |value: &F| value.to_f64() / 4.0 - row[0].to_f64() / 4.0;
        let share = (row.len() as f64).recip();
        let mean: f64 = row.iter().map(|value| shifted(value) * share).sum();
        unit.iter_mut().zip(row).for_each(|(out, value)| *out = F::from_f64(shifted(value) - mean));
        Cosine::normalize(unit)
    }
}

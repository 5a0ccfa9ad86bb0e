//! A copy of the weight of each row, which options share.

use std::sync::Arc;

use knn_core::memory::TryVec;
use knn_core::{Error, Result};

#[derive(Clone, Default)]
pub(crate) enum SampleWeights {
    #[default]
    Equal,
    Given(Arc<Vec<f64>>),
    /// Copying this many weights ran out of memory. Setting an option cannot fail, so the error
    /// waits for their first use.
    TooMany(usize),
}

impl SampleWeights {
    pub(crate) fn copy_of(weights: &[f64]) -> Self {
        let copy = weights.iter().copied().try_vec();
        copy.map_or(Self::TooMany(weights.len()), |copy| Self::Given(Arc::new(copy)))
    }

    /// The weights, if there are any. It is an error unless there is one for each of the `rows`.
    pub(crate) fn checked(&self, rows: usize) -> Result<Option<&[f64]>> {
        match self {
            Self::Equal => Ok(None),
            Self::Given(weights) => {
                Error::check_length("sample weights, one for each row", rows, weights.len())?;
                Ok(Some(weights))
            }
            Self::TooMany(len) => {
                Err(Error::OutOfMemory { bytes: (len * size_of::<f64>()) as u128 })
            }
        }
    }

    /// The weight of one row, once they have been [`checked`](Self::checked).
    pub(crate) fn of(&self, row: usize) -> f64 {
        if let Self::Given(weights) = self { weights[row] } else { 1.0 }
    }
}

//! The seeded train/test split.

use knn_core::memory::TryVec;
use knn_core::{Error, Result};

use crate::permutation;

/// Row numbers for training and for testing.
///
/// They are the same rows, in the same order, as scikit-learn's `train_test_split` gives with the
/// same seed.
///
/// ```
/// let split = knn_datasets::Split::new(150, 0.25, 0)?;
/// assert_eq!(split.test[..3], [114, 62, 33]);
/// assert_eq!((split.train.len(), split.test.len()), (112, 38));
/// # Ok::<(), knn_datasets::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to fit on.
    pub train: Vec<usize>,
    /// The rows to score on.
    pub test: Vec<usize>,
}

impl Split {
    /// Shuffles `0..rows` and takes the first `test_fraction` of them, rounded up, for testing.
    /// Neither part may be empty.
    pub fn new(rows: usize, test_fraction: f64, seed: u32) -> Result<Self> {
        let test_len = (test_fraction * rows as f64).ceil() as usize;
        if !(1..rows).contains(&test_len) {
            let value = format_args!("{test_fraction} of {rows} rows");
            return Err(Error::parameter("test_fraction", value, "such that both parts have rows"));
        }
        let mut test = permutation(rows, seed)?;
        Ok(Self { train: test.drain(test_len..).try_vec()?, test })
    }
}

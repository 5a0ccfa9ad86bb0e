//! Which rows are held out, and which of those are scored.

use knn_datasets::permutation;
use knn_metrics::{Error, Result};

use crate::{Folds, Split};

/// Which rows a [`Tuning`](crate::Tuning) holds out to score.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Validation {
    /// Each row in turn. It takes one index and one search, so it is also the fastest.
    LeaveOneOut,
    /// So many shuffled [`Folds`], which are stratified for a classifier.
    Folds(usize),
    /// Splits of your own, such as by group or by time.
    Splits(Vec<Split>),
}

pub(super) struct Rounds {
    /// Each has rows to score.
    pub(super) splits: Vec<Split>,
    /// If so there is one split, whose test rows are among its training rows, which are ascending.
    pub(super) leaves_one_out: bool,
    pub(super) rows_scored: usize,
    pub(super) rows: usize,
}

impl Validation {
    /// The splits of the `kept` rows among `len`. `folds` divides those into so many.
    pub(super) fn rounds(
        &self,
        kept: &[usize],
        len: usize,
        folds: impl FnOnce(usize) -> Result<Folds>,
        most_rows: usize,
        seed: u32,
    ) -> Result<Rounds> {
        let mut splits = match self {
            Self::LeaveOneOut => vec![Split { train: kept.to_vec(), test: kept.to_vec() }],
            Self::Folds(count) => {
                let renumber = |rows: Vec<usize>| rows.into_iter().map(|row| kept[row]).collect();
                let folds = folds(*count)?;
                folds
                    .splits()
                    .map(|Split { train, test }| Split {
                        train: renumber(train),
                        test: renumber(test),
                    })
                    .collect()
            }
            Self::Splits(splits) => without_dropped(splits.clone(), kept, len)?,
        };
        let mut held_out = vec![false; len];
        splits.iter().flat_map(|split| &split.test).for_each(|&row| held_out[row] = true);
        let rows = held_out.iter().filter(|&&held_out| held_out).count();
        if rows > most_rows {
            let shuffled: Vec<_> =
                permutation(len, seed)?.into_iter().filter(|&row| held_out[row]).collect();
            shuffled[most_rows..].iter().for_each(|&row| held_out[row] = false);
            splits.iter_mut().for_each(|split| split.test.retain(|&row| held_out[row]));
        }
        splits.retain(|split| !split.test.is_empty());
        if splits.is_empty() {
            return Err(Error::parameter("the number of rows to score", 0, "at least 1"));
        }
        Ok(Rounds {
            splits,
            leaves_one_out: *self == Self::LeaveOneOut,
            rows_scored: rows.min(most_rows),
            rows,
        })
    }
}

impl Rounds {
    /// The largest k that every split allows.
    pub(super) fn most_neighbors(&self) -> usize {
        let fewest = self.splits.iter().map(|split| split.train.len()).min().unwrap_or(0);
        fewest - usize::from(self.leaves_one_out)
    }
}

fn without_dropped(mut splits: Vec<Split>, kept: &[usize], len: usize) -> Result<Vec<Split>> {
    let mut is_kept = vec![false; len];
    kept.iter().for_each(|&row| is_kept[row] = true);
    for rows in splits.iter_mut().flat_map(|split| [&mut split.train, &mut split.test]) {
        if let Some(row) = rows.iter().find(|&&row| row >= len) {
            return Err(Error::parameter("a row of a split", row, "one of the points"));
        }
        rows.retain(|&row| is_kept[row]);
    }
    Ok(splits)
}

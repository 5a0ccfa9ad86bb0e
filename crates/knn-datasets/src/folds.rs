//! Seeded folds, for cross-validation.

use std::collections::BTreeMap;

use knn_core::memory::{TryVec, filled, push};
use knn_core::{Error, Result};
use rand_mt::Mt;

use crate::Split;
use crate::shuffle::{check_rows, permutation, shuffle};

/// A division of the rows into folds, each of which is the test part once.
///
/// ```
/// let folds = knn_datasets::Folds::stratified(&["a", "a", "b", "b", "b", "b"], 2, 0)?;
/// for split in folds.splits() {
///     assert_eq!(split.test.iter().filter(|&&row| row < 2).count(), 1);
/// }
/// # Ok::<(), knn_datasets::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    fold_of_row: Vec<u32>,
    count: usize,
}

impl Folds {
    /// `count` shuffled folds: those of scikit-learn's `KFold` with the same seed.
    pub fn shuffled(rows: usize, count: usize, seed: u32) -> Result<Self> {
        let mut folds = Self::empty(rows, count)?;
        let size = |fold| rows / count + usize::from(fold < rows % count);
        let in_turn = (0..count).flat_map(|fold| std::iter::repeat_n(fold as u32, size(fold)));
        for (row, fold) in permutation(rows, seed)?.into_iter().zip(in_turn) {
            folds.fold_of_row[row] = fold;
        }
        Ok(folds)
    }

    /// `count` shuffled folds that share out each class evenly: those of scikit-learn's
    /// `StratifiedKFold` with the same seed.
    pub fn stratified<L: Ord>(labels: &[L], count: usize, seed: u32) -> Result<Self> {
        let mut folds = Self::empty(labels.len(), count)?;
        let mut by_label: BTreeMap<&L, Vec<usize>> = BTreeMap::new();
        for (row, label) in labels.iter().enumerate() {
            push(by_label.entry(label).or_default(), row)?;
        }
        let mut classes = by_label.into_values().try_vec()?;
        classes.sort_unstable_by_key(|rows| rows[0]);

        // Each class's rows are assigned to the folds in rotation, and the assignments are then
        // shuffled within the class.
        let (mut deal, mut random) = ((0..count as u32).cycle(), Mt::new(seed));
        for rows in classes {
            let mut dealt = deal.by_ref().take(rows.len()).try_vec()?;
            dealt.sort_unstable();
            shuffle(&mut dealt, &mut random);
            rows.into_iter().zip(dealt).for_each(|(row, fold)| folds.fold_of_row[row] = fold);
        }
        Ok(folds)
    }

    /// A fold for each row.
    pub fn leave_one_out(rows: usize) -> Result<Self> {
        let mut folds = Self::empty(rows, rows)?;
        folds.fold_of_row.iter_mut().zip(0..).for_each(|(fold, row)| *fold = row);
        Ok(folds)
    }

    fn empty(rows: usize, count: usize) -> Result<Self> {
        check_rows(rows)?;
        if !(2..=rows).contains(&count) {
            let value = format_args!("{count} for {rows} rows");
            return Err(Error::parameter("the number of folds", value, "from 2 to the rows"));
        }
        Ok(Self { fold_of_row: filled(0, rows)?, count })
    }

    /// Each fold in turn as the test part. The rows of both parts are ascending.
    pub fn try_splits(&self) -> impl ExactSizeIterator<Item = Result<Split>> {
        (0..self.count as u32).map(|fold| {
            let mut split = Split { train: Vec::new(), test: Vec::new() };
            for (row, &own) in self.fold_of_row.iter().enumerate() {
                push(if own == fold { &mut split.test } else { &mut split.train }, row)?;
            }
            Ok(split)
        })
    }

    /// Like [`try_splits`](Self::try_splits), but panics where a split does not fit in memory.
    pub fn splits(&self) -> impl ExactSizeIterator<Item = Split> {
        self.try_splits().map(|split| split.expect("a split fits in memory"))
    }
}

//! Which rows are held out, and which of those are scored.

use knn_core::memory::{TryVec, filled};
use knn_core::{Error, Result};
use knn_datasets::permutation;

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

/// The splits to score. Each is made as it is needed, because there may be as many as rows.
pub(super) struct Rounds<'a> {
    validation: &'a Validation,
    /// The rows that are not dropped, and their folds.
    kept: &'a [usize],
    folds: Option<Folds>,
    /// By row.
    is_scored: Vec<bool>,
    fewest_scored: usize,
    /// The largest k that every split allows.
    pub(super) most_neighbors: usize,
    pub(super) rows_scored: usize,
    pub(super) rows: usize,
}

/// How many rows to score.
pub(super) struct Sample {
    pub(super) most_rows: usize,
    /// A split with fewer has no score.
    pub(super) fewest_in_split: usize,
    pub(super) seed: u32,
}

impl Validation {
    /// The splits of the `kept` rows among `len`. `folds` divides those into so many.
    pub(super) fn rounds<'a>(
        &'a self,
        kept: &'a [usize],
        len: usize,
        folds: impl FnOnce(usize) -> Result<Folds>,
        Sample { most_rows, fewest_in_split, seed }: Sample,
    ) -> Result<Rounds<'a>> {
        let mut is_scored = filled(false, len)?;
        let folds = if let Self::Folds(count) = self { Some(folds(*count)?) } else { None };
        if let Self::Splits(splits) = self {
            let mut all_rows =
                splits.iter().flat_map(|split| split.train.iter().chain(&split.test));
            if let Some(row) = all_rows.find(|&&row| row >= len) {
                return Err(Error::parameter("a row of a split", row, "one of the points"));
            }
            let held_out = splits.iter().flat_map(|split| &split.test);
            held_out.for_each(|row| is_scored[*row] = kept.binary_search(row).is_ok());
        } else {
            kept.iter().for_each(|&row| is_scored[row] = true);
        }
        let rows = is_scored.iter().filter(|&&is_scored| is_scored).count();
        if rows > most_rows {
            let mut shuffled = permutation(len, seed)?;
            shuffled.retain(|&row| is_scored[row]);
            is_scored.fill(false);
            shuffled[..most_rows].iter().for_each(|&row| is_scored[row] = true);
        }
        let (rows_scored, fewest_scored) = (rows.min(most_rows), fewest_in_split);
        let mut rounds = Rounds {
            validation: self,
            kept,
            folds,
            is_scored,
            fewest_scored,
            most_neighbors: 0,
            rows_scored,
            rows,
        };
        let trained = rounds.splits().map(|split| Ok(split?.train.len()));
        let fewest_trained =
            trained.reduce(|a: Result<usize>, b| Ok(a?.min(b?))).ok_or_else(|| {
                let requirement =
                    "at least 1 in a split, and 2 for R²: for single rows, leave one out";
                Error::parameter("the number of rows to score", "too small", requirement)
            })??;
        rounds.most_neighbors = fewest_trained - usize::from(rounds.leaves_one_out());
        Ok(rounds)
    }
}

impl Rounds<'_> {
    /// Leave-one-out has a single split. Its training rows are sorted, and include its test rows.
    pub(super) fn leaves_one_out(&self) -> bool {
        *self.validation == Validation::LeaveOneOut
    }

    pub(super) fn splits(&self) -> impl Iterator<Item = Result<Split>> {
        let kept = self.kept;
        let copy = |train: &[usize], test: &[usize]| {
            let [train, test] = [train, test].map(|rows| rows.iter().copied().try_vec());
            Ok(Split { train: train?, test: test? })
        };
        let all: Box<dyn Iterator<Item = Result<Split>>> = match (&self.folds, self.validation) {
            (Some(folds), _) => Box::new(folds.try_splits().map(move |split| {
                let mut split = split?;
                split.train.iter_mut().chain(&mut split.test).for_each(|row| *row = kept[*row]);
                Ok(split)
            })),
            (_, Validation::Splits(splits)) => Box::new(splits.iter().map(move |split| {
                let mut split = copy(&split.train, &split.test)?;
                split.train.retain(|row| kept.binary_search(row).is_ok());
                Ok(split)
            })),
            _ => Box::new(std::iter::once(copy(kept, kept))),
        };
        all.filter_map(|split| {
            let scored = split.map(|mut split| {
                split.test.retain(|&row| self.is_scored[row]);
                (split.test.len() >= self.fewest_scored).then_some(split)
            });
            scored.transpose()
        })
    }
}

//! Predicting from neighbours that the caller has found, with no points and no index.

use knn_core::memory::TryVec;
use knn_core::{Float, Result};

use crate::neighborhoods::{GivenNeighbors, NeighborSource, Neighborhoods};
use crate::params::Options;
use crate::targets::{common_length, encode};
use crate::voters::{Decisions, vote_batch};
use crate::weights::Weighting;
use crate::{Classification, Params, Regression};

#[doc(hidden)]
impl<F: Float, L: Ord + Clone> Params<F, Classification<L>> {
    /// The vote of each query's `neighbors`, none of which may have a sample weight of 0.
    pub fn vote_precomputed(
        &self,
        outputs: &[impl AsRef<[L]>],
        neighbors: GivenNeighbors,
        with_shares: bool,
    ) -> Result<Decisions> {
        let rows = (0..common_length(outputs)?).try_vec()?;
        let neighborhoods = self.options.neighborhoods(neighbors, rows.len())?;
        self.task.class_weights.check(outputs)?;
        let voters = outputs.iter().map(|labels| {
            let (classes, codes) = encode(labels.as_ref().iter())?;
            Ok(self.task.voters(&self.options, &classes, codes, &rows))
        });
        vote_batch(&voters.collect::<Result<Vec<_>>>()?, neighborhoods, with_shares)
    }
}

#[doc(hidden)]
impl<F: Float> Params<F, Regression> {
    /// The average of each query's `neighbors`, none of which may have a sample weight of 0.
    pub fn average_precomputed(
        &self,
        outputs: &[impl AsRef<[f64]>],
        neighbors: GivenNeighbors,
    ) -> Result<Decisions> {
        let rows = (0..common_length(outputs)?).try_vec()?;
        let neighborhoods = self.options.neighborhoods(neighbors, rows.len())?;
        self.task.targets(outputs, &rows)?.average_batch(neighborhoods).map(Decisions::of_values)
    }
}

impl<F: Float> Options<F> {
    fn neighborhoods<'a>(
        &'a self,
        neighbors: GivenNeighbors<'a>,
        training_rows: usize,
    ) -> Result<Neighborhoods<'a>> {
        self.kept_rows(training_rows, training_rows)?;
        let sample_weights = self.sample_weights.checked(training_rows)?;
        let weighting = Weighting { scheme: &self.weights, sample_weights };
        Ok(Neighborhoods { source: NeighborSource::Given(neighbors), weighting, training_rows })
    }
}

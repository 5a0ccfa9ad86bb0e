//! Regression by the average of the neighbours.

use knn_core::memory::TryVec;
use knn_core::{Float, IntoPoints, Result};
use knn_index::Neighbor;

use crate::average::{Averager, plain_mean};
use crate::base::{Base, base_accessors, check_one_output};
use crate::training_set::Queries;
use crate::values::Targets;
use crate::{Average, Explanation, Extent, Nearest, Radius, r2};

/// A fitted regressor. Targets and predictions are `f64`, whatever the points are.
///
/// ```
/// use knn_models::{Regressor, Weights};
///
/// let params = Regressor::params().k(2).weights(Weights::Distance);
/// let model = params.fit(&[[0.0], [3.0], [9.0]], &[10.0, 40.0, 100.0])?;
/// assert_eq!(model.predict(&[1.0])?, 20.0);
/// # Ok::<(), knn_models::Error>(())
/// ```
#[derive(Debug)]
pub struct Regressor<F: Float, E = Nearest> {
    pub(crate) base: Base<F>,
    pub(crate) extent: E,
    pub(crate) targets: Targets,
}

/// A regressor by all the training rows within a radius. Its predictions are `Option`s.
///
/// ```
/// use knn_models::Regressor;
///
/// let model = Regressor::params().radius(2.0).fit(&[[0.0], [3.0], [9.0]], &[10.0, 40.0, 100.0])?;
/// assert_eq!(model.predict_batch(&[[1.0], [6.0]])?, [Some(25.0), None]);
/// # Ok::<(), knn_models::Error>(())
/// ```
pub type RadiusRegressor<F> = Regressor<F, Radius>;

impl<F: Float, E: Extent> Regressor<F, E> {
    base_accessors!();

    /// The number of values that it predicts for each query.
    pub fn outputs(&self) -> usize {
        self.targets.outputs
    }

    /// How it combines the neighbours' targets.
    pub fn average(&self) -> Average {
        self.targets.average
    }

    /// The prediction for one query.
    pub fn predict(&self, query: &[F]) -> Result<E::Answer<f64>> {
        Ok(self.consult(query)?.0)
    }

    /// The prediction for one query, and the neighbours that it is the average of.
    pub fn explain(&self, query: &[F]) -> Result<Explanation<E::Answer<f64>, f64>> {
        let (prediction, neighbors, weights) = self.consult(query)?;
        let neighbors =
            self.base.influences(&neighbors, &weights, |row| self.targets.values[row])?;
        Ok(Explanation { prediction, neighbors })
    }

    /// The prediction for each query, on every core.
    pub fn predict_batch<'q>(
        &self,
        queries: impl IntoPoints<'q, F>,
    ) -> Result<Vec<E::Answer<f64>>> {
        check_one_output(self.targets.outputs)?;
        Ok(self.predict_outputs(queries)?.remove(0))
    }

    /// [`predict_batch`](Self::predict_batch) for each output, from one search.
    pub fn predict_outputs<'q>(
        &self,
        queries: impl IntoPoints<'q, F>,
    ) -> Result<Vec<Vec<E::Answer<f64>>>> {
        let queries = queries.into_any_points()?;
        if self.targets.outputs == 1
            && self.targets.average == Average::Mean
            && self.base.is_plain(self.extent)
        {
            let means = self.base.each(queries, self.extent, |neighbors| {
                plain_mean(
                    neighbors.iter().map(|neighbor| self.targets.values[neighbor.row as usize]),
                )
            })?;
            return Ok(vec![means.into_iter().map(|mean| E::answer(Some(mean))).try_vec()?]);
        }
        let values = self.average_over(Queries::Given(queries))?;
        (0..self.targets.outputs).map(|output| self.answers(output, &values)).collect()
    }

    /// The prediction for each training row that it kept, from the other rows.
    pub fn predict_others(&self) -> Result<Vec<E::Answer<f64>>> {
        check_one_output(self.targets.outputs)?;
        self.answers(0, &self.average_over(Queries::Stored)?)
    }

    fn average_over(&self, queries: Queries) -> Result<Vec<f64>> {
        self.targets.average_batch(self.base.neighborhoods(queries, self.extent))
    }

    /// One output's predictions, from the `values` of [`Targets::average_batch`].
    fn answers(&self, output: usize, values: &[f64]) -> Result<Vec<E::Answer<f64>>> {
        let column = values.chunks_exact(self.targets.outputs).map(|row| row[output]);
        column.map(|value| E::answer((!value.is_nan()).then_some(value))).try_vec()
    }

    #[allow(clippy::type_complexity, reason = "a prediction, its neighbours and their weights")]
    fn consult(&self, query: &[F]) -> Result<(E::Answer<f64>, Vec<Neighbor<f64>>, Vec<f64>)> {
        check_one_output(self.targets.outputs)?;
        let (neighbors, weights) = self.base.consult(query, self.extent.size().request::<F>())?;
        let value = self.targets.combine(
            0,
            &neighbors,
            &weights,
            &mut Averager::new(self.targets.average),
        )?;
        Ok((E::answer(value), neighbors, weights))
    }
}

impl<F: Float> Regressor<F> {
    /// The number of neighbours that it averages.
    pub fn k(&self) -> usize {
        self.extent.0
    }

    /// The [`r2`] of the predictions for `queries`.
    pub fn score<'q>(&self, queries: impl IntoPoints<'q, F>, targets: &[f64]) -> Result<f64> {
        r2(targets, &self.predict_batch(queries)?)
    }
}

impl<F: Float> RadiusRegressor<F> {
    /// The distance within which it averages neighbours.
    pub fn radius(&self) -> F {
        F::from_f64(self.extent.0)
    }

    /// The value that it predicts where there are none.
    pub fn fallback(&self) -> Option<f64> {
        self.targets.fallback
    }
}

//! The values of the training rows, and averaging them for a batch of queries.

use knn_core::Result;
use knn_core::memory::{Array, zeroed_vec};
use knn_index::Neighbor;

use crate::Average;
use crate::average::Averager;
use crate::neighborhoods::Neighborhoods;
use crate::outputs::Rows;

/// A regressor's targets, and how it averages them.
#[derive(Debug)]
pub(crate) struct Targets {
    /// Those of each row in turn, one for each output.
    pub(crate) values: Array<f64>,
    pub(crate) outputs: usize,
    pub(crate) average: Average,
    pub(crate) fallback: Option<f64>,
}

impl Targets {
    /// For each query, each output's value. Targets are finite, so NaN is free to stand for none.
    pub(crate) fn average_batch(&self, neighborhoods: Neighborhoods) -> Result<Vec<f64>> {
        let mut values = zeroed_vec(neighborhoods.queries(), self.outputs)?;
        let (mut averager, rows) = (Averager::new(self.average), Rows(&mut values, self.outputs));
        let fill = move |neighbors: &[Neighbor<f64>],
                         weights: &[f64],
                         values: &mut [f64],
                         _: &mut [()]| {
            for (output, value) in values.iter_mut().enumerate() {
                *value =
                    self.combine(output, neighbors, weights, &mut averager)?.unwrap_or(f64::NAN);
            }
            Ok(())
        };
        neighborhoods.for_each((rows, Rows::none()), fill)?;
        Ok(values)
    }

    #[inline]
    pub(crate) fn combine(
        &self,
        output: usize,
        neighbors: &[Neighbor<f64>],
        weights: &[f64],
        averager: &mut Averager,
    ) -> Result<Option<f64>> {
        averager.start(neighbors.len())?;
        let target = |near: &Neighbor<f64>| self.values[near.row as usize * self.outputs + output];
        averager.add(neighbors.iter().map(target).zip(weights.iter().copied()));
        Ok(averager.value().or(self.fallback))
    }
}

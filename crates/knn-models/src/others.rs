//! Predicting each training row from the others, which is leave-one-out without refitting.

use knn_index::{Neighbor, Search};
use knn_metrics::{Float, Result};

use crate::average::Averager;
use crate::base::{Base, check_one_output};
use crate::{Classifier, Extent, Regressor};

impl<F: Float, L: Ord + Clone, E: Extent> Classifier<F, L, E> {
    /// The label of each row of its index, by the vote of the other rows.
    pub fn predict_others(&self) -> Result<Vec<E::Answer<L>>> {
        check_one_output(self.outputs.len())?;
        let mut tally = self.outputs[0].tally();
        self.base.consult_others(self.extent, |neighbors, weights| {
            tally.clear();
            self.outputs[0].vote(neighbors, weights, &mut tally);
            self.label(0, tally.winner())
        })
    }
}

impl<F: Float, E: Extent> Regressor<F, E> {
    /// The prediction for each row of its index, from the other rows.
    pub fn predict_others(&self) -> Result<Vec<E::Answer<f64>>> {
        check_one_output(self.outputs)?;
        let mut averager = Averager::new(self.average);
        self.base.consult_others(self.extent, |neighbors, weights| {
            E::answer(self.combine(0, neighbors, weights, &mut averager))
        })
    }
}

impl<F: Float> Base<F> {
    fn consult_others<T>(
        &self,
        extent: impl Extent,
        mut predict: impl FnMut(&[Neighbor<F>], &[f64]) -> T,
    ) -> Result<Vec<T>> {
        let (others, mut weights) = (self.index.find_others(extent.size().request())?, Vec::new());
        let each = |neighbors| {
            self.weigh(&self.weights, neighbors, &mut weights)?;
            Ok(predict(neighbors, &weights))
        };
        others.iter().map(each).collect()
    }
}

//! Predicting with a model of any kind.

use knn_core::memory::TryVec;
use knn_core::{Error, FileFault, Points, Result};

use super::{Loaded, by_kind};
use crate::voters::vote_batch;
use crate::{Decisions, Influence, Label, NeighborSource, Weights};

/// A prediction for each of some rows. Only a model with a radius can have none for a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// From a classifier.
    Labels(Vec<Option<Label>>),
    /// From a regressor.
    Numbers(Vec<Option<f64>>),
}

#[doc(hidden)]
impl Loaded<f64> {
    /// An error if this is only an index.
    pub fn check_predicts(&self) -> Result<()> {
        self.weights().map(drop).ok_or_else(not_a_model)
    }

    /// With `probabilities`, a classifier also gives those of each class.
    pub fn predict(&self, points: &Points<f64>, probabilities: bool) -> Result<(Values, Vec<f64>)> {
        Ok(by_kind!(self,
            model => if probabilities {
                let found = model.predict_proba_batch(points)?;
                (Values::Labels(optional(found.labels)?), found.probabilities)
            } else {
                (Values::Labels(optional(model.predict_batch(points)?)?), Vec::new())
            },
            model => (Values::Numbers(optional(model.predict_batch(points)?)?), Vec::new()),
            _ => return Err(not_a_model())
        ))
    }

    /// The prediction for each training row, from the other rows.
    pub fn predict_others(&self) -> Result<Values> {
        by_kind!(self,
            model => optional(model.predict_others()?).map(Values::Labels),
            model => optional(model.predict_others()?).map(Values::Numbers),
            _ => Err(not_a_model())
        )
    }

    /// The neighbours of one `point`, and their targets.
    pub fn explain(&self, point: &Points<f64>) -> Result<(Vec<Influence<()>>, Values)> {
        let point = point.values();
        by_kind!(self,
            model => Ok(split_targets(model.explain(point)?.neighbors, Values::Labels)),
            model => Ok(split_targets(model.explain(point)?.neighbors, Values::Numbers)),
            _ => Err(not_a_model())
        )
    }

    /// Votes or averages over neighbours and weights that need not be those it was fitted for.
    pub fn decide(
        &self,
        source: NeighborSource,
        weights: &Weights,
        with_shares: bool,
    ) -> Result<Decisions> {
        by_kind!(self,
            model => {
                vote_batch(&model.outputs, model.base.neighborhoods_from(source, weights), with_shares)
            },
            model => {
                let neighborhoods = model.base.neighborhoods_from(source, weights);
                model.targets.average_batch(neighborhoods).map(Decisions::of_values)
            },
            _ => Err(not_a_model())
        )
    }
}

fn not_a_model() -> Error {
    FileFault::WrongKind { found: "an index".into(), expected: "a model".into() }.into()
}

fn optional<T>(answers: Vec<impl Into<Option<T>>>) -> Result<Vec<Option<T>>> {
    answers.into_iter().map(Into::into).try_vec()
}

fn split_targets<T>(
    neighbors: Vec<Influence<T>>,
    wrap: fn(Vec<Option<T>>) -> Values,
) -> (Vec<Influence<()>>, Values) {
    let split = |Influence { row, distance, weight, target }| {
        (Influence { row, distance, weight, target: () }, Some(target))
    };
    let (neighbors, targets) = neighbors.into_iter().map(split).unzip();
    (neighbors, wrap(targets))
}

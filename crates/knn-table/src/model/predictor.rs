//! Every kind of fitted model behind one trait, so that a table can be put to any saved file.

use std::borrow::Cow;

use knn_core::memory::TryVec;
use knn_core::{Float, Points, Result};
use knn_file::Writer;
use knn_models::index::Search;
use knn_models::{Classifier, Extent, Influence, Label, Regressor, Save, Scaler, Scaling, Weights};

/// A prediction for each of some rows. Only a model with a radius can have none for a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// From a classifier.
    Labels(Vec<Option<Label>>),
    /// From a regressor.
    Numbers(Vec<Option<f64>>),
}

/// The options that a model was fitted with. It has either `k` or `radius`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the option of that name")]
pub struct Settings {
    pub k: Option<usize>,
    pub radius: Option<f64>,
    pub weights: Weights,
    pub scaling: Scaling,
}

/// One query's neighbours, whose targets are apart in [`Values`].
pub(super) type Consulted = (Vec<(u32, f64, f64)>, Values);

pub(super) trait Predictor: Send + Sync {
    /// With `probabilities`, also those of each class if it has classes.
    fn predict(&self, points: &Points<f64>, probabilities: bool) -> Result<(Values, Vec<f64>)>;

    fn predict_others(&self) -> Result<Values>;

    /// Each neighbour's row, distance and weight, and their targets.
    fn explain(&self, point: &Points<f64>) -> Result<Consulted>;

    fn classes(&self) -> &[Label] {
        &[]
    }

    fn class_weights(&self) -> &[f64] {
        &[]
    }

    /// The point at a row of its index, which is scaled.
    fn point(&self, row: usize) -> Option<Vec<f64>>;

    fn scaler(&self) -> Option<&Scaler>;

    fn feature_names(&self) -> Option<&[String]>;

    fn settings(&self) -> Settings;

    fn tree_stats(&self) -> Result<Option<knn_models::index::TreeStats>>;

    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()>;
}

/// The methods that both models have under the same names.
macro_rules! shared_methods {
    () => {
        fn point(&self, row: usize) -> Option<Vec<f64>> {
            Some(self.index().point(row)?.into_iter().map(Float::to_f64).collect())
        }

        fn scaler(&self) -> Option<&Scaler> {
            self.scaler()
        }

        fn feature_names(&self) -> Option<&[String]> {
            self.feature_names()
        }

        fn settings(&self) -> Settings {
            Settings {
                k: self.extent().k(),
                radius: self.extent().radius(),
                weights: self.weights().clone(),
                scaling: self.scaler().map(Scaler::scaling).unwrap_or_default(),
            }
        }

        fn tree_stats(&self) -> Result<Option<knn_models::index::TreeStats>> {
            self.index().tree_stats()
        }

        fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
            Save::describe(self, file)
        }
    };
}

impl<F: Float, E: Extent> Predictor for Classifier<F, Label, E>
where
    E::Answer<Label>: Into<Option<Label>>,
{
    shared_methods!();

    fn predict(&self, points: &Points<f64>, probabilities: bool) -> Result<(Values, Vec<f64>)> {
        let values = rounded(points)?;
        let points = Points::new(&values, points.dimension())?;
        if !probabilities {
            return Ok((Values::Labels(optional(self.predict_batch(points)?)?), Vec::new()));
        }
        let found = self.predict_proba_batch(points)?;
        Ok((Values::Labels(optional(found.labels)?), found.probabilities))
    }

    fn predict_others(&self) -> Result<Values> {
        Ok(Values::Labels(optional(self.predict_others()?)?))
    }

    fn explain(&self, point: &Points<f64>) -> Result<Consulted> {
        Ok(apart(self.explain(&rounded(point)?)?.neighbors, Values::Labels))
    }

    fn classes(&self) -> &[Label] {
        self.classes()
    }

    fn class_weights(&self) -> &[f64] {
        self.class_weights()
    }
}

impl<F: Float, E: Extent> Predictor for Regressor<F, E>
where
    E::Answer<f64>: Into<Option<f64>>,
{
    shared_methods!();

    fn predict(&self, points: &Points<f64>, _: bool) -> Result<(Values, Vec<f64>)> {
        let found = self.predict_batch(Points::new(&rounded(points)?, points.dimension())?)?;
        Ok((Values::Numbers(optional(found)?), Vec::new()))
    }

    fn predict_others(&self) -> Result<Values> {
        Ok(Values::Numbers(optional(self.predict_others()?)?))
    }

    fn explain(&self, point: &Points<f64>) -> Result<Consulted> {
        Ok(apart(self.explain(&rounded(point)?)?.neighbors, Values::Numbers))
    }
}

/// The coordinates of `points` in a model's float type.
pub(super) fn rounded<'a, F: Float>(points: &'a Points<f64>) -> Result<Cow<'a, [F]>> {
    if size_of::<F>() == size_of::<f64>() {
        return Ok(bytemuck::cast_slice(points.values()).into());
    }
    Ok(points.values().iter().map(|&value| F::from_f64(value)).try_vec()?.into())
}

fn optional<T>(answers: Vec<impl Into<Option<T>>>) -> Result<Vec<Option<T>>> {
    answers.into_iter().map(Into::into).try_vec()
}

fn apart<T>(neighbors: Vec<Influence<T>>, wrap: fn(Vec<Option<T>>) -> Values) -> Consulted {
    let parts = neighbors
        .into_iter()
        .map(|near| ((near.row, near.distance, near.weight), Some(near.target)));
    let (neighbors, targets) = parts.unzip();
    (neighbors, wrap(targets))
}

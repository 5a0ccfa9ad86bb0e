//! Every kind of fitted model behind one trait, so that a table can be put to any saved file.

use std::borrow::Cow;

use knn_file::internal::Writer;
use knn_metrics::{Float, Points, Result};
use knn_models::index::Search;
use knn_models::{Classifier, Extent, Influence, Label, Regressor, Save, Scaler};

/// A prediction for each of some rows. Only a model with a radius can have none for a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// From a classifier.
    Labels(Vec<Option<Label>>),
    /// From a regressor.
    Numbers(Vec<Option<f64>>),
}

/// One query's neighbours, whose targets are apart in [`Values`].
pub(super) type Neighbors = (Vec<(u32, f64, f64)>, Values);

pub(super) trait Predictor: Send + Sync {
    /// With `probabilities`, also those of each class if it has classes.
    fn predict(&self, points: &Points<f64>, probabilities: bool) -> Result<(Values, Vec<f64>)>;

    fn predict_others(&self) -> Result<Values>;

    /// Each neighbour's row, distance and weight, and their targets.
    fn explain(&self, point: &Points<f64>) -> Result<Neighbors>;

    fn classes(&self) -> &[Label];

    /// The points in its index, which are scaled, and how.
    fn stored(&self) -> Result<(Points<'_, f64>, Option<&Scaler>)>;

    /// The training row of each of those, if they differ.
    fn training_rows(&self) -> Option<&[u32]>;

    fn feature_names(&self) -> Option<&[String]>;

    /// Its options in words, by name.
    fn options(&self) -> Vec<(&'static str, String)>;

    fn tree_stats(&self) -> Result<Option<knn_models::index::TreeStats>>;

    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()>;
}

/// The methods that both models have under the same names.
macro_rules! shared_methods {
    () => {
        fn stored(&self) -> Result<(Points<'_, f64>, Option<&Scaler>)> {
            let points = self.index().points()?;
            let values = points.values().iter().map(|value| value.to_f64()).collect();
            Ok((Points::from_vec(values, points.dimension())?, self.scaler()))
        }

        fn training_rows(&self) -> Option<&[u32]> {
            self.training_rows()
        }

        fn feature_names(&self) -> Option<&[String]> {
            self.feature_names()
        }

        fn options(&self) -> Vec<(&'static str, String)> {
            let scaling = self.scaler().map(Scaler::scaling).unwrap_or_default();
            vec![
                self.extent().describe(),
                ("weights", self.weights().to_string()),
                ("scale", scaling.to_string()),
            ]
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
        let values = rounded(points);
        let points = Points::new(&values, points.dimension())?;
        if !probabilities {
            return Ok((Values::Labels(optional(self.predict_batch(points)?)), Vec::new()));
        }
        let found = self.predict_proba_batch(points)?;
        Ok((Values::Labels(optional(found.labels)), found.probabilities))
    }

    fn predict_others(&self) -> Result<Values> {
        Ok(Values::Labels(optional(self.predict_others()?)))
    }

    fn explain(&self, point: &Points<f64>) -> Result<Neighbors> {
        Ok(apart(self.explain(&rounded(point))?.neighbors, Values::Labels))
    }

    fn classes(&self) -> &[Label] {
        self.classes()
    }
}

impl<F: Float, E: Extent> Predictor for Regressor<F, E>
where
    E::Answer<f64>: Into<Option<f64>>,
{
    shared_methods!();

    fn predict(&self, points: &Points<f64>, _: bool) -> Result<(Values, Vec<f64>)> {
        let found = self.predict_batch(Points::new(&rounded(points), points.dimension())?)?;
        Ok((Values::Numbers(optional(found)), Vec::new()))
    }

    fn predict_others(&self) -> Result<Values> {
        Ok(Values::Numbers(optional(self.predict_others()?)))
    }

    fn explain(&self, point: &Points<f64>) -> Result<Neighbors> {
        Ok(apart(self.explain(&rounded(point))?.neighbors, Values::Numbers))
    }

    fn classes(&self) -> &[Label] {
        &[]
    }
}

/// The coordinates of `points` in a model's float type.
pub(super) fn rounded<'a, F: Float>(points: &'a Points<f64>) -> Cow<'a, [F]> {
    if size_of::<F>() == size_of::<f64>() {
        return bytemuck::cast_slice(points.values()).into();
    }
    points.values().iter().map(|&value| F::from_f64(value)).collect()
}

fn optional<T>(answers: Vec<impl Into<Option<T>>>) -> Vec<Option<T>> {
    answers.into_iter().map(Into::into).collect()
}

fn apart<T>(neighbors: Vec<Influence<T>>, wrap: fn(Vec<Option<T>>) -> Values) -> Neighbors {
    let parts = neighbors
        .into_iter()
        .map(|near| ((near.row, near.distance, near.weight), Some(near.target)));
    let (neighbors, targets) = parts.unzip();
    (neighbors, wrap(targets))
}

//! Choosing by leave-one-out whatever the user left open.

use knn_core::{AnyPoints, Result as Searched};
use knn_models::index::Hints;
use knn_models::{
    Algorithm, Choice, Classifier, Loaded, Params, Regressor, Scaling, Trial, Tuning, Weights,
};

use super::targets::labels_of;
use super::{FitOptions, MetricName};
use crate::{Encoder, Note, TargetValues};

/// Every k up to this is tried. It is above the library's default, since tables are often noisy.
const LARGEST_K: usize = 50;

/// Each scaling and metric costs an index and a search. Beyond this many rows they are compared on a
/// sample of so many, where the same one nearly always wins.
const ROWS_TO_COMPARE: usize = 5_000;

/// A score that chooses nothing needs only this many rows to be within a few hundredths.
const ROWS_TO_REPORT: usize = 1_000;

/// What was chosen.
pub(super) struct Chosen {
    pub(super) model: Loaded<f64>,
    pub(super) metric: MetricName,
    pub(super) outcome: Outcome,
    pub(super) note: Option<Note>,
}

/// Fits a model to `points` and `values`. `queries` is the number of rows that it is expected to predict.
pub(super) fn choose(
    (points, values): (&AnyPoints, &TargetValues),
    encoder: &Encoder,
    options: &FitOptions,
    queries: usize,
) -> Searched<Chosen> {
    use MetricName::{Cosine, Euclidean, Manhattan};
    let mut metrics =
        options.metric.map_or(vec![Euclidean, Manhattan, Cosine], |metric| vec![metric]);
    let mut scalings = match options.scaling {
        Some(scaling) => vec![scaling],
        None if !metrics[0].takes_scaling() => vec![Scaling::None],
        None if !encoder.is_measurable_unscaled() => {
            vec![Scaling::Standard, Scaling::MinMax]
        }
        // The first of equal scores wins, and scaling is the safer guess.
        None => vec![Scaling::Standard, Scaling::MinMax, Scaling::Robust, Scaling::None],
    };
    let mut note = None;
    if metrics.len() * scalings.len() > 1 && points.len() > ROWS_TO_COMPARE {
        let mut sample = knn_datasets::permutation(points.len(), options.seed)?;
        sample.truncate(ROWS_TO_COMPARE);
        let (points, values) = (points.select(&sample)?, values.select(&sample)?);
        let options = FitOptions { k: options.k.map(|k| k.min(LARGEST_K)), ..options.clone() };
        let candidates =
            Candidates { options: &options, encoder, metrics: &metrics, scalings: &scalings };
        let found = candidates.run(&points, &values, ROWS_TO_COMPARE);
        let best = found.map_err(|error| error.renumbered(|row| sample[row]))?.1.best;
        (metrics, scalings) = (vec![metrics[best.metric]], vec![best.scaling]);
        note = Some(Note::ComparedOnSample { rows: ROWS_TO_COMPARE });
    }
    let candidates = Candidates { options, encoder, metrics: &metrics, scalings: &scalings };
    let (model, mut found) = candidates.run(points, values, queries)?;
    found
        .trials
        .retain(|trial| (trial.metric, trial.scaling) == (found.best.metric, found.best.scaling));
    Ok(Chosen { model, metric: metrics[found.best.metric], outcome: found, note })
}

/// The part of a [`Choice`] that does not depend on the task.
pub(super) struct Outcome {
    pub(super) best: Trial,
    pub(super) trials: Vec<Trial>,
    pub(super) rows_scored: usize,
}

impl<Task> From<Choice<f64, Task>> for Outcome {
    fn from(Choice { best, trials, rows_scored, .. }: Choice<f64, Task>) -> Self {
        Self { best, trials, rows_scored }
    }
}

/// The options that compete.
struct Candidates<'a> {
    options: &'a FitOptions,
    encoder: &'a Encoder,
    metrics: &'a [MetricName],
    scalings: &'a [Scaling],
}

impl Candidates<'_> {
    fn run(
        &self,
        points: &AnyPoints,
        values: &TargetValues,
        queries: usize,
    ) -> Searched<(Loaded<f64>, Outcome)> {
        Ok(match values {
            TargetValues::Labels { classes, labels } => {
                let tuning = match self.options.balanced {
                    true => self
                        .tuning(Classifier::params().balanced(), points, queries)?
                        .by_balanced_accuracy(),
                    false => self.tuning(Classifier::params(), points, queries)?,
                };
                let (model, choice) = tuning.fit(points, labels)?;
                let names = labels_of(classes);
                (
                    Loaded::Classifier(model.map_labels(|code| names[code as usize].clone())),
                    choice.into(),
                )
            }
            TargetValues::Numbers(values) => {
                let (model, choice) =
                    self.tuning(Regressor::params(), points, queries)?.fit(points, values)?;
                (Loaded::Regressor(model), choice.into())
            }
        })
    }

    fn tuning<Task: Clone>(
        &self,
        params: Params<f64, Task>,
        points: &AnyPoints,
        queries: usize,
    ) -> Searched<Tuning<f64, Task>> {
        let FitOptions { k, weights, algorithm, seed, .. } = self.options;
        let algorithm = match *algorithm {
            Algorithm::Auto(hints) => {
                Hints { queries: hints.queries.or(Some(queries)), ..hints }.into()
            }
            chosen => chosen,
        };
        let params = params.algorithm(algorithm).unscaled_columns(self.encoder.indicators());
        let tuning = params.feature_names(self.encoder.coordinate_names()).tune().seed(*seed);
        let metrics = self.metrics.iter().map(|metric| metric.fitted_to(points));
        let tuning =
            tuning.metrics(metrics.collect::<Searched<Vec<_>>>()?).scalings(self.scalings.to_vec());
        let tuning = match k {
            Some(k) => tuning.ks([*k]),
            None => tuning.ks_that_fit(1..=LARGEST_K),
        };
        Ok(match weights {
            Some(weights) if k.is_some() && self.metrics.len() * self.scalings.len() == 1 => {
                tuning.weights([weights.clone()]).most_rows(ROWS_TO_REPORT)
            }
            Some(weights) => tuning.weights([weights.clone()]),
            None => tuning.weights([Weights::Uniform, Weights::Distance, Weights::Gaussian]),
        })
    }
}

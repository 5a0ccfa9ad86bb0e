//! Fitting an index or a model, and scoring each k for one.

use std::sync::Arc;

use knn_index::metrics::Metric;
use knn_index::{Algorithm, Hints, Index, Result};
use knn_models::{
    Choice, Classification, Classifier, Label, Loaded, Params, Regressor, Split, TieBreak, Tuning,
    Validation,
};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::arrays::{PointsIn, optional, rows};
use crate::errors::{collected, to_python};
use crate::metric::MetricRecord;
use crate::model::{Model, weights_named};
use crate::threads::Jobs;

/// How to index the points, and for which searches.
#[derive(FromPyObject)]
pub(crate) struct Indexing<'py> {
    #[pyo3(attribute("metric"))]
    metric_object: Bound<'py, PyAny>,
    metric: MetricRecord,
    algorithm: String,
    k: Option<usize>,
    radius: Option<f64>,
    jobs: Jobs,
}

impl Indexing<'_> {
    pub(crate) fn prepare(&self) -> PyResult<(Arc<dyn Metric<f64>>, Algorithm)> {
        let algorithm = match self.algorithm.parse().map_err(to_python)? {
            Algorithm::Auto(hints) => Hints { k: self.k, radius: self.radius, ..hints }.into(),
            chosen => chosen,
        };
        Ok((self.metric.build(self.metric_object.py()).map_err(to_python)?, algorithm))
    }

    pub(crate) fn run<R: Send>(&self, work: impl FnOnce() -> Result<R> + Send) -> PyResult<R> {
        self.metric.limit(self.jobs).run(self.metric_object.py(), work)
    }

    fn fit(&self, work: impl FnOnce() -> Result<Loaded<f64>> + Send) -> PyResult<Model> {
        Ok(Model::new(self.run(work)?, Some((&self.metric_object, &self.metric))))
    }
}

/// What classifiers and regressors share.
#[derive(FromPyObject)]
pub(crate) struct Training<'py> {
    indexing: Indexing<'py>,
    weights: String,
    sample_weights: Option<PyReadonlyArray1<'py, f64>>,
    feature_names: Option<Vec<String>>,
}

impl Training<'_> {
    fn apply<Task>(&self, params: Params<f64, Task>) -> PyResult<Params<f64, Task>> {
        let (metric, algorithm) = self.indexing.prepare()?;
        let mut params =
            params.k(self.indexing.k.unwrap_or(1)).weights(weights_named(&self.weights));
        if let Some(weights) = optional(&self.sample_weights)? {
            params = params.sample_weights(weights);
        }
        if let Some(names) = &self.feature_names {
            params = params.feature_names(names);
        }
        Ok(params.metric(metric).algorithm(algorithm))
    }
}

/// A classifier is fitted to codes, which are cheap to compare, and then given its labels.
#[derive(FromPyObject)]
pub(crate) struct Voting<'py> {
    /// A row for each output. A code is a place in `labels`, which has every output's classes.
    pub(crate) codes: PyReadonlyArray2<'py, u32>,
    labels: Vec<Bound<'py, PyAny>>,
    class_weights: Vec<(u32, f64)>,
    balanced: bool,
    ties_to_lowest: bool,
    fallback: Option<Bound<'py, PyAny>>,
}

impl Voting<'_> {
    pub(crate) fn params(&self) -> Params<f64, Classification<u32>> {
        let tie_break = if self.ties_to_lowest { TieBreak::LowestLabel } else { TieBreak::Nearest };
        let params = Classifier::params().tie_break(tie_break).keeping_every_class();
        match (self.balanced, &self.class_weights[..]) {
            (true, _) => params.balanced(),
            (false, []) => params,
            (false, weights) => params.class_weights(weights.iter().copied()),
        }
    }
}

fn to_label(label: &Bound<'_, PyAny>) -> PyResult<Label> {
    match label.cast::<PyString>() {
        Ok(text) => Ok(Label::Text(text.to_string_lossy().into_owned())),
        Err(_) => Ok(Label::Integer(label.extract()?)),
    }
}

#[pyfunction]
pub(crate) fn fit_index(points: PointsIn<'_>, indexing: Indexing<'_>) -> PyResult<Model> {
    let points = points.view()?;
    let (metric, algorithm) = indexing.prepare()?;
    indexing.fit(|| Index::with_algorithm(points, metric, algorithm).map(Loaded::Index))
}

#[pyfunction]
pub(crate) fn fit_classifier(
    points: PointsIn<'_>,
    training: Training<'_>,
    voting: Voting<'_>,
) -> PyResult<Model> {
    let labels: Vec<_> = voting.labels.iter().map(to_label).collect::<PyResult<_>>()?;
    let label = |code: u32| labels[code as usize].clone();
    let fallback = voting.fallback.as_ref().map(to_label).transpose()?;
    let (codes, radius) = (rows(&voting.codes)?, training.indexing.radius);
    let points = points.view()?;
    let params = training.apply(voting.params())?;
    training.indexing.fit(|| {
        Ok(match radius {
            None => Loaded::Classifier(params.fit_outputs(points, &codes)?.map_labels(label)),
            Some(radius) => {
                let model = params.radius(radius).fit_outputs(points, &codes)?;
                Loaded::RadiusClassifier(model.map_labels(label).with_fallback(fallback))
            }
        })
    })
}

#[pyfunction]
pub(crate) fn fit_regressor(
    points: PointsIn<'_>,
    training: Training<'_>,
    targets: PyReadonlyArray2<'_, f64>,
) -> PyResult<Model> {
    let (targets, radius) = (rows(&targets)?, training.indexing.radius);
    let points = points.view()?;
    let params = training.apply(Regressor::params())?;
    training.indexing.fit(|| match radius {
        None => params.fit_outputs(points, &targets).map(Loaded::Regressor),
        Some(radius) => {
            params.radius(radius).fit_outputs(points, &targets).map(Loaded::RadiusRegressor)
        }
    })
}

/// The values of k, ascending, and the training and test rows of each split. No splits means
/// leaving one out.
#[derive(FromPyObject)]
pub(crate) struct Trials<'py>(
    Vec<usize>,
    Option<Vec<(PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, usize>)>>,
);

impl Trials<'_> {
    fn tuning<Task: Clone>(&self, params: Params<f64, Task>) -> PyResult<Tuning<f64, Task>> {
        let mut splits = Vec::new();
        for (train, test) in self.1.iter().flatten() {
            let [train, test] =
                [train, test].map(|rows| collected(rows.as_slice()?.iter().copied()));
            splits.push(Split { train: train?, test: test? });
        }
        let validation =
            if self.1.is_some() { Validation::Splits(splits) } else { Validation::LeaveOneOut };
        Ok(params
            .tune()
            .ks_that_fit(self.0.iter().copied())
            .validation(validation)
            .most_rows(usize::MAX))
    }
}

/// Each k that the rows allow, and the score of each split.
type Curve = (Vec<usize>, Vec<Vec<f64>>);

fn curve<Task>(choice: Choice<f64, Task>) -> Curve {
    choice.trials.into_iter().map(|trial| (trial.k, trial.split_scores)).unzip()
}

#[pyfunction]
pub(crate) fn score_classifiers(
    points: PointsIn<'_>,
    training: Training<'_>,
    voting: Voting<'_>,
    trials: Trials<'_>,
) -> PyResult<Curve> {
    let codes = voting.codes.as_slice()?;
    let points = points.view()?;
    let tuning = trials.tuning(training.apply(voting.params())?)?.by_weighted_accuracy();
    training.indexing.run(|| tuning.run(points, codes).map(curve))
}

#[pyfunction]
pub(crate) fn score_regressors(
    points: PointsIn<'_>,
    training: Training<'_>,
    targets: PyReadonlyArray2<'_, f64>,
    trials: Trials<'_>,
) -> PyResult<Curve> {
    let targets = targets.as_slice()?;
    let points = points.view()?;
    let tuning = trials.tuning(training.apply(Regressor::params())?)?;
    training.indexing.run(|| tuning.run(points, targets).map(curve))
}

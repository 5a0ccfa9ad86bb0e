//! What a loaded model is, in the terms of the Python estimators.

use knn_index::Search;
use knn_metrics::BuiltinMetric;
use knn_models::{Classifier, Extent, Label, Loaded, TieBreak};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::to_array;
use crate::model::Model;

/// `params` holds the estimator's parameters, and the rest is for its fitted attributes.
#[pyfunction]
pub(crate) fn summarize<'py>(py: Python<'py>, model: &Model) -> PyResult<Bound<'py, PyDict>> {
    let (summary, params) = (PyDict::new(py), PyDict::new(py));

    describe_index(&model.loaded, &summary, &params)?;
    describe_predictor(&model.loaded, &summary, &params)?;

    summary.set_item("params", params)?;
    Ok(summary)
}

type Dict<'a, 'py> = &'a Bound<'py, PyDict>;

fn describe_index(loaded: &Loaded<f64>, summary: Dict, params: Dict) -> PyResult<()> {
    let index = loaded.index();
    summary.set_item("rows", index.len())?;
    let kept = loaded.training_set().rows.map(|rows| to_array(summary.py(), rows.iter().copied()));
    summary.set_item("training_rows", kept.transpose()?)?;
    summary.set_item("is_scaled", loaded.training_set().scaler.is_some())?;
    let Some(metric) = index.metric().builtin() else { return Ok(()) };
    params.set_item("metric", metric.name())?;
    match metric {
        BuiltinMetric::WeightedMinkowski(metric) => {
            params.set_item("metric", "minkowski")?;
            params.set_item("p", metric.p())?;
            summary.set_item("column_weights", metric.weights())
        }
        BuiltinMetric::Minkowski(metric) => params.set_item("p", metric.p()),
        BuiltinMetric::Haversine(metric) => summary.set_item("haversine_units", metric.units()),
        BuiltinMetric::Mahalanobis(metric) => summary
            .set_item("whitening", to_array(summary.py(), metric.whitening().1.iter().copied())?),
        _ => Ok(()),
    }
}

fn describe_predictor(loaded: &Loaded<f64>, summary: Dict, params: Dict) -> PyResult<()> {
    if let Some(weights) = loaded.weights() {
        params.set_item("weights", weights.to_string())?;
        summary.set_item("feature_names", loaded.feature_names())?;
    }
    let estimator = match loaded {
        Loaded::Classifier(model) => {
            params.set_item("n_neighbors", model.k())?;
            describe_classes(model, summary, params)?;
            "KNeighborsClassifier"
        }
        Loaded::RadiusClassifier(model) => {
            params.set_item("radius", model.radius())?;
            let fallback = model.fallback().map(|label| from_label(params.py(), label));
            params.set_item("outlier_label", fallback.transpose()?)?;
            describe_classes(model, summary, params)?;
            "RadiusNeighborsClassifier"
        }
        Loaded::Regressor(model) => {
            params.set_item("n_neighbors", model.k())?;
            summary.set_item("outputs", model.outputs())?;
            "KNeighborsRegressor"
        }
        Loaded::RadiusRegressor(model) => {
            params.set_item("radius", model.radius())?;
            summary.set_item("outputs", model.outputs())?;
            "RadiusNeighborsRegressor"
        }
        _ => "NearestNeighbors",
    };
    summary.set_item("estimator", estimator)
}

fn describe_classes(
    model: &Classifier<f64, Label, impl Extent>,
    summary: Dict,
    params: Dict,
) -> PyResult<()> {
    let to_lowest = model.tie_break() == TieBreak::LowestLabel;
    params.set_item("tie_break", if to_lowest { "lowest_label" } else { "nearest" })?;
    let labels =
        |classes: &Vec<Label>| classes.iter().map(|label| from_label(params.py(), label)).collect();
    let classes: PyResult<Vec<Vec<_>>> = model.output_classes().iter().map(labels).collect();
    summary.set_item("classes", classes?)
}

fn from_label<'py>(py: Python<'py>, label: &Label) -> PyResult<Bound<'py, PyAny>> {
    match label {
        Label::Integer(number) => number.into_bound_py_any(py),
        Label::Text(text) => text.into_bound_py_any(py),
    }
}

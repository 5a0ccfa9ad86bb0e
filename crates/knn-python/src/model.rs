//! A fitted index or model of either float type.

use knn_index::Search;
use knn_index::metrics::Float;
use knn_models::{AnyLoaded, Loaded, Scaler, Weights};
use knn_search::engine::HasEngine;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::metric::MetricRecord;
use crate::query::Wanted;
use crate::threads::Jobs;

/// Evaluates an expression with a name bound to a [`Model`]'s contents, whatever their float type.
macro_rules! either_float {
    ($model:expr, $loaded:ident => $body:expr) => {
        match &$model.loaded {
            knn_models::AnyLoaded::F32($loaded) => $body,
            knn_models::AnyLoaded::F64($loaded) => $body,
        }
    };
}

/// Evaluates an expression with a name bound to a classifier or regressor, or else another.
macro_rules! any_predictor {
    ($loaded:expr, $model:ident => $body:expr, else $otherwise:expr) => {
        match $loaded {
            knn_models::Loaded::Classifier($model) => $body,
            knn_models::Loaded::Regressor($model) => $body,
            knn_models::Loaded::RadiusClassifier($model) => $body,
            knn_models::Loaded::RadiusRegressor($model) => $body,
            _ => $otherwise,
        }
    };
}

#[pyclass(frozen, module = "knn_rs._native")]
pub(crate) struct Model {
    pub(crate) loaded: AnyLoaded,
    /// The metric's record, which a pickle needs if the file cannot hold the metric.
    pub(crate) metric: Option<Py<PyAny>>,
    calls_python: bool,
}

impl Model {
    pub(crate) fn new(
        loaded: impl IntoAnyLoaded,
        metric: Option<(&Bound<'_, PyAny>, &MetricRecord)>,
    ) -> Self {
        Self {
            loaded: loaded.into_any_loaded(),
            metric: metric.map(|(object, _)| object.clone().unbind()),
            calls_python: metric.is_some_and(|(_, record)| record.calls_python()),
        }
    }

    pub(crate) fn index_bytes(&self) -> usize {
        either_float!(self, loaded => loaded.index().memory_bytes())
    }

    /// The threads for so many `queries`, or for the model's own rows. A pool takes longer to wake
    /// than most lone queries take.
    pub(crate) fn jobs(&self, asked: Jobs, queries: Option<usize>, wanted: &Wanted) -> Jobs {
        let (most_slices, is_scaled) = either_float!(self, loaded => {
            (loaded.index().engine().most_slices(), scaler(loaded).is_some())
        });
        match (queries, most_slices) {
            _ if self.calls_python => Jobs::CallsPython,
            (Some(1), 1) if is_scaled || wanted.2.is_some() => Jobs::ALL,
            (Some(1), 1) => Jobs::Small,
            _ => asked,
        }
    }
}

#[pymethods]
impl Model {
    #[allow(clippy::type_complexity, reason = "a function and its arguments")]
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyBytes>, Option<Py<PyAny>>))> {
        let bytes = crate::files::to_bytes(py, self)?;
        let metric = self.metric.as_ref().map(|metric| metric.clone_ref(py));
        Ok((py.import("knn_rs._native")?.getattr("unpickle")?, (bytes, metric)))
    }
}

pub(crate) trait IntoAnyLoaded {
    fn into_any_loaded(self) -> AnyLoaded;
}

impl IntoAnyLoaded for Loaded<f32> {
    fn into_any_loaded(self) -> AnyLoaded {
        AnyLoaded::F32(self)
    }
}

impl IntoAnyLoaded for Loaded<f64> {
    fn into_any_loaded(self) -> AnyLoaded {
        AnyLoaded::F64(self)
    }
}

/// The user's row for each row of the index, ascending, if some of weight 0 were dropped.
pub(crate) fn training_rows<F: Float>(loaded: &Loaded<F>) -> Option<&[u32]> {
    any_predictor!(loaded, model => model.training_rows(), else None)
}

/// Only a model that was fitted outside Python has one.
pub(crate) fn scaler<F: Float>(loaded: &Loaded<F>) -> Option<&Scaler> {
    any_predictor!(loaded, model => model.scaler(), else None)
}

/// `own` only marks the model. Python calls the function itself, once for a whole batch.
pub(crate) fn weights_named(name: &str) -> Weights {
    match name {
        "distance" => Weights::Distance,
        "gaussian" => Weights::Gaussian,
        "own" => Weights::from_slice_fn(|_| ()),
        _ => Weights::Uniform,
    }
}

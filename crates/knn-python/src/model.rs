//! A fitted index or model of any kind.

use knn_index::Search;
use knn_models::{Loaded, Weights};
use knn_search::engine::HasEngine;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::metric::MetricRecord;
use crate::query::Wanted;
use crate::threads::Jobs;

#[pyclass(frozen, module = "knn_rs._native")]
pub(crate) struct Model {
    pub(crate) loaded: Loaded<f64>,
    /// The metric's record, which a pickle needs if the file cannot hold the metric.
    pub(crate) metric: Option<Py<PyAny>>,
    calls_python: bool,
}

impl Model {
    pub(crate) fn new(
        loaded: Loaded<f64>,
        metric: Option<(&Bound<'_, PyAny>, &MetricRecord)>,
    ) -> Self {
        Self {
            loaded,
            metric: metric.map(|(object, _)| object.clone().unbind()),
            calls_python: metric.is_some_and(|(_, record)| record.calls_python()),
        }
    }

    pub(crate) fn index_bytes(&self) -> usize {
        self.loaded.index().memory_bytes()
    }

    /// The threads for so many `queries`, or for the model's own rows. A pool takes longer to wake
    /// than most lone queries take.
    pub(crate) fn jobs(&self, asked: Jobs, queries: Option<usize>, wanted: &Wanted) -> Jobs {
        let set = self.loaded.training_set();
        let (most_slices, is_scaled) = (set.index.engine().most_slices(), set.scaler.is_some());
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

/// `own` only marks the model. Python calls the function itself, once for a whole batch.
pub(crate) fn weights_named(name: &str) -> Weights {
    match name {
        "distance" => Weights::Distance,
        "gaussian" => Weights::Gaussian,
        "own" => Weights::from_slice_fn(|_| ()),
        _ => Weights::Uniform,
    }
}

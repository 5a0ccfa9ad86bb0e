//! The metric that Python names, or gives as a function.

use std::sync::Arc;

use knn_core::{interrupt, with_points};
use knn_index::metrics::{Haversine, Mahalanobis, Metric, Minkowski, WeightedMinkowski};
use knn_index::{Error, Points, Result};
use knn_metrics::BuiltinMetric;
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::PointsIn;
use crate::errors::carried;
use crate::threads::Jobs;

#[derive(FromPyObject)]
pub(crate) struct MetricRecord {
    name: String,
    p: f64,
    numbers: Vec<f64>,
    centre: Vec<f64>,
    function: Option<Py<PyAny>>,
    is_true_metric: bool,
}

impl MetricRecord {
    pub(crate) fn build(&self, py: Python<'_>) -> Result<Arc<dyn Metric<f64>>> {
        let Self { p, ref numbers, ref centre, is_true_metric, .. } = *self;
        if let Some(function) = &self.function {
            return Ok(Arc::new(Function { function: function.clone_ref(py), is_true_metric }));
        }
        Ok(match (self.name.as_str(), &numbers[..]) {
            ("minkowski", []) => Arc::new(Minkowski::new(p)?),
            ("minkowski", _) => Arc::new(WeightedMinkowski::new(p, numbers)?),
            ("haversine", &[radius]) => Arc::new(Haversine::UNIT_SPHERE.with_radius(radius)?),
            ("haversine in degrees", &[radius]) => {
                Arc::new(Haversine::EARTH_KM.with_radius(radius)?)
            }
            ("covariance", _) => {
                Arc::new(Mahalanobis::new(centre, Points::new(numbers, centre.len())?)?)
            }
            ("precision", _) => {
                Arc::new(Mahalanobis::from_precision(centre, Points::new(numbers, centre.len())?)?)
            }
            ("variances", _) => Arc::new(Mahalanobis::from_variances(centre, numbers)?),
            (name, _) => Arc::new(
                BuiltinMetric::plain(name)
                    .ok_or_else(|| Error::parameter("the metric", name, "a known one"))?,
            ),
        })
    }

    pub(crate) fn calls_python(&self) -> bool {
        self.function.is_some()
    }

    pub(crate) fn limit(&self, jobs: Jobs) -> Jobs {
        if self.calls_python() { Jobs::CallsPython } else { jobs }
    }
}

/// The names of the metrics that have no parameters.
#[pyfunction]
pub(crate) fn plain_metrics() -> Vec<&'static str> {
    BuiltinMetric::PLAIN.iter().map(BuiltinMetric::name).collect()
}

/// The point that Mahalanobis distance centres `points` on.
#[pyfunction]
pub(crate) fn centre(points: PointsIn<'_>) -> PyResult<Vec<f64>> {
    let points = points.view()?;
    Ok(with_points!(&points, points => Mahalanobis::rough_centre(points)))
}

struct Function {
    function: Py<PyAny>,
    is_true_metric: bool,
}

impl Metric<f64> for Function {
    fn distance(&self, a: &[f64], b: &[f64]) -> Result<f64> {
        // A function may be any amount slower than the crates reckon.
        interrupt::poll()?;
        let call = |py: Python<'_>| {
            let points = (PyArray1::from_slice(py, a), PyArray1::from_slice(py, b));
            self.function.bind(py).call1(points)?.extract()
        };
        Python::attach(call).map_err(carried)
    }

    fn obeys_triangle_inequality(&self) -> bool {
        self.is_true_metric
    }
}

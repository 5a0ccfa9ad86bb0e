//! `knn_rs._native`: what the Python package calls. It converts, and leaves the work to the crates.
//!
//! The records that it takes are the named tuples of `knn_rs/_records.py`.
#![forbid(unsafe_code)]

mod arrays;
mod dbscan;
mod errors;
mod files;
mod fit;
mod merge;
mod metric;
mod model;
mod precomputed;
mod predict;
mod query;
mod search;
mod summary;
mod threads;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        dbscan::{cluster, cluster_graph},
        files::{File, save, unpickle},
        fit::{fit_classifier, fit_index, fit_regressor, score_classifiers, score_regressors},
        merge::merge,
        metric::{centre, plain_metrics},
        model::Model,
        precomputed::select,
        predict::{predict, predict_from_graph},
        search::{count, nearest, points, within},
        summary::summarize,
    };

    #[pymodule_export]
    const USUAL_LARGEST_K: usize = knn_models::USUAL_LARGEST_K;

    /// Binds to NumPy on import, as other extensions do, and not during the first call.
    #[pymodule_init]
    fn bind_numpy(module: &Bound<'_, PyModule>) -> PyResult<()> {
        numpy::PyArrayMethods::try_readonly(&numpy::PyArray1::<f64>::zeros(module.py(), 1, false))?;
        Ok(())
    }
}

//! Errors between Rust and Python.

use knn_core::memory::TryVec;
use knn_index::Error;
use knn_index::metrics::FileFault;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

pub(crate) fn to_python(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Metric(cause) => {
            cause.downcast().map_or_else(|_| PyValueError::new_err(message), |raised| *raised)
        }
        Error::File { fault: FileFault::Io(cause), .. } => {
            std::io::Error::new(cause.kind(), message).into()
        }
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        Error::NotFinite { row, column, .. } | Error::TooLarge { row, column, .. } => {
            about_a_cell(message, row, column)
        }
        Error::Latitude { row, .. } => about_a_cell(message, row, 0),
        _ => PyValueError::new_err(message),
    }
}

/// A `ValueError` whose `_cell` has the row, the column and the fault, so that Spark can name the
/// row by its id.
fn about_a_cell(message: String, row: usize, column: usize) -> PyErr {
    let fault = message.replacen(&format!("row {row}, column {column} "), "", 1);
    let raised = PyValueError::new_err(message);
    let marked = Python::attach(|py| raised.value(py).setattr("_cell", (row, column, fault)));
    marked.err().unwrap_or(raised)
}

/// Collects `values`, or raises `MemoryError`.
pub(crate) fn collected<T>(values: impl Iterator<Item = T>) -> PyResult<Vec<T>> {
    values.try_vec().map_err(to_python)
}

/// Carries an exception through the crates, for [`to_python`] to raise as it was.
pub(crate) fn carried(raised: PyErr) -> Error {
    Error::Metric(Box::new(raised))
}

//! Errors between Rust and Python.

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
        _ => PyValueError::new_err(message),
    }
}

/// Carries an exception through the crates, for [`to_python`] to raise as it was.
pub(crate) fn carried(raised: PyErr) -> Error {
    Error::Metric(Box::new(raised))
}

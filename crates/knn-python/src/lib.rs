//! `knn_rs._native`: what the Python package calls. It converts, and leaves the work to the crates.
#![forbid(unsafe_code)]

mod index;
mod metric;
mod threads;

use knn_index::Error;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::index::Index;
}

fn to_python(error: Error) -> PyErr {
    match error {
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

//! Models in files and in pickles.

use std::fs::Metadata;
use std::path::PathBuf;

use knn_file::Writer;
use knn_index::{Kind, Result, Save, SavedFile};
use knn_models::{Loaded, TRAINING_ROWS};
use knn_search::threads::interruptible;
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::errors::to_python;
use crate::metric::MetricRecord;
use crate::model::{Model, weights_named};
use crate::threads::Jobs;

/// The record of what only Python needs. Other readers pass over all that is under `tuning/`.
const NOTES: &str = "tuning/python";

/// The names of an index's columns, as the command has them. A model has its own.
const COLUMNS: &str = "table/columns";

struct Annotated<'a>(&'a Model, Option<&'a str>, Option<Vec<String>>);

impl Save for Annotated<'_> {
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.optional(NOTES, self.1);
        let loaded = &self.0.loaded;
        file.optional(COLUMNS, self.2.as_ref().filter(|_| matches!(loaded, Loaded::Index(_))));
        loaded.describe(file)
    }
}

#[pyfunction]
pub(crate) fn save(
    py: Python<'_>,
    model: &Model,
    path: PathBuf,
    notes: &str,
    columns: Option<Vec<String>>,
) -> PyResult<()> {
    transfer(py, Jobs::ALL, model.index_bytes(), || {
        Annotated(model, Some(notes), columns).save(path)
    })
}

pub(crate) fn to_bytes<'py>(py: Python<'py>, model: &Model) -> PyResult<Bound<'py, PyBytes>> {
    let bytes =
        transfer(py, Jobs::ALL, model.index_bytes(), || Annotated(model, None, None).to_bytes())?;
    // `PyBytes::new` would panic where they do not fit.
    Ok(PyArray1::from_vec(py, bytes).call_method0("tobytes")?.cast_into()?)
}

/// Runs `work`, which reads or writes so many `bytes`.
fn transfer<R: Send>(
    py: Python<'_>,
    jobs: Jobs,
    bytes: usize,
    work: impl FnOnce() -> Result<R> + Send,
) -> PyResult<R> {
    // Copying so many takes about as long as a slow metric takes over one value.
    const BYTES_PER_VALUE: usize = 32;
    jobs.run(py, || interruptible(bytes / BYTES_PER_VALUE, work))
}

fn read<R: Send>(
    py: Python<'_>,
    bytes: usize,
    work: impl FnOnce() -> Result<R> + Send,
) -> PyResult<R> {
    // The crates read a small file on one thread.
    transfer(py, if bytes <= 1 << 20 { Jobs::Small } else { Jobs::ALL }, bytes, work)
}

/// Pickles name this function, so its name and its arguments must last.
#[pyfunction]
pub(crate) fn unpickle(
    py: Python<'_>,
    bytes: &[u8],
    metric: Option<Bound<'_, PyAny>>,
) -> PyResult<Model> {
    File::of(read(py, bytes.len(), || SavedFile::from_bytes(bytes))?, bytes.len())?.load(py, metric)
}

/// A verified file, which says what loading it will need.
#[pyclass(module = "knn_rs._native")]
pub(crate) struct File {
    saved: Option<SavedFile>,
    bytes: usize,
    #[pyo3(get)]
    notes: Option<String>,
    #[pyo3(get)]
    columns: usize,
    #[pyo3(get)]
    column_names: Option<Vec<String>>,
    #[pyo3(get)]
    needs_metric: bool,
    #[pyo3(get)]
    needs_weights: bool,
}

#[pymethods]
impl File {
    #[new]
    fn open(py: Python<'_>, path: PathBuf, mapped: bool) -> PyResult<Self> {
        // A pipe has no length to go by.
        let length = path.metadata().ok().filter(Metadata::is_file).map(|file| file.len());
        let bytes = length.and_then(|length| length.try_into().ok()).unwrap_or(usize::MAX);
        let open = || if mapped { SavedFile::map(path) } else { SavedFile::open(path) };
        Self::of(read(py, bytes, open)?, bytes)
    }

    fn load(&mut self, py: Python<'_>, metric: Option<Bound<'_, PyAny>>) -> PyResult<Model> {
        let mut saved =
            self.saved.take().ok_or_else(|| PyValueError::new_err("it is loaded already"))?;
        let metric = metric.filter(|_| self.needs_metric);
        let record: Option<MetricRecord> =
            metric.as_ref().map(|metric| metric.extract()).transpose()?;
        let metric = metric.as_ref().zip(record.as_ref());
        if let Some((_, record)) = metric {
            saved = saved.with_metric(record.build(py).map_err(to_python)?);
        }
        let weights = self.needs_weights.then(|| weights_named("own"));
        let loaded = read(py, self.bytes, || Loaded::from_file_with_weights(saved, weights))?;
        Ok(Model::new(loaded, metric))
    }
}

impl File {
    fn of(saved: SavedFile, bytes: usize) -> PyResult<Self> {
        let weights: Option<String> = saved.peek("weights").map_err(to_python)?;
        let scaling: Option<String> = saved.peek("scaling").map_err(to_python)?;
        if scaling.is_some() && saved.contents().kind == Kind::Index {
            let message = "this index was built with --scale, which only the command applies";
            return Err(PyValueError::new_err(message));
        }
        if saved.has_array(TRAINING_ROWS) && saved.contents().kind == Kind::Index {
            let message = "this index left out rows of its table, so only the command can number its neighbours";
            return Err(PyValueError::new_err(message));
        }
        Ok(Self {
            column_names: saved.peek(COLUMNS).map_err(to_python)?,
            notes: saved.peek(NOTES).map_err(to_python)?,
            columns: saved.contents().index.columns,
            needs_metric: saved.contents().index.metric == "own",
            needs_weights: weights.as_deref() == Some("own"),
            saved: Some(saved),
            bytes,
        })
    }
}

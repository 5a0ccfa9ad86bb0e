//! An index of either float type, between NumPy arrays.

use knn_index::metrics::Float;
use knn_index::{Algorithm, Error, Hints, Neighbor, Points, Request, RowSink, Search};
use numpy::prelude::*;
use numpy::{Element, PyArray2, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::threads::detached;
use crate::{metric, to_python};

type Found<'py> = (Bound<'py, PyArray2<f64>>, Bound<'py, PyArray2<i64>>);

#[pyclass(frozen, module = "knn_rs._native")]
pub(crate) struct Index(Typed);

enum Typed {
    Single(knn_index::Index<f32>),
    Double(knn_index::Index<f64>),
}

#[pymethods]
impl Index {
    #[new]
    fn new(
        points: &Bound<'_, PyAny>,
        metric: &str,
        p: f64,
        algorithm: &str,
        k: usize,
    ) -> PyResult<Self> {
        let algorithm = match algorithm.parse().map_err(to_python)? {
            Algorithm::Auto(hints) => Hints { k: Some(k), ..hints }.into(),
            chosen => chosen,
        };
        Ok(Self(match points.extract() {
            Ok(points) => Typed::Single(build(&points, metric, p, algorithm)?),
            Err(_) => Typed::Double(build(&points.extract()?, metric, p, algorithm)?),
        }))
    }

    fn nearest<'py>(&self, queries: &Bound<'py, PyAny>, k: usize) -> PyResult<Found<'py>> {
        match &self.0 {
            Typed::Single(index) => nearest(index, &queries.extract()?, k),
            Typed::Double(index) => nearest(index, &queries.extract()?, k),
        }
    }
}

fn build<F: Float + Element>(
    array: &PyReadonlyArray2<F>,
    metric: &str,
    p: f64,
    algorithm: Algorithm,
) -> PyResult<knn_index::Index<F>> {
    let (points, metric) = (view(array)?, metric::by_name(metric, p).map_err(to_python)?);
    detached(array.py(), || knn_index::Index::with_algorithm(points, metric, algorithm))?
        .map_err(to_python)
}

fn nearest<'py, F: Float + Element>(
    index: &knn_index::Index<F>,
    array: &PyReadonlyArray2<'py, F>,
    k: usize,
) -> PyResult<Found<'py>> {
    let (py, queries) = (array.py(), view(array)?);
    Error::check_k(k, index.len()).map_err(to_python)?;
    let found: Found = (empty(py, queries.len(), k)?, empty(py, queries.len(), k)?);
    let (mut distances, mut rows) = (found.0.readwrite(), found.1.readwrite());
    let sink = (
        RowSink::new(
            distances.as_slice_mut()?,
            k,
            each(|neighbor: &Neighbor<F>| neighbor.distance.to_f64()),
        ),
        RowSink::new(
            rows.as_slice_mut()?,
            k,
            each(|neighbor: &Neighbor<F>| i64::from(neighbor.row)),
        ),
    );
    detached(py, || index.find_into(queries, Request::nearest(k), sink))?.map_err(to_python)?;
    Ok(found)
}

/// Fills a row with one field of each neighbour.
fn each<F, T>(
    field: impl Fn(&Neighbor<F>) -> T + Clone,
) -> impl Fn(&[Neighbor<F>], &mut [T]) + Clone {
    move |neighbors, row| {
        row.iter_mut().zip(neighbors).for_each(|(out, neighbor)| *out = field(neighbor))
    }
}

fn view<'a, F: Float + Element>(array: &'a PyReadonlyArray2<F>) -> PyResult<Points<'a, F>> {
    // `as_slice` would take Fortran order too, and the columns would pass for rows.
    if !array.is_c_contiguous() {
        return Err(PyValueError::new_err("the array must be C-contiguous"));
    }
    Points::new(array.as_slice()?, array.shape()[1]).map_err(to_python)
}

/// Through Python, so that an array that does not fit is a `MemoryError`.
fn empty<T: Element>(
    py: Python<'_>,
    rows: usize,
    columns: usize,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    let array =
        numpy::get_array_module(py)?.call_method1("empty", ((rows, columns), T::get_dtype(py)))?;
    Ok(array.cast_into()?)
}

//! NumPy arrays in and out.

use knn_core::memory::check_fits;
use knn_core::{AnyPoints, Scalar, f16};
use knn_index::{Graph, Neighbors};
use numpy::ndarray::Dimension;
use numpy::prelude::*;
use numpy::{Element, Ix1, PyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArray};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::errors::{collected, to_python};
use crate::threads::Jobs;

/// An array of points, of any type that an index stores.
pub(crate) enum PointsIn<'py> {
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
    F16(PyReadonlyArray2<'py, f16>),
    I8(PyReadonlyArray2<'py, i8>),
    U8(PyReadonlyArray2<'py, u8>),
}

/// The derived version builds an error for each type that it tries, which outlasts a lone query.
impl<'a, 'py> FromPyObject<'a, 'py> for PointsIn<'py> {
    type Error = PyErr;

    fn extract(array: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        let dtype = array.cast::<PyUntypedArray>()?.dtype();
        Ok(match (dtype.kind(), dtype.itemsize()) {
            (b'f', 4) => Self::F32(array.extract()?),
            (b'f', 2) => Self::F16(array.extract()?),
            (b'i', 1) => Self::I8(array.extract()?),
            (b'u', 1) => Self::U8(array.extract()?),
            _ => Self::F64(array.extract()?),
        })
    }
}

impl PointsIn<'_> {
    pub(crate) fn view(&self) -> PyResult<AnyPoints<'_>> {
        fn view<'a, T: Scalar + Element>(
            array: &'a PyReadonlyArray2<T>,
        ) -> PyResult<AnyPoints<'a>> {
            AnyPoints::new(in_row_order(array)?, array.shape()[1]).map_err(to_python)
        }
        match self {
            Self::F64(array) => view(array),
            Self::F32(array) => view(array),
            Self::F16(array) => view(array),
            Self::I8(array) => view(array),
            Self::U8(array) => view(array),
        }
    }
}

pub(crate) fn rows<'a, T: Element>(array: &'a PyReadonlyArray2<T>) -> PyResult<Vec<&'a [T]>> {
    collected(in_row_order(array)?.chunks(array.shape()[1].max(1)))
}

pub(crate) fn in_row_order<'a, T: Element>(array: &'a PyReadonlyArray2<T>) -> PyResult<&'a [T]> {
    // `as_slice` would take Fortran order too, and the columns would pass for rows.
    if !array.is_c_contiguous() {
        return Err(PyValueError::new_err("the array must be C-contiguous"));
    }
    Ok(array.as_slice()?)
}

pub(crate) fn optional<'a, T: Element>(
    array: &'a Option<PyReadonlyArray1<T>>,
) -> PyResult<Option<&'a [T]>> {
    Ok(array.as_ref().map(|array| array.as_slice()).transpose()?)
}

/// The distances and the rows of some neighbours.
pub(crate) type NeighborArrays<'py, D> = (Bound<'py, PyArray<f64, D>>, Bound<'py, PyArray<i64, D>>);

/// Through Python, so that arrays that do not fit are a `MemoryError`.
pub(crate) fn empty_found<'py, D: Dimension>(
    py: Python<'py>,
    shape: D,
) -> PyResult<NeighborArrays<'py, D>> {
    // Both at once, as neither takes any memory until it is filled.
    let each = size_of::<(f64, i64)>() as u128;
    check_fits(shape.slice().iter().fold(each, |bytes, &len| bytes * len as u128))
        .map_err(to_python)?;
    let (numpy, shape) = (numpy::get_array_module(py)?, PyTuple::new(py, shape.slice())?);
    let empty = |dtype| numpy.call_method1(intern!(py, "empty"), (&shape, dtype));
    Ok((empty(f64::get_dtype(py))?.cast_into()?, empty(i64::get_dtype(py))?.cast_into()?))
}

/// Each query's offset, then the rows and the distances of all their neighbours.
pub(crate) type GraphOut<'py> =
    (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<f64>>);

/// The graph of `found`. `renumber` gives the user's number for each row.
pub(crate) fn graph_out<'py>(
    py: Python<'py>,
    found: &Neighbors<f64>,
    renumber: impl Fn(u32) -> u32 + Copy + Send,
    jobs: Jobs,
) -> PyResult<GraphOut<'py>> {
    let offsets = found.offsets().map_err(to_python)?;
    let (distances, rows) = empty_found(py, Ix1(offsets[found.len()]))?;
    let (mut writable_rows, mut writable_distances) = (rows.readwrite(), distances.readwrite());
    let out = (writable_rows.as_slice_mut()?, writable_distances.as_slice_mut()?);
    let widen = move |row, distance: f64| (i64::from(renumber(row)), distance);
    jobs.run(py, move || found.unzip_into(out.0, out.1, widen))?;
    Ok((to_array(py, offsets.iter().map(|&offset| offset as i64))?, rows, distances))
}

/// What [`GraphOut`] is, on the way in.
#[derive(FromPyObject)]
pub(crate) struct GraphIn<'py>(
    pub(crate) PyReadonlyArray1<'py, i64>,
    pub(crate) PyReadonlyArray1<'py, i64>,
    pub(crate) PyReadonlyArray1<'py, f64>,
);

impl GraphIn<'_> {
    /// The offsets, once they are known to divide the entries.
    pub(crate) fn offsets(&self) -> PyResult<Vec<usize>> {
        let (offsets, entries) = (self.0.as_slice()?, self.2.len());
        let ends = (offsets.first(), offsets.last()) == (Some(&0), Some(&(entries as i64)));
        if !(ends && offsets.is_sorted() && self.1.len() == entries) {
            return Err(PyValueError::new_err("the graph's offsets do not match its entries"));
        }
        collected(offsets.iter().map(|&offset| offset as usize))
    }

    pub(crate) fn to_graph(&self) -> PyResult<Graph<f64>> {
        let rows = collected(self.1.as_slice()?.iter().map(|&row| row as u32))?;
        let distances = collected(self.2.as_slice()?.iter().copied())?;
        Ok(Graph { offsets: self.offsets()?, rows, distances })
    }
}

/// scikit-learn's form of a label that may be absent.
pub(crate) fn minus_one_for_none<'py>(
    py: Python<'py>,
    labels: &[Option<u32>],
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    to_array(py, labels.iter().map(|label| label.map_or(-1, i64::from)))
}

/// The constructors of `numpy` abort or panic where the array does not fit.
pub(crate) fn to_array<T: Element>(
    py: Python<'_>,
    values: impl Iterator<Item = T>,
) -> PyResult<Bound<'_, PyArray1<T>>> {
    Ok(PyArray1::from_vec(py, collected(values)?))
}

//! Merges the neighbours that two shards found for the same queries.

use numpy::prelude::*;
use numpy::{Ix2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{empty_found, in_row_order};
use crate::search::Table;

/// The nearest `k` of each row of `left` and `right`, whose rows are in order of distance, then key.
///
/// `keys` has one for each of `left`, then one for each of `right`. Beside each distance comes its
/// place in `keys`.
#[pyfunction]
pub(crate) fn merge<'py>(
    py: Python<'py>,
    left: PyReadonlyArray2<f64>,
    right: PyReadonlyArray2<f64>,
    keys: PyReadonlyArray1<i64>,
    k: usize,
) -> PyResult<Table<'py>> {
    let (queries, widths) = (left.shape()[0], [left.shape()[1], right.shape()[1]]);
    if right.shape()[0] != queries || keys.len() != left.len() + right.len() {
        return Err(PyValueError::new_err("the answers to merge are not to the same queries"));
    }
    let (left, right, keys) = (in_row_order(&left)?, in_row_order(&right)?, keys.as_slice()?);
    let distance = |place: usize| *left.get(place).unwrap_or_else(|| &right[place - left.len()]);
    let k = k.min(widths[0] + widths[1]);
    let merged = empty_found(py, Ix2(queries, k))?;
    let (mut distances, mut places) = (merged.0.readwrite(), merged.1.readwrite());
    let mut output = distances.as_slice_mut()?.iter_mut().zip(places.as_slice_mut()?);
    for query in 0..queries {
        let row = |first: usize, width| first + query * width..first + (query + 1) * width;
        let (ours, theirs) = (row(0, widths[0]), row(left.len(), widths[1]));
        let nearest = knn_search::merge(ours, theirs, |place| (distance(place), keys[place]));
        for (place, output) in nearest.take(k).zip(&mut output) {
            (*output.0, *output.1) = (distance(place), place as i64);
        }
    }
    Ok(merged)
}

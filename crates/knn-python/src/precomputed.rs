//! Neighbours from distances that the user has computed.

use knn_search::precomputed::{self, Distances};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::{GraphIn, GraphOut, graph_out, rows};
use crate::errors::collected;
use crate::query::Wanted;
use crate::threads::Jobs;

/// A row for each query, and a column for each fitted point.
#[derive(FromPyObject)]
pub(crate) enum Matrix<'py> {
    Dense(PyReadonlyArray2<'py, f64>),
    Sparse(GraphIn<'py>),
}

/// The neighbours of each query among so many `points`. It may have fewer than k.
#[pyfunction]
pub(crate) fn select<'py>(
    py: Python<'py>,
    matrix: Matrix<'py>,
    points: u32,
    wanted: Wanted<'py>,
    leaves_own_out: bool,
    jobs: Jobs,
) -> PyResult<GraphOut<'py>> {
    let queries = match &matrix {
        Matrix::Dense(matrix) => {
            collected(rows(matrix)?.into_iter().map(|values| Distances { values, rows: None }))?
        }
        Matrix::Sparse(graph) => {
            let (rows, values) = (graph.1.as_slice()?, graph.2.as_slice()?);
            let query = |ends: &[usize]| Distances {
                values: &values[ends[0]..ends[1]],
                rows: Some(&rows[ends[0]..ends[1]]),
            };
            collected(graph.offsets()?.windows(2).map(query))?
        }
    };
    let (terms, own) =
        (wanted.terms(None)?, leaves_own_out.then(|| collected(0..points)).transpose()?);
    let request = own.as_ref().map_or(terms.request(), |own| terms.request().leaving_out(own));
    let found = jobs.run(py, || precomputed::select(&queries, points as usize, request))?;
    graph_out(py, &found, |row| row, jobs)
}

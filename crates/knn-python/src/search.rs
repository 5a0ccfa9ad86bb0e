//! Searches of a model's index. With no queries, each stored point is one, and is left out.

use knn_core::interrupt::{VALUES_PER_POLL, poll};
use knn_core::memory::reserved_vec;
use knn_index::{Error, Neighbor, Points, Request, Result, RowSink, Search};
use knn_models::{Loaded, Queries, TrainingSet, with_loaded};
use numpy::prelude::*;
use numpy::{Ix2, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{GraphOut, NeighborArrays, Real, empty_found, graph_out, to_array, view};
use crate::errors::to_python;
use crate::model::Model;
use crate::query::Wanted;
use crate::threads::Jobs;

/// The distances and the rows, with a row for each query.
pub(crate) type Table<'py> = NeighborArrays<'py, Ix2>;

/// The caller sees to it that the mask leaves k rows.
#[pyfunction]
pub(crate) fn nearest<'py>(
    py: Python<'py>,
    model: &Model,
    queries: Option<&Bound<'py, PyAny>>,
    wanted: Wanted<'py>,
    jobs: Jobs,
) -> PyResult<Table<'py>> {
    with_loaded!(&model.loaded, loaded => Batch::new(model, loaded, queries, &wanted, jobs)?.nearest(py, &wanted))
}

#[pyfunction]
pub(crate) fn within<'py>(
    py: Python<'py>,
    model: &Model,
    queries: Option<&Bound<'py, PyAny>>,
    wanted: Wanted<'py>,
    jobs: Jobs,
) -> PyResult<GraphOut<'py>> {
    with_loaded!(&model.loaded, loaded => Batch::new(model, loaded, queries, &wanted, jobs)?.within(py, &wanted))
}

#[pyfunction]
pub(crate) fn count<'py>(
    py: Python<'py>,
    model: &Model,
    queries: Option<&Bound<'py, PyAny>>,
    wanted: Wanted<'py>,
    jobs: Jobs,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let counts = with_loaded!(&model.loaded, loaded => {
        Batch::new(model, loaded, queries, &wanted, jobs)?
            .run(py, &wanted, |queries, request| loaded.index().count_batch(queries, request))?
    });
    to_array(py, counts.into_iter().map(|count| count as i64))
}

/// A copy of the indexed points.
#[pyfunction]
pub(crate) fn points<'py>(py: Python<'py>, model: &Model) -> PyResult<Bound<'py, PyAny>> {
    with_loaded!(&model.loaded, loaded => {
        let index = loaded.index();
        let copy = Jobs::ALL.run(py, || {
            let points = loaded.training_set().points()?;
            let mut copy = reserved_vec(points.values().len())?;
            for values in points.values().chunks(VALUES_PER_POLL) {
                poll()?;
                copy.extend_from_slice(values);
            }
            Ok(copy)
        })?;
        Ok(PyArray1::from_vec(py, copy).reshape([index.len(), index.dimension()])?.into_any())
    })
}

struct Batch<'a, 'py, F: Real> {
    set: TrainingSet<'a, F>,
    queries: Option<PyReadonlyArray2<'py, F>>,
    len: usize,
    jobs: Jobs,
}

impl<'a, 'py, F: Real> Batch<'a, 'py, F> {
    fn new(
        model: &Model,
        loaded: &'a Loaded<F>,
        queries: Option<&Bound<'py, PyAny>>,
        wanted: &Wanted,
        jobs: Jobs,
    ) -> PyResult<Self> {
        let queries: Option<PyReadonlyArray2<F>> =
            queries.map(|array| array.extract()).transpose()?;
        let given = queries.as_ref().map(|array| array.shape()[0]);
        let len = given.unwrap_or(loaded.index().len());
        Ok(Self { set: loaded.training_set(), queries, len, jobs: model.jobs(jobs, given, wanted) })
    }

    fn run<R: Send>(
        &self,
        py: Python<'py>,
        wanted: &Wanted,
        search: impl FnOnce(Points<F>, Request<F>) -> Result<R> + Send,
    ) -> PyResult<R> {
        let (set, points) = (self.set, self.queries.as_ref().map(view).transpose()?);
        let (queries, terms) =
            (points.map_or(Queries::Stored, Queries::Given), wanted.terms(Some(set))?);
        self.jobs.run(py, || set.search(queries, terms.request(), search))
    }

    fn nearest(&self, py: Python<'py>, wanted: &Wanted) -> PyResult<Table<'py>> {
        let (index, k) = (self.set.index, wanted.0.unwrap_or_default());
        Error::check_k(k, index.len()).map_err(to_python)?;
        let found = empty_found(py, Ix2(self.len, k))?;
        let (mut distances, mut rows) = (found.0.readwrite(), found.1.readwrite());
        let (distances, rows) = (distances.as_slice_mut()?, rows.as_slice_mut()?);
        let sink = (
            RowSink::new(distances, k, each(|neighbor: &Neighbor<F>| neighbor.distance.to_f64())),
            RowSink::new(rows, k, each(|neighbor: &Neighbor<F>| i64::from(neighbor.row))),
        );
        self.run(py, wanted, |queries, request| index.find_into(queries, request, sink))?;
        if self.set.rows.is_some() {
            rows.iter_mut().for_each(|row| *row = self.set.user_row(*row as u32).into());
        }
        Ok(found)
    }

    fn within(&self, py: Python<'py>, wanted: &Wanted) -> PyResult<GraphOut<'py>> {
        let index = self.set.index;
        let found = self.run(py, wanted, |queries, request| index.find_batch(queries, request))?;
        let set = self.set;
        graph_out(py, &found, move |row| set.user_row(row), self.jobs)
    }
}

/// Fills a row with one field of each neighbour.
fn each<F, T>(
    field: impl Fn(&Neighbor<F>) -> T + Clone,
) -> impl Fn(&[Neighbor<F>], &mut [T]) + Clone {
    move |neighbors, row| {
        row.iter_mut().zip(neighbors).for_each(|(out, neighbor)| *out = field(neighbor))
    }
}

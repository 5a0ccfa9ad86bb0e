//! Searches of a model's index. With no queries, each stored point is one, and is left out.

use knn_core::convert::convert;
use knn_core::interrupt::{VALUES_PER_POLL, poll};
use knn_core::memory::zeroed_vec;
use knn_core::{AnyPoints, Scalar, ScalarType, with_points};
use knn_index::{Error, Neighbor, Request, Result, RowSink, Search};
use knn_models::{Queries, TrainingSet};
use numpy::prelude::*;
use numpy::{Element, Ix2, PyArray1};
use pyo3::prelude::*;

use crate::arrays::{GraphOut, NeighborArrays, PointsIn, empty_found, graph_out, to_array};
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
    queries: Option<PointsIn<'py>>,
    wanted: Wanted<'py>,
    jobs: Jobs,
) -> PyResult<Table<'py>> {
    Batch::new(model, queries, &wanted, jobs)?.nearest(py, &wanted)
}

#[pyfunction]
pub(crate) fn within<'py>(
    py: Python<'py>,
    model: &Model,
    queries: Option<PointsIn<'py>>,
    wanted: Wanted<'py>,
    jobs: Jobs,
) -> PyResult<GraphOut<'py>> {
    Batch::new(model, queries, &wanted, jobs)?.within(py, &wanted)
}

#[pyfunction]
pub(crate) fn count<'py>(
    py: Python<'py>,
    model: &Model,
    queries: Option<PointsIn<'py>>,
    wanted: Wanted<'py>,
    jobs: Jobs,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let (batch, index) = (Batch::new(model, queries, &wanted, jobs)?, model.loaded.index());
    let counts = batch.run(py, &wanted, |queries, request| index.count_batch(queries, request))?;
    to_array(py, counts.into_iter().map(|count| count as i64))
}

/// A copy of the indexed points. The types below float32 become float64, in which users can do sums.
#[pyfunction]
pub(crate) fn points<'py>(py: Python<'py>, model: &Model) -> PyResult<Bound<'py, PyAny>> {
    match model.loaded.index().scalar_type() {
        ScalarType::F32 => points_as::<f32>(py, model),
        _ => points_as::<f64>(py, model),
    }
}

fn points_as<'py, T: Scalar + Element>(
    py: Python<'py>,
    model: &Model,
) -> PyResult<Bound<'py, PyAny>> {
    let set = model.loaded.training_set();
    let copy = Jobs::ALL.run(py, || {
        let points = set.points()?;
        let mut copy: Vec<T> = zeroed_vec(points.len(), points.dimension())?;
        with_points!(&points, points => {
            let chunks = points.values().chunks(VALUES_PER_POLL);
            for (values, out) in chunks.zip(copy.chunks_mut(VALUES_PER_POLL)) {
                poll()?;
                convert(values, out);
            }
        });
        Ok(copy)
    })?;
    Ok(PyArray1::from_vec(py, copy).reshape([set.index.len(), set.index.dimension()])?.into_any())
}

struct Batch<'a, 'py> {
    set: TrainingSet<'a>,
    queries: Option<PointsIn<'py>>,
    len: usize,
    jobs: Jobs,
}

impl<'a, 'py> Batch<'a, 'py> {
    fn new(
        model: &'a Model,
        queries: Option<PointsIn<'py>>,
        wanted: &Wanted,
        jobs: Jobs,
    ) -> PyResult<Self> {
        let loaded = &model.loaded;
        let given =
            queries.as_ref().map(|array| array.view().map(|points| points.len())).transpose()?;
        let len = given.unwrap_or(loaded.index().len());
        Ok(Self { set: loaded.training_set(), queries, len, jobs: model.jobs(jobs, given, wanted) })
    }

    fn run<R: Send>(
        &self,
        py: Python<'py>,
        wanted: &Wanted,
        search: impl FnOnce(AnyPoints, Request<f64>) -> Result<R> + Send,
    ) -> PyResult<R> {
        let (set, points) = (self.set, self.queries.as_ref().map(PointsIn::view).transpose()?);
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
            RowSink::new(distances, k, each(|neighbor: &Neighbor<f64>| neighbor.distance)),
            RowSink::new(rows, k, each(|neighbor: &Neighbor<f64>| i64::from(neighbor.row))),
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
fn each<T>(
    field: impl Fn(&Neighbor<f64>) -> T + Clone,
) -> impl Fn(&[Neighbor<f64>], &mut [T]) + Clone {
    move |neighbors, row| {
        row.iter_mut().zip(neighbors).for_each(|(out, neighbor)| *out = field(neighbor))
    }
}

//! Votes and averages, over neighbours that the model finds or is given.

use knn_models::{
    Decisions, GivenNeighbors, Loaded, NeighborSource, Params, Queries, Regressor, Weights,
};
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{GraphIn, PointsIn, minus_one_for_none, optional, rows};
use crate::errors::to_python;
use crate::fit::Voting;
use crate::model::{Model, weights_named};
use crate::query::Wanted;
use crate::threads::Jobs;

/// Query after query: a classifier's winners, and its shares or a regressor's values.
type Outcome<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<f64>>);

/// With no queries, each fitted row is predicted from the others.
#[pyfunction]
pub(crate) fn predict<'py>(
    py: Python<'py>,
    model: &Model,
    queries: Option<PointsIn<'py>>,
    wanted: Wanted<'py>,
    weights: &str,
    with_shares: bool,
    jobs: Jobs,
) -> PyResult<Outcome<'py>> {
    let (loaded, points) = (&model.loaded, queries.as_ref().map(PointsIn::view).transpose()?);
    let (set, weights) = (loaded.training_set(), weights_for(loaded, weights));
    let terms = wanted.terms(Some(set))?;
    let jobs = model.jobs(jobs, points.as_ref().map(|points| points.len()), &wanted);
    let queries = points.map_or(Queries::Stored, Queries::Given);
    let source = NeighborSource::Search(set, queries, terms.request());
    to_arrays(py, jobs.run(py, || loaded.decide(source, &weights, with_shares))?)
}

/// What knows each training row's target: a model, or the record `Precomputed`.
#[derive(FromPyObject)]
pub(crate) enum Targets<'py> {
    Model(Bound<'py, Model>),
    Classes(Voting<'py>, Option<PyReadonlyArray1<'py, f64>>),
    Values(PyReadonlyArray2<'py, f64>, Option<PyReadonlyArray1<'py, f64>>),
}

#[pyfunction]
pub(crate) fn predict_from_graph<'py>(
    py: Python<'py>,
    targets: Targets<'py>,
    graph: GraphIn<'py>,
    own_weights: Option<PyReadonlyArray1<'py, f64>>,
    weights: &str,
    with_shares: bool,
) -> PyResult<Outcome<'py>> {
    let (mut graph, own_weights) = (graph.to_graph()?, optional(&own_weights)?);
    if let Targets::Model(model) = &targets {
        model.get().loaded.training_set().to_index_rows(&mut graph.rows).map_err(to_python)?;
    }
    let given = GivenNeighbors { graph: &graph, weights: own_weights };
    let decisions = match &targets {
        Targets::Model(model) => {
            let loaded = &model.get().loaded;
            let weights = weights_for(loaded, weights);
            Jobs::Small
                .run(py, || loaded.decide(NeighborSource::Given(given), &weights, with_shares))?
        }
        Targets::Classes(voting, sample_weights) => {
            let params = weighted(voting.params(), weights, optional(sample_weights)?);
            let codes = rows(&voting.codes)?;
            Jobs::Small.run(py, || params.vote_precomputed(&codes, given, with_shares))?
        }
        Targets::Values(values, sample_weights) => {
            let params = weighted(Regressor::params(), weights, optional(sample_weights)?);
            let values = rows(values)?;
            Jobs::Small.run(py, || params.average_precomputed(&values, given))?
        }
    };
    to_arrays(py, decisions)
}

fn weighted<Task>(
    params: Params<f64, Task>,
    weights: &str,
    sample_weights: Option<&[f64]>,
) -> Params<f64, Task> {
    sample_weights.into_iter().fold(params.weights(weights_named(weights)), Params::sample_weights)
}

/// A model from a file may have a Gaussian of a fixed width, which the name alone would lose.
fn weights_for(loaded: &Loaded<f64>, name: &str) -> Weights {
    match (weights_named(name), loaded.weights()) {
        (Weights::Gaussian, Some(fitted @ Weights::GaussianOf(_))) => fitted.clone(),
        (named, _) => named,
    }
}

fn to_arrays(py: Python<'_>, Decisions { winners, values }: Decisions) -> PyResult<Outcome<'_>> {
    Ok((minus_one_for_none(py, &winners)?, PyArray1::from_vec(py, values)))
}

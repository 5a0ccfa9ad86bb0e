//! Clustering points, or a graph of their neighbours.

use knn_models::{Clusters, Dbscan};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{GraphIn, PointsIn, minus_one_for_none, optional};
use crate::fit::Indexing;
use crate::threads::Jobs;

/// `eps`, `min_samples` and the sample weights.
#[derive(FromPyObject)]
pub(crate) struct Density<'py>(f64, usize, Option<PyReadonlyArray1<'py, f64>>);

impl Density<'_> {
    fn dbscan(&self) -> PyResult<Dbscan<f64>> {
        let dbscan = Dbscan::new(self.0).min_points(self.1);
        Ok(optional(&self.2)?.into_iter().fold(dbscan, Dbscan::sample_weights))
    }
}

/// Each row's cluster, and whether it is a core.
type ClusterArrays<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<bool>>);

#[pyfunction]
pub(crate) fn cluster<'py>(
    py: Python<'py>,
    points: PointsIn<'py>,
    indexing: Indexing<'py>,
    density: Density<'py>,
) -> PyResult<ClusterArrays<'py>> {
    let points = points.view()?;
    let (metric, algorithm) = indexing.prepare()?;
    let dbscan = density.dbscan()?.metric(metric).algorithm(algorithm);
    to_arrays(py, indexing.run(|| dbscan.cluster(points))?)
}

#[pyfunction]
pub(crate) fn cluster_graph<'py>(
    py: Python<'py>,
    graph: GraphIn<'py>,
    counts_itself: PyReadonlyArray1<'py, bool>,
    density: Density<'py>,
) -> PyResult<ClusterArrays<'py>> {
    let (graph, dbscan) = (graph.to_graph()?, density.dbscan()?);
    let counts_itself = counts_itself.as_slice()?;
    to_arrays(py, Jobs::Small.run(py, || dbscan.cluster_graph(&graph, counts_itself))?)
}

fn to_arrays(
    py: Python<'_>,
    Clusters { labels, is_core, .. }: Clusters,
) -> PyResult<ClusterArrays<'_>> {
    Ok((minus_one_for_none(py, &labels)?, PyArray1::from_vec(py, is_core)))
}

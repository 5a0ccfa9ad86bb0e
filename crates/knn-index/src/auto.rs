use crate::{Algorithm, Hints};
use knn_metrics::{Float, Result};
use knn_search::internal::Embedded;
pub(crate) fn choose<F: Float>(points: &Embedded<F>, _hints: Hints) -> Result<Algorithm> {
    Ok(if points.space().dimension() < 12 {
        Algorithm::KdTree(Default::default())
    } else {
        Algorithm::BruteForce
    })
}

//! Clustering by density.
//!
//! One search of every point counts its neighbours and keeps the first few. Those link most cores,
//! and settle every point that has no more. A second search is left only for the others, and of
//! those not for the largest cluster so far: what else belongs to it is linked from the other side.
//! All of it works in slots, where near points have near numbers.

mod core_counts;
mod graph;
mod links;

use std::sync::Arc;

use knn_core::interrupt::poll;
use knn_core::memory::{TryVec, filled};
use knn_core::{Error, Float, IntoPoints, Result};
use knn_index::{Algorithm, Hints, Index, Search};
use knn_metrics::{Euclidean, Metric};
use knn_search::batch::cover_stored;

use crate::sample_weights::SampleWeights;
use core_counts::CoreCounts;
use links::Links;

/// DBSCAN: clusters of any shape, and noise. Its memory is linear in the points, whatever the radius.
///
/// A point is a *core* if at least `min_points` lie within `eps` of it, itself included. Cores within
/// `eps` of each other share a cluster, and any other point joins the first cluster that has a core
/// within `eps` of it. Clusters are numbered by their first core row, as in scikit-learn.
///
/// ```
/// use knn_models::Dbscan;
///
/// let points = [[0.0], [1.0], [2.0], [50.0], [90.0], [91.0]];
/// let clusters = Dbscan::new(1.0).min_points(2).cluster(&points)?;
/// assert_eq!(clusters.labels, [Some(0), Some(0), Some(0), None, Some(1), Some(1)]);
/// # Ok::<(), knn_models::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Dbscan<F: Float> {
    eps: F,
    min_points: usize,
    metric: Arc<dyn Metric<F>>,
    algorithm: Algorithm,
    sample_weights: SampleWeights,
}

/// What [`Dbscan`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clusters {
    /// Each row's cluster, counting from 0, or `None` for noise.
    pub labels: Vec<Option<u32>>,
    /// Whether each row is a core point.
    pub is_core: Vec<bool>,
    /// The number of clusters.
    pub count: usize,
}

impl<F: Float> Dbscan<F> {
    /// With neighbourhoods of the radius `eps`, which is inclusive.
    pub fn new(eps: F) -> Self {
        let (metric, algorithm) = (Arc::new(Euclidean), Algorithm::default());
        Self { eps, min_points: 5, metric, algorithm, sample_weights: SampleWeights::Equal }
    }

    /// The points that a core has within `eps`, itself included. The default is 5.
    pub fn min_points(self, min_points: usize) -> Self {
        Self { min_points, ..self }
    }

    /// How to measure distance, which must be symmetric. The default is [`Euclidean`].
    pub fn metric(self, metric: impl Metric<F>) -> Self {
        Self { metric: Arc::new(metric), ..self }
    }

    /// Which index to search with. It changes speed, never clusters.
    pub fn algorithm(self, algorithm: impl Into<Algorithm>) -> Self {
        Self { algorithm: algorithm.into(), ..self }
    }

    /// How many points each row counts as, to within 2⁻⁴⁰.
    pub fn sample_weights(self, weights: &[f64]) -> Self {
        Self { sample_weights: SampleWeights::copy_of(weights), ..self }
    }

    /// Clusters `points`, on every core.
    pub fn cluster<'a>(&self, points: impl IntoPoints<'a, F>) -> Result<Clusters> {
        let points = points.into_any_points()?;
        let algorithm = match self.algorithm {
            Algorithm::Auto(hints) => {
                Hints { queries: Some(points.len()), radius: Some(self.eps.to_f64()), ..hints }
                    .into()
            }
            chosen => chosen,
        };
        self.cluster_index(&Index::of_any(&points, self.metric.clone(), algorithm)?)
    }

    /// Clusters the points of `index`, under its own metric.
    pub fn cluster_index(&self, index: &impl Search<F>) -> Result<Clusters> {
        if self.eps.to_f64().is_nan() || self.eps < F::ZERO {
            return Err(Error::parameter("eps", self.eps.to_f64(), "0 or more"));
        }
        if self.min_points == 0 {
            return Err(Error::parameter("min_points", 0, "at least 1"));
        }
        let (engine, store, len) = (index.engine(), index.engine().store(), index.len());
        let eps = self.eps.largest_rounding_to();
        store.check_rows()?;
        let weights = self.sample_weights.checked(len)?;
        let core_counts = CoreCounts::take(engine, eps, self.min_points, weights)?;
        let slots = |are_cores| {
            (0..len as u32)
                .filter(|&slot| core_counts.is_core[slot as usize] == are_cores)
                .try_vec()
        };
        let (cores, mut others) = (slots(true)?, slots(false)?);

        let links = Links::new(len, &cores)?;
        for cores in cores.chunks(1024) {
            for &core in cores {
                core_counts
                    .known(core)
                    .iter()
                    .fold(core, |root, &other| links.join_one(root, other));
            }
            poll()?;
        }
        let mut unsettled = links.outside_the_largest(&cores)?;
        unsettled.retain(|&core| !core_counts.is_complete(core));
        let join = |root: &mut u32, hits| *root = links.join(*root, hits);
        cover_stored(engine, eps, (&unsettled, &mut unsettled.iter().copied().try_vec()?), join)?;
        let (by_slot, count) = links.number_clusters(&cores, |slot| store.row(slot))?;

        let (mut labels, mut is_core) = (filled(None, len)?, filled(false, len)?);
        let row = |slot: u32| store.row(slot as usize) as usize;
        for core in cores {
            (labels[row(core)], is_core[row(core)]) = (by_slot[core as usize], true);
        }
        for slot in others.extract_if(.., |&mut slot| core_counts.is_complete(slot)) {
            labels[row(slot)] =
                core_counts.known(slot).iter().filter_map(|&near| by_slot[near as usize]).min();
        }
        let mut firsts = filled(None, others.len())?;
        cover_stored(engine, eps, (&others, &mut firsts), |first, hits| {
            *first = hits.slots().filter_map(|near| by_slot[near]).chain(*first).min();
        })?;
        others.into_iter().zip(firsts).for_each(|(slot, first)| labels[row(slot)] = first);
        Ok(Clusters { labels, is_core, count })
    }
}

//! Seeded samples of the points, and what searching them shows.

use knn_core::memory::TryVec;
use knn_core::{Result, vectorized};
use knn_search::engine::{HasEngine, Scratch};
use knn_search::store::{Embedded, RUN_SLOTS};
use knn_search::tree::mean_work;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::MeanWork;
use crate::{Algorithm, Index};

/// A sample's tree has leaves and a k this many times smaller than the real ones. So it behaves
/// like a tree over this many times more points, and costs far less.
pub(super) const SCALE: usize = 4;

pub(super) struct Sampler<'a> {
    points: &'a Embedded<'a>,
    /// The points that stand in for queries.
    probes: Vec<Vec<f64>>,
    random: Xoshiro256PlusPlus,
    scratch: Scratch,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(points: &'a Embedded, queries: usize) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        // The mean work of 32 probes is within a tenth. A short job cannot afford so many.
        let probes = 0..(queries / 64).clamp(8, 32);
        let probes =
            probes.map(|_| points.view().to_vec(random.random_range(0..points.len()))).collect();
        Self { points, probes, random, scratch: Scratch::default() }
    }

    pub(super) fn probes(&self) -> usize {
        self.probes.len()
    }

    /// One point from each of `size` equal runs.
    pub(super) fn sample(&mut self, size: usize) -> Result<Embedded<'static>> {
        let len = self.points.len();
        let pick = |run| self.random.random_range(run * len / size..(run + 1) * len / size) as u32;
        Embedded::select(self.points.space(), self.points.view(), &(0..size).map(pick).try_vec()?)
    }

    /// The work of finding a probe's `k` nearest in a `tree` over [`SCALE`] times `sample`.
    #[allow(unused_variables, reason = "a build may have neither tree")]
    pub(super) fn mean_work(
        &mut self,
        tree: Algorithm,
        sample: &Embedded,
        k: usize,
    ) -> Result<MeanWork> {
        let (leaf_size, k) = (RUN_SLOTS / SCALE, (k / SCALE).max(1));
        let small_leaves = match tree {
            #[cfg(feature = "kdtree")]
            Algorithm::KdTree(params) => params.leaf_size(leaf_size).into(),
            #[cfg(feature = "balltree")]
            Algorithm::BallTree(params) => params.leaf_size(leaf_size).into(),
            other => other,
        };
        let (tree, probes) = (Index::<f64>::build(sample, small_leaves)?, self.probes.iter());
        let work = mean_work(tree.engine(), probes, k, &mut self.scratch)?;
        Ok(MeanWork { nodes: work.nodes, points: SCALE as f64 * work.distances })
    }

    /// The share of points that the filter cannot tell from a probe's nearest, as in a tight
    /// cluster.
    pub(super) fn unresolved_share(&self, sample: &Embedded) -> Result<f64> {
        /// Twice the rounding error of a query and of a point, over the usual distance between two.
        const RESOLUTION: f64 = 0.02;
        let (space, probes) = (sample.space(), &self.probes[..self.probes.len() / 8]);
        let rows = (0..sample.len()).step_by(sample.len().div_ceil(1024));
        let mut buffer = vec![0.0; space.dimension()];
        let mut unresolved = 0;
        for probe in probes {
            let mut lengths = Vec::with_capacity(rows.len());
            vectorized!(simd => {
                for row in rows.clone() {
                    let point = sample.view().point(row, &mut buffer);
                    lengths.push(space.length(space.sum(simd, probe, point)?));
                }
                Ok::<_, knn_core::Error>(())
            })?;
            let usual = lengths.iter().sum::<f64>() / lengths.len() as f64;
            // The nearest may be the probe itself, and a few more are within reach by chance.
            let reach = *lengths.select_nth_unstable_by(1, f64::total_cmp).1 + RESOLUTION * usual;
            unresolved +=
                lengths.iter().filter(|&&length| length <= reach).count().saturating_sub(4);
        }
        Ok(unresolved as f64 / (probes.len() * rows.len()) as f64)
    }
}

/// About how many of `points` lie within `radius` of one of them.
pub(super) fn mean_within(points: &Embedded, radius: f64) -> Result<usize> {
    // The choice turns on the order of magnitude, which these few pairs give.
    const PROBES: usize = 32;
    let (len, space) = (points.len(), points.space());
    let (mut random, mut within) = (Xoshiro256PlusPlus::seed_from_u64(0), 0);
    let (mut first, mut second) = (vec![0.0; space.dimension()], vec![0.0; space.dimension()]);
    let pairs = (len / 32).clamp(1, 512);
    vectorized!(simd => {
        for _ in 0..PROBES {
            let probe = points.view().point(random.random_range(0..len), &mut first);
            let others = (random.random_range(0..len / pairs)..len).step_by(len / pairs);
            for other in others.take(pairs) {
                let other = points.view().point(other, &mut second);
                within += usize::from(space.report(space.sum(simd, probe, other)?) <= radius);
            }
        }
        Ok(within * len / (PROBES * pairs))
    })
}

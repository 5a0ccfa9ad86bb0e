//! Chooses between a tree and brute force.
//!
//! Brute force costs what its size says. A tree's cost depends on how the points lie, so small
//! trees are built on seeded samples, their work is counted, and its growth is extrapolated.

mod cost;
mod sample;

use knn_metrics::internal::Space;
use knn_metrics::{Float, Result};
use knn_search::internal::Embedded;

use crate::{Algorithm, Hints};
use cost::Costs;
use sample::Sampler;

/// Each sample is this many times the last.
const GROWTH: usize = 4;

/// The share of the whole job that one more sample may cost.
const BUDGET: f64 = 0.05;

/// Estimates from samples of at least `TELLING` points are seldom out by more than `CLEAR` times.
const TELLING: usize = 1000;
const CLEAR: f64 = 3.0;

pub(crate) fn choose<F: Float>(points: &Embedded<F>, hints: Hints) -> Result<Algorithm> {
    let (len, space) = (points.len(), points.space());
    let Some(tree) = best_tree(space).filter(|_| len > 0) else { return Ok(Algorithm::BruteForce) };
    let k = hints.k.unwrap_or(5).clamp(1, len);
    let queries = hints.queries.unwrap_or(len.div_ceil(10));
    let costs = Costs::new(space, tree, k);
    let mut scan = costs.scan(len, queries, 0.0);
    let mut with_tree = costs.tree(len, queries, costs.work_if_uniform(len));
    if with_tree <= scan || costs.tree(len, queries, costs.least_work()) >= scan {
        return Ok(if with_tree <= scan { tree } else { Algorithm::BruteForce });
    }

    let mut size = len / GROWTH;
    while size / GROWTH >= 100.max(2 * k) {
        size /= GROWTH;
    }
    let mut sampler = Sampler::new(points);
    let mut previous = None;
    while (2 * k..=len / 2).contains(&size) {
        let sample = sampler.sample(size);
        let work = sampler.mean_work(tree, &sample, k)?;
        if let Some(previous) = previous {
            with_tree =
                costs.tree(len, queries, extrapolate(previous, work, len as f64 / size as f64));
            if costs.filters(len) && with_tree > scan / CLEAR {
                scan = costs.scan(len, queries, sampler.unresolved_share(&sample)?);
            }
            let clear = size >= TELLING && with_tree.max(scan) > CLEAR * with_tree.min(scan);
            let next =
                costs.tree(GROWTH * size, sample::PROBES, work.map(|count| GROWTH as f64 * count));
            if clear || next > BUDGET * with_tree.min(scan) {
                break;
            }
        }
        (previous, size) = (Some(work), GROWTH * size);
    }
    Ok(if with_tree <= scan { tree } else { Algorithm::BruteForce })
}

/// The KD-tree wherever it is allowed: it beat the ball tree in every case of the benchmark grid.
#[allow(unused_variables, reason = "a build may have neither tree")]
fn best_tree<F: Float>(space: &Space<F>) -> Option<Algorithm> {
    #[cfg(feature = "kdtree")]
    if crate::KdTree::check_metric(space).is_ok() {
        return Some(crate::KdTreeParams::new().into());
    }
    #[cfg(feature = "balltree")]
    if crate::BallTree::check_metric(space).is_ok() {
        return Some(crate::BallTreeParams::new().into());
    }
    None
}

/// One query's mean work.
#[derive(Clone, Copy)]
struct MeanWork {
    nodes: f64,
    points: f64,
}

impl MeanWork {
    fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self { nodes: change(self.nodes), points: change(self.points) }
    }
}

/// The work on `factor` times the points of the `larger` sample.
fn extrapolate(smaller: MeanWork, larger: MeanWork, factor: f64) -> MeanWork {
    let mut exponent = (larger.points / smaller.points).log(GROWTH as f64).clamp(0.0, 1.0);
    let (mut points, mut steps) = (larger.points, factor.log(GROWTH as f64));
    // Once a tree prunes at all, growth slows with each step, as leaves shrink on every axis.
    while steps > 0.0 {
        exponent *= 0.7 + 0.3 * exponent.powi(8);
        points *= (GROWTH as f64).powf(exponent * steps.min(1.0));
        steps -= 1.0;
    }
    // A node stands over up to 1,024 points, of which a query that opens it measures about a fifth.
    let nodes = (larger.nodes + factor.log(16.0)).max(points / 200.0);
    MeanWork { nodes, points }
}

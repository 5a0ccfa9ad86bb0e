//! Chooses between a tree and brute force.
//!
//! Brute force costs what its size says. A tree's cost depends on how the points lie, so small
//! trees are built on seeded samples, their work is counted, and its growth is extrapolated.

mod cost;
mod sample;

use knn_core::Result;
use knn_core::simd::LANES;
use knn_metrics::BuiltinMetric;
use knn_metrics::space::Space;
use knn_search::store::Embedded;

use crate::{Algorithm, Hints};
use cost::Costs;
use sample::{SCALE, Sampler};

/// Each sample is this many times the last.
const GROWTH: usize = 4;

/// A tree of fewer points has too few leaves to show whether it prunes.
const SMALLEST_SAMPLE: usize = 128;

/// The share of the whole job that one more sample may cost.
const BUDGET: f64 = 0.05;

/// An estimate that rests on two samples is seldom out by more than this factor.
const CLEAR: f64 = 2.5;

pub(crate) fn choose(points: &Embedded, hints: Hints) -> Result<Algorithm> {
    let (len, space) = (points.len(), points.space());
    let Some(tree) = best_tree(space).filter(|_| len > 0) else { return Ok(Algorithm::BruteForce) };
    let k = match hints.radius {
        Some(radius) => sample::mean_within(points, radius)?.min(hints.k.unwrap_or(len)),
        None => hints.k.unwrap_or(5),
    };
    let k = k.clamp(1, len);
    let queries = hints.queries.unwrap_or(len.div_ceil(10));
    let costs = Costs::new(points, tree, k, hints.radius.is_some());
    let mut scan = costs.scan(len, queries, 0.0);
    let mut with_tree = costs.tree(len, queries, costs.work_if_uniform(len));
    if with_tree <= scan || costs.tree(len, queries, costs.least_work()) >= scan {
        return Ok(if with_tree <= scan { tree } else { Algorithm::BruteForce });
    }

    let mut size = len / SCALE;
    while size / GROWTH >= SMALLEST_SAMPLE.max(k) {
        size /= GROWTH;
    }
    let mut sampler = Sampler::new(points, queries);
    let mut previous = None;
    while (LANES..=len / SCALE).contains(&size) {
        let sample = sampler.sample(size)?;
        let work = sampler.mean_work(tree, &sample, k)?;
        with_tree = costs.tree(len, queries, extrapolate(previous, work, SCALE * size, len));
        if costs.filters(len) && (scan / 2.0..4.0 * scan).contains(&with_tree) {
            scan = costs.scan(len, queries, sampler.unresolved_share(&sample)?);
        }
        let clear = previous.is_some() && with_tree.max(scan) > CLEAR * with_tree.min(scan);
        // Small leaves make a sample about twice as costly as its size says.
        let next = 2.0 * costs.tree(GROWTH * size, sampler.probes(), work);
        if clear || next > BUDGET * with_tree.min(scan) {
            break;
        }
        (previous, size) = (Some(work), GROWTH * size);
    }
    Ok(if with_tree <= scan { tree } else { Algorithm::BruteForce })
}

/// The KD-tree wherever it is allowed: in the benchmark grid the ball tree is slower.
#[allow(unused_variables, reason = "a build may have neither tree")]
fn best_tree(space: &Space) -> Option<Algorithm> {
    #[cfg(feature = "kdtree")]
    if crate::KdTreeParams::check_metric(space).is_ok() {
        return Some(crate::KdTreeParams::new().into());
    }
    // A scan rules most points out without taking a power, but building a ball tree takes them all.
    const MOST_WEIGHTED_COLUMNS: usize = 15;
    let is_weighted = matches!(space.builtin_metric(), Some(BuiltinMetric::WeightedMinkowski(_)));
    if is_weighted && space.columns() > MOST_WEIGHTED_COLUMNS {
        return None;
    }
    #[cfg(feature = "balltree")]
    if crate::BallTreeParams::check_metric(space).is_ok() {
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

/// The work on `len` points, from that on `size` of them and on a sample `GROWTH` times smaller.
fn extrapolate(smaller: Option<MeanWork>, larger: MeanWork, size: usize, len: usize) -> MeanWork {
    let factor = len as f64 / size as f64;
    let mut exponent = match smaller {
        Some(smaller) => (larger.points / smaller.points).log(GROWTH as f64).clamp(0.0, 1.0),
        // A tree that measures nearly everything goes on doing so.
        None => (larger.points / size as f64).clamp(0.5, 1.0),
    };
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

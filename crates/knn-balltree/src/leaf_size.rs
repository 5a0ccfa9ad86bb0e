//! Choosing the leaf size: small where balls keep apart and points are costly, and large where they
//! overlap so much that a search skips none. The sizes are the fastest in `benches/ball.rs`.

use knn_core::Result;
use knn_core::memory::TryVec;
use knn_metrics::kernel::NARROW;
use knn_search::engine::{HasEngine, Scratch};
use knn_search::store::Embedded;
use knn_search::tree::mean_work;

use crate::BallTreeParams;

/// The trial tree has one point in this many, and so adds about as much to the build.
const STRIDE: usize = 16;
const TRIAL_LEAF: usize = 8;
const PROBES: usize = 8;

/// A trial that measures more than this share of its points shows that the balls all overlap.
const FUTILE: f64 = 0.9;

pub(crate) fn choose(params: BallTreeParams, points: &Embedded) -> Result<usize> {
    let space = points.space();
    Ok(match space.kernel().map(|_| space.dimension()) {
        _ if overlap_throughout(params, points)? => 512,
        Some(..=4) => 128,
        Some(..=NARROW) => 64,
        _ => 32,
    })
}

fn overlap_throughout(params: BallTreeParams, points: &Embedded) -> Result<bool> {
    // A trial of fewer leaves would measure them all on any data.
    if points.len() < 32 * TRIAL_LEAF * STRIDE {
        return Ok(false);
    }
    let positions = (0..points.len() as u32).step_by(STRIDE).try_vec()?;
    let sample = Embedded::select(points.space(), points.view(), &positions)?;
    let trial =
        params.leaf_size(TRIAL_LEAF).merge_overlapping(false).build_embedded::<f64>(&sample)?;
    let probes =
        (0..PROBES).map(|i| points.view().to_vec(i * (sample.len() / PROBES) * STRIDE + 1));
    let work = mean_work(trial.engine(), probes, 3, &mut Scratch::default())?;
    Ok(work.distances > FUTILE * sample.len() as f64)
}

//! Refuses a batch whose answers of uneven length cannot fit in memory.
//!
//! They are kept in pieces, and a system grants one piece after another until it kills the process.

use knn_core::memory::check_fits;
use knn_core::{AnyPoints, Error, Result};

use super::count::count;
use crate::Request;
use crate::engine::Engine;
use crate::request::Radii;

/// A round counts at most so many queries, and one in `LEAST_STRIDE`. A batch that fits usually
/// needs one round, which then adds under 2% to it.
const ROUND: usize = 256;
const LEAST_STRIDE: usize = 64;

/// Counts evenly spread queries, in rounds, until the whole seems to fit or those counted do not.
/// So an estimate can let a batch run, but only an exact count refuses one.
pub(crate) fn check_room(
    engine: &dyn Engine,
    queries: &AnyPoints,
    request: Request<f64>,
    neighbor_bytes: usize,
) -> Result<()> {
    let (len, each) = (queries.len(), neighbor_bytes as u128);
    let longest = request.k.unwrap_or(usize::MAX).min(engine.store().total_rows());
    if check_fits(len as u128 * longest as u128 * each).is_ok() {
        return Ok(());
    }
    let stride = len.div_ceil(ROUND).max(LEAST_STRIDE).min(len);
    let (mut counted, mut bytes) = (0, 0);
    for first in 0..stride {
        let counts = count_some(engine, queries, request, (first..len).step_by(stride).collect())?;
        counted += counts.len() as u128;
        bytes += counts.iter().map(|&count| count as u128 * each).sum::<u128>();
        let estimate = bytes * len as u128 / counted;
        if check_fits(estimate).is_ok() {
            break;
        } else if check_fits(bytes).is_err() {
            return Err(Error::OutOfMemory { bytes: estimate });
        }
    }
    Ok(())
}

fn count_some(
    engine: &dyn Engine,
    queries: &AnyPoints,
    request: Request<f64>,
    chosen: Vec<usize>,
) -> Result<Vec<usize>> {
    let radii: Vec<_> = chosen.iter().map(|&query| request.radius(query)).collect();
    let left_out: Option<Vec<_>> = chosen.iter().map(|&query| request.left_out(query)).collect();
    let request = request.with_radii(Radii::Each(&radii));
    let request = left_out.as_ref().map_or(request, |rows| request.leaving_out(rows));
    let mut counts = vec![0; chosen.len()];
    count(engine, &queries.select(&chosen)?, request, &mut counts)
        .map_err(|error| error.renumbered(|i| chosen[i]))?;
    Ok(counts)
}

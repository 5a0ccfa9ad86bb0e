//! Answers a request from distances that the caller has computed.

use knn_core::Result;
use knn_core::interrupt::Interrupt;
use knn_core::memory::{TryVec, filled, push};
use rayon::prelude::*;

use crate::threads::{TASK_VALUES, interruptible};
use crate::{Neighbor, Neighbors, Request};

/// The distances from one query, which are not negative or NaN.
#[derive(Clone, Copy)]
pub struct Distances<'a> {
    pub values: &'a [f64],
    /// The point that each is to, unless there is one for every point.
    pub rows: Option<&'a [i64]>,
}

/// Each query's neighbours among so many `points`, in the order that a search gives. A query that
/// lacks some distances may have fewer than k.
pub fn select(
    queries: &[Distances],
    points: usize,
    request: Request<f64>,
) -> Result<Neighbors<f64>> {
    request.check(queries.len(), points)?;
    let (mut found, interrupt) = (filled(Vec::new(), queries.len())?, Interrupt::current());
    let per_task = TASK_VALUES.div_ceil(queries.first().map_or(0, |first| first.values.len()) + 1);
    let each = queries.par_iter().zip(&mut found).enumerate().with_min_len(per_task);
    let keep = |scratch: &mut Vec<_>, (query, (&distances, found)): (_, (_, &mut Vec<_>))| {
        interrupt.check()?;
        select_one(distances, points, (&request, query), scratch)?;
        scratch.iter().copied().try_vec().map(|selected| *found = selected)
    };
    let values = queries.iter().map(|query| query.values.len()).sum();
    interruptible(values, || each.try_for_each_init(Vec::new, keep))?;
    Neighbors::from_lists(found)
}

fn select_one(
    Distances { values, rows }: Distances,
    points: usize,
    (request, query): (&Request<f64>, usize),
    found: &mut Vec<Neighbor<f64>>,
) -> Result<()> {
    let (radius, left_out) = (request.radius(query), request.left_out(query));
    found.clear();
    for (place, &distance) in values.iter().enumerate() {
        let row = rows.map_or(place as u32, |rows| rows[place] as u32);
        let is_allowed = request.filter.is_none_or(|filter| filter.allows(row, points));
        if distance <= radius && is_allowed && Some(row) != left_out {
            // `abs` clears the sign of -0, which would sort apart from 0.
            push(found, Neighbor { row, distance: distance.abs() })?;
        }
    }
    if let Some(k) = request.k.filter(|&k| k < found.len()) {
        found.select_nth_unstable_by_key(k, Neighbor::sort_key);
        found.truncate(k);
    }
    found.sort_unstable_by_key(Neighbor::sort_key);
    Ok(())
}

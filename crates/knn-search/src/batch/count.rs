//! Counts the points within a radius, and keeps none of them.

use std::cell::{Cell, RefCell};

use knn_core::memory::zeroed_vec;
use knn_core::{AnyPoints, Result};

use super::Batch;
use super::workspace::Workspace;
use crate::Request;
use crate::collect::Hits;
use crate::engine::Engine;
use crate::request::Radii;
use crate::request::plan::USUAL_WITHIN;

/// Writes how many points `request` would find for each of the user's `queries`.
pub(crate) fn count(
    engine: &dyn Engine,
    queries: &AnyPoints,
    request: Request<f64>,
    counts: &mut [usize],
) -> Result<()> {
    let store = engine.store();
    request.check(counts.len(), store.total_rows())?;
    let request = request.with_radii(request.radii.unwrap_or(Radii::Shared(f64::INFINITY)));
    let wanted = |query: usize, hits: Hits| {
        if request.filter.is_none() && request.left_out.is_none() {
            return hits.count();
        }
        let allows =
            |row| request.filter.is_none_or(|filter| filter.allows(row, store.total_rows()));
        let rows = hits.slots().map(|slot| store.row(slot));
        rows.filter(|&row| Some(row) != request.left_out(query) && allows(row)).count()
    };
    Batch::over(counts).run(engine, engine.part_sizes(USUAL_WITHIN), |workspace, part, counts| {
        let cells = Cell::from_mut(counts).as_slice_of_cells();
        let add = |i: usize, hits| cells[i].update(|count| count + wanted(part.start + i, hits));
        workspace.cover(engine, &request, (&queries.slice(part.clone()), part.start), &add)?;
        counts.iter_mut().for_each(|count| *count = request.k.unwrap_or(usize::MAX).min(*count));
        Ok(())
    })
}

/// For the stored point at each of `slots`, updates its state with the points within `radius`.
pub fn cover_stored<T: Send>(
    engine: &dyn Engine,
    radius: f64,
    (slots, states): (&[u32], &mut [T]),
    update: impl Fn(&mut T, Hits) + Sync,
) -> Result<()> {
    let (store, columns) = (engine.store(), engine.store().space().columns());
    let answer = |workspace: &mut Workspace, part: std::ops::Range<usize>, states: &mut [T]| {
        let mut queries = zeroed_vec(part.len(), columns)?;
        for (query, &slot) in queries.chunks_exact_mut(columns).zip(&slots[part]) {
            store.read_original(slot as usize, query);
        }
        let states = RefCell::new(states);
        let visit = |i: usize, hits| update(&mut states.borrow_mut()[i], hits);
        let queries = AnyPoints::new(&queries, columns)?;
        workspace.cover(engine, &Request::within(radius), (&queries, 0), &visit)
    };
    Batch::over(states).run(engine, engine.part_sizes(USUAL_WITHIN), answer)
}

//! Runs a batch, and hands its answers to a sink or keeps them.

use std::sync::Mutex;

use knn_core::memory::{reserved_vec, zeroed_vec};
use knn_core::{AnyPoints, Error, Float, Result};

use super::room::check_room;
use super::{Batch, lock};
use crate::engine::{Engine, Receiver};
use crate::request::plan::Plan;
use crate::results::neighbors::{Lengths, Location, report};
use crate::{Neighbor, Neighbors, RowSink, Sink};

pub(crate) fn into_sink<F: Float, S: Sink<F>>(
    engine: &dyn Engine,
    queries: &AnyPoints,
    plan: &Plan,
    sink: S,
) -> Result<()> {
    Error::check_length("rows in the sink", queries.len(), sink.queries())?;
    let batch = Batch { queries: queries.len(), output: sink, split_at: S::split_at };
    batch.run(engine, plan.part_sizes(engine), |workspace, part, sink| {
        let mut receiver = ToSink { sink, rounded: Vec::new(), outcome: Ok(()) };
        let (first, queries) = (part.start, queries.slice(part));
        workspace.answer(engine, plan, (&queries, first), &mut receiver).and(receiver.outcome)
    })
}

pub(crate) fn gather<F: Float>(
    engine: &dyn Engine,
    queries: &AnyPoints,
    plan: &Plan,
) -> Result<Neighbors<F>> {
    if let Some(k) = plan.request.even_length() {
        let mut found = zeroed_vec(queries.len(), k)?;
        let copy = |neighbors: &[Neighbor<F>], row: &mut [_]| row.copy_from_slice(neighbors);
        into_sink(engine, queries, plan, RowSink::new(&mut found, k, copy))?;
        return Ok(Neighbors { pieces: vec![found], lengths: Lengths::Even(k) });
    }
    check_room(engine, queries, plan.request, size_of::<Neighbor<F>>())?;
    let (mut locations, all_pieces) = (zeroed_vec(queries.len(), 1)?, Mutex::new(Vec::new()));
    Batch::over(&mut locations).run(
        engine,
        plan.part_sizes(engine),
        |workspace, part, locations| {
            let mut kept =
                Kept { locations, pieces: vec![Vec::new()], rounded: Vec::new(), error: None };
            let (first, queries) = (part.start, queries.slice(part));
            workspace.answer(engine, plan, (&queries, first), &mut kept)?;
            let mut all_pieces = lock(&all_pieces);
            kept.locations
                .iter_mut()
                .for_each(|location| location.piece += all_pieces.len() as u32);
            all_pieces.append(&mut kept.pieces);
            kept.error.map_or(Ok(()), Err)
        },
    )?;
    let pieces = std::mem::take(&mut *lock(&all_pieces));
    Ok(Neighbors { pieces, lengths: Lengths::Uneven(locations) })
}

/// Hands each answer to a sink, with distances in the type `F`.
struct ToSink<S, F> {
    sink: S,
    rounded: Vec<Neighbor<F>>,
    outcome: Result<()>,
}

impl<F: Float, S: Sink<F>> Receiver for ToSink<S, F> {
    fn receive(&mut self, query: usize, found: &mut Vec<Neighbor<f64>>) {
        match report(found, &mut self.rounded) {
            Ok(neighbors) => self.sink.put(query, neighbors),
            Err(error) => self.outcome = Err(error),
        }
    }

    fn prefetch(&self, query: usize) {
        self.sink.prefetch(query);
    }
}

/// Keeps one part's answers in the order that they come, in pieces that are never moved.
struct Kept<'a, F> {
    locations: &'a mut [Location],
    pieces: Vec<Vec<Neighbor<F>>>,
    rounded: Vec<Neighbor<F>>,
    error: Option<Error>,
}

impl<F: Float> Kept<'_, F> {
    #[allow(clippy::ptr_arg, reason = "`report` needs the vector")]
    fn keep(&mut self, query: usize, found: &Vec<Neighbor<f64>>) -> Result<()> {
        /// Room that is never written costs nothing, and a large piece soon gets huge pages.
        const GROWTH: usize = 8;
        const LARGEST: usize = 1 << 22;
        let neighbors = report(found, &mut self.rounded)?;
        let last = &self.pieces[self.pieces.len() - 1];
        if last.capacity() - last.len() < neighbors.len() {
            let room = (GROWTH * last.len()).max(4 * self.locations.len()).min(LARGEST);
            self.pieces.push(reserved_vec(room.max(neighbors.len()))?);
        }
        let piece = self.pieces.len() - 1;
        let (start, len) = (self.pieces[piece].len(), neighbors.len() as u32);
        self.locations[query] = Location { piece: piece as u32, len, start };
        self.pieces[piece].extend_from_slice(neighbors);
        Ok(())
    }
}

impl<F: Float> Receiver for Kept<'_, F> {
    fn receive(&mut self, query: usize, found: &mut Vec<Neighbor<f64>>) {
        if self.error.is_none() {
            self.error = self.keep(query, found).err();
        }
    }
}

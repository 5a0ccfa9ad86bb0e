//! Runs a batch, and hands its answers to a sink or keeps them.

use std::sync::Mutex;

use knn_core::memory::{reserved_vec, zeroed_vec};
use knn_core::{Error, Float, Points, Result};

use super::room::check_room;
use super::{Batch, lock};
use crate::engine::{Engine, Receiver};
use crate::request::plan::Plan;
use crate::results::neighbors::{Lengths, Location};
use crate::{Neighbor, Neighbors, RowSink, Sink};

pub(crate) fn into_sink<F: Float, S: Sink<F>>(
    engine: &dyn Engine<F>,
    queries: &Points<F>,
    plan: &Plan<F>,
    sink: S,
) -> Result<()> {
    Error::check_length("rows in the sink", queries.len(), sink.queries())?;
    let batch = Batch { queries: queries.len(), output: sink, split_at: S::split_at };
    batch.run(engine, plan.part_sizes(engine), |workspace, part, sink| {
        workspace.answer(engine, plan, rows_of(queries, part), &mut ToSink(sink))
    })
}

pub(crate) fn gather<F: Float>(
    engine: &dyn Engine<F>,
    queries: &Points<F>,
    plan: &Plan<F>,
) -> Result<Neighbors<F>> {
    if let Some(k) = plan.request.even_length() {
        let mut found = zeroed_vec(queries.len(), k)?;
        let copy = |neighbors: &[Neighbor<F>], row: &mut [_]| row.copy_from_slice(neighbors);
        into_sink(engine, queries, plan, RowSink::new(&mut found, k, copy))?;
        return Ok(Neighbors { pieces: vec![found], lengths: Lengths::Even(k) });
    }
    check_room(engine, queries, plan.request)?;
    let (mut locations, all_pieces) = (zeroed_vec(queries.len(), 1)?, Mutex::new(Vec::new()));
    Batch::over(&mut locations).run(
        engine,
        plan.part_sizes(engine),
        |workspace, part, locations| {
            let mut kept = Kept { locations, pieces: vec![Vec::new()], error: None };
            workspace.answer(engine, plan, rows_of(queries, part), &mut kept)?;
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

/// The values of some of `queries`, and the number of the first.
fn rows_of<'a, F: Float>(queries: &'a Points<F>, part: std::ops::Range<usize>) -> (&'a [F], usize) {
    let columns = queries.dimension();
    (&queries.values()[part.start * columns..part.end * columns], part.start)
}

struct ToSink<S>(S);

impl<F: Float, S: Sink<F>> Receiver<F> for ToSink<S> {
    fn receive(&mut self, query: usize, neighbors: &mut Vec<Neighbor<F>>) {
        self.0.put(query, neighbors);
    }

    fn prefetch(&self, query: usize) {
        self.0.prefetch(query);
    }
}

/// Keeps one part's answers in the order that they come, in pieces that are never moved.
struct Kept<'a, F> {
    locations: &'a mut [Location],
    pieces: Vec<Vec<Neighbor<F>>>,
    error: Option<Error>,
}

impl<F: Float> Receiver<F> for Kept<'_, F> {
    fn receive(&mut self, query: usize, neighbors: &mut Vec<Neighbor<F>>) {
        /// Room that is never written costs nothing, and a large piece soon gets huge pages.
        const GROWTH: usize = 8;
        const LARGEST: usize = 1 << 22;
        let last = &self.pieces[self.pieces.len() - 1];
        if self.error.is_none() && last.capacity() - last.len() < neighbors.len() {
            let room = (GROWTH * last.len()).max(4 * self.locations.len()).min(LARGEST);
            match reserved_vec(room.max(neighbors.len())) {
                Ok(piece) => self.pieces.push(piece),
                Err(error) => self.error = Some(error),
            }
        }
        if self.error.is_none() {
            let piece = self.pieces.len() - 1;
            let (start, len) = (self.pieces[piece].len(), neighbors.len() as u32);
            self.locations[query] = Location { piece: piece as u32, len, start };
            self.pieces[piece].extend_from_slice(neighbors);
        }
    }
}

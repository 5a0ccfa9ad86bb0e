//! Takes the user's queries to an engine and back: checks them, embeds them, and accounts for the
//! rows that have no place in the space.

use knn_metrics::internal::Space;
use knn_metrics::{Float, Result};

use crate::Neighbor;
use crate::internal::{Engine, LeaveInPlace, Receiver, Scratch, embed_rows};

/// What one thread needs to answer one part.
#[derive(Default)]
pub(crate) struct Workspace<F: Float> {
    pub(crate) scratch: Scratch<F>,
    embedded: Vec<F>,
    /// The queries that have no place in the space.
    outside: Vec<u32>,
}

impl<F: Float> Workspace<F> {
    /// Leaves the answer to the user's `query` in `scratch.found`.
    #[inline]
    pub(crate) fn answer_one(
        &mut self,
        engine: &dyn Engine<F>,
        space: &Space<F>,
        query: &[F],
        k: usize,
    ) -> Result<()> {
        if space.transforms() {
            return self.answer(engine, query, 0, k, &mut LeaveInPlace);
        }
        space.check(query, 0)?;
        engine.nearest_one(query, k, &mut self.scratch)
    }

    /// Answers the user's `queries`, which are rows from number `first_row` on.
    pub(crate) fn answer(
        &mut self,
        engine: &dyn Engine<F>,
        queries: &[F],
        first_row: usize,
        k: usize,
        receiver: &mut dyn Receiver<F>,
    ) -> Result<()> {
        let store = engine.store();
        let space = store.space();
        space.check(queries, first_row)?;
        if !space.transforms() {
            return engine.nearest(queries, k, &mut self.scratch, receiver);
        }
        let count = queries.len() / space.columns();
        self.embedded.resize(count * space.dimension(), F::ZERO);
        self.outside.clear();
        embed_rows(space, queries, first_row, &mut self.embedded, &mut self.outside)?;
        self.outside.iter_mut().for_each(|row| *row -= first_row as u32);
        if store.len() == 0 {
            self.outside.splice(.., 0..count as u32);
        }
        for &query in &self.outside {
            self.scratch.found.clear();
            self.scratch.found.extend((0..k as u32).map(at_distance_one));
            receiver.receive(query as usize, &mut self.scratch.found);
        }
        let inside = &self.embedded[..(count - self.outside.len()) * space.dimension()];
        if inside.is_empty() {
            return Ok(());
        }
        if self.outside.is_empty() && store.outside_rows().is_empty() {
            return engine.nearest(inside, k, &mut self.scratch, receiver);
        }
        // Each outside query, less the outside queries before it: the inside query that it
        // precedes.
        self.outside.iter_mut().zip(0..).for_each(|(query, earlier)| *query -= earlier);
        let mut receiver =
            MergeOutside { receiver, k, rows: store.outside_rows(), skipped: &self.outside };
        engine.nearest(inside, k.min(store.len()), &mut self.scratch, &mut receiver)
    }
}

fn at_distance_one<F: Float>(row: u32) -> Neighbor<F> {
    Neighbor { row, distance: F::ONE }
}

/// Puts back what cosine keeps from the engine: the all-zero points, and the all-zero queries.
struct MergeOutside<'a, F> {
    receiver: &'a mut dyn Receiver<F>,
    k: usize,
    rows: &'a [u32],
    skipped: &'a [u32],
}

impl<F: Float> Receiver<F> for MergeOutside<'_, F> {
    fn receive(&mut self, query: usize, neighbors: &mut Vec<Neighbor<F>>) {
        if neighbors.get(self.k - 1).is_none_or(|last| last.distance >= F::ONE) {
            neighbors.extend(self.rows.iter().copied().take(self.k).map(at_distance_one));
            neighbors.sort_unstable_by_key(Neighbor::sort_key);
            neighbors.truncate(self.k);
        }
        let skipped = self.skipped.partition_point(|&before| before as usize <= query);
        self.receiver.receive(query + skipped, neighbors);
    }
}

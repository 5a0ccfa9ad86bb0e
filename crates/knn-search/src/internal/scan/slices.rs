//! Shares a few queries between threads: each searches a slice of the points for them all.

use knn_metrics::{Float, Result};

use super::Scan;
use crate::Neighbor;
use crate::internal::{Goal, RUN_SLOTS, Receiver, Scratch};

/// A slice of fewer values is searched in about the time that its thread takes to wake.
pub(super) const FEWEST_VALUES: usize = 4 << 20;

/// Each query's neighbours within one slice.
struct Found<F>(Vec<Vec<Neighbor<F>>>);

impl<F> Receiver<F> for Found<F> {
    fn receive(&mut self, query: usize, neighbors: &mut Vec<Neighbor<F>>) {
        std::mem::swap(&mut self.0[query], neighbors);
    }
}

impl<F: Float> Scan<F> {
    pub(super) fn nearest_in_slices(
        &self,
        queries: &[F],
        goal: Goal<F>,
        receiver: &mut dyn Receiver<F>,
    ) -> Result<()> {
        let (len, count) = (self.store.len(), queries.len() / self.store.space().dimension());
        let slice_len = len.div_ceil(goal.slices).next_multiple_of(RUN_SLOTS);
        let search = |slice: usize| {
            let slots = slice * slice_len..len.min((slice + 1) * slice_len);
            let mut found = Found(vec![Vec::new(); count]);
            self.nearest_among(slots, queries, goal, &mut Scratch::default(), &mut found)?;
            Ok(found.0)
        };
        let mut others: Vec<Result<_>> =
            (slice_len..len).step_by(slice_len).map(|_| Ok(Vec::new())).collect();
        let mut found = rayon::in_place_scope(|scope| {
            for (slice, other) in (1..).zip(&mut others) {
                scope.spawn(move |_| *other = search(slice));
            }
            search(0)
        })?;
        for other in others {
            found.iter_mut().zip(other?).for_each(|(all, some)| all.extend(some));
        }
        for (query, all) in found.iter_mut().enumerate() {
            all.sort_by_key(Neighbor::sort_key);
            all.truncate(goal.k);
            receiver.receive(query, all);
        }
        Ok(())
    }
}

//! Shares a few queries between threads: each searches a slice of the points for them all.

use std::sync::Mutex;

use knn_core::Result;
use knn_core::memory::reserved_vec;

use super::Scan;
use crate::batch::lock;
use crate::engine::{Goal, Receiver, Scratch};
use crate::store::RUN_SLOTS;
use crate::threads::on_threads;
use crate::{Neighbor, merge};

/// A slice of fewer values is searched in about the time that its thread takes to wake.
pub(super) const FEWEST_VALUES: usize = 4 << 20;

/// Each query's neighbours within one slice.
struct SliceNeighbors(Vec<Vec<Neighbor<f64>>>);

impl Receiver for SliceNeighbors {
    fn receive(&mut self, query: usize, neighbors: &mut Vec<Neighbor<f64>>) {
        std::mem::swap(&mut self.0[query], neighbors);
    }
}

impl Scan {
    pub(super) fn nearest_in_slices(
        &self,
        queries: &[f64],
        goal: Goal,
        receiver: &mut dyn Receiver,
    ) -> Result<()> {
        let (len, count) = (self.store.len(), queries.len() / self.store.space().dimension());
        let slice_len = len.div_ceil(goal.slices).next_multiple_of(RUN_SLOTS);
        let search = |slice: usize| {
            let slots = slice * slice_len..len.min((slice + 1) * slice_len);
            let mut found = SliceNeighbors(vec![Vec::new(); count]);
            self.nearest_among(slots, queries, goal, &mut Scratch::default(), &mut found)?;
            Ok(found.0)
        };
        let slices = len.div_ceil(slice_len);
        let by_slice: Vec<Mutex<Result<_>>> = (0..slices).map(|_| Ok(Vec::new()).into()).collect();
        on_threads(slices, &|slice| *lock(&by_slice[slice]) = search(slice));
        let mut found = vec![Vec::new(); count];
        for slice in &by_slice {
            for (all, some) in
                found.iter_mut().zip(std::mem::replace(&mut *lock(slice), Ok(Vec::new()))?)
            {
                let mut merged = reserved_vec(goal.k.min(all.len() + some.len()))?;
                let order = |near: Neighbor<f64>| (near.distance, near.row);
                merged.extend(merge(all.drain(..), some, order).take(goal.k));
                *all = merged;
            }
        }
        found.iter_mut().enumerate().for_each(|(query, all)| receiver.receive(query, all));
        Ok(())
    }
}

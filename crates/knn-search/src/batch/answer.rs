//! Turns what an engine finds into what was asked for.
//!
//! An engine knows nothing of rows outside the space or rows to leave out, and it keeps the points
//! that are within rounding of a radius.

use knn_core::memory::extend;
use knn_core::{Error, Result};

use crate::Neighbor;
use crate::engine::Receiver;
use crate::request::narrowed::Narrowed;
use crate::request::plan::Plan;
use crate::store::Store;

/// Stands between an engine and the receiver of one part.
pub(crate) struct Answers<'a> {
    pub(crate) store: &'a Store,
    pub(crate) plan: &'a Plan<'a>,
    /// The number in the batch of the part's first query.
    pub(crate) first: usize,
    /// The number in the part of each of the engine's queries, unless they are the same.
    pub(crate) inside: &'a [u32],
    pub(crate) receiver: &'a mut dyn Receiver,
    /// Why a query went unanswered, if one did.
    pub(crate) outcome: Result<()>,
}

impl Answers<'_> {
    /// Answers a query that is outside the space. `found` is scratch.
    pub(crate) fn receive_outside(&mut self, query: usize, found: &mut Vec<Neighbor<f64>>) {
        found.clear();
        match self.complete(query, found, 0..self.store.total_rows() as u32) {
            Ok(()) => self.deliver(query, found),
            failed => self.outcome = failed,
        }
    }

    /// `at_one` are the rows, ascending, that the engine cannot see. They are at distance 1.
    fn complete(
        &self,
        query: usize,
        found: &mut Vec<Neighbor<f64>>,
        at_one: impl ExactSizeIterator<Item = u32>,
    ) -> Result<()> {
        let (request, k) = (&self.plan.request, self.plan.engine_k);
        let radius = request.radius(self.first + query);
        while found.pop_if(|last| last.distance > radius).is_some() {}
        let has_room = found.get(k - 1).is_none_or(|last| last.distance >= 1.0);
        if at_one.len() > 0 && radius >= 1.0 && has_room {
            let points = self.store.total_rows();
            let allowed =
                at_one.filter(|&row| request.filter.is_none_or(|f| f.allows(row, points)));
            extend(found, allowed.take(k).map(|row| Neighbor { row, distance: 1.0 }))?;
            found.sort_unstable_by_key(Neighbor::sort_key);
        }
        if let Some(row) = request.left_out(self.first + query) {
            found.retain(|neighbor| neighbor.row != row);
        }
        found.truncate(request.k.unwrap_or(usize::MAX));
        Ok(())
    }

    #[inline(always)]
    fn deliver(&mut self, query: usize, found: &mut Vec<Neighbor<f64>>) {
        if self.store.could_answer(found, self.plan.request.even_length()) {
            self.receiver.receive(query, found);
        } else {
            self.outcome = Err(impossible_answer());
        }
    }
}

impl Receiver for Answers<'_> {
    fn receive(&mut self, query: usize, found: &mut Vec<Neighbor<f64>>) {
        let query = self.inside.get(query).map_or(query, |&query| query as usize);
        if !self.plan.is_plain {
            if let Some(Narrowed { rows, .. }) = &self.plan.narrowed {
                found.iter_mut().for_each(|neighbor| neighbor.row = rows[neighbor.row as usize]);
            }
            let at_one = self.store.outside_rows().iter().copied();
            if let Err(error) = self.complete(query, found, at_one) {
                self.outcome = Err(error);
                return;
            }
        }
        self.deliver(query, found);
    }

    fn prefetch(&self, query: usize) {
        self.receiver.prefetch(query);
    }
}

#[cold]
pub(crate) fn impossible_answer() -> Error {
    Error::damaged("a search of it gave too few neighbours, or a row that it does not have")
}

//! Turns what an engine finds into what was asked for.
//!
//! An engine knows nothing of rows outside the space or rows to leave out, and it keeps the points
//! that are within rounding of a radius.

use knn_metrics::{Error, Float, Result};

use crate::batch::USUAL_WITHIN;
use crate::internal::{Allowed, Embedded, Engine, PartSizes, Receiver, Store};
use crate::narrowed::Narrowed;
use crate::{Neighbor, Request, Search};

/// A thread with fewer queries than this waits for memory, so it is better to divide the points.
const FEW_QUERIES: usize = 6;

/// A request that has been checked against an index.
pub(crate) struct Plan<'a, F: Float> {
    pub(crate) request: Request<'a, F>,
    /// The most neighbours to find, with one over for a row that is to be left out.
    pub(crate) engine_k: usize,
    pub(crate) allowed: Option<Allowed<'a>>,
    /// What to search in place of the index, and without a filter.
    narrowed: Option<Narrowed<F>>,
    /// The threads that share each query. If there are several, the batch is one part.
    pub(crate) slices: usize,
    /// Whether the engine's answers need no change.
    is_plain: bool,
}

impl<'a, F: Float> Plan<'a, F> {
    pub(crate) fn new(
        engine: &dyn Engine<F>,
        request: Request<'a, F>,
        queries: usize,
    ) -> Result<Self> {
        let store = engine.store();
        request.check(queries, store.total_rows())?;
        let k = request.k.unwrap_or(usize::MAX).min(store.total_rows());
        let offered = queries.saturating_mul(engine.points_offered());
        Ok(Self {
            request,
            engine_k: k + usize::from(request.left_out.is_some()),
            allowed: request.filter.map(|filter| Allowed::new(filter, store, offered)),
            narrowed: None,
            slices: 1,
            is_plain: request.radii.is_none()
                && request.left_out.is_none()
                && store.outside_rows().is_empty(),
        })
    }

    /// Like [`Plan::new`], for a search that may use every thread, and take time to prepare.
    pub(crate) fn for_batch(
        index: &(impl Search<F> + ?Sized),
        request: Request<'a, F>,
        queries: usize,
    ) -> Result<Self> {
        let mut plan = Self::new(index.engine(), request, queries)?;
        if let Some(allowed) = &plan.allowed {
            let build = |points: &Embedded<F>| index.build_alike(points);
            plan.narrowed = Narrowed::if_repaid(index.engine(), allowed, queries, &build)?;
        }
        if plan.narrowed.is_some() {
            (plan.allowed, plan.is_plain) = (None, false);
        }
        if let most @ 2.. = plan.searched(index.engine()).most_slices() {
            let slices = most.min(rayon::current_num_threads());
            plan.slices = if queries < slices * FEW_QUERIES { slices } else { 1 };
        }
        Ok(plan)
    }

    /// The engine that stands in for the index's own, or else that one.
    pub(crate) fn searched<'e>(&'e self, own: &'e dyn Engine<F>) -> &'e dyn Engine<F> {
        self.narrowed.as_ref().map_or(own, |narrowed| narrowed.index.engine())
    }

    pub(crate) fn part_sizes(&self, engine: &dyn Engine<F>) -> PartSizes {
        let engine = self.searched(engine);
        match (self.slices, self.request.radii) {
            (1, None) => engine.part_sizes(self.engine_k),
            (1, Some(_)) => engine.part_sizes(self.engine_k.min(USUAL_WITHIN)),
            _ => PartSizes { fewest: usize::MAX, most: usize::MAX },
        }
    }
}

/// Stands between an engine and the receiver of one part.
pub(crate) struct Answers<'a, F: Float> {
    pub(crate) store: &'a Store<F>,
    pub(crate) plan: &'a Plan<'a, F>,
    /// The number in the batch of the part's first query.
    pub(crate) first: usize,
    /// The number in the part of each of the engine's queries, unless they are the same.
    pub(crate) inside: &'a [u32],
    pub(crate) receiver: &'a mut dyn Receiver<F>,
    pub(crate) damaged: bool,
}

impl<F: Float> Answers<'_, F> {
    /// Answers a query that is outside the space. `found` is scratch.
    pub(crate) fn receive_outside(&mut self, query: usize, found: &mut Vec<Neighbor<F>>) {
        found.clear();
        self.complete(query, found, 0..self.store.total_rows() as u32);
        self.deliver(query, found);
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.damaged { Err(impossible_answer()) } else { Ok(()) }
    }

    /// `at_one` are the rows, ascending, that the engine cannot see. They are at distance 1.
    fn complete(
        &self,
        query: usize,
        found: &mut Vec<Neighbor<F>>,
        at_one: impl ExactSizeIterator<Item = u32>,
    ) {
        let (request, k) = (&self.plan.request, self.plan.engine_k);
        let radius = request.radius(self.first + query);
        while found.pop_if(|last| last.distance > radius).is_some() {}
        let has_room = found.get(k - 1).is_none_or(|last| last.distance >= F::ONE);
        if at_one.len() > 0 && radius >= F::ONE && has_room {
            let points = self.store.total_rows();
            let allowed =
                at_one.filter(|&row| request.filter.is_none_or(|f| f.allows(row, points)));
            found.extend(allowed.take(k).map(|row| Neighbor { row, distance: F::ONE }));
            found.sort_unstable_by_key(Neighbor::sort_key);
        }
        if let Some(row) = request.left_out(self.first + query) {
            found.retain(|neighbor| neighbor.row != row);
        }
        found.truncate(request.k.unwrap_or(usize::MAX));
    }

    #[inline(always)]
    fn deliver(&mut self, query: usize, found: &mut Vec<Neighbor<F>>) {
        if self.store.could_answer(found, self.plan.request.even_length()) {
            self.receiver.receive(query, found);
        } else {
            self.damaged = true;
        }
    }
}

impl<F: Float> Receiver<F> for Answers<'_, F> {
    fn receive(&mut self, query: usize, found: &mut Vec<Neighbor<F>>) {
        let query = self.inside.get(query).map_or(query, |&query| query as usize);
        if !self.plan.is_plain {
            if let Some(Narrowed { rows, .. }) = &self.plan.narrowed {
                found.iter_mut().for_each(|neighbor| neighbor.row = rows[neighbor.row as usize]);
            }
            self.complete(query, found, self.store.outside_rows().iter().copied());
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

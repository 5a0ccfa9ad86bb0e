//! Checks a request against an index, and decides how to carry it out.

use knn_core::Result;

use super::narrowed::Narrowed;
use crate::Request;
use crate::engine::{Engine, HasEngine, PartSizes};
use crate::store::Allowed;

/// What a radius is taken to hold, for sizing the parts.
pub(crate) const USUAL_WITHIN: usize = 32;

/// A thread with fewer queries than this waits for memory, so it is better to divide the points.
const FEW_QUERIES: usize = 6;

/// A request that has been checked against an index.
pub(crate) struct Plan<'a> {
    pub(crate) request: Request<'a, f64>,
    /// The most neighbours to find, with one over for a row that is to be left out.
    pub(crate) engine_k: usize,
    pub(crate) allowed: Option<Allowed<'a>>,
    /// What to search in place of the index, and without a filter.
    pub(crate) narrowed: Option<Narrowed>,
    /// The threads that share each query. If there are several, the batch is one part.
    pub(crate) slices: usize,
    /// Whether the engine's answers need no change.
    pub(crate) is_plain: bool,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        engine: &dyn Engine,
        request: Request<'a, f64>,
        queries: usize,
    ) -> Result<Self> {
        let store = engine.store();
        request.check(queries, store.total_rows())?;
        let k = request.k.unwrap_or(usize::MAX).min(store.total_rows());
        let offered = queries.saturating_mul(engine.points_offered());
        Ok(Self {
            request,
            engine_k: k + usize::from(request.left_out.is_some()),
            allowed: request
                .filter
                .map(|filter| Allowed::new(filter, store, offered))
                .transpose()?,
            narrowed: None,
            slices: 1,
            is_plain: request.radii.is_none()
                && request.left_out.is_none()
                && store.outside_rows().is_empty(),
        })
    }

    /// Like [`Plan::new`], for a search that may use every thread, and take time to prepare.
    pub(crate) fn for_batch(
        index: &dyn HasEngine,
        request: Request<'a, f64>,
        queries: usize,
    ) -> Result<Self> {
        let mut plan = Self::new(index.engine(), request, queries)?;
        if let Some(allowed) = &plan.allowed {
            plan.narrowed = Narrowed::if_repaid(index, allowed, queries)?;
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
    pub(crate) fn searched<'e>(&'e self, own: &'e dyn Engine) -> &'e dyn Engine {
        self.narrowed.as_ref().map_or(own, |narrowed| narrowed.index.engine())
    }

    pub(crate) fn part_sizes(&self, engine: &dyn Engine) -> PartSizes {
        let engine = self.searched(engine);
        match (self.slices, self.request.radii) {
            (1, None) => engine.part_sizes(self.engine_k),
            (1, Some(_)) => engine.part_sizes(self.engine_k.min(USUAL_WITHIN)),
            _ => PartSizes { fewest: usize::MAX, most: usize::MAX },
        }
    }
}

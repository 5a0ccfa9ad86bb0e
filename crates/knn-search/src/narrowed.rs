//! An index of just the points that a filter allows, for a batch that repays building it.

use knn_metrics::{Float, Result};

use crate::Search;
use crate::internal::{Allowed, Embedded};

pub(crate) struct Narrowed<F: Float> {
    pub(crate) index: Box<dyn Search<F>>,
    /// The user's row for each of its own. They ascend, so ties fall the same way.
    pub(crate) rows: Vec<u32>,
}

impl<F: Float> Narrowed<F> {
    pub(crate) fn if_repaid(
        whole: &(impl Search<F> + ?Sized),
        allowed: &Allowed,
        queries: usize,
    ) -> Result<Option<Self>> {
        let (engine, store) = (whole.engine(), whole.engine().store());
        // Unverified points could be NaN, which no build expects.
        let Some(count) = allowed.count().filter(|_| store.verified) else { return Ok(None) };
        // With more allowed the search has little to gain, and the copy would be large.
        let are_few = (1..=store.len() / 4).contains(&count);
        if !are_few || queries.saturating_mul(store.len() / count) < engine.build_cost(count) {
            return Ok(None);
        }
        let mut slots: Vec<_> = allowed.slots().collect();
        slots.sort_by_cached_key(|&slot| store.rows[slot]);
        let index = whole.build_alike(&Embedded::of_slots(store, &slots)?)?;
        Ok(Some(Self { index, rows: slots.iter().map(|&slot| store.rows[slot]).collect() }))
    }
}

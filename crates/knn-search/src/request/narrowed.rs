//! An index of just the points that a filter allows, for a batch that repays building it.

use knn_core::Result;
use knn_core::memory::TryVec;

use crate::engine::HasEngine;
use crate::store::{Allowed, Embedded};
use crate::threads::interruptible;

pub(crate) struct Narrowed {
    pub(crate) index: Box<dyn HasEngine>,
    /// The user's row for each of its own. They ascend, so ties fall the same way.
    pub(crate) rows: Vec<u32>,
}

impl Narrowed {
    pub(crate) fn if_repaid(
        whole: &dyn HasEngine,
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
        // As one number, a row and its slot sort fastest.
        let pair = |slot: usize| u64::from(store.rows[slot]) << 32 | slot as u64;
        let mut pairs = allowed.slots().map(pair).try_vec()?;
        pairs.sort_unstable();
        let slots = pairs.iter().map(|&pair| pair as u32).try_vec()?;
        let build =
            || whole.build_alike(&Embedded::select(store.space(), store.blocks.view(), &slots)?);
        let index = interruptible(count * store.space().dimension(), build)?;
        Ok(Some(Self { index, rows: pairs.iter().map(|pair| (pair >> 32) as u32).try_vec()? }))
    }
}

//! The first pass: which points are cores, and a few of each one's neighbours.

use knn_core::memory::{TryVec, filled, zeroed_vec};
use knn_core::{Error, Result};
use knn_search::batch::cover_stored;
use knn_search::collect::Hits;
use knn_search::engine::Engine;

/// Weights are summed as whole multiples of this, so that their order cannot matter.
const WEIGHT_UNIT: f64 = 1.0 / (1_u64 << 40) as f64;

/// With their count, this many neighbours fill a cache line.
const KEPT: usize = 15;

/// The number of a point's neighbours, then the slots of the first few.
type Sample = [u32; KEPT + 1];

/// By slot.
pub(super) struct CoreCounts {
    pub(super) is_core: Vec<bool>,
    samples: Vec<Sample>,
}

impl CoreCounts {
    pub(super) fn take(
        engine: &dyn Engine,
        eps: f64,
        min_points: usize,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        let store = engine.store();
        let slots = (0..store.total_rows() as u32).try_vec()?;
        let Some(weights) = weights else {
            let mut samples = zeroed_vec(slots.len(), 1)?;
            cover_stored(engine, eps, (&slots, &mut samples), note)?;
            let is_core = samples.iter().map(|sample| sample[0] as usize >= min_points);
            return Ok(Self { is_core: is_core.try_vec()?, samples });
        };
        if let Some(weight) = weights.iter().find(|weight| !(-1e15..=1e15).contains(*weight)) {
            return Err(Error::parameter("a sample weight", weight, "within ±1e15"));
        }
        let units = |weight: f64| (weight / WEIGHT_UNIT).round() as i128;
        let mut before = filled(0, slots.len() + 1)?;
        for slot in 0..slots.len() {
            before[slot + 1] = before[slot] + units(weights[store.row(slot) as usize]);
        }
        let mut states = filled(([0; KEPT + 1], 0), slots.len())?;
        cover_stored(engine, eps, (&slots, &mut states), |(sample, total), hits| {
            *total += match hits.clone() {
                Hits::Span(slots) => before[slots.end] - before[slots.start],
                run => run.slots().map(|slot| before[slot + 1] - before[slot]).sum::<i128>(),
            };
            note(sample, hits);
        })?;
        let needed = units(min_points as f64);
        let is_core = states.iter().map(|&(_, total)| total >= needed).try_vec()?;
        Ok(Self { is_core, samples: states.iter().map(|&(sample, _)| sample).try_vec()? })
    }

    /// Some of the neighbours of `slot`.
    pub(super) fn known(&self, slot: u32) -> &[u32] {
        let [count, slots @ ..] = &self.samples[slot as usize];
        &slots[..KEPT.min(*count as usize)]
    }

    /// Whether those are all of them.
    pub(super) fn is_complete(&self, slot: u32) -> bool {
        self.samples[slot as usize][0] as usize <= KEPT
    }
}

#[inline]
fn note([count, slots @ ..]: &mut Sample, hits: Hits) {
    let room = &mut slots[KEPT.min(*count as usize)..];
    *count += hits.count() as u32;
    room.iter_mut().zip(hits.slots()).for_each(|(kept, slot)| *kept = slot as u32);
}

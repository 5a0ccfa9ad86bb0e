//! One query's progress through the filter.
//!
//! Each point that passes has a lower and an upper bound on its distance. The k-th least upper
//! bound narrows the gate, without any point being measured. At the end only the points whose lower
//! bound is still within it are: a few times k, where measuring at once would take tens of times.

use fearless_simd::Simd;
use knn_metrics::Float;
use knn_metrics::internal::LANES;

use super::coding::Gate;
use crate::internal::nearest::Nearest;
use crate::internal::query::Failure;
use crate::internal::shortlist::Shortlist;
use crate::internal::{Query, Store};

/// Turns a bound on the k-th distance, in the frame's units, into one that allows for rounding.
#[derive(Clone, Copy)]
pub(super) struct Margins {
    factor: f32,
    floor: f32,
    gain: f64,
}

impl Margins {
    pub(super) fn new<F: Float>(store: &Store<F>, gain: F) -> Self {
        let (slack, gain) = (store.space().slack().to_f64(), gain.to_f64());
        Self {
            factor: (slack * slack) as f32 * (1.0 + 32.0 * f32::EPSILON),
            floor: (4.0 * store.space().underflow().to_f64() * gain) as f32,
            gain,
        }
    }
}

#[derive(Default)]
pub(super) struct Sieve {
    k: usize,
    /// The k-th least of the estimates plus their points' errors.
    ceiling: f32,
    /// Estimates plus errors, that were below the ceiling.
    uppers: Shortlist<f32>,
    /// Estimates less errors, of the points that wait to be measured.
    survivors: Shortlist<f32>,
    /// Set once the codes have failed to tell too many points apart. From then on, points that
    /// pass are measured at once, so the worst case is little slower than having no filter.
    pub(super) eager: bool,
}

impl Sieve {
    pub(super) fn reset(&mut self, k: usize) {
        (self.k, self.ceiling, self.eager) = (k, f32::INFINITY, false);
        self.uppers.clear();
        self.survivors.clear();
    }

    #[inline(always)]
    pub(super) fn reserve(&mut self, more: usize) {
        self.uppers.reserve(more);
        self.survivors.reserve(more);
    }

    #[inline(always)]
    pub(super) fn admit(&mut self, slot: usize, estimate: f32, error: f32) {
        self.uppers.push_if(estimate + error < self.ceiling, estimate + error, 0);
        self.survivors.push_if(true, estimate - error, slot as u32);
    }

    /// Narrows the gate if enough has been learned, and says whether to start measuring.
    #[inline(always)]
    pub(super) fn review<S: Simd>(&mut self, simd: S, gate: &mut Gate, margins: Margins) -> bool {
        if self.uppers.len() > self.k + self.k / 2 + 1 {
            self.tighten(simd, gate, margins);
        }
        let room = 32 * self.k + 512;
        if self.survivors.len() < room {
            return false;
        }
        self.survivors.retain(simd, gate.reach);
        self.eager = self.survivors.len() > room / 2;
        self.eager
    }

    #[inline(always)]
    pub(super) fn tighten<S: Simd>(&mut self, simd: S, gate: &mut Gate, margins: Margins) {
        if self.uppers.len() >= self.k {
            self.ceiling = self.uppers.kth_score(simd, self.k);
            self.uppers.retain(simd, self.ceiling);
            narrow(gate, self.ceiling + gate.rounding.error, margins);
        }
    }

    /// Measures the waiting points that are still within reach.
    #[inline(always)]
    pub(super) fn confirm<S: Simd, F: Float>(&mut self, simd: S, mut measurer: Measurer<F>) {
        self.survivors.retain(simd, measurer.gate.reach);
        let slots = self.survivors.slots();
        slots.iter().take(AHEAD).for_each(|&slot| measurer.store.blocks.prefetch(slot as usize));
        for (i, &slot) in slots.iter().enumerate() {
            if let Some(&later) = slots.get(i + AHEAD) {
                measurer.store.blocks.prefetch(later as usize);
            }
            measurer.measure(simd, slot as usize / LANES, 1 << (slot as usize % LANES));
        }
    }
}

/// How many points ahead of the one being measured are fetched from memory.
const AHEAD: usize = 4;

#[inline(always)]
fn narrow(gate: &mut Gate, kth_distance: f32, margins: Margins) {
    let reach = (kth_distance + gate.rounding.error) * margins.factor + margins.floor;
    gate.reach = if reach < gate.reach { reach } else { gate.reach };
}

/// Measures points in full for one query, and narrows its gate by what it finds.
pub(super) struct Measurer<'a, F: Float> {
    pub(super) store: &'a Store<F>,
    pub(super) query: &'a [F],
    pub(super) nearest: &'a mut Nearest<F>,
    pub(super) gate: &'a mut Gate,
    pub(super) margins: Margins,
}

impl<F: Float> Measurer<'_, F> {
    #[inline(never)]
    pub(super) fn measure<S: Simd>(&mut self, simd: S, block: usize, wanted: u64) {
        simd.vectorize(
            #[inline(always)]
            || {
                let store = self.store;
                // The kernels that have a filter never fail.
                let failure = Failure::default();
                self.nearest.scan_run(
                    simd,
                    store,
                    Query::new(store.space(), self.query, &failure),
                    block,
                    wanted,
                );
                let length = store.space().length(self.nearest.limit()).to_f64();
                narrow(self.gate, (length * self.margins.gain) as f32, self.margins);
            },
        )
    }
}

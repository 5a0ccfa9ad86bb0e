//! One query's progress through the prefilter.
//!
//! Each point that passes has a lower and an upper bound on its distance. The k-th least upper
//! bound narrows the threshold, without any point being measured. At the end only the points whose lower
//! bound is still within it are: a few times k, where measuring at once would take tens of times.

use fearless_simd::Simd;
use knn_core::Result;
use knn_metrics::space::Space;

use super::threshold::Threshold;
use crate::collect::shortlist::Shortlist;

/// Turns a bound on the k-th distance into a threshold's reach, allowing for every rounding.
#[derive(Clone, Copy)]
pub(super) struct Slack {
    factor: f32,
    floor: f32,
    gain: f64,
}

impl Slack {
    pub(super) fn new(space: &Space, gain: f64) -> Self {
        let slack = space.slack();
        Self {
            factor: (slack * slack) as f32 * (1.0 + 32.0 * f32::EPSILON),
            floor: (4.0 * space.underflow() * gain) as f32,
            gain,
        }
    }

    /// `kth_distance` is in scaled units.
    #[inline(always)]
    fn narrow(self, threshold: &mut Threshold, kth_distance: f32) {
        threshold.narrow((kth_distance + threshold.rounding.error) * self.factor + self.floor);
    }

    /// `kth_length` is in the points' own units.
    #[inline(always)]
    pub(super) fn narrow_to_length(self, threshold: &mut Threshold, kth_length: f64) {
        self.narrow(threshold, (kth_length * self.gain) as f32);
    }
}

#[derive(Default)]
pub(super) struct Candidates {
    k: usize,
    /// The k-th least of the estimates plus their points' errors.
    ceiling: f32,
    /// Estimates plus errors, that were below the ceiling.
    uppers: Shortlist<f32>,
    /// Estimates less errors, of the points that wait to be measured.
    survivors: Shortlist<f32>,
    /// The most survivors that may wait.
    room: usize,
    /// How many of the survivors have been handed over.
    taken: usize,
    eager: bool,
}

impl Candidates {
    /// Without a `k` to narrow the threshold by, it is eager from the start.
    pub(super) fn reset(&mut self, k: Option<usize>, dimension: usize) {
        (self.k, self.ceiling, self.eager) = (k.unwrap_or(0), f32::INFINITY, k.is_none());
        self.uppers.reset();
        self.survivors.reset();
        // On ordinary data a few times k survive, so half of this is never reached. Wide points are
        // harder to tell apart, and gain more by waiting to be measured together.
        (self.room, self.taken) = (32 * self.k + 512.max(dimension), 0);
    }

    /// An error if memory has run out, so that points were lost.
    pub(super) fn check(&self) -> Result<()> {
        self.uppers.check().and(self.survivors.check())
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

    /// Whether the codes have failed to tell too many points apart. From then on, points that pass
    /// are to be measured at once, so that the worst case is little slower than having no prefilter.
    #[inline(always)]
    pub(super) fn is_eager(&self) -> bool {
        self.eager
    }

    /// Narrows the threshold if enough has been learned.
    #[inline(always)]
    pub(super) fn review<S: Simd>(&mut self, simd: S, threshold: &mut Threshold, slack: Slack) {
        if self.uppers.len() > self.k + self.k / 2 + 1 {
            self.tighten(simd, threshold, slack);
        }
        if self.survivors.len() >= self.room {
            self.survivors.retain(simd, threshold.reach());
            self.eager = self.survivors.len() > self.room / 2;
        }
    }

    #[inline(always)]
    fn tighten<S: Simd>(&mut self, simd: S, threshold: &mut Threshold, slack: Slack) {
        self.ceiling = self.uppers.kth_score(simd, self.k);
        self.uppers.retain(simd, self.ceiling);
        slack.narrow(threshold, self.ceiling + threshold.rounding.error);
    }

    /// Drops all that it can, and gives the number that are left to measure.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(
        &mut self,
        simd: S,
        threshold: &mut Threshold,
        slack: Slack,
    ) -> usize {
        if self.uppers.len() >= self.k {
            self.tighten(simd, threshold, slack);
        }
        self.survivors.retain(simd, threshold.reach());
        self.survivors.len()
    }

    /// Hands over the slots before `end` that are still to be measured, ascending.
    #[inline(always)]
    pub(super) fn take_before(&mut self, end: usize) -> &[u32] {
        let rest = &self.survivors.slots()[self.taken..];
        let count = rest.partition_point(|&slot| (slot as usize) < end);
        self.taken += count;
        &rest[..count]
    }
}

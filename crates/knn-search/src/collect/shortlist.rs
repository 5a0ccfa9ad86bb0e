//! An unordered list of candidates that grows and shrinks a vector at a time.

use fearless_simd::Simd;
use knn_core::memory::reserve_total;
use knn_core::simd::{LANES, Lanes, first_lanes};
use knn_core::{Error, Float, Result};

use crate::reuse::grown_to;
use crate::sort::select::{FEW, coarse_keys, largest_with_coarse_key, select, select_few};

/// Slots, each with a score. Both vectors stay at least a block longer than `len`.
///
/// Where memory runs out it loses entries and carries on, so that the inner loops need no `Result`.
/// Whoever reads it at the end must [`Shortlist::check`] it first.
#[derive(Default)]
pub(crate) struct Shortlist<F> {
    scores: Vec<F>,
    slots: Vec<u32>,
    len: usize,
    spare: Vec<F>,
    /// The bytes that could not be had, or 0.
    refused: usize,
}

impl<F: Float> Shortlist<F> {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Starts a new list.
    #[inline(always)]
    pub(crate) fn reset(&mut self) {
        (self.len, self.refused) = (0, 0);
    }

    /// An error if memory has run out since [`Shortlist::reset`].
    #[inline(always)]
    pub(crate) fn check(&self) -> Result<()> {
        if self.refused == 0 {
            Ok(())
        } else {
            Err(Error::OutOfMemory { bytes: self.refused as u128 })
        }
    }

    /// Remembers if an `allocation` for this list failed, and says whether it did.
    #[inline(always)]
    pub(crate) fn record_failure(&mut self, allocation: Result<()>) -> bool {
        let Err(Error::OutOfMemory { bytes }) = allocation else { return false };
        self.refused = bytes.try_into().unwrap_or(usize::MAX);
        true
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub(crate) fn clear_if(&mut self, condition: bool) {
        self.len = std::hint::select_unpredictable(condition, 0, self.len);
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &[u32] {
        &self.slots[..self.len]
    }

    /// The scores, then anything up to a whole block.
    #[inline(always)]
    pub(crate) fn padded_scores(&self) -> &[F] {
        &self.scores[..self.len.next_multiple_of(LANES)]
    }

    /// Makes room for `more` entries.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, more: usize) {
        if self.scores.len() < self.len + more + LANES {
            self.grow(more);
        }
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        let mut room = 2 * (self.len + more + LANES);
        let allocation = reserve_total(&mut self.scores, room)
            .and_then(|()| reserve_total(&mut self.slots, room));
        if self.record_failure(allocation) {
            (self.len, room) = (0, self.scores.len().max(more + LANES));
        }
        self.scores.resize(room, F::ZERO);
        self.slots.resize(room, 0);
    }

    /// Adds one entry if `wanted`, in room that has been reserved.
    #[inline(always)]
    pub(crate) fn push_if(&mut self, wanted: bool, score: F, slot: u32) {
        self.scores[self.len] = score;
        self.slots[self.len] = slot;
        self.len += usize::from(wanted);
    }

    /// Adds those of `scores` that are within `limit`. They belong to the slots from `first_slot`
    /// on.
    #[inline(always)]
    pub(crate) fn push_run<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        scores: [Lanes<S, F>; N],
        limit: F,
        first_slot: u32,
    ) {
        self.reserve(N * LANES);
        let (all_scores, all_slots) =
            (&mut self.scores[self.len..][..N * LANES], &mut self.slots[self.len..][..N * LANES]);
        let slots = Lanes::counting_from(simd, first_slot);
        let mut added = 0;
        for (i, scores) in scores.into_iter().enumerate() {
            let mask = scores.le(Lanes::splat(simd, limit));
            scores.store_selected(mask, &mut all_scores[added..]);
            (slots + Lanes::splat(simd, (i * LANES) as u32))
                .store_selected(mask, &mut all_slots[added..]);
            added += (mask as u16).count_ones() as usize;
        }
        self.len += added;
    }

    /// The `k`th lowest score, counting from 1.
    #[inline(always)]
    pub(crate) fn kth_score<S: Simd>(&mut self, simd: S, k: usize) -> F {
        let len = self.len;
        if len > FEW {
            let allocation = reserve_total(&mut self.spare, len);
            if self.record_failure(allocation) {
                return F::INFINITY;
            }
            return select(simd, &self.scores[..len], k - 1, grown_to(&mut self.spare, len)).value;
        }
        Lanes::splat(simd, F::INFINITY).store(&mut self.scores[len..]);
        select_few(simd, &self.scores, len, k - 1)
    }

    /// At least [`Shortlist::kth_score`], and within a millionth or so of it. Ranking the leading 32
    /// bits of the scores takes half as long. They must not be negative.
    #[inline(always)]
    pub(crate) fn kth_score_or_above<S: Simd>(&mut self, simd: S, k: usize) -> F {
        let (len, mut keys) = (self.len, [0.0; FEW]);
        if len > FEW || size_of::<F>() == size_of::<f32>() {
            return self.kth_score(simd, k);
        }
        let blocks = self.padded_scores().as_chunks::<LANES>().0;
        for ((start, scores), keys) in
            (0..).step_by(LANES).zip(blocks).zip(keys.as_chunks_mut::<LANES>().0)
        {
            let coarse = coarse_keys(Lanes::load(simd, scores)).bits_as_f32();
            coarse
                .selected_or(first_lanes(len - start), Lanes::splat(simd, f32::INFINITY))
                .store(keys);
        }
        largest_with_coarse_key(select_few(simd, &keys, len, k - 1))
    }

    /// Drops the entries that score above `limit`.
    #[inline(always)]
    pub(crate) fn retain<S: Simd>(&mut self, simd: S, limit: F) {
        let padded = self.len.next_multiple_of(LANES);
        let (all_scores, all_slots) = (&mut self.scores[..padded], &mut self.slots[..padded]);
        let mut kept = 0;
        for start in (0..padded / LANES).map(|block| block * LANES) {
            let scores = Lanes::load(simd, &all_scores[start..]);
            let mask = scores.le(Lanes::splat(simd, limit)) & first_lanes(self.len - start);
            scores.store_selected(mask, &mut all_scores[kept..]);
            Lanes::load(simd, &all_slots[start..]).store_selected(mask, &mut all_slots[kept..]);
            kept += mask.count_ones() as usize;
        }
        self.len = kept;
    }
}

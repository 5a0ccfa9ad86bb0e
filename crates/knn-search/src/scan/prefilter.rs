//! Runs a part's queries past every code, and measures the points that are not ruled out.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;
use knn_core::interrupt::{VALUES_PER_POLL, poll, poll_after};
use knn_core::simd::{LANES, set_bits};
use knn_core::{Result, vectorized};

use super::candidates::{Candidates, Slack};
use super::codes::{Codes, PANEL, PANEL_BLOCKS};
use super::coding::{Coding, with_coding};
use super::panel::{GROUP, Panel, Results};
use super::threshold::Threshold;
use super::transpose::write_strips;
use crate::collect::query::Failure;
use crate::collect::{Collector, Query};
use crate::reuse::grown_to;
use crate::store::{Allowed, Store};

/// Where queries share survivors, all measure those among so many bytes of points before any goes on,
/// so that the points stay in the L2 cache. On clusters in 5,000 dimensions it saves a quarter.
const WINDOW_BYTES: usize = 512 << 10;

#[derive(Default)]
pub(crate) struct PrefilterScratch {
    /// The [`Query::margin`] of each query.
    pub(super) margins: Vec<f64>,
    /// One panel of codes, where they are made from 8-bit points.
    strips: Vec<Line>,
    values: Vec<f32>,
    /// Each query's code, padded to whole blocks.
    codes: Vec<u64>,
    thresholds: Vec<Threshold>,
    candidate_lists: Vec<Candidates>,
    results: Option<Box<Results>>,
}

/// A vector of codes, which must not straddle two cache lines.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u64; 8]);

/// One pass of some queries over the codes.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub(super) store: &'a Store,
    pub(super) codes: &'a Codes,
    pub(super) queries: &'a [f64],
    pub(super) allowed: Option<&'a Allowed<'a>>,
    /// The number of neighbours, if it is small enough to narrow the thresholds by.
    pub(super) k: Option<usize>,
}

/// Offers each of `collectors` every point at `slots` that it could want, in row order.
pub(super) fn prefilter(
    pass: Pass,
    slots: Range<usize>,
    collectors: &mut [impl Collector],
    scratch: &mut PrefilterScratch,
) -> Result<()> {
    with_coding!(pass.store.space(), C => {
        vectorized!(simd => run::<C, _>(simd, pass, slots, collectors, scratch))
    })
}

#[inline(always)]
fn run<C: Coding, S: Simd>(
    simd: S,
    Pass { store, codes, queries, allowed, k }: Pass,
    slots: Range<usize>,
    collectors: &mut [impl Collector],
    scratch: &mut PrefilterScratch,
) -> Result<()> {
    let (space, count) = (store.space(), collectors.len());
    // The kernels that have a prefilter never fail.
    let failure = Failure::default();
    let query = |i: usize| {
        Query::new(
            space,
            &queries[i * space.dimension()..][..space.dimension()],
            scratch.margins[i],
            &failure,
        )
    };
    let slack = Slack::new(space, codes.scaling.gain);
    let padded = space.dimension().next_multiple_of(LANES);
    let query_codes = grown_to(&mut scratch.codes, count * padded / size_of::<u64>());
    let (thresholds, candidate_lists) =
        (grown_to(&mut scratch.thresholds, count), grown_to(&mut scratch.candidate_lists, count));
    let results = scratch.results.get_or_insert_default();
    let values = grown_to(&mut scratch.values, padded);
    values.fill(0.0);
    for (i, bytes) in bytemuck::cast_slice_mut(query_codes).chunks_exact_mut(padded).enumerate() {
        thresholds[i] = codes.scaling.encode_query::<C, S>(simd, query(i).point, values, bytes);
        candidate_lists[i].reset(k, space.dimension());
        if collectors[i].limit() < f64::MAX {
            slack.narrow_to_length(&mut thresholds[i], space.length(collectors[i].limit()));
        }
    }

    let (query_codes, stride) = (bytemuck::cast_slice(query_codes), padded / size_of::<C::Word>());
    // The slots between two polls. Codes are tested many times faster than values are measured.
    let stretch = (16 * VALUES_PER_POLL / queries.len()).max(PANEL).next_power_of_two();
    for first_slot in slots.clone().step_by(PANEL) {
        if first_slot & (stretch - 1) == stretch - PANEL {
            poll()?;
        }
        let first_block = first_slot / LANES;
        let present = u64::MAX >> PANEL.saturating_sub(slots.end - first_slot);
        let (roundings, words) = (codes.roundings(first_block), codes.words);
        let strips = match &codes.bytes {
            Some(bytes) => &bytes.as_chunks().0[first_block * C::STRIPS * words..],
            None => {
                let lines = grown_to(&mut scratch.strips, PANEL_BLOCKS * C::STRIPS * words);
                let (rows, strips) =
                    (store.blocks.bytes_from(first_block), bytemuck::cast_slice_mut(lines));
                let offset = codes.scaling.byte_offset.unwrap_or_default();
                write_strips::<C, S>(
                    simd,
                    (rows, space.dimension()),
                    space.dimension(),
                    offset,
                    strips,
                );
                strips
            }
        };
        for first in (0..count).step_by(GROUP) {
            let group = first..count.min(first + GROUP);
            let panel =
                Panel { strips, words, roundings, queries: &query_codes[first * stride..], stride };
            panel.test::<C, S>(simd, &thresholds[group.clone()], results);
            for member in set_bits(results.queries_with_hits(simd, group.len())) {
                let (i, passed) = (first + member, results.passed(member) & present);
                let passed = allowed.map_or(passed, |some| some.among(store, first_block, passed));
                if passed == 0 {
                    continue;
                }
                let (candidates, threshold) = (&mut candidate_lists[i], &mut thresholds[i]);
                if candidates.is_eager() {
                    let (limit, collector) = (collectors[i].limit(), &mut collectors[i]);
                    if passed.is_power_of_two() {
                        let slot = first_slot as u32 + passed.trailing_zeros();
                        collector.scan_slots(simd, store, query(i), &[slot]);
                    } else {
                        collector.scan_run_not_inlined(simd, store, query(i), first_block, passed);
                    }
                    if collector.limit() < limit {
                        slack.narrow_to_length(threshold, space.length(collector.limit()));
                    }
                    continue;
                }
                candidates.reserve(PANEL);
                for at in set_bits(passed) {
                    let point = roundings[at / LANES].get(at % LANES);
                    let estimate = C::estimate(results.sums[member][at], point, threshold.rounding);
                    candidates.admit(first_slot + at, estimate, point.error);
                }
                candidates.review(simd, threshold, slack);
                if candidates.is_eager() {
                    candidates.finish(simd, threshold, slack);
                    collectors[i].scan_slots(
                        simd,
                        store,
                        query(i),
                        candidates.take_before(usize::MAX),
                    );
                    slack.narrow_to_length(threshold, space.length(collectors[i].limit()));
                }
            }
        }
    }
    let mut waiting = 0;
    for (candidates, threshold) in
        candidate_lists.iter_mut().zip(thresholds).filter(|(candidates, _)| !candidates.is_eager())
    {
        waiting += candidates.finish(simd, threshold, slack);
    }
    let is_shared = waiting > slots.len();
    let point_bytes = store.blocks.point_bytes();
    let window = if is_shared { WINDOW_BYTES.div_ceil(point_bytes) } else { slots.len().max(1) };
    for start in slots.step_by(window) {
        for (i, (collector, candidates)) in
            collectors.iter_mut().zip(&mut *candidate_lists).enumerate()
        {
            collector.scan_slots(simd, store, query(i), candidates.take_before(start + window));
        }
        poll_after(window.saturating_mul(queries.len()))?;
    }
    candidate_lists.iter().try_for_each(Candidates::check)
}

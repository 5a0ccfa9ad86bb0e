//! Runs a part's queries past every code, and measures the points that are not ruled out.

use fearless_simd::Simd;
use knn_metrics::internal::{LANES, set_bits};
use knn_metrics::{Float, vectorized};

use super::codes::Codes;
use super::coding::{Coding, with_coding};
use super::gate::Gate;
use super::panel::{GROUP, PANEL, Panel, Results};
use super::sieve::{Margins, Sieve};
use crate::internal::memory::grown_to;
use crate::internal::nearest::Nearest;
use crate::internal::query::Failure;
use crate::internal::{Query, Store};

#[derive(Default)]
pub(crate) struct FilterScratch {
    values: Vec<f32>,
    /// Each query's code, padded to whole blocks.
    codes: Vec<u64>,
    gates: Vec<Gate>,
    sieves: Vec<Sieve>,
    results: Option<Box<Results>>,
}

/// Offers each of `collectors` every point that could be among its query's nearest, in row order.
pub(super) fn filter<F: Float>(
    store: &Store<F>,
    codes: &Codes<F>,
    queries: &[F],
    collectors: &mut [Nearest<F>],
    scratch: &mut FilterScratch,
) {
    with_coding!(store.space(), C => {
        vectorized!(simd => run::<C, _, F>(simd, store, codes, queries, collectors, scratch))
    });
}

#[inline(always)]
fn run<C: Coding, S: Simd, F: Float>(
    simd: S,
    store: &Store<F>,
    codes: &Codes<F>,
    queries: &[F],
    collectors: &mut [Nearest<F>],
    scratch: &mut FilterScratch,
) {
    let (space, count) = (store.space(), collectors.len());
    // The kernels that have a filter never fail.
    let failure = Failure::default();
    let query = |i: usize| {
        Query::new(space, &queries[i * space.dimension()..][..space.dimension()], &failure)
    };
    let margins = Margins::new(space, codes.scaling.gain);
    let padded = space.dimension().next_multiple_of(LANES);
    let query_codes = grown_to(&mut scratch.codes, count * padded / size_of::<u64>());
    let (gates, sieves) =
        (grown_to(&mut scratch.gates, count), grown_to(&mut scratch.sieves, count));
    let results = scratch.results.get_or_insert_default();
    let values = grown_to(&mut scratch.values, padded);
    values.fill(0.0);
    for (i, bytes) in bytemuck::cast_slice_mut(query_codes).chunks_exact_mut(padded).enumerate() {
        gates[i] = codes.scaling.encode::<C, S>(simd, query(i).point, true, values, bytes);
        sieves[i].reset(collectors[i].k());
    }

    let (query_codes, stride) = (bytemuck::cast_slice(query_codes), padded / size_of::<C::Word>());
    for first_slot in (0..store.len()).step_by(PANEL) {
        let first_block = first_slot / LANES;
        let present = u64::MAX >> PANEL.saturating_sub(store.len() - first_slot);
        let roundings = codes.roundings(first_block);
        for first in (0..count).step_by(GROUP) {
            let group = first..count.min(first + GROUP);
            let panel =
                Panel { codes, first_block, queries: &query_codes[first * stride..], stride };
            panel.test::<C, S>(simd, &gates[group.clone()], results);
            for member in set_bits(results.lucky_queries(group.len())) {
                let (i, passed) = (first + member, results.passed(member) & present);
                let (sieve, gate) = (&mut sieves[i], &mut gates[i]);
                if sieve.is_eager() {
                    collectors[i].scan_run_apart(simd, store, query(i), first_block, passed);
                    margins.narrow_to_length(gate, space.length(collectors[i].limit()));
                    continue;
                }
                sieve.reserve(PANEL);
                for at in set_bits(passed) {
                    let point = roundings[at / LANES].get(at % LANES);
                    let estimate = C::estimate(results.sums[member][at], point, gate.rounding);
                    sieve.admit(first_slot + at, estimate, point.error);
                }
                sieve.review(simd, gate, margins);
                if sieve.is_eager() {
                    collectors[i].scan_slots(
                        simd,
                        store,
                        query(i),
                        sieve.finish(simd, gate, margins),
                    );
                }
            }
        }
    }
    for (i, nearest) in collectors.iter_mut().enumerate() {
        if !sieves[i].is_eager() {
            nearest.scan_slots(
                simd,
                store,
                query(i),
                sieves[i].finish(simd, &mut gates[i], margins),
            );
        }
    }
}

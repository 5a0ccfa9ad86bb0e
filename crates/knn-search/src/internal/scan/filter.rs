//! Runs a part's queries past every code, in tiles that fill the vector registers.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u8x64};
use knn_metrics::internal::{Kernel, LANES};
use knn_metrics::{Float, Result, vectorized};

use super::codes::{Codes, PANEL_BLOCKS};
use super::coding::{Coding, Differences, Gate, Products, Rounding};
use super::sieve::{Margins, Measurer, Sieve};
use crate::internal::engine::first_of;
use crate::internal::{Receiver, Scratch, Store};

/// Six queries by four strips take 24 of AVX-512's 32 registers.
pub(super) const TILE_QUERIES: usize = 6;

const PANEL: usize = PANEL_BLOCKS * LANES;

#[derive(Default)]
pub(crate) struct FilterScratch {
    values: Vec<f32>,
    /// Each query's code, padded to whole blocks.
    codes: Vec<u64>,
    gates: Vec<Gate>,
    sieves: Vec<Sieve>,
    hits: Vec<Hit>,
}

/// How one query fared against one panel.
#[repr(align(64))]
struct Hit {
    sums: [f32; PANEL],
    passed: u64,
}

impl Default for Hit {
    fn default() -> Self {
        Self { sums: [0.0; PANEL], passed: 0 }
    }
}

pub(super) fn nearest<F: Float>(
    store: &Store<F>,
    codes: &Codes<F>,
    queries: &[F],
    k: usize,
    scratch: &mut Scratch<F>,
    receiver: &mut dyn Receiver<F>,
) -> Result<()> {
    let run =
        if codes.kernel == Kernel::Squares { run::<Products, F> } else { run::<Differences, F> };
    run(store, codes, queries, k, scratch, receiver)
}

fn run<C: Coding, F: Float>(
    store: &Store<F>,
    codes: &Codes<F>,
    queries: &[F],
    k: usize,
    scratch: &mut Scratch<F>,
    receiver: &mut dyn Receiver<F>,
) -> Result<()> {
    let dimension = store.space().dimension();
    let (count, padded) = (queries.len() / dimension, dimension.next_multiple_of(LANES));
    let Scratch { collectors, found, filter, .. } = scratch;
    let collectors = first_of(collectors, count);
    let query_codes = first_of(&mut filter.codes, count * padded / 8);
    let gates = first_of(&mut filter.gates, count);
    let sieves = first_of(&mut filter.sieves, count);
    let hits = first_of(&mut filter.hits, GROUP);
    let values = first_of(&mut filter.values, padded);
    values.fill(0.0);
    let margins = Margins::new(store, codes.frame.gain);

    vectorized!(simd => {
        let outputs = bytemuck::cast_slice_mut(query_codes).chunks_exact_mut(padded);
        for (i, (query, bytes)) in queries.chunks_exact(dimension).zip(outputs).enumerate() {
            gates[i] = codes.frame.encode::<C, _>(simd, query, true, values, bytes);
            gates[i].reach = f32::INFINITY;
            sieves[i].reset(k);
            collectors[i].reset(k);
        }
        let query_codes: &[C::Word] = bytemuck::cast_slice(query_codes);
        let stride = padded / size_of::<C::Word>();
        for first_slot in (0..store.len()).step_by(PANEL) {
            let first_block = first_slot / LANES;
            let present = u64::MAX >> PANEL.saturating_sub(store.len() - first_slot);
            for first in (0..count).step_by(GROUP) {
                let group = first..count.min(first + GROUP);
                let group_codes = &query_codes[group.start * stride..group.end * stride];
                let mut lucky = test_panel::<C, _, F>(simd, codes, first_block, group_codes, &gates[group], hits);
                while lucky != 0 {
                    let (hit, i) = (&hits[lucky.trailing_zeros() as usize], first + lucky.trailing_zeros() as usize);
                    lucky &= lucky - 1;
                    let (sieve, gate) = (&mut sieves[i], &mut gates[i]);
                    let mut passed = hit.passed & present;
                    if !sieve.eager {
                        sieve.reserve(PANEL);
                        while passed != 0 {
                            let at = passed.trailing_zeros() as usize % PANEL;
                            passed &= passed - 1;
                            let (block, lane) = (codes.roundings(first_block + at / LANES), at % LANES);
                            let point = Rounding { error: block.error[lane], step: block.step[lane], square: block.square[lane] };
                            sieve.admit(first_slot + at, C::estimate(hit.sums[at], point, gate.rounding), point.error);
                        }
                        if !sieve.review(simd, gate, margins) {
                            continue;
                        }
                    }
                    let query = &queries[i * dimension..][..dimension];
                    Measurer { store, query, nearest: &mut collectors[i], gate, margins }.measure(simd, first_block, passed);
                }
            }
        }
        for (i, query) in queries.chunks_exact(dimension).enumerate() {
            sieves[i].tighten(simd, &mut gates[i], margins);
            let measurer = Measurer { store, query, nearest: &mut collectors[i], gate: &mut gates[i], margins };
            sieves[i].confirm(simd, measurer);
            collectors[i].finish(simd, store, found);
            receiver.receive(i, found);
        }
        Ok(())
    })
}

/// The queries that meet a panel before their hits are looked at. Taking hits in bulk spares most
/// of their mispredicted branches.
const GROUP: usize = 8 * TILE_QUERIES;

/// Tests a panel against a group of queries, and returns a bit for each that some point passed.
#[inline(never)]
fn test_panel<C: Coding, S: Simd, F: Float>(
    simd: S,
    codes: &Codes<F>,
    first_block: usize,
    queries: &[C::Word],
    gates: &[Gate],
    hits: &mut [Hit],
) -> u64 {
    simd.vectorize(
        #[inline(always)]
        || {
            let stride = queries.len() / gates.len();
            let (mut lucky, mut first) = (0, 0);
            while first < gates.len() {
                let tile = Tile { codes, first_block, queries: &queries[first * stride..], stride };
                let (gates, hits) = (&gates[first..], &mut hits[first..]);
                let done = match (S::u8s::LEN, gates.len()) {
                    (64, TILE_QUERIES..) => tile.test::<C, S, TILE_QUERIES, 4>(simd, gates, hits),
                    (64, _) => tile.test::<C, S, 1, 4>(simd, gates, hits),
                    // Half as wide and half as many, AVX2's registers hold two queries by two strips.
                    (32, 2..) => tile.test::<C, S, 2, 2>(simd, gates, hits),
                    _ => tile.test::<C, S, 1, 2>(simd, gates, hits),
                };
                for hit in &hits[..done] {
                    lucky |= u64::from(hit.passed != 0) << first;
                    first += 1;
                }
            }
            lucky
        },
    )
}

struct Tile<'a, F, Word> {
    codes: &'a Codes<F>,
    first_block: usize,
    /// The codes of the queries, `stride` words apart.
    queries: &'a [Word],
    stride: usize,
}

impl<F: Float, Word: Copy> Tile<'_, F, Word> {
    /// Tests the panel against the first `Q` queries, `V` strips at a time, and returns `Q`.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "indexed loops unroll into registers")]
    fn test<C: Coding<Word = Word>, S: Simd, const Q: usize, const V: usize>(
        &self,
        simd: S,
        gates: &[Gate],
        hits: &mut [Hit],
    ) -> usize {
        let (words, vectors) = (self.codes.words, self.codes.bytes.as_chunks::<64>().0);
        let (gates, hits) = (&gates[..Q], &mut hits[..Q]);
        let mut queries = [self.queries; Q];
        for q in 0..Q {
            queries[q] = &self.queries[q * self.stride..][..words];
        }
        let mut passed = [0; Q];
        for first in (0..PANEL_BLOCKS).step_by(V / C::STRIPS) {
            let mut strips = [vectors; V];
            for v in 0..V {
                strips[v] =
                    &vectors[((self.first_block + first) * C::STRIPS + v) * words..][..words];
            }
            let mut sums = [[i32x16::splat(simd, 0); V]; Q];
            for q in 0..Q {
                sums[q] = [i32x16::splat(simd, gates[q].bias); V];
            }
            for word in 0..words {
                let mut points = [u8x64::splat(simd, 0); V];
                for v in 0..V {
                    points[v] = u8x64::from_slice(simd, &strips[v][word]);
                }
                for q in 0..Q {
                    let query = C::broadcast(simd, queries[q][word]);
                    for v in 0..V {
                        sums[q][v] = C::accumulate(sums[q][v], points[v], query);
                    }
                }
            }
            for b in 0..V / C::STRIPS {
                let block = self.codes.roundings(self.first_block + first + b);
                let points = Rounding {
                    error: f32x16::from_slice(simd, block.error),
                    step: f32x16::from_slice(simd, block.step),
                    square: f32x16::from_slice(simd, block.square),
                };
                let at = (first + b) * LANES;
                for q in 0..Q {
                    let sums = C::merge(&sums[q][b * C::STRIPS..]);
                    sums.store_slice(&mut hits[q].sums[at..][..LANES]);
                    passed[q] |= C::passes(sums, points, &gates[q]) << at;
                }
            }
        }
        for q in 0..Q {
            hits[q].passed = passed[q];
        }
        Q
    }
}

//! The prefilter's inner loop: 64 codes against a group of queries, in tiles that fill the registers.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u8x64, u64x8};
use knn_core::simd::LANES;

use super::codes::{PANEL, PANEL_BLOCKS};
use super::coding::Coding;
use super::instructions::{add_two_dot_products, adds_in_16_bits};
use super::threshold::{BlockRounding, Threshold};

/// Six queries by four strips take 24 of AVX-512's 32 registers.
pub(super) const TILE_QUERIES: usize = 6;

/// The queries that meet a panel before their results are looked at. Taking results in bulk spares
/// most of their mispredicted branches.
pub(super) const GROUP: usize = 8 * TILE_QUERIES;

/// How each query of a group fared against a panel.
#[repr(C, align(64))]
pub(super) struct Results {
    pub(super) sums: [[f32; PANEL]; GROUP],
    passed: [[u16; PANEL_BLOCKS]; GROUP],
}

impl Default for Results {
    fn default() -> Self {
        Self { sums: [[0.0; PANEL]; GROUP], passed: [[0; PANEL_BLOCKS]; GROUP] }
    }
}

impl Results {
    /// A bit for each point that passed the threshold of `query`.
    #[inline(always)]
    pub(super) fn passed(&self, query: usize) -> u64 {
        self.passed[query].iter().rfold(0, |bits, &block| bits << LANES | u64::from(block))
    }

    /// A bit for each of the first `count` queries that any point passed.
    #[inline(always)]
    pub(super) fn queries_with_hits<S: Simd>(&self, simd: S, count: usize) -> u64 {
        let mut without = 0;
        for (i, eight) in self.passed.as_chunks::<8>().0.iter().enumerate() {
            let passed: [u64; 8] = bytemuck::cast(*eight);
            without |= u64x8::simd_from(simd, passed).simd_eq(0).to_bitmask() << (8 * i);
        }
        !without & ((1 << count) - 1)
    }
}

/// One panel of codes, and the codes of a group of queries.
pub(super) struct Panel<'a, Word> {
    /// Each is `words` vectors.
    pub(super) strips: &'a [[u8; 64]],
    pub(super) words: usize,
    pub(super) roundings: &'a [BlockRounding],
    /// `stride` words apart.
    pub(super) queries: &'a [Word],
    pub(super) stride: usize,
}

impl<Word: Copy> Panel<'_, Word> {
    /// Tests the panel against one query for each of `thresholds`.
    #[inline(never)]
    pub(super) fn test<C: Coding<Word = Word>, S: Simd>(
        &self,
        simd: S,
        thresholds: &[Threshold],
        results: &mut Results,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut done = 0;
                while done < thresholds.len() {
                    done += match (S::u8s::LEN, thresholds.len() - done) {
                        (64, TILE_QUERIES..) => {
                            self.tile::<C, S, TILE_QUERIES, 4>(simd, done, thresholds, results)
                        }
                        (64, _) => self.tile::<C, S, 1, 4>(simd, done, thresholds, results),
                        // AVX2 has half as many registers, half as wide.
                        (32, 3..) if C::MULTIPLIES => {
                            self.tile::<C, S, 3, 1>(simd, done, thresholds, results)
                        }
                        (32, 2..) if !C::MULTIPLIES => {
                            self.tile::<C, S, 2, 2>(simd, done, thresholds, results)
                        }
                        _ => self.tile::<C, S, 1, 2>(simd, done, thresholds, results),
                    };
                }
            },
        );
    }

    /// Tests the `Q` queries from number `first` on, `V` strips at a time, and returns `Q`.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "indexed loops unroll into registers")]
    fn tile<C: Coding<Word = Word>, S: Simd, const Q: usize, const V: usize>(
        &self,
        simd: S,
        first: usize,
        thresholds: &[Threshold],
        results: &mut Results,
    ) -> usize {
        let (words, thresholds) = (self.words, &thresholds[first..][..Q]);
        let (all_sums, passed) =
            (&mut results.sums[first..][..Q], &mut results.passed[first..][..Q]);
        let mut queries = [self.queries; Q];
        for q in 0..Q {
            queries[q] = &self.queries[(first + q) * self.stride..][..words];
        }
        let panel = &self.strips[..PANEL_BLOCKS * C::STRIPS * words];
        let roundings = &self.roundings[..PANEL_BLOCKS];
        for pass in 0..PANEL_BLOCKS * C::STRIPS / V {
            let mut strips = [panel; V];
            for v in 0..V {
                strips[v] = &panel[(pass * V + v) * words..][..words];
            }
            let mut sums = [[i32x16::splat(simd, 0); Q]; V];
            for q in 0..Q {
                for v in 0..V {
                    sums[v][q] = i32x16::splat(simd, thresholds[q].bias);
                }
            }
            let pairs = if adds_in_16_bits(simd) && C::MULTIPLIES { words / 2 } else { 0 };
            for pair in 0..pairs {
                for v in 0..V {
                    let [first, second] = &strips[v].as_chunks().0[pair];
                    let points = [u8x64::from_slice(simd, first), u8x64::from_slice(simd, second)];
                    for q in 0..Q {
                        let [first, second] = queries[q].as_chunks().0[pair];
                        let query = [C::broadcast(simd, first), C::broadcast(simd, second)];
                        sums[v][q] = add_two_dot_products(sums[v][q], points, query);
                    }
                }
            }
            for word in 2 * pairs..words {
                let mut points = [u8x64::splat(simd, 0); V];
                for v in 0..V {
                    points[v] = u8x64::from_slice(simd, &strips[v][word]);
                }
                for q in 0..Q {
                    let query = C::broadcast(simd, queries[q][word]);
                    for v in 0..V {
                        sums[v][q] = C::accumulate(sums[v][q], points[v], query);
                    }
                }
            }
            // Written out, because left in a loop it sends every sum through memory.
            macro_rules! test_strips {
                ($($v:literal)*) => {$(
                    if $v < V && usize::is_multiple_of($v, C::STRIPS) {
                        let block = (pass * V + $v) / C::STRIPS;
                        let points = roundings[block].load(simd);
                        for q in 0..Q {
                            let sums = C::merge(sums[$v % V][q], sums[($v + C::STRIPS - 1) % V][q]);
                            sums.store_slice(&mut all_sums[q][block * LANES..][..LANES]);
                            passed[q][block] = C::passes(sums, points, &thresholds[q]);
                        }
                    }
                )*};
            }
            test_strips!(0 1 2 3);
        }
        Q
    }
}

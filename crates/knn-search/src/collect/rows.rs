//! Measuring points whose values lie one after another: wide ones, and any under an opaque metric.
//!
//! This is compiled once for every stored type, and not into each search.

use fearless_simd::prelude::*;
use knn_core::convert::convert;
use knn_core::interrupt::poll_after;
use knn_core::memory::Buffer;
use knn_core::simd::{LANES, set_bits};
use knn_core::{Float, Result, Scalar, ScalarType, vectorized, with_scalar};
use knn_metrics::kernel::{Fold, Kernel, Squares, fold_rows};
use knn_metrics::space::{Normalizer, OwnMetric, Space, checked_distance};
use knn_metrics::with_fold;

use crate::store::{RUN_SLOTS, View};

/// So many values in `f64` stay in the first-level cache.
const CONVERTED_VALUES: usize = 2048;

/// From one query to some of `points`.
#[derive(Clone, Copy)]
pub(crate) struct RowSums<'a> {
    pub(crate) space: &'a Space,
    pub(crate) query: &'a [f64],
    pub(crate) points: View<'a>,
    /// A sum beyond this may come back as infinity.
    pub(crate) limit: f64,
    /// A point whose estimate exceeds this is beyond the limit. If it is infinite, none is made.
    pub(crate) limit_of_estimates: f32,
}

/// How to compute a sum.
#[derive(Clone, Copy, PartialEq)]
enum Precision {
    Exact,
    Estimate,
}

/// How a stored value becomes an embedded one.
trait Reading {
    const NORMALIZES: bool = true;

    #[inline(always)]
    fn embed(normalizer: Normalizer, value: f64) -> f64 {
        normalizer.apply(value)
    }
}

struct AsStored;
struct Unit;
struct NearlyUnit;

impl Reading for AsStored {
    const NORMALIZES: bool = false;
}

impl Reading for Unit {}

impl Reading for NearlyUnit {
    #[inline(always)]
    fn embed(normalizer: Normalizer, value: f64) -> f64 {
        normalizer.estimate(value)
    }
}

/// Whether four rows' sums leave half of 16 registers free.
#[inline(always)]
fn holds_four_sums<S: Simd, F: Float>(_: S) -> bool {
    4 * LANES * size_of::<F>() <= 8 * S::u8s::LEN
}

impl RowSums<'_> {
    /// Writes the sum to the point at each of `slots`, of which there are at most 64.
    pub(crate) fn write(&self, slots: &[u32], sums: &mut [f64]) -> Result<()> {
        let Some(kernel) = self.space.kernel() else { return self.write_opaque(slots, sums) };
        let mut wanted = u64::MAX.unbounded_shr((RUN_SLOTS - slots.len()) as u32);
        if self.limit_of_estimates < f32::INFINITY {
            self.fold(kernel, Precision::Estimate, slots, wanted, sums);
            let (sums, limit) = (&mut sums[..slots.len()], f64::from(self.limit_of_estimates));
            wanted = vectorized!(_ => {
                (0..).zip(&*sums).fold(0, |bits, (at, &sum)| bits | u64::from(sum <= limit) << at)
            });
            sums.fill(f64::INFINITY);
        }
        if wanted != 0 {
            self.fold(kernel, Precision::Exact, slots, wanted, sums);
        }
        Ok(())
    }

    fn fold(
        &self,
        kernel: Kernel,
        precision: Precision,
        slots: &[u32],
        wanted: u64,
        sums: &mut [f64],
    ) {
        let (rows, is_exact) = ((slots, wanted, sums), precision == Precision::Exact);
        with_scalar!(self.points.scalar, T => match (self.points.norms, is_exact) {
            ([], false) if T::TYPE != ScalarType::F64 => {
                with_fold!(kernel, K => self.fold_as::<K, f32, T, AsStored>(rows))
            }
            ([], _) => with_fold!(kernel, K => self.fold_as::<K, f64, T, AsStored>(rows)),
            (_, false) => self.fold_as::<Squares, f64, T, NearlyUnit>(rows),
            (_, true) => self.fold_as::<Squares, f64, T, Unit>(rows),
        })
    }

    /// Sums in the type `F`, several rows at a time so that their additions overlap.
    fn fold_as<K: Fold, F: Float, T: Scalar, R: Reading>(
        &self,
        (slots, wanted, sums): (&[u32], u64, &mut [f64]),
    ) {
        vectorized!(simd => {
            let (rows, mut places) = (*self, set_bits(wanted));
            if holds_four_sums::<_, F>(simd) {
                for _ in 0..wanted.count_ones() / 4 {
                    let four = [(); 4].map(|()| places.next().unwrap_or_default());
                    rows.fold_some::<K, _, F, T, R, 4>(simd, four, slots, sums);
                }
            } else {
                for _ in 0..wanted.count_ones() / 2 {
                    let two = [(); 2].map(|()| places.next().unwrap_or_default());
                    rows.fold_some::<K, _, F, T, R, 2>(simd, two, slots, sums);
                }
            }
            for place in places {
                rows.fold_some::<K, _, F, T, R, 1>(simd, [place], slots, sums);
            }
        })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn fold_some<K: Fold, S: Simd, F: Float, T: Scalar, R: Reading, const N: usize>(
        &self,
        simd: S,
        places: [usize; N],
        slots: &[u32],
        sums: &mut [f64],
    ) {
        let (mut rows, mut normalizers) = ([&[][..]; N], [Normalizer::default(); N]);
        for i in 0..N {
            let slot = slots[places[i]] as usize;
            rows[i] = self.points.stored::<T>(slot);
            if R::NORMALIZES {
                normalizers[i] = self.points.normalizer(slot, rows[i][0]);
            }
        }
        let found = fold_rows::<K, S, F, T, N>(
            simd,
            self.query,
            rows,
            #[inline(always)]
            |i, values| match R::NORMALIZES {
                true => values.map(
                    #[inline(always)]
                    |value| F::from_f64(R::embed(normalizers[i], value.to_f64())),
                ),
                false => values,
            },
        );
        for i in 0..N {
            sums[places[i]] = found[i].to_f64();
        }
    }

    fn write_opaque(&self, slots: &[u32], sums: &mut [f64]) -> Result<()> {
        // One query can take seconds under such a metric.
        poll_after(slots.len() * self.query.len())?;
        if let Some(OwnMetric::F32(metric)) = self.space.own_metric() {
            let mut query = Buffer::new(self.query.len());
            convert(self.query, &mut query);
            return self
                .each(slots, sums, |point| checked_distance(&**metric, &query, point, self.limit));
        }
        self.each(slots, sums, |point| self.space.opaque_sum(self.query, point, self.limit))
    }

    fn each<F: Float>(
        &self,
        slots: &[u32],
        sums: &mut [f64],
        measure: impl Fn(&[F]) -> Result<f64>,
    ) -> Result<()> {
        let (mut pairs, dimension) = (sums.iter_mut().zip(slots), self.query.len());
        if self.points.scalar == F::TYPE {
            return pairs.try_for_each(|(sum, &slot)| {
                measure(self.points.stored(slot as usize)).map(|found| *sum = found)
            });
        }
        // A point that was converted just now cannot be loaded until its stores are done.
        let at_once = CONVERTED_VALUES.div_ceil(dimension).min(RUN_SLOTS);
        let mut buffer = Buffer::new(at_once * dimension);
        for (slots, sums) in slots.chunks(at_once).zip(sums.chunks_mut(at_once)) {
            let points = &mut buffer[..slots.len() * dimension];
            self.points.read_all_stored(slots, points);
            for (sum, point) in sums.iter_mut().zip(points.chunks_exact(dimension)) {
                *sum = measure(point)?;
            }
        }
        Ok(())
    }
}

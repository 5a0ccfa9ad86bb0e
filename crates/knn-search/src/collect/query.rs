//! One embedded query, and measuring from it to stored points of any type.
//!
//! Every sum that comes out is in `f64`. Where it is quicker, an estimate rules points out first.

use std::cell::OnceCell;

use fearless_simd::Simd;
use knn_core::simd::{LANES, Lanes, Mask, set_bits};
use knn_core::{Error, Float, Result, ScalarType};
use knn_metrics::kernel::{Kernel, Squares, fold_columns};
use knn_metrics::space::Space;
use knn_metrics::with_fold;

use super::columns::{fold_run, write_run};
use super::rows::RowSums;
use crate::store::{Allowed, Blocks, RUN, RUN_SLOTS, Store};

/// In so few dimensions, most leaves that a tree visits have a point within the limit.
pub(crate) const FEW_AXES: usize = 3;

/// The first error of a metric that can fail. A search notes it here and runs to its end, because
/// a `Result` around each vector keeps the compiler from holding it in a register.
#[derive(Default)]
pub(crate) struct Failure(OnceCell<Error>);

impl Failure {
    #[inline(always)]
    pub(crate) fn check(&mut self) -> Result<()> {
        if self.0.get().is_none() { Ok(()) } else { self.0.take().map_or(Ok(()), Err) }
    }
}

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub space: &'a Space,
    pub point: &'a [f64],
    /// The space's kernel. Where a caller makes it a constant, the choice is compiled away.
    pub kernel: Option<Kernel>,
    /// Added to the limit on estimates, to cover rounding the query. Infinity turns estimates off.
    pub(crate) margin: f64,
    /// Whether most runs will have a point within the limit, so that estimating them cannot pay.
    pub(crate) expects_hits: bool,
    pub(crate) allowed: Option<&'a Allowed<'a>>,
    pub(crate) failure: &'a Failure,
}

impl<'a> Query<'a> {
    #[inline(always)]
    pub(crate) fn new(
        space: &'a Space,
        point: &'a [f64],
        margin: f64,
        failure: &'a Failure,
    ) -> Self {
        Self {
            space,
            point,
            kernel: space.kernel(),
            margin,
            expects_hits: false,
            allowed: None,
            failure,
        }
    }

    /// What estimates from `point` must allow for. It is infinite if they would be no quicker.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(crate) fn margin<S: Simd>(simd: S, store: &Store, point: &[f64]) -> f64 {
        match store.blocks.scalar_type() {
            _ if store.space().normalizes_on_read() => store.space().margin_of_unit_vectors(),
            ScalarType::F64 => f64::INFINITY,
            _ => store.space().margin_of_f32(simd, point),
        }
    }

    /// A point whose estimate exceeds this has a sum beyond `limit`.
    #[inline(always)]
    pub(crate) fn limit_of_estimates(self, limit: f64) -> f32 {
        self.space.limit_of_estimates(limit, self.margin)
    }

    /// Those of `wanted`, the slots from `first_block` on, that the filter allows.
    #[inline(always)]
    pub(crate) fn allowed(self, store: &Store, first_block: usize, wanted: u64) -> u64 {
        match self.allowed {
            Some(allowed) => allowed.among(store, first_block, wanted),
            None => wanted,
        }
    }

    /// The kernel, if blocks are stored axis by axis.
    #[inline(always)]
    pub(super) fn axis_kernel(self) -> Option<Kernel> {
        Blocks::axis_kernel(self.kernel, self.point.len())
    }

    /// The sums to the points of one of `blocks` that `wanted` selects. The other lanes hold anything.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn measure<S: Simd>(
        self,
        simd: S,
        blocks: &Blocks,
        block: usize,
        wanted: Mask,
    ) -> Lanes<S, f64> {
        if let (Some(kernel), ScalarType::F64) = (self.axis_kernel(), blocks.scalar_type()) {
            let values = &blocks.values_from(block)[..LANES * self.point.len()];
            return with_fold!(kernel, K => {
                fold_columns::<K, S, f64, f64, 1>(simd, self.point, values)[0]
            });
        }
        let mut sums = [f64::INFINITY; RUN_SLOTS];
        self.write_run(blocks, block, wanted.into(), f64::INFINITY, &mut sums);
        Lanes::load(simd, &sums)
    }

    /// Writes the sums to the points at up to 64 `slots`. One beyond `limit` may come back as infinity.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(crate) fn measure_slots<S: Simd>(
        self,
        simd: S,
        store: &Store,
        slots: &[u32],
        limit: f64,
        sums: &mut [f64],
    ) {
        if self.axis_kernel().is_none() {
            slots.iter().for_each(|&slot| store.blocks.view().prefetch(slot as usize));
            return self.write_rows(&store.blocks, slots, limit, sums);
        }
        for (sum, &slot) in sums.iter_mut().zip(slots) {
            let (block, lane) = (slot as usize / LANES, slot as usize % LANES);
            *sum = self.measure(simd, &store.blocks, block, 1 << lane).to_array()[lane];
        }
    }

    /// The sums to the points that `wanted` selects, of the run from `first_block` on. The other
    /// lanes hold infinity, and so may those beyond `limit`. If they all are, it may give nothing.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(crate) fn measure_run<S: Simd>(
        self,
        simd: S,
        store: &Store,
        first_block: usize,
        mut wanted: u64,
        limit: f64,
    ) -> Option<[Lanes<S, f64>; RUN]> {
        let (blocks, point) = (&store.blocks, self.point);
        match (self.axis_kernel(), blocks.scalar_type()) {
            (Some(kernel), ScalarType::F64) => {
                let values = blocks.values_from(first_block);
                return Some(with_fold!(kernel, K => {
                    fold_run::<K, S, f64, f64>(simd, point, values, wanted)
                }));
            }
            (Some(kernel), ScalarType::F32) if !self.expects_hits && limit < f64::MAX => {
                let values = blocks.values_from(first_block);
                let estimates = with_fold!(kernel, K => {
                    fold_run::<K, S, f32, f32>(simd, point, values, wanted)
                });
                wanted &= at_most(simd, estimates, self.limit_of_estimates(limit));
                if wanted == 0 {
                    return None;
                }
            }
            (Some(Kernel::Squares), ScalarType::F32) if point.len() <= FEW_AXES => {
                let values = blocks.values_from(first_block);
                return Some(fold_run::<Squares, S, f64, f32>(simd, point, values, wanted));
            }
            _ => {}
        }
        let mut sums = [f64::INFINITY; RUN_SLOTS];
        self.write_run(blocks, first_block, wanted, limit, &mut sums);
        let mut lanes = [Lanes::splat(simd, 0.0); RUN];
        for (i, lanes) in lanes.iter_mut().enumerate() {
            *lanes = Lanes::load(simd, &sums[i * LANES..]);
        }
        Some(lanes)
    }

    #[inline(never)]
    fn write_run(
        self,
        blocks: &Blocks,
        first_block: usize,
        wanted: u64,
        limit: f64,
        sums: &mut [f64; RUN_SLOTS],
    ) {
        if let Some(kernel) = self.axis_kernel() {
            return write_run(kernel, self.point, (blocks, first_block), wanted, sums);
        }
        let first = (first_block * LANES) as u32;
        if wanted == u64::MAX {
            let slots: [_; RUN_SLOTS] = std::array::from_fn(|at| first + at as u32);
            return self.write_rows(blocks, &slots, limit, sums);
        }
        let (mut slots, mut found) = ([0; RUN_SLOTS], [0.0; RUN_SLOTS]);
        slots.iter_mut().zip(set_bits(wanted)).for_each(|(slot, at)| *slot = first + at as u32);
        self.write_rows(blocks, &slots[..wanted.count_ones() as usize], limit, &mut found);
        set_bits(wanted).zip(found).for_each(|(at, sum)| sums[at] = sum);
    }

    fn write_rows(self, blocks: &Blocks, slots: &[u32], limit: f64, sums: &mut [f64]) {
        let Self { space, point: query, failure, .. } = self;
        let limit_of_estimates = self.limit_of_estimates(limit);
        let rows = RowSums { space, query, points: blocks.view(), limit, limit_of_estimates };
        if failure.0.get().is_none() {
            let Err(error) = rows.write(slots, sums) else { return };
            drop(failure.0.set(error));
        }
        sums.fill(f64::INFINITY);
    }
}

/// A bit for each of `sums` that is at most `limit`.
#[inline(always)]
pub(super) fn at_most<S: Simd, F: Float>(simd: S, sums: [Lanes<S, F>; RUN], limit: F) -> u64 {
    let mut bits = 0;
    for (i, sums) in sums.into_iter().enumerate() {
        bits |= u64::from(sums.le(Lanes::splat(simd, limit))) << (i * LANES);
    }
    bits
}

//! One embedded query, and measuring from it to a block of points.

use std::cell::OnceCell;

use fearless_simd::Simd;
use knn_core::interrupt::poll_after;
use knn_core::simd::{LANES, Lanes, Mask, first_lanes, set_bits};
use knn_core::{Error, Float, Result};
use knn_metrics::kernel::{Fold, Kernel, fold_columns, fold_rows};
use knn_metrics::space::Space;
use knn_metrics::with_fold;

use crate::store::{Allowed, Blocks, RUN, Store};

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
pub struct Query<'a, F: Float> {
    pub space: &'a Space<F>,
    pub point: &'a [F],
    /// The space's kernel. Where a caller makes it a constant, the choice is compiled away.
    pub kernel: Option<Kernel>,
    pub(crate) allowed: Option<&'a Allowed<'a>>,
    pub(crate) failure: &'a Failure,
}

impl<'a, F: Float> Query<'a, F> {
    #[inline(always)]
    pub(crate) fn new(space: &'a Space<F>, point: &'a [F], failure: &'a Failure) -> Self {
        Self { space, point, kernel: space.kernel(), allowed: None, failure }
    }

    /// Those of `wanted`, the slots from `first_block` on, that the filter allows.
    #[inline(always)]
    pub(crate) fn allowed(self, store: &Store<F>, first_block: usize, wanted: u64) -> u64 {
        match self.allowed {
            Some(allowed) => allowed.among(store, first_block, wanted),
            None => wanted,
        }
    }

    /// The kernel, if blocks are stored axis by axis.
    #[inline(always)]
    pub(crate) fn axis_kernel(self) -> Option<Kernel> {
        Blocks::<F>::axis_kernel(self.kernel, self.point.len())
    }

    /// The sums to the points of `block` that `wanted` selects. The other lanes hold anything, and
    /// a sum beyond `limit` may come back as infinity.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn measure<S: Simd>(self, simd: S, block: &[F], wanted: Mask, limit: F) -> Lanes<S, F> {
        if let Some(kernel) = self.axis_kernel() {
            return with_fold!(kernel, K => fold_columns::<K, S, F, 1>(simd, self.point, block)[0]);
        }
        let mut sums = [F::ZERO; LANES];
        self.measure_rows(simd, block, wanted, limit, &mut sums);
        Lanes::load(simd, &sums)
    }

    /// The sum to the point at `slot`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(crate) fn measure_slot<S: Simd>(
        self,
        simd: S,
        store: &Store<F>,
        slot: usize,
        limit: F,
    ) -> F {
        let (block, lane) = (store.blocks.block(slot / LANES, self.point.len()), slot % LANES);
        match self.kernel {
            Some(kernel) if self.axis_kernel().is_none() => {
                let row = &block[lane * self.point.len()..][..self.point.len()];
                with_fold!(kernel, K => fold_rows::<K, S, F, 1>(simd, self.point, [row])[0])
            }
            _ => self.measure(simd, block, 1 << lane, limit).to_array()[lane],
        }
    }

    /// The sums to the points that `wanted` selects, of the run from `first_block` on. The other
    /// lanes hold infinity.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(crate) fn measure_run<S: Simd>(
        self,
        simd: S,
        store: &Store<F>,
        first_block: usize,
        wanted: u64,
        limit: F,
    ) -> [Lanes<S, F>; RUN] {
        let size = LANES * self.point.len();
        let blocks = store.blocks.from(first_block, size);
        if let (Some(kernel), u64::MAX) = (self.axis_kernel(), wanted) {
            let blocks = &blocks[..RUN * size];
            return with_fold!(kernel, K => fold_columns::<K, S, F, RUN>(simd, self.point, blocks));
        }
        let infinity = Lanes::splat(simd, F::INFINITY);
        let mut sums = [infinity; RUN];
        for (i, sums) in sums.iter_mut().enumerate() {
            let lanes = (wanted >> (i * LANES)) as Mask & first_lanes(LANES);
            if lanes != 0 {
                let measured = self.measure(simd, &blocks[i * size..][..size], lanes, limit);
                *sums = measured.selected_or(lanes, infinity);
            }
        }
        sums
    }

    #[inline(never)]
    fn measure_rows<S: Simd>(
        self,
        simd: S,
        block: &[F],
        wanted: Mask,
        limit: F,
        sums: &mut [F; LANES],
    ) {
        let Self { space, point, failure, .. } = self;
        if let Some(kernel) = self.kernel {
            return simd.vectorize(
                #[inline(always)]
                || with_fold!(kernel, K => fold_lanes::<K, S, F>(simd, point, block, wanted, sums)),
            );
        }
        // One query can take seconds under such a metric.
        if let Err(error) = poll_after(LANES * point.len()) {
            drop(failure.0.set(error));
        }
        for lane in set_bits(wanted).take_while(|_| failure.0.get().is_none()) {
            match space.opaque_sum(point, &block[lane * point.len()..][..point.len()], limit) {
                Ok(sum) => sums[lane] = sum,
                Err(error) => drop(failure.0.set(error)),
            }
        }
    }
}

#[cfg_attr(not(unoptimized), inline(always))]
fn fold_lanes<K: Fold, S: Simd, F: Float>(
    simd: S,
    query: &[F],
    block: &[F],
    wanted: Mask,
    sums: &mut [F; LANES],
) {
    let row = |lane: usize| &block[lane * query.len()..][..query.len()];
    let mut lanes = set_bits(wanted);
    for _ in 0..wanted.count_ones() / 4 {
        let four = [(); 4].map(|()| lanes.next().unwrap_or_default());
        let rows = [row(four[0]), row(four[1]), row(four[2]), row(four[3])];
        for (lane, sum) in four.into_iter().zip(fold_rows::<K, S, F, 4>(simd, query, rows)) {
            sums[lane] = sum;
        }
    }
    for lane in lanes {
        [sums[lane]] = fold_rows::<K, S, F, 1>(simd, query, [row(lane)]);
    }
}

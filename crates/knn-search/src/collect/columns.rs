//! Measuring narrow points, whose blocks are stored axis by axis.

use fearless_simd::Simd;
use knn_core::simd::{LANES, Lanes, Mask, first_lanes};
use knn_core::{Float, Scalar, vectorized, with_scalar};
use knn_metrics::kernel::{Fold, Kernel, fold_columns};
use knn_metrics::with_fold;

use crate::store::{Blocks, RUN, RUN_SLOTS};

/// The sums, in the type `F`, from `query` to the points that `wanted` selects of the run at the
/// start of `blocks`. The other lanes hold infinity.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn fold_run<K: Fold, S: Simd, F: Float, T: Scalar>(
    simd: S,
    query: &[f64],
    blocks: &[T],
    wanted: u64,
) -> [Lanes<S, F>; RUN] {
    let size = LANES * query.len();
    if wanted == u64::MAX {
        return fold_columns::<K, S, F, T, RUN>(simd, query, &blocks[..RUN * size]);
    }
    let infinity = Lanes::splat(simd, F::INFINITY);
    let mut sums = [infinity; RUN];
    for (i, sums) in sums.iter_mut().enumerate() {
        let lanes = (wanted >> (i * LANES)) as Mask & first_lanes(LANES);
        if lanes != 0 {
            let [measured] =
                fold_columns::<K, S, F, T, 1>(simd, query, &blocks[i * size..][..size]);
            *sums = measured.selected_or(lanes, infinity);
        }
    }
    sums
}

/// [`fold_run`] in `f64`. It is compiled once for every stored type, and not into each search.
pub(super) fn write_run(
    kernel: Kernel,
    query: &[f64],
    (blocks, first_block): (&Blocks, usize),
    wanted: u64,
    out: &mut [f64; RUN_SLOTS],
) {
    with_scalar!(blocks.scalar_type(), T => with_fold!(kernel, K => vectorized!(simd => {
        let sums = fold_run::<K, _, f64, T>(simd, query, blocks.values_from(first_block), wanted);
        for (i, sums) in sums.into_iter().enumerate() {
            sums.store(&mut out[i * LANES..]);
        }
    })))
}

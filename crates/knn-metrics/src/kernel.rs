//! The canonical arithmetic: how the differences between two points become one *sum*.
//!
//! Up to [`NARROW`] dimensions the differences are folded in axis order. Above it, axis `i` is
//! folded into lane `i mod 16` (the last, partial group into the last lanes) and then the lanes are
//! combined. Nothing is fused, so the bits depend on the two points alone.
//!
//! The sum that decides is in `f64`, whatever type the points have. One in `f32` is only an estimate.

use fearless_simd::Simd;

use crate::{Float, Scalar};
use knn_core::simd::{LANES, Lanes, first_lanes};

/// The most dimensions for which a vector holds one axis of 16 points, not 16 axes of one point.
///
/// From here on, fetching a single point out of a block would touch too many cache lines.
pub const NARROW: usize = 32;

/// One way to fold differences into a sum, which never falls as a difference grows.
pub trait Fold {
    fn step<S: Simd, F: Float>(simd: S, sum: Lanes<S, F>, gap: Lanes<S, F>) -> Lanes<S, F>;

    #[inline(always)]
    fn combine<S: Simd, F: Float>(sums: Lanes<S, F>) -> F {
        sums.reduce_sum()
    }
}

/// `Σ gap²`
pub struct Squares;
/// `Σ |gap|`
pub struct Absolutes;
/// `max |gap|`
pub struct Largest;
/// The number of gaps that are not 0.
pub struct Mismatches;

impl Fold for Squares {
    #[inline(always)]
    fn step<S: Simd, F: Float>(_: S, sum: Lanes<S, F>, gap: Lanes<S, F>) -> Lanes<S, F> {
        sum + gap * gap
    }
}

impl Fold for Absolutes {
    #[inline(always)]
    fn step<S: Simd, F: Float>(_: S, sum: Lanes<S, F>, gap: Lanes<S, F>) -> Lanes<S, F> {
        sum + gap.abs()
    }
}

impl Fold for Largest {
    #[inline(always)]
    fn step<S: Simd, F: Float>(_: S, sum: Lanes<S, F>, gap: Lanes<S, F>) -> Lanes<S, F> {
        sum.max(gap.abs())
    }

    #[inline(always)]
    fn combine<S: Simd, F: Float>(sums: Lanes<S, F>) -> F {
        sums.reduce_max()
    }
}

impl Fold for Mismatches {
    #[inline(always)]
    fn step<S: Simd, F: Float>(simd: S, sum: Lanes<S, F>, gap: Lanes<S, F>) -> Lanes<S, F> {
        sum.count_where_less(Lanes::splat(simd, F::ZERO), gap.abs())
    }
}

/// A [`Fold`], chosen at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    Squares,
    Absolutes,
    Largest,
    Mismatches,
}

/// Evaluates an expression with a type name bound to the [`Fold`] of a [`Kernel`].
#[doc(hidden)]
#[macro_export]
macro_rules! with_fold {
    ($kernel:expr, $fold:ident => $body:expr) => {
        $crate::with_fold!($kernel, $fold => $body; Squares Absolutes Largest Mismatches)
    };
    ($kernel:expr, $fold:ident => $body:expr; $($name:ident)*) => {
        match $kernel {
            $($crate::kernel::Kernel::$name => {
                type $fold = $crate::kernel::$name;
                $body
            })*
        }
    };
}

/// The sums from a narrow query to the points of `N` blocks that are stored axis by axis.
#[inline(always)]
pub fn fold_columns<K: Fold, S: Simd, F: Float, T: Scalar, const N: usize>(
    simd: S,
    query: &[f64],
    blocks: &[T],
) -> [Lanes<S, F>; N] {
    let all = blocks.as_chunks::<LANES>().0;
    let mut columns = [all; N];
    for (i, columns) in columns.iter_mut().enumerate() {
        *columns = &all[i * query.len()..][..query.len()];
    }
    let mut sums = [Lanes::splat(simd, F::ZERO); N];
    for axis in 0..query.len() {
        let value = Lanes::splat(simd, F::from_f64(query[axis]));
        for i in 0..N {
            sums[i] = K::step(simd, sums[i], value - Lanes::convert(simd, &columns[i][axis]));
        }
    }
    sums
}

/// The sums from a wide query to `N` rows, taken together so that their additions overlap.
/// `embed` is given the number of a row and some of its values.
#[inline(always)]
pub fn fold_rows<K: Fold, S: Simd, F: Float, T: Scalar, const N: usize>(
    simd: S,
    query: &[f64],
    rows: [&[T]; N],
    embed: impl Fn(usize, Lanes<S, F>) -> Lanes<S, F>,
) -> [F; N] {
    let (groups, tail) = query.as_chunks::<LANES>();
    let mut row_groups = [&[][..]; N];
    for (row_groups, row) in row_groups.iter_mut().zip(rows) {
        *row_groups = &row.as_chunks::<LANES>().0[..groups.len()];
    }
    let zero = Lanes::splat(simd, F::ZERO);
    let mut sums = [zero; N];
    for group in 0..groups.len() {
        let values = Lanes::<S, F>::convert(simd, &groups[group]);
        for i in 0..N {
            sums[i] = K::step(
                simd,
                sums[i],
                values - embed(i, Lanes::convert(simd, &row_groups[i][group])),
            );
        }
    }
    if !tail.is_empty() {
        let (last, counted) = (query.len() - LANES, first_lanes(LANES - tail.len()));
        let values = Lanes::<S, F>::convert(simd, &query[last..]);
        for i in 0..N {
            let gaps = values - embed(i, Lanes::convert(simd, &rows[i][last..]));
            sums[i] = K::step(simd, sums[i], zero.selected_or(counted, gaps));
        }
    }
    let mut totals = [F::ZERO; N];
    for i in 0..N {
        totals[i] = K::combine(sums[i]);
    }
    totals
}

/// The sum between two points of any dimension.
#[inline(always)]
pub(crate) fn fold_pair<K: Fold, S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    if a.len() > NARROW {
        return fold_rows::<K, S, f64, f64, 1>(simd, a, [b], |_, values| values)[0];
    }
    fold_narrow::<K, S>(simd, a.iter().zip(b).map(|(a, b)| a - b))
}

/// The sum between two narrow points, from their `gaps` in axis order.
#[inline(always)]
pub fn fold_narrow<K: Fold, S: Simd>(simd: S, gaps: impl Iterator<Item = f64>) -> f64 {
    let mut sum = Lanes::splat(simd, 0.0);
    for gap in gaps {
        sum = K::step(simd, sum, Lanes::splat(simd, gap));
    }
    sum.to_array()[0]
}

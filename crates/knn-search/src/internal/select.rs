//! Order statistics without data-dependent branches.

use fearless_simd::Simd;
use knn_metrics::Float;
use knn_metrics::internal::{Element, LANES, Lanes};

/// Up to this many values, comparing every pair is faster than narrowing them down first.
pub(crate) const FEW: usize = 48;

/// [`ranks`] reads this many values at a time.
pub(crate) const STEP: usize = 8;

/// For each lane, how many of `values` are less. Their number must be a multiple of [`STEP`].
#[inline(always)]
pub(crate) fn ranks<S: Simd, T: Element>(simd: S, lanes: Lanes<S, T>, values: &[T]) -> Lanes<S, T> {
    let mut counts = [Lanes::splat(simd, T::default()); 4];
    for step in values.as_chunks::<STEP>().0 {
        for (i, &value) in step.iter().enumerate() {
            counts[i % 4] = counts[i % 4].count_where_less(Lanes::splat(simd, value), lanes);
        }
    }
    (counts[0] + counts[1]) + (counts[2] + counts[3])
}

/// The value of `rank` among the first `len` of `padded`, which infinities follow to a whole block.
#[inline(always)]
pub(crate) fn select_few<S: Simd, T: Element>(simd: S, padded: &[T], len: usize, rank: usize) -> T {
    let rank = Lanes::splat(simd, T::from_count(rank as u32));
    let mut found = Lanes::splat(simd, T::LOWEST);
    for block in padded[..len.next_multiple_of(LANES)].as_chunks::<LANES>().0 {
        let lanes = Lanes::load(simd, block);
        let low_enough = ranks(simd, lanes, &padded[..len.next_multiple_of(STEP)]).le(rank);
        found = found.max(lanes).selected_or(low_enough, found);
    }
    found.reduce_max()
}

/// The value that sorting `values` would put at `rank`. `spare` is at least as long as they are.
#[inline(never)]
pub(crate) fn select<S: Simd, F: Float>(simd: S, values: &[F], rank: usize, spare: &mut [F]) -> F {
    simd.vectorize(
        #[inline(always)]
        || {
            spare[..values.len()].copy_from_slice(values);
            select_in_place(simd, &mut spare[..values.len()], rank)
        },
    )
}

#[inline(always)]
fn select_in_place<S: Simd, F: Float>(simd: S, mut values: &mut [F], mut rank: usize) -> F {
    // Every round but an unlucky one halves the values at least, so this many never happen unless
    // the sampling is defeated.
    let mut rounds_left = 48;
    while values.len() > FEW {
        if rounds_left == 0 {
            return *values.select_nth_unstable_by(rank, F::total_cmp).1;
        }
        rounds_left -= 1;
        let pivot = sample_pivot(simd, values, rank);
        let (less, equal) = count_less_and_equal(simd, values, pivot);
        if (less..less + equal).contains(&rank) {
            return pivot;
        }
        let kept = keep_side(simd, values, pivot, rank < less);
        rank -= if rank < less { 0 } else { less + equal };
        values = &mut values[..kept];
    }
    let mut padded = [F::INFINITY; FEW];
    padded[..values.len()].copy_from_slice(values);
    select_few(simd, &padded, values.len(), rank)
}

/// A value near `rank`, erring towards the middle so that the side which holds `rank` is short.
#[inline(always)]
fn sample_pivot<S: Simd, F: Float>(simd: S, values: &[F], rank: usize) -> F {
    let stride = values.len() / LANES;
    let mut sample = [F::ZERO; LANES];
    for (i, value) in sample.iter_mut().enumerate() {
        *value = values[i * stride + stride / 2];
    }
    let place = rank * LANES / values.len();
    let place = if place < LANES / 2 { place + 1 } else { place - 1 };
    select_few(simd, &sample, LANES, place)
}

/// How many of `values` are below `pivot`, and how many equal it.
#[inline(always)]
pub fn count_less_and_equal<S: Simd, F: Float>(simd: S, values: &[F], pivot: F) -> (usize, usize) {
    let (blocks, tail) = values.as_chunks::<LANES>();
    let pivots = Lanes::splat(simd, pivot);
    let (mut less, mut equal) = (0, 0);
    for block in blocks {
        let lanes = Lanes::load(simd, block);
        less += lanes.lt(pivots).count_ones() as usize;
        equal += lanes.eq(pivots).count_ones() as usize;
    }
    for &value in tail {
        less += usize::from(value < pivot);
        equal += usize::from(value == pivot);
    }
    (less, equal)
}

/// The place and value of the first of the largest `values`, which are not negative.
#[inline(always)]
pub fn largest<S: Simd, F: Float>(simd: S, values: &[F]) -> (usize, F) {
    let (blocks, tail) = values.as_chunks::<LANES>();
    let mut most = Lanes::splat(simd, F::ZERO);
    for block in blocks {
        most = most.max(Lanes::load(simd, block));
    }
    let most = tail.iter().fold(most.reduce_max(), |most, &x| if x > most { x } else { most });
    let mut start = 0;
    while start + LANES < values.len()
        && Lanes::load(simd, &values[start..]).eq(Lanes::splat(simd, most)) == 0
    {
        start += LANES;
    }
    (start + values[start..].iter().take_while(|&&value| value < most).count(), most)
}

/// Moves the values below `pivot`, or else those above it, to the front and counts them.
#[inline(always)]
fn keep_side<S: Simd, F: Float>(simd: S, values: &mut [F], pivot: F, below: bool) -> usize {
    let pivots = Lanes::splat(simd, pivot);
    let whole = values.len() - values.len() % LANES;
    let mut kept = 0;
    for start in (0..whole).step_by(LANES) {
        let lanes = Lanes::load(simd, &values[start..]);
        let mask = if below { lanes.lt(pivots) } else { pivots.lt(lanes) };
        lanes.store_selected(mask, &mut values[kept..]);
        kept += mask.count_ones() as usize;
    }
    for i in whole..values.len() {
        let value = values[i];
        values[kept] = value;
        kept += usize::from(if below { value < pivot } else { pivot < value });
    }
    kept
}

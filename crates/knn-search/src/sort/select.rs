//! Order statistics without data-dependent branches.

use fearless_simd::Simd;
use knn_core::Float;
use knn_core::simd::{LANES, Lanes};

/// Up to this many values, comparing every pair is faster than narrowing them down first.
pub(crate) const FEW: usize = 48;

/// [`ranks`] reads this many values at a time.
pub(crate) const STEP: usize = 8;

/// Keys that order values that are not negative, but for near ties. They are the bits of finite
/// `f32`s, because ranking floats takes a third fewer instructions than ranking integers.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn coarse_keys<S: Simd, F: Float>(values: Lanes<S, F>) -> Lanes<S, u32> {
    Lanes::from_vector(values.keys().into_vector() >> 1)
}

/// The largest value whose coarse key has the bits of `key`.
#[inline(always)]
pub(crate) fn largest_with_coarse_key<F: Float>(key: f32) -> F {
    F::largest_with_key(key.to_bits() << 1 | 1)
}

/// For each lane, how many of `values` are less. Their number must be a multiple of [`STEP`].
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn ranks<S: Simd, F: Float>(simd: S, lanes: Lanes<S, F>, values: &[F]) -> Lanes<S, F> {
    let mut counts = [Lanes::splat(simd, F::ZERO); 4];
    for step in values.as_chunks::<STEP>().0 {
        for (i, &value) in step.iter().enumerate() {
            counts[i % 4] = counts[i % 4].count_where_less(Lanes::splat(simd, value), lanes);
        }
    }
    (counts[0] + counts[1]) + (counts[2] + counts[3])
}

/// The value of `rank` among the first `len` of `padded`, which infinities follow to a whole block.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn select_few<S: Simd, F: Float>(simd: S, padded: &[F], len: usize, rank: usize) -> F {
    let rank = Lanes::splat(simd, F::from_f64(f64::from(rank as u32)));
    let mut found = Lanes::splat(simd, -F::INFINITY);
    for block in padded[..len.next_multiple_of(LANES)].as_chunks::<LANES>().0 {
        let lanes = Lanes::load(simd, block);
        let low_enough = ranks(simd, lanes, &padded[..len.next_multiple_of(STEP)]).le(rank);
        found = found.max(lanes).selected_or(low_enough, found);
    }
    found.reduce_max()
}

/// A value of some rank, and how many of the others are below it and equal to it.
pub(crate) struct Selected<F> {
    pub(crate) value: F,
    pub(crate) less: usize,
    pub(crate) equal: usize,
}

/// The value that sorting `values` would put at `rank`. `spare` is at least as long as they are.
#[inline(never)]
pub(crate) fn select<S: Simd, F: Float>(
    simd: S,
    values: &[F],
    rank: usize,
    spare: &mut [F],
) -> Selected<F> {
    simd.vectorize(
        #[inline(always)]
        || narrow_down(simd, values, rank, spare),
    )
}

#[cfg_attr(not(unoptimized), inline(always))]
fn narrow_down<S: Simd, F: Float>(
    simd: S,
    values: &[F],
    rank: usize,
    spare: &mut [F],
) -> Selected<F> {
    // Nearly every round halves the values, so more than this means that the sampling is defeated.
    const ROUNDS: usize = 48;
    let (mut len, mut below, mut round) = (values.len(), 0, 0);
    loop {
        let rest = if round == 0 { values } else { &spare[..len] };
        let value = if len <= FEW {
            let mut padded = [F::INFINITY; FEW];
            padded[..len].copy_from_slice(rest);
            select_few(simd, &padded, len, rank - below)
        } else if round < ROUNDS {
            sample_pivot(simd, rest, rank - below)
        } else {
            *spare[..len].select_nth_unstable_by(rank - below, F::total_cmp).1
        };
        let rest = if round == 0 { values } else { &spare[..len] };
        let (less, equal) = count_less_and_equal(simd, rest, value);
        let keep_lower = rank < below + less;
        if !keep_lower && rank < below + less + equal {
            return Selected { value, less: below + less, equal };
        }
        below += if keep_lower { 0 } else { less + equal };
        len = match round {
            0 => keep_side(simd, Some(values), &mut spare[..len], value, keep_lower),
            _ => keep_side(simd, None, &mut spare[..len], value, keep_lower),
        };
        round += 1;
    }
}

/// A value near `rank`, erring towards the middle so that the side which holds `rank` is short.
#[cfg_attr(not(unoptimized), inline(always))]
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
#[cfg_attr(not(unoptimized), inline(always))]
pub fn count_less_and_equal<S: Simd, F: Float>(simd: S, values: &[F], pivot: F) -> (usize, usize) {
    let (blocks, tail) = values.as_chunks::<LANES>();
    let pivots = Lanes::splat(simd, pivot);
    // Both counts in one word, which keeps the compiler from moving each through a vector.
    let mut counts = 0;
    for block in blocks {
        let lanes = Lanes::load(simd, block);
        counts += u64::from(lanes.lt(pivots).count_ones()) << 32;
        counts += u64::from(lanes.eq(pivots).count_ones());
    }
    let (mut less, mut equal) = ((counts >> 32) as usize, counts as u32 as usize);
    for &value in tail {
        less += usize::from(value < pivot);
        equal += usize::from(value == pivot);
    }
    (less, equal)
}

/// The place and value of the first of the largest `values`, which are not negative.
#[cfg_attr(not(unoptimized), inline(always))]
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

/// Packs the values below `pivot`, or else those above it, at the start of `out`, and counts them.
/// They come from `source`, or else from `out` itself.
#[cfg_attr(not(unoptimized), inline(always))]
fn keep_side<S: Simd, F: Float>(
    simd: S,
    source: Option<&[F]>,
    out: &mut [F],
    pivot: F,
    below: bool,
) -> usize {
    let pivots = Lanes::splat(simd, pivot);
    let whole = out.len() / LANES;
    let mut kept = 0;
    for block in 0..whole {
        let lanes = Lanes::load(simd, &source.unwrap_or(out)[block * LANES..]);
        let mask = if below { lanes.lt(pivots) } else { pivots.lt(lanes) };
        lanes.store_selected(mask, &mut out[kept..]);
        kept += mask.count_ones() as usize;
    }
    for i in whole * LANES..out.len() {
        let value = source.unwrap_or(out)[i];
        out[kept] = value;
        kept += usize::from(if below { value < pivot } else { pivot < value });
    }
    kept
}

#[cfg(test)]
mod tests {
    use knn_core::vectorized;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn selecting_agrees_with_sorting() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        for len in (1..70).chain([500, 4099]) {
            for distinct in [1, 3, 1_000_000] {
                let mut values: Vec<f32> =
                    (0..len).map(|_| random.random_range(0..distinct) as f32 - 2.0).collect();
                let mut sorted = values.clone();
                sorted.sort_by(f32::total_cmp);
                if len % 3 == 0 {
                    values = sorted.iter().rev().copied().collect();
                }
                let spare = &mut vec![0.0; len];
                for rank in [0, len / 2, len - 1, random.random_range(0..len)] {
                    let Selected { value, less, equal } =
                        vectorized!(simd => select(simd, &values, rank, spare));
                    assert_eq!(value, sorted[rank], "rank {rank} of {len}");
                    assert_eq!(less, sorted.partition_point(|&other| other < value));
                    assert_eq!(less + equal, sorted.partition_point(|&other| other <= value));
                }
            }
        }
    }
}

//! Sixteen values side by side, whatever their type and the processor's vector width.

use std::ops::{Add, Mul, Sub};

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};

/// How many points a block holds, and how many children a node has.
pub const LANES: usize = 16;

/// One bit for each lane, lane 0 lowest.
pub type Mask = u32;

/// The mask of the first `count` lanes, or of all if there are fewer.
#[inline(always)]
pub fn first_lanes(count: usize) -> Mask {
    (1 << count.min(LANES)) - 1
}

/// The places of the bits that are set, in ascending order.
#[inline(always)]
pub fn set_bits(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// A type that fills lanes.
pub trait Element: SimdElement + Pod + Send + Sync {
    /// 64 bytes of it.
    type Vector<S: Simd>: SimdBase<S, Element = Self> + SimdSplit<S>;
}

impl Element for u32 {
    type Vector<S: Simd> = u32x16<S>;
}

/// Sixteen values. Those of 8 bytes take both parts. Those of 4 bytes take the first, and the
/// compiler drops all work on the second, which nothing reads.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd, T: Element>(pub(crate) [T::Vector<S>; 2]);

macro_rules! lanewise {
    ($visibility:vis $name:ident) => {
        #[inline(always)]
        $visibility fn $name(self, other: Self) -> Self {
            Self([self.0[0].$name(other.0[0]), self.0[1].$name(other.0[1])])
        }
    };
}

macro_rules! comparison {
    ($name:ident, $compare:ident) => {
        #[inline(always)]
        pub fn $name(self, other: Self) -> Mask {
            let low = self.0[0].$compare(other.0[0]).to_bitmask();
            let high = self.0[1].$compare(other.0[1]).to_bitmask();
            (if Self::SPLIT { low | high << Self::PART } else { low }) as Mask
        }
    };
}

macro_rules! reduction {
    ($name:ident, $combine:ident) => {
        #[inline(always)]
        pub fn $name(self) -> T {
            (if Self::SPLIT { self.0[0].$combine(self.0[1]) } else { self.0[0] }).$name()
        }
    };
}

impl<S: Simd, T: Element> Lanes<S, T> {
    const PART: usize = 64 / size_of::<T>();
    const SPLIT: bool = Self::PART < LANES;

    #[inline(always)]
    pub fn splat(simd: S, value: T) -> Self {
        Self([T::Vector::splat(simd, value); 2])
    }

    /// The first 16 of `values`.
    #[inline(always)]
    pub fn load(simd: S, values: &[T]) -> Self {
        let values = &values[..LANES];
        Self([
            T::Vector::from_slice(simd, &values[..Self::PART]),
            T::Vector::from_slice(simd, &values[LANES - Self::PART..]),
        ])
    }

    /// Overwrites the first 16 of `out`.
    #[inline(always)]
    pub fn store(self, out: &mut [T]) {
        let out = &mut out[..LANES];
        self.0[0].store_slice(&mut out[..Self::PART]);
        if Self::SPLIT {
            self.0[1].store_slice(&mut out[Self::PART..]);
        }
    }

    #[inline(always)]
    pub fn to_array(self) -> [T; LANES] {
        let mut values = [T::default(); LANES];
        self.store(&mut values);
        values
    }

    /// `change` of each lane. The compiler makes vector operations of plain arithmetic.
    #[inline(always)]
    pub fn map<U: Element>(self, change: impl Fn(T) -> U) -> Lanes<S, U> {
        self.zip(
            self,
            #[inline(always)]
            |value, _| change(value),
        )
    }

    /// Like [`Lanes::map`], with a lane of `other` beside each.
    #[inline(always)]
    pub fn zip<U: Element>(self, other: Self, join: impl Fn(T, T) -> U) -> Lanes<S, U> {
        let (ours, theirs, mut joined) = (self.to_array(), other.to_array(), [U::default(); LANES]);
        for lane in 0..LANES {
            joined[lane] = join(ours[lane], theirs[lane]);
        }
        Lanes::load(self.0[0].token(), &joined)
    }

    /// Packs the selected lanes at the start of `out`, and may overwrite the rest of its first 16.
    #[inline(always)]
    pub fn store_selected(self, mask: Mask, out: &mut [T]) {
        let out = &mut out[..LANES];
        #[allow(clippy::needless_range_loop, reason = "indexed loops unroll into registers")]
        for part in 0..LANES / Self::PART {
            let first = part * Self::PART;
            // With AVX2, joining two packed registers costs more than storing each where it belongs.
            if S::u8s::LEN == 32 {
                let (low, high) = self.0[part].split();
                pack(low, mask, first, out);
                pack(high, mask, first + Self::PART / 2, out);
            } else {
                pack(self.0[part], mask, first, out);
            }
        }
    }

    /// These lanes where `mask` selects them, and those of `other` elsewhere.
    #[inline(always)]
    pub fn selected_or(self, mask: Mask, other: Self) -> Self {
        let [low, high] = Self::part_masks(self.0[0].token(), mask);
        Self([low.select(self.0[0], other.0[0]), high.select(self.0[1], other.0[1])])
    }

    #[inline(always)]
    fn part_masks(simd: S, mask: Mask) -> [<T::Vector<S> as SimdBase<S>>::Mask; 2] {
        let bits = u64::from(mask);
        [SimdMask::from_bitmask(simd, bits), SimdMask::from_bitmask(simd, bits >> Self::PART)]
    }

    /// These lanes, plus 1 wherever `a < b`.
    #[inline(always)]
    pub fn count_where_less(self, a: Self, b: Self) -> Self {
        let one = T::from(true);
        Self([
            a.0[0].simd_lt(b.0[0]).select(self.0[0] + one, self.0[0]),
            a.0[1].simd_lt(b.0[1]).select(self.0[1] + one, self.0[1]),
        ])
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs()])
    }

    lanewise!(pub min);
    lanewise!(pub max);
    comparison!(lt, simd_lt);
    comparison!(le, simd_le);
    comparison!(eq, simd_eq);
    reduction!(reduce_min, min);
    reduction!(reduce_max, max);
    // The library adds a vector of fixed width in the same order on every processor.
    reduction!(reduce_sum, add);
}

impl<S: Simd> Lanes<S, u32> {
    #[inline(always)]
    pub fn from_vector(vector: u32x16<S>) -> Self {
        Self([vector; 2])
    }

    #[inline(always)]
    pub fn into_vector(self) -> u32x16<S> {
        self.0[0]
    }

    /// The same bits as floats.
    #[inline(always)]
    pub fn bits_as_f32(self) -> Lanes<S, f32> {
        Lanes([self.0[0].bitcast(); 2])
    }

    /// Whole numbers, from floats that hold them.
    #[inline(always)]
    pub fn from_counts(counts: Lanes<S, f32>) -> Self {
        Self::from_vector(counts.0[0].to_int::<i32x16<S>>().bitcast())
    }

    /// `first`, `first + 1`, and so on.
    #[inline(always)]
    pub fn counting_from(simd: S, first: u32) -> Self {
        Self::load(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
            + Self::splat(simd, first)
    }
}

impl<S: Simd, T: Element> Add for Lanes<S, T> {
    type Output = Self;
    lanewise!(add);
}

impl<S: Simd, T: Element> Sub for Lanes<S, T> {
    type Output = Self;
    lanewise!(sub);
}

impl<S: Simd, T: Element> Mul for Lanes<S, T> {
    type Output = Self;
    lanewise!(mul);
}

/// [`Lanes::store_selected`] for a `vector` of the lanes from `first` on.
#[inline(always)]
fn pack<S: Simd, V: SimdBase<S>>(vector: V, mask: Mask, first: usize, out: &mut [V::Element]) {
    let taken = (mask & first_lanes(first)).count_ones() as usize;
    let selected = SimdMask::from_bitmask(vector.token(), u64::from(mask >> first));
    vector.compress(selected).store_slice(&mut out[taken..][..V::LEN]);
}

/// Calls `visit` with the values of two points, 16 axes at a time. Lanes left over are 0 in both.
#[inline(always)]
pub fn for_each_group<S: Simd, F: Element>(
    simd: S,
    [a, b]: [&[F]; 2],
    mut visit: impl FnMut(Lanes<S, F>, Lanes<S, F>),
) {
    let ((groups, tail), others) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>().0);
    for (a, b) in groups.iter().zip(others) {
        visit(Lanes::load(simd, a), Lanes::load(simd, b));
    }
    if !tail.is_empty() {
        visit(last_group(simd, a, tail.len()), last_group(simd, b, tail.len()));
    }
}

/// The last `len` of `values`, among zeros.
#[inline(always)]
fn last_group<S: Simd, F: Element>(simd: S, values: &[F], len: usize) -> Lanes<S, F> {
    if let Some(last) = values.last_chunk::<LANES>() {
        return Lanes::splat(simd, F::default())
            .selected_or(first_lanes(LANES - len), Lanes::load(simd, last));
    }
    let mut padded = [F::default(); LANES];
    for (lane, padded) in padded.iter_mut().enumerate() {
        *padded = values.get(lane).copied().unwrap_or(F::default());
    }
    Lanes::load(simd, &padded)
}

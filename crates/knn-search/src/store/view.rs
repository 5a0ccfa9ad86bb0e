//! Reading points of any stored type, wherever they lie.

use knn_core::convert::{convert, convert_one};
use knn_core::interrupt::Interrupt;
use knn_core::memory::{Buffer, TryVec, zeroed_vec};
use knn_core::simd::prefetch;
use knn_core::{AnyPoints, Float, Points, Result, Scalar, ScalarType, vectorized, with_scalar};
use knn_metrics::space::{Norm, Normalizer};
use rayon::prelude::*;

use crate::threads::{TASK_VALUES, interruptible};

/// Some points, borrowed from a store, a build or a file.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) scalar: ScalarType,
    pub(crate) dimension: usize,
    /// How many points lie side by side on each axis.
    pub(crate) width: usize,
    /// One for each point, if points are scaled to length 1 as they are read.
    pub(crate) norms: &'a [Norm],
    pub(crate) is_centred: bool,
}

impl<'a> View<'a> {
    /// Points that are read as they are.
    pub(crate) fn plain(
        bytes: &'a [u8],
        scalar: ScalarType,
        dimension: usize,
        width: usize,
    ) -> Self {
        Self { bytes, scalar, dimension, width, norms: &[], is_centred: false }
    }

    /// The type that the coordinates are stored in.
    pub fn scalar_type(self) -> ScalarType {
        self.scalar
    }

    /// The stored values of one point, where they lie one after another and have the type `T`.
    #[inline(always)]
    pub(crate) fn stored<T: Scalar>(self, slot: usize) -> &'a [T] {
        &bytemuck::cast_slice(self.bytes)[slot * self.dimension..][..self.dimension]
    }

    /// That of the point at `slot`, whose first stored value is `first`.
    #[inline(always)]
    pub(crate) fn normalizer(self, slot: usize, first: impl Scalar) -> Normalizer {
        Normalizer::new(self.norms[slot], self.is_centred, first.as_f64())
    }

    /// Copies out the stored values of the point at `slot`.
    pub fn read_stored<U: Scalar>(self, slot: usize, out: &mut [U]) {
        let Self { bytes, width, dimension, .. } = self;
        with_scalar!(self.scalar, T => if width == 1 {
            convert(self.stored::<T>(slot), out);
        } else {
            let values = &bytemuck::cast_slice::<_, T>(bytes)[slot / width * width * dimension..];
            let axes = values[slot % width..].iter().step_by(width);
            out.iter_mut().zip(axes).for_each(|(out, &value)| *out = convert_one(value));
        })
    }

    /// The same for the points at `slots`, where each point's values lie together.
    pub(crate) fn read_all_stored<U: Scalar>(self, slots: &[u32], mut out: &mut [U]) {
        with_scalar!(self.scalar, T => for run in slots.chunk_by(|a, b| a + 1 == *b) {
            let (first, len) = (run[0] as usize * self.dimension, run.len() * self.dimension);
            let values = &bytemuck::cast_slice::<_, T>(self.bytes)[first..][..len];
            convert(values, out.split_off_mut(..len).unwrap_or_default());
        })
    }

    /// Copies out the embedded point at `slot`.
    pub fn read<F: Float>(self, slot: usize, out: &mut [F]) {
        self.read_stored(slot, out);
        if !self.norms.is_empty() {
            let normalizer = self.normalizer(slot, out[0]);
            vectorized!(_ => for value in out {
                *value = F::from_f64(normalizer.apply(value.to_f64()));
            });
        }
    }

    /// The embedded point at `slot`. It is copied into `buffer` unless it is stored as it is.
    #[inline(always)]
    pub fn point<'b, F: Float>(self, slot: usize, buffer: &'b mut [F]) -> &'b [F]
    where
        'a: 'b,
    {
        if self.scalar == F::TYPE && self.width == 1 && self.norms.is_empty() {
            return self.stored(slot);
        }
        self.read(slot, buffer);
        buffer
    }

    /// A copy of the embedded point at `slot`.
    pub fn to_vec(self, slot: usize) -> Vec<f64> {
        let mut point = vec![0.0; self.dimension];
        self.read(slot, &mut point);
        point
    }

    /// Copies out one embedded coordinate of the points at `slots`, which lie one after another.
    pub(crate) fn read_axis<F: Float>(self, axis: usize, slots: &[u32], out: &mut [F]) {
        with_scalar!(self.scalar, T => for (out, &slot) in out.iter_mut().zip(slots) {
            let row = self.stored::<T>(slot as usize);
            *out = match self.norms {
                [] => convert_one(row[axis]),
                _ => F::from_f64(self.normalizer(slot as usize, row[0]).apply(row[axis].as_f64())),
            };
        })
    }

    /// Writes the box around the points at `slots`.
    #[inline(always)]
    pub(crate) fn extent<F: Float>(
        self,
        slots: impl Iterator<Item = usize>,
        low: &mut [F],
        high: &mut [F],
    ) {
        let mut buffer = Buffer::new(self.dimension);
        low.fill(F::INFINITY);
        high.fill(-F::INFINITY);
        for slot in slots {
            let point = self.point(slot, &mut buffer);
            for ((low, high), &value) in low.iter_mut().zip(&mut *high).zip(point) {
                *low = if value < *low { value } else { *low };
                *high = if value > *high { value } else { *high };
            }
        }
    }

    /// Writes the mean of the points at `slots`. Each is scaled first, so that nothing overflows.
    #[inline(always)]
    pub fn mean(self, slots: impl ExactSizeIterator<Item = usize>, mean: &mut [f64]) {
        let (share, mut buffer) = ((slots.len() as f64).recip(), Buffer::new(self.dimension));
        mean.fill(0.0);
        for slot in slots {
            let point = self.point::<f64>(slot, &mut buffer);
            mean.iter_mut().zip(point).for_each(|(sum, &value)| *sum += value * share);
        }
    }

    /// A copy of the stored values of the points at `slots`, in the type `U`.
    pub(crate) fn select<U: Scalar>(self, slots: &[u32]) -> Result<Points<'static, U>> {
        let mut values = zeroed_vec(slots.len(), self.dimension)?;
        let pairs = values.par_chunks_exact_mut(self.dimension).zip(slots);
        let pairs = pairs.with_min_len((TASK_VALUES / 4).div_ceil(self.dimension));
        let interrupt = Interrupt::current();
        let copy = |(point, &slot): (&mut [U], &u32)| {
            interrupt.check().map(|()| self.read_stored(slot as usize, point))
        };
        interruptible(slots.len() * self.dimension, || pairs.try_for_each(copy))?;
        Points::from_vec(values, self.dimension)
    }

    /// [`View::select`], in their own type.
    pub(crate) fn select_any(self, slots: &[u32]) -> Result<AnyPoints<'static>> {
        with_scalar!(self.scalar, T => self.select::<T>(slots).map(AnyPoints::from))
    }

    /// The norms of the points at `slots`, if there are any.
    pub(crate) fn select_norms(self, slots: &[u32]) -> Result<Vec<Norm>> {
        slots.iter().map_while(|&slot| self.norms.get(slot as usize).copied()).try_vec()
    }

    /// Starts to fetch the point at `slot`, if its values lie one after another.
    #[inline(always)]
    pub(crate) fn prefetch(self, slot: usize) {
        if self.width == 1 {
            let bytes = self.dimension * self.scalar.size();
            // Past a kilobyte, the processor sees the stream for itself.
            prefetch(&self.bytes[slot * bytes..][..bytes.min(1024)]);
        }
    }
}

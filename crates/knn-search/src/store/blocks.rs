//! Points in blocks of 16, laid out for their kernel.

use knn_core::convert::{convert, convert_one};
use knn_core::memory::{Aligned, Array};
use knn_core::simd::{LANES, prefetch};
use knn_core::{Error, Result, Scalar, ScalarType, with_scalar};
use knn_metrics::kernel::{Kernel, NARROW};
use knn_metrics::space::{Norm, Space};
use rayon::prelude::*;

use super::view::View;
use crate::threads::TASK_VALUES;

/// The blocks that are measured between looks at the limit.
pub(crate) const RUN: usize = 4;

/// The slots in such a run. Leaves are fastest at this size.
pub const RUN_SLOTS: usize = RUN * LANES;

/// Stored points. A point's number here is its *slot*; block `b` holds slots `16 b..16 (b + 1)`.
///
/// A block of narrow points is stored axis by axis, so that one instruction serves all 16. Wide
/// points, and those that a metric takes a pair at a time, are stored one after another.
pub struct Blocks {
    bytes: Array<u8>,
    scalar: ScalarType,
    dimension: usize,
    width: usize,
    /// The bytes that one point takes.
    point_bytes: usize,
    norms: Array<Norm>,
    is_centred: bool,
}

/// [`Blocks`] that are being filled.
pub struct BlocksMut {
    bytes: Aligned<u8>,
    scalar: ScalarType,
    dimension: usize,
    width: usize,
}

/// One block that is being filled.
pub struct BlockMut<'a> {
    bytes: &'a mut [u8],
    scalar: ScalarType,
    width: usize,
}

impl BlockMut<'_> {
    /// `T` is the block's own type.
    #[inline(always)]
    pub fn set_point<T: Scalar>(&mut self, lane: usize, point: &[T]) {
        let values: &mut [T] = bytemuck::cast_slice_mut(self.bytes);
        if self.width == LANES {
            let columns = values.as_chunks_mut::<LANES>().0;
            columns.iter_mut().zip(point).for_each(|(column, &x)| column[lane % LANES] = x);
        } else {
            values[lane * point.len()..][..point.len()].copy_from_slice(point);
        }
    }

    /// Copies in the points of `source` at `positions`, from the first lane on.
    #[inline]
    pub(crate) fn fill(&mut self, source: View, positions: impl Iterator<Item = usize>) {
        with_scalar!(self.scalar, T => for (lane, position) in positions.enumerate() {
            self.set_point(lane, source.stored::<T>(position));
        })
    }

    /// Sets one axis of a block stored that way, from up to 16 of `values`.
    #[inline(always)]
    pub(crate) fn set_axis<F: Scalar>(&mut self, axis: usize, values: &[F]) {
        with_scalar!(self.scalar, T => {
            let stored: &mut [T] = bytemuck::cast_slice_mut(self.bytes);
            let column = &mut stored.as_chunks_mut::<LANES>().0[axis];
            match values.first_chunk::<LANES>() {
                Some(values) => *column = values.map(convert_one),
                None => convert(values, &mut column[..values.len()]),
            }
        })
    }
}

impl BlocksMut {
    /// Room for `slots` points, all zero.
    pub fn zeroed(space: &Space, scalar: ScalarType, slots: usize) -> Result<Self> {
        let dimension = space.dimension();
        let bytes = Aligned::zeroed(slots.next_multiple_of(LANES), dimension * scalar.size())?;
        Ok(Self { bytes, scalar, dimension, width: Blocks::width(space) })
    }

    /// Every block, to be filled in parallel.
    pub fn par_iter_mut(&mut self) -> impl IndexedParallelIterator<Item = BlockMut<'_>> {
        let Self { scalar, dimension, width, .. } = *self;
        let blocks = self.bytes.par_chunks_exact_mut(LANES * dimension * scalar.size());
        blocks.map(move |bytes| BlockMut { bytes, scalar, width })
    }

    /// How many blocks are worth a task that only copies them.
    pub(crate) fn task_blocks(&self) -> usize {
        TASK_VALUES.div_ceil(LANES * self.dimension)
    }

    /// Copies the points of `source` from `first` on to the same slots. Both lie one after another.
    pub(crate) fn copy_rest(&mut self, source: View, first: usize) {
        let rest = first * self.dimension * self.scalar.size()..source.bytes.len();
        self.bytes[rest.clone()].copy_from_slice(&source.bytes[rest]);
    }

    pub fn finish(self) -> Blocks {
        Blocks::new(Array::new(self.bytes), self.scalar, self.dimension, self.width)
    }
}

impl Blocks {
    pub(crate) fn new(
        bytes: Array<u8>,
        scalar: ScalarType,
        dimension: usize,
        width: usize,
    ) -> Self {
        let (point_bytes, norms) = (dimension * scalar.size(), Array::new(Vec::new()));
        Self { bytes, scalar, dimension, width, point_bytes, norms, is_centred: false }
    }

    /// The blocks of `slots` points in `space`, from their [`Blocks::bytes`].
    pub fn from_bytes(
        space: &Space,
        scalar: ScalarType,
        slots: usize,
        bytes: Array<u8>,
    ) -> Result<Self> {
        let expected =
            slots.next_multiple_of(LANES).saturating_mul(space.dimension() * scalar.size());
        Error::check_length("bytes of coordinates", expected, bytes.len())?;
        Ok(Self::new(bytes, scalar, space.dimension(), Self::width(space)))
    }

    /// The same points, to be scaled to length 1 as they are read if there are `norms`.
    pub(crate) fn with_norms(self, space: &Space, norms: Array<Norm>) -> Self {
        Self { norms, is_centred: space.centres_rows(), ..self }
    }

    /// The kernel, if such points are stored axis by axis.
    #[inline(always)]
    pub(crate) fn axis_kernel(kernel: Option<Kernel>, dimension: usize) -> Option<Kernel> {
        kernel.filter(|_| dimension <= NARROW)
    }

    /// How many points lie side by side on each axis: 16 or 1.
    pub(crate) fn width(space: &Space) -> usize {
        Self::axis_kernel(space.kernel(), space.dimension()).map_or(1, |_| LANES)
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let Self { ref bytes, scalar, dimension, width, ref norms, is_centred, .. } = *self;
        View { bytes, scalar, dimension, width, norms, is_centred }
    }

    #[inline(always)]
    pub(crate) fn scalar_type(&self) -> ScalarType {
        self.scalar
    }

    #[inline(always)]
    pub(crate) fn point_bytes(&self) -> usize {
        self.point_bytes
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn memory_bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.norms)
    }

    /// Starts to fetch the run of blocks from `slot` on, if it is too short to be seen as a stream.
    #[inline(always)]
    pub(crate) fn prefetch_run(&self, slot: usize, dimension: usize) {
        // With a constant size, the loop is unrolled.
        let fetch = std::convert::identity(
            #[inline(always)]
            |size: usize| {
                let run = self.bytes_from(slot / LANES).get(..RUN_SLOTS * dimension * size);
                if let Some(run) = run {
                    run.iter().step_by(64).for_each(|line| prefetch(std::slice::from_ref(line)));
                }
            },
        );
        match self.scalar {
            ScalarType::F64 if dimension <= 3 => fetch(size_of::<f64>()),
            ScalarType::F32 if dimension <= 3 => fetch(size_of::<f32>()),
            _ => {}
        }
    }

    /// The bytes from one block on.
    #[inline(always)]
    pub(crate) fn bytes_from(&self, block: usize) -> &[u8] {
        &self.bytes[block * LANES * self.point_bytes..]
    }

    /// The values from one block on, where their type is `T`.
    #[inline(always)]
    pub(crate) fn values_from<T: Scalar>(&self, block: usize) -> &[T] {
        bytemuck::cast_slice(self.bytes_from(block))
    }
}

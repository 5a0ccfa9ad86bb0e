//! Points of one type.

use std::borrow::Cow;
use std::ops::Range;
use std::slice::ChunksExact;

use crate::convert::convert;
use crate::interrupt::poll_after;
use crate::memory::{reserved_vec, zeroed_vec};
use crate::{Error, Result, Scalar};

/// A table of points: one point a row, stored row after row.
///
/// Functions take [`IntoPoints`](crate::IntoPoints), so rows of arrays, vectors and tuples need no conversion. A flat
/// slice needs its width.
///
/// ```
/// use knn_core::{IntoPoints, Points};
///
/// let flat = Points::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3)?;
/// assert_eq!([(1.0, 2.0, 3.0), (4.0, 5.0, 6.0)].into_points()?, flat);
/// # Ok::<(), knn_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Points<'a, F: Scalar> {
    values: Cow<'a, [F]>,
    dimension: usize,
}

impl<'a, F: Scalar> Points<'a, F> {
    /// Borrows `values` as rows of `dimension` coordinates.
    pub fn new(values: &'a [F], dimension: usize) -> Result<Self> {
        Self::checked(Cow::Borrowed(values), dimension)
    }

    /// Takes `values` as rows of `dimension` coordinates.
    pub fn from_vec(values: Vec<F>, dimension: usize) -> Result<Self> {
        Self::checked(Cow::Owned(values), dimension)
    }

    fn checked(values: Cow<'a, [F]>, dimension: usize) -> Result<Self> {
        if dimension == 0 {
            return Err(Error::NoColumns);
        }
        if !values.len().is_multiple_of(dimension) {
            return Err(Error::IncompleteRow { values: values.len(), columns: dimension });
        }
        Ok(Self { values, dimension })
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.values.len() / self.dimension
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of coordinates in each point.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// One point, or `None` past the end.
    pub fn get(&self, row: usize) -> Option<&[F]> {
        self.values.get(row.checked_mul(self.dimension)?..)?.get(..self.dimension)
    }

    /// A copy of the points at `rows`, in that order.
    pub fn select(&self, rows: &[usize]) -> Result<Points<'static, F>> {
        let mut values = reserved_vec(rows.len().saturating_mul(self.dimension))?;
        for rows in rows.chunks(1024) {
            for &row in rows {
                let missing = || Error::parameter("a row", row, "one of the points");
                values.extend_from_slice(self.get(row).ok_or_else(missing)?);
            }
            poll_after(rows.len() * self.dimension)?;
        }
        Points::from_vec(values, self.dimension)
    }

    /// The same points, borrowed.
    pub fn view(&self) -> Points<'_, F> {
        Points { values: Cow::Borrowed(&self.values), dimension: self.dimension }
    }

    /// Each point in turn.
    pub fn rows(&self) -> ChunksExact<'_, F> {
        self.values.chunks_exact(self.dimension)
    }

    /// Every coordinate, row after row.
    pub fn values(&self) -> &[F] {
        &self.values
    }

    pub(crate) fn slice(&self, rows: Range<usize>) -> Points<'_, F> {
        let values = &self.values[rows.start * self.dimension..rows.end * self.dimension];
        Points { values: values.into(), dimension: self.dimension }
    }

    /// The points in the type `T`. They are copied unless they have it already.
    pub(crate) fn converted<T: Scalar>(self) -> Result<Points<'a, T>> {
        if T::TYPE == F::TYPE {
            return Ok(self.cast());
        }
        let mut values = zeroed_vec(self.len(), self.dimension)?;
        convert(&self.values, &mut values);
        Points::from_vec(values, self.dimension)
    }

    /// Renames the type of the points, where `T` is known to be `F`.
    #[inline]
    pub(crate) fn cast<T: Scalar>(self) -> Points<'a, T> {
        let values = match self.values {
            Cow::Borrowed(values) => Cow::Borrowed(bytemuck::cast_slice(values)),
            Cow::Owned(values) => Cow::Owned(bytemuck::cast_vec(values)),
        };
        Points { values, dimension: self.dimension }
    }
}

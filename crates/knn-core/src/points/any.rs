//! Points of any stored type.

use std::ops::Range;

use half::f16;

use crate::{Points, Result, Scalar, ScalarType};

/// Points of any [`Scalar`] type, for an `f64` index or model to keep as they are.
///
/// They serve as queries too. The answers are those of the same values in `f64`.
///
/// ```
/// use knn_core::{AnyPoints, ScalarType};
///
/// let pixels = AnyPoints::new(&[0_u8, 255, 17, 40], 2)?;
/// assert_eq!((pixels.len(), pixels.scalar_type()), (2, ScalarType::U8));
/// # Ok::<(), knn_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each holds the type of that name")]
pub enum AnyPoints<'a> {
    F64(Points<'a, f64>),
    F32(Points<'a, f32>),
    F16(Points<'a, f16>),
    I8(Points<'a, i8>),
    U8(Points<'a, u8>),
}

/// Evaluates an expression with a name bound to the [`Points`] in an [`AnyPoints`].
#[doc(hidden)]
#[macro_export]
macro_rules! with_points {
    ($any:expr, $points:ident => $body:expr) => {
        match $any {
            $crate::AnyPoints::F64($points) => $body,
            $crate::AnyPoints::F32($points) => $body,
            $crate::AnyPoints::F16($points) => $body,
            $crate::AnyPoints::I8($points) => $body,
            $crate::AnyPoints::U8($points) => $body,
        }
    };
}

impl<'a, T: Scalar> From<Points<'a, T>> for AnyPoints<'a> {
    #[inline]
    fn from(points: Points<'a, T>) -> Self {
        match T::TYPE {
            ScalarType::F64 => Self::F64(points.cast()),
            ScalarType::F32 => Self::F32(points.cast()),
            ScalarType::F16 => Self::F16(points.cast()),
            ScalarType::I8 => Self::I8(points.cast()),
            ScalarType::U8 => Self::U8(points.cast()),
        }
    }
}

impl<'a> AnyPoints<'a> {
    /// Borrows `values` as rows of `dimension` coordinates.
    pub fn new<T: Scalar>(values: &'a [T], dimension: usize) -> Result<Self> {
        Points::new(values, dimension).map(Self::from)
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        with_points!(self, points => points.len())
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        with_points!(self, points => points.is_empty())
    }

    /// The number of coordinates in each point.
    pub fn dimension(&self) -> usize {
        with_points!(self, points => points.dimension())
    }

    /// The type of the coordinates.
    pub fn scalar_type(&self) -> ScalarType {
        fn of<T: Scalar>(_: &Points<T>) -> ScalarType {
            T::TYPE
        }
        with_points!(self, points => of(points))
    }

    /// The same points, borrowed.
    pub fn view(&self) -> AnyPoints<'_> {
        with_points!(self, points => points.view().into())
    }

    /// A copy of the points at `rows`, in that order.
    pub fn select(&self, rows: &[usize]) -> Result<AnyPoints<'static>> {
        with_points!(self, points => points.select(rows).map(AnyPoints::from))
    }

    /// Some consecutive `rows`, borrowed.
    #[doc(hidden)]
    pub fn slice(&self, rows: Range<usize>) -> AnyPoints<'_> {
        with_points!(self, points => points.slice(rows).into())
    }

    /// Every coordinate, row after row.
    #[doc(hidden)]
    pub fn bytes(&self) -> &[u8] {
        with_points!(self, points => bytemuck::cast_slice(points.values()))
    }

    /// The points in the type `T`. They are copied unless they have it already.
    #[doc(hidden)]
    pub fn converted<T: Scalar>(self) -> Result<Points<'a, T>> {
        with_points!(self, points => points.converted())
    }
}

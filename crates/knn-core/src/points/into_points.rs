//! The trait by which functions take points in any form.

use crate::{AnyPoints, Float, Points, Result};

/// Anything that says by its type which values make a point.
pub trait IntoPoints<'a, F: Float>: Sized {
    /// Views the rows as [`Points`], copying only those that are not contiguous.
    fn into_points(self) -> Result<Points<'a, F>>;

    /// The rows in the type that they came in.
    #[doc(hidden)]
    fn into_any_points(self) -> Result<AnyPoints<'a>> {
        self.into_points().map(AnyPoints::from)
    }
}

impl<'a, F: Float> IntoPoints<'a, F> for Points<'a, F> {
    fn into_points(self) -> Result<Self> {
        Ok(self)
    }
}

impl<'a, F: Float> IntoPoints<'a, F> for &'a Points<'_, F> {
    fn into_points(self) -> Result<Points<'a, F>> {
        Ok(self.view())
    }
}

impl<'a> IntoPoints<'a, f64> for AnyPoints<'a> {
    fn into_points(self) -> Result<Points<'a, f64>> {
        self.converted()
    }

    fn into_any_points(self) -> Result<Self> {
        Ok(self)
    }
}

impl<'a> IntoPoints<'a, f64> for &'a AnyPoints<'_> {
    fn into_points(self) -> Result<Points<'a, f64>> {
        self.view().converted()
    }

    fn into_any_points(self) -> Result<AnyPoints<'a>> {
        Ok(self.view())
    }
}

//! Which neighbours a model consults: the k nearest, or all within a radius.

use std::fmt::Debug;

use knn_core::{Error, Float, Result};
use knn_index::Request;

/// Which neighbours a model consults: [`Nearest`] or [`Radius`].
pub trait Extent: Copy + Debug + Send + Sync {
    /// What a prediction of a `T` is: the `T` itself, or an `Option` where there may be no neighbour.
    type Answer<T>;

    #[doc(hidden)]
    const IS_RADIUS: bool;

    #[doc(hidden)]
    fn answer<T>(found: Option<T>) -> Self::Answer<T>;

    #[doc(hidden)]
    fn size(self) -> Size;

    /// The number of neighbours, if that is what it is.
    fn k(self) -> Option<usize> {
        if let Size::K(k) = self.size() { Some(k) } else { None }
    }

    /// The radius, if that is what it is.
    fn radius(self) -> Option<f64> {
        if let Size::Radius(radius) = self.size() { Some(radius) } else { None }
    }

    /// From the number in a file.
    #[doc(hidden)]
    fn of(number: f64) -> Self;
}

/// The k nearest, so that every query has a prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nearest(pub(crate) usize);

/// All within a radius, so that a query with none there is predicted as `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Radius(pub(crate) f64);

/// Either, at run time. Other crates cannot name it, and so cannot implement [`Extent`].
#[derive(Clone, Copy)]
pub enum Size {
    K(usize),
    Radius(f64),
}

impl Size {
    /// The request of a model of the type `F`, as its index takes it.
    pub(crate) fn request<F: Float>(self) -> Request<'static, f64> {
        match self {
            Self::K(k) => Request::nearest(k),
            Self::Radius(radius) => Request::within(F::from_f64(radius)).in_f64(),
        }
    }

    pub(crate) fn check(self, rows: usize) -> Result<()> {
        match self {
            Self::K(k) => Error::check_k(k, rows),
            Self::Radius(radius) => Error::check_radius(radius),
        }
    }
}

impl Extent for Nearest {
    type Answer<T> = T;
    const IS_RADIUS: bool = false;

    fn answer<T>(found: Option<T>) -> T {
        found.expect("k is at least 1, and the weights are never all 0")
    }

    fn size(self) -> Size {
        Size::K(self.0)
    }

    fn of(k: f64) -> Self {
        Self(k as usize)
    }
}

impl Extent for Radius {
    type Answer<T> = Option<T>;
    const IS_RADIUS: bool = true;

    fn answer<T>(found: Option<T>) -> Option<T> {
        found
    }

    fn size(self) -> Size {
        Size::Radius(self.0)
    }

    fn of(radius: f64) -> Self {
        Self(radius)
    }
}

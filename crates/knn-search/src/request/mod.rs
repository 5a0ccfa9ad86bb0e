//! Which points a search is to find.

pub(crate) mod narrowed;
pub(crate) mod plan;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use knn_core::{Error, Float, Result, ScalarType};

/// Which points to find for each query: the k nearest or those within a radius, of all the points
/// or of some.
///
/// ```
/// use knn_search::Request;
///
/// let in_stock = [true, false, true, true];
/// let nearest_in_stock = Request::<f64>::nearest(2).mask(&in_stock);
/// let a_few_nearby = Request::within(1.5).at_most(10);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Request<'a, F> {
    pub(crate) k: Option<usize>,
    pub(crate) radii: Option<Radii<'a>>,
    pub(crate) filter: Option<Filter<'a>>,
    pub(crate) left_out: Option<&'a [u32]>,
    float: PhantomData<F>,
}

/// A radius in `f32` takes in every distance that would be reported as within it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Radii<'a> {
    Shared(f64),
    Each(&'a [f64]),
    EachF32(&'a [f32]),
}

#[derive(Clone, Copy)]
pub(crate) enum Filter<'a> {
    Mask(&'a [bool]),
    Predicate(&'a (dyn Fn(u32) -> bool + Sync)),
}

impl<'a, F: Float> Request<'a, F> {
    const ALL: Self =
        Self { k: None, radii: None, filter: None, left_out: None, float: PhantomData };

    /// The `k` nearest points, where `k` is from 1 to the number of points.
    pub fn nearest(k: usize) -> Self {
        Self { k: Some(k), ..Self::ALL }
    }

    /// Every point whose distance is at most `radius`, which may be infinite.
    pub fn within(radius: F) -> Self {
        Self { radii: Some(Radii::Shared(radius.largest_rounding_to())), ..Self::ALL }
    }

    /// Like [`within`](Self::within), with a radius for each query.
    pub fn within_each(radii: &'a [F]) -> Self {
        let radii = match F::TYPE {
            ScalarType::F64 => Radii::Each(bytemuck::cast_slice(radii)),
            _ => Radii::EachF32(bytemuck::cast_slice(radii)),
        };
        Self { radii: Some(radii), ..Self::ALL }
    }

    /// Only the nearest `cap` of them, where `cap` is at least 1.
    pub fn at_most(self, cap: usize) -> Self {
        Self { k: Some(self.k.map_or(cap, |k| k.min(cap))), ..self }
    }

    /// Only the rows that are true in `mask`, which has a value for each point. The search passes
    /// over the others, so it finds k whenever that many are allowed, and otherwise all that are.
    ///
    /// It replaces any earlier mask or filter.
    pub fn mask(self, mask: &'a [bool]) -> Self {
        Self { filter: Some(Filter::Mask(mask)), ..self }
    }

    /// Like [`mask`](Self::mask), for the rows of which `allows` is true. It is called in any
    /// order, from any thread, and may be called again for the same row.
    pub fn filter(self, allows: &'a (impl Fn(u32) -> bool + Sync)) -> Self {
        Self { filter: Some(Filter::Predicate(allows)), ..self }
    }

    /// Leaves one row out of each query's answer, as when the query is that stored point.
    pub fn leaving_out(self, rows: &'a [u32]) -> Self {
        Self { left_out: Some(rows), ..self }
    }

    /// The request for some of the `queries` of a batch.
    #[doc(hidden)]
    pub fn for_queries(self, queries: Range<usize>) -> Self {
        let radii = match self.radii {
            Some(Radii::Each(radii)) => Some(Radii::Each(&radii[queries.clone()])),
            Some(Radii::EachF32(radii)) => Some(Radii::EachF32(&radii[queries.clone()])),
            shared => shared,
        };
        Self { radii, left_out: self.left_out.map(|rows| &rows[queries]), ..self }
    }

    /// The same request, as an engine takes it.
    #[doc(hidden)]
    #[inline]
    pub fn in_f64(self) -> Request<'a, f64> {
        let Self { k, radii, filter, left_out, .. } = self;
        Request { k, radii, filter, left_out, float: PhantomData }
    }

    pub(crate) fn with_radii(self, radii: Radii<'a>) -> Self {
        Self { radii: Some(radii), ..self }
    }

    /// The number of neighbours that every query has, unless that can vary.
    #[inline]
    pub(crate) fn even_length(&self) -> Option<usize> {
        self.k.filter(|_| self.radii.is_none() && self.filter.is_none())
    }

    #[inline]
    pub(crate) fn radius(&self, query: usize) -> f64 {
        match self.radii {
            Some(Radii::Shared(radius)) => radius,
            Some(Radii::Each(radii)) => radii[query],
            Some(Radii::EachF32(radii)) => radii[query].largest_rounding_to(),
            None => f64::INFINITY,
        }
    }

    #[inline]
    pub(crate) fn left_out(&self, query: usize) -> Option<u32> {
        self.left_out.map(|rows| rows[query])
    }

    /// An error unless it suits so many queries and points.
    pub(crate) fn check(&self, queries: usize, points: usize) -> Result<()> {
        match (self.k, self.radii) {
            (Some(k), None) if self.left_out.is_some() && k >= points => {
                return Err(Error::InvalidKAmongOthers { k, others: points - 1 });
            }
            (Some(k), None) => Error::check_k(k, points)?,
            (Some(0), _) => return Err(Error::parameter("the cap", 0, "at least 1")),
            _ => {}
        }
        let radii = match self.radii {
            None => 0,
            Some(Radii::Shared(_)) => 1,
            Some(Radii::Each(radii)) => check_one_each(queries, radii.len())?,
            Some(Radii::EachF32(radii)) => check_one_each(queries, radii.len())?,
        };
        (0..radii).try_for_each(|query| Error::check_radius(self.radius(query)))?;
        if let Some(Filter::Mask(mask)) = self.filter {
            Error::check_length("values in the mask, one for each point", points, mask.len())?;
        }
        if let Some(rows) = self.left_out {
            Error::check_length("rows to leave out, one for each query", queries, rows.len())?;
            if let Some(row) = rows.iter().find(|&&row| row as usize >= points) {
                return Err(Error::parameter("a row to leave out", row, "one of the points"));
            }
        }
        Ok(())
    }
}

fn check_one_each(queries: usize, radii: usize) -> Result<usize> {
    Error::check_length("radii, one for each query", queries, radii).map(|()| radii)
}

impl Filter<'_> {
    /// `row` may be beyond the `points`, in a file that was not verified.
    #[inline]
    pub(crate) fn allows(self, row: u32, points: usize) -> bool {
        match self {
            Self::Mask(mask) => mask.get(row as usize) == Some(&true),
            Self::Predicate(allows) => (row as usize) < points && allows(row),
        }
    }
}

impl fmt::Debug for Filter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Mask(_)) { "Mask" } else { "Predicate" })
    }
}

//! Searching an index whose points were scaled, dropped or shuffled, in the user's units and rows.

use std::borrow::Cow;

use knn_core::memory::TryVec;
use knn_core::{AnyPoints, Result, ScalarType, with_points};
use knn_index::{Index, Request, Search};

use crate::Scaler;

/// An index, and how its points came from the user's rows.
#[derive(Clone, Copy)]
pub struct TrainingSet<'a> {
    /// The points, after scaling.
    pub index: &'a Index<f64>,
    /// The scaling, which queries need too.
    pub scaler: Option<&'a Scaler>,
    /// The user's row for each row of the index, unless they are the same.
    pub rows: Option<&'a [u32]>,
}

/// The queries of a batch.
pub enum Queries<'a> {
    /// Points in the user's units.
    Given(AnyPoints<'a>),
    /// Each stored point, in the user's order. It is left out of its own neighbours.
    Stored,
}

impl<'a> TrainingSet<'a> {
    /// The number of `queries`.
    pub fn count(self, queries: &Queries) -> usize {
        match queries {
            Queries::Given(points) => points.len(),
            Queries::Stored => self.index.len(),
        }
    }

    /// Calls `search` with the queries and the request to put to the index.
    pub fn search<R>(
        self,
        queries: Queries,
        request: Request<f64>,
        search: impl FnOnce(AnyPoints, Request<f64>) -> Result<R>,
    ) -> Result<R> {
        match queries {
            Queries::Given(points) => search(self.scaled(points)?, request),
            Queries::Stored => {
                let rows = self.in_user_order()?;
                search(self.index.points_at(&rows)?, request.leaving_out(&rows))
            }
        }
    }

    pub(crate) fn scaled<'q>(self, points: AnyPoints<'q>) -> Result<AnyPoints<'q>> {
        match self.scaler {
            None => Ok(points),
            // An `f32` model rounds its scaled points. A query that equals one must round alike.
            Some(scaler) if self.index.scalar_type() == ScalarType::F32 => {
                with_points!(&points, points => scaler.scale::<_, f32>(points).map(AnyPoints::from))
            }
            Some(scaler) => {
                with_points!(&points, points => scaler.scale::<_, f64>(points).map(AnyPoints::from))
            }
        }
    }

    /// The stored points, in the user's order.
    pub fn points(self) -> Result<AnyPoints<'a>> {
        self.index.points_at(&self.in_user_order()?)
    }

    /// The user's row for a `row` of the index.
    #[inline]
    pub fn user_row(self, row: u32) -> u32 {
        self.rows.map_or(row, |rows| rows[row as usize])
    }

    /// Turns some of the user's `rows` into the index's. One that it lacks gets `u32::MAX`.
    pub fn to_index_rows(self, rows: &mut [u32]) -> Result<()> {
        if self.rows.is_some() {
            let ordered = self.in_user_order()?;
            for row in rows {
                let place = ordered.binary_search_by_key(row, |&own| self.user_row(own));
                *row = place.map_or(u32::MAX, |place| ordered[place]);
            }
        }
        Ok(())
    }

    /// A `mask` of the user's rows, as one of the index's.
    pub fn to_index_mask(self, mask: &[bool]) -> Result<Cow<'_, [bool]>> {
        let Some(rows) = self.rows else { return Ok(mask.into()) };
        Ok(rows.iter().map(|&row| mask.get(row as usize) == Some(&true)).try_vec()?.into())
    }

    fn in_user_order(self) -> Result<Vec<u32>> {
        let mut rows = (0..self.index.len() as u32).try_vec()?;
        if self.rows.is_some() {
            rows.sort_unstable_by_key(|&row| self.user_row(row));
        }
        Ok(rows)
    }
}

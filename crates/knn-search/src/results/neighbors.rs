//! What a search returns.

use std::any::Any;
use std::fmt;
use std::ops::{Index, Range};

use bytemuck::Zeroable;
use knn_core::convert::round_distance;
use knn_core::memory::{TryVec, extend};
use knn_core::{Float, Result};

/// A stored point, and how far it is from the query.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
pub struct Neighbor<F> {
    /// The point's row in the data that the index was built from, counting from 0.
    pub row: u32,
    /// Its distance from the query.
    pub distance: F,
}

impl Neighbor<f64> {
    /// Sorts by distance, then row. Distances are never negative, so their bits are in order.
    #[inline(always)]
    pub(crate) fn sort_key(&self) -> u128 {
        u128::from(self.distance.to_bits()) << 32 | u128::from(self.row)
    }
}

/// An engine's answer as the type `F` reports it. Unless that is `f64`, it is written to `rounded`.
#[inline(always)]
#[allow(clippy::ptr_arg, reason = "only a sized type can be downcast")]
pub(crate) fn report<'a, F: Float>(
    found: &'a Vec<Neighbor<f64>>,
    rounded: &'a mut Vec<Neighbor<F>>,
) -> Result<&'a [Neighbor<F>]> {
    if let Some(same) = (found as &dyn Any).downcast_ref::<Vec<Neighbor<F>>>() {
        return Ok(same);
    }
    found.last().into_iter().try_for_each(|last| round_distance::<F>(last.distance).map(drop))?;
    rounded.clear();
    extend(
        rounded,
        found.iter().map(|near| Neighbor { row: near.row, distance: F::from_f64(near.distance) }),
    )?;
    Ok(rounded)
}

/// The neighbours of each query in a batch, nearest first. Index it by query number.
#[derive(Clone)]
pub struct Neighbors<F> {
    pub(crate) pieces: Vec<Vec<Neighbor<F>>>,
    pub(crate) lengths: Lengths,
}

#[derive(Clone)]
pub(crate) enum Lengths {
    /// So many for each query, one query after another in one piece.
    Even(usize),
    Uneven(Vec<Location>),
}

/// Where one query's neighbours lie.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Location {
    pub(crate) piece: u32,
    pub(crate) len: u32,
    pub(crate) start: usize,
}

impl<F> Neighbors<F> {
    /// From a list for each query.
    pub(crate) fn from_lists(pieces: Vec<Vec<Neighbor<F>>>) -> Result<Self> {
        let locate =
            |(piece, list): (u32, &Vec<_>)| Location { piece, len: list.len() as u32, start: 0 };
        Ok(Self { lengths: Lengths::Uneven((0..).zip(&pieces).map(locate).try_vec()?), pieces })
    }

    /// The number of queries.
    pub fn len(&self) -> usize {
        match &self.lengths {
            Lengths::Even(k) => self.pieces[0].len() / k,
            Lengths::Uneven(locations) => locations.len(),
        }
    }

    /// Whether there were no queries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One query's neighbours, or `None` past the last query.
    pub fn get(&self, query: usize) -> Option<&[Neighbor<F>]> {
        (query < self.len()).then(|| &self[query])
    }

    /// Each query's neighbours in turn.
    pub fn iter(&self) -> NeighborsIter<'_, F> {
        NeighborsIter { neighbors: self, queries: 0..self.len() }
    }
}

impl<F> Index<usize> for Neighbors<F> {
    type Output = [Neighbor<F>];

    #[inline]
    fn index(&self, query: usize) -> &Self::Output {
        match &self.lengths {
            &Lengths::Even(k) => &self.pieces[0][query * k..][..k],
            Lengths::Uneven(locations) => {
                let Location { piece, len, start } = locations[query];
                &self.pieces[piece as usize][start..][..len as usize]
            }
        }
    }
}

impl<F: PartialEq> PartialEq for Neighbors<F> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other)
    }
}

impl<F: fmt::Debug> fmt::Debug for Neighbors<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

/// The iterator of [`Neighbors::iter`].
#[derive(Clone, Debug)]
pub struct NeighborsIter<'a, F> {
    neighbors: &'a Neighbors<F>,
    queries: Range<usize>,
}

impl<'a, F> Iterator for NeighborsIter<'a, F> {
    type Item = &'a [Neighbor<F>];

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.queries.next().map(|query| &self.neighbors[query])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.queries.size_hint()
    }
}

impl<F> ExactSizeIterator for NeighborsIter<'_, F> {}

impl<'a, F> IntoIterator for &'a Neighbors<F> {
    type Item = &'a [Neighbor<F>];
    type IntoIter = NeighborsIter<'a, F>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

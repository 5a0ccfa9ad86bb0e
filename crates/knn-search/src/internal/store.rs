//! An index's own copy of the points, with the row that each came from.

use knn_metrics::internal::Space;
use knn_metrics::{Error, Float, Points, Result};
use rayon::prelude::*;

use super::blocks::in_row_order;
use super::{Array, Blocks, Embedded, TASK_VALUES, zeroed_vec};
use crate::Neighbor;

pub struct Store<F: Float> {
    pub(super) space: Space<F>,
    pub(crate) blocks: Blocks<F>,
    /// The user's row for each slot.
    pub(crate) rows: Array<u32>,
    /// The rows that have no slot, ascending.
    pub(super) outside: Array<u32>,
    /// The user's points in row order, if the metric transforms them.
    pub(super) originals: Option<Array<F>>,
    /// If not, the arrays are a file's and may hold anything.
    pub(crate) verified: bool,
}

impl<F: Float> Store<F> {
    /// `positions` says which of `points` each slot of `blocks` holds.
    pub(crate) fn new(
        points: &Embedded<F>,
        blocks: Blocks<F>,
        mut positions: Vec<u32>,
    ) -> Result<Self> {
        let outside = Array::new(points.outside.clone());
        if !outside.is_empty() {
            let all = 0..(points.len() + outside.len()) as u32;
            let inside: Vec<u32> = all.filter(|row| outside.binary_search(row).is_err()).collect();
            positions.iter_mut().for_each(|position| *position = inside[*position as usize]);
        }
        let (space, rows) = (points.space.clone(), Array::new(positions));
        let originals = points.originals.map(copy).transpose()?;
        Ok(Self { space, blocks, rows, outside, originals, verified: true })
    }

    #[inline(always)]
    pub fn space(&self) -> &Space<F> {
        &self.space
    }

    /// The number of slots.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// The number of the user's rows.
    #[inline(always)]
    pub(crate) fn total_rows(&self) -> usize {
        self.rows.len() + self.outside.len()
    }

    pub(crate) fn outside_rows(&self) -> &[u32] {
        &self.outside
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        let originals = self.originals.as_deref().map_or(0, size_of_val);
        self.blocks.memory_bytes() + self.total_rows() * size_of::<u32>() + originals
    }

    /// The user's points in row order, borrowed if they are stored so.
    pub(crate) fn points(&self) -> Result<Points<'_, F>> {
        let (values, columns) = (self.blocks.values(), self.space.columns());
        match (&self.originals, Blocks::width(&self.space)) {
            (Some(originals), _) => Points::new(originals, columns),
            (_, 1) if self.rows.is_sorted() => {
                Points::new(&values[..self.len() * columns], columns)
            }
            (_, width) => {
                Points::from_vec(in_row_order(values, width, columns, &self.rows)?, columns)
            }
        }
    }

    /// The point at `slot`, which is at `sum` from a query.
    #[inline(always)]
    pub(crate) fn neighbor(&self, sum: F, slot: u32) -> Neighbor<F> {
        Neighbor { row: self.rows[slot as usize], distance: self.space.report(sum) }
    }

    /// Checks the width of the queries, and `k`.
    #[inline]
    pub(crate) fn check_request(&self, columns: usize, k: usize) -> Result<()> {
        Error::check_width(self.space.columns(), columns)?;
        Error::check_k(k, self.total_rows())
    }
}

fn copy<F: Float>(values: &[F]) -> Result<Array<F>> {
    let mut copy = zeroed_vec(values.len(), 1)?;
    let tasks = copy.par_chunks_mut(4 * TASK_VALUES).zip(values.par_chunks(4 * TASK_VALUES));
    tasks.for_each(|(copy, values)| copy.copy_from_slice(values));
    Ok(Array::new(copy))
}

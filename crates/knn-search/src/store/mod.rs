//! An index's own copy of the points, with the row that each came from.

mod allowed;
mod array;
pub(crate) mod blocks;
mod embedded;
pub(crate) mod rows;

use std::sync::OnceLock;

use knn_core::interrupt::Interrupt;
use knn_core::memory::{TryVec, zeroed_vec};
use knn_core::{Error, Float, Points, Result};
use knn_metrics::space::Space;
use rayon::prelude::*;

use crate::Neighbor;
use crate::threads::TASK_VALUES;
pub use allowed::Allowed;
pub use array::Array;
pub(crate) use blocks::RUN;
pub use blocks::{Blocks, BlocksMut, RUN_SLOTS};
use blocks::{in_row_order, slots_of};
pub use embedded::Embedded;
pub(crate) use embedded::embed_rows;
pub use rows::mean_of_rows;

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
    /// The slot of each row, on first need. It is boxed so that a search sees no cell in the store.
    pub(super) slots: Box<OnceLock<Vec<u32>>>,
}

impl<F: Float> Store<F> {
    /// `positions` says which of `points` each slot of `blocks` holds.
    pub(crate) fn new(
        points: &Embedded<F>,
        blocks: Blocks<F>,
        mut positions: Vec<u32>,
    ) -> Result<Self> {
        let outside = Array::new(points.outside.iter().copied().try_vec()?);
        if !outside.is_empty() {
            let all = 0..(points.len() + outside.len()) as u32;
            let inside = all.filter(|row| outside.binary_search(row).is_err()).try_vec()?;
            positions.iter_mut().for_each(|position| *position = inside[*position as usize]);
        }
        let (space, rows) = (points.space.clone(), Array::new(positions));
        let originals = points.originals.map(|all| copy(all, &points.interrupt)).transpose()?;
        Ok(Self { space, blocks, rows, outside, originals, verified: true, slots: Box::default() })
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
    pub fn total_rows(&self) -> usize {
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

    /// The row at `slot`. The slots run on through the rows that are outside the space.
    #[inline]
    pub fn row(&self, slot: usize) -> u32 {
        self.rows.get(slot).copied().unwrap_or_else(|| self.outside[slot - self.len()])
    }

    /// Copies out the user's point for such a slot, once [`Store::check_rows`] has passed.
    pub(crate) fn read_original(&self, slot: usize, out: &mut [F]) {
        match &self.originals {
            Some(all) => {
                out.copy_from_slice(&all[self.row(slot) as usize * out.len()..][..out.len()])
            }
            None => self.blocks.read_point(slot, out),
        }
    }

    /// The user's point at `row`.
    pub(crate) fn point(&self, row: usize) -> Option<Vec<F>> {
        let columns = self.space.columns();
        if let Some(originals) = &self.originals {
            return originals.chunks_exact(columns).nth(row).map(<[F]>::to_vec);
        }
        let mut point = vec![F::ZERO; columns];
        let slots = self.slots.get_or_init(|| slots_of(&self.rows).unwrap_or_default());
        let slot = match &slots[..] {
            // There was no room for them.
            [] => self.rows.iter().position(|&own| own as usize == row)?,
            _ => *slots.get(row)? as usize,
        };
        self.blocks.read_point(slot, &mut point);
        Some(point)
    }

    /// An error unless each row has one slot, which only a file can fail.
    pub fn check_rows(&self) -> Result<()> {
        check_rows(&[&self.rows, &self.outside], self.total_rows())
    }

    /// Whether a sound store could have `found` these, where it is known how many there must be.
    /// Anything else would trip up the caller.
    #[inline(always)]
    pub(crate) fn could_answer(&self, found: &[Neighbor<F>], len: Option<usize>) -> bool {
        let is_stored = |neighbor: &Neighbor<F>| (neighbor.row as usize) < self.total_rows();
        len.is_none_or(|len| found.len() == len) && (self.verified || found.iter().all(is_stored))
    }
}

fn copy<F: Float>(values: &[F], interrupt: &Interrupt) -> Result<Array<F>> {
    let mut copy = zeroed_vec(values.len(), 1)?;
    let tasks = copy.par_chunks_mut(4 * TASK_VALUES).zip(values.par_chunks(4 * TASK_VALUES));
    tasks
        .try_for_each(|(copy, values)| interrupt.check().map(|()| copy.copy_from_slice(values)))?;
    Ok(Array::new(copy))
}

/// An error unless the `len` numbers in `lists` are those below `len`, each once.
pub(super) fn check_rows(lists: &[&[u32]], len: usize) -> Result<()> {
    let mut seen: Vec<u64> = zeroed_vec(len.div_ceil(64), 1)?;
    for &row in lists.iter().copied().flatten().filter(|&&row| (row as usize) < len) {
        seen[row as usize / 64] |= 1 << (row % 64);
    }
    let distinct: usize = seen.iter().map(|word| word.count_ones() as usize).sum();
    Error::check_sound(distinct == len, "a row number is repeated or out of range")
}

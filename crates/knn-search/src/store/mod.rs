//! An index's own copy of the points, with the row that each came from.

mod allowed;
mod blocks;
mod embedded;
mod view;

use std::sync::OnceLock;

use knn_core::interrupt::Interrupt;
use knn_core::memory::{Aligned, Array, TryVec, extend, zeroed_vec};
use knn_core::{Error, Points, Result, Scalar, ScalarType};
use knn_metrics::space::Space;
use rayon::prelude::*;

use crate::Neighbor;
use crate::threads::TASK_VALUES;
pub use allowed::Allowed;
pub(crate) use blocks::RUN;
pub use blocks::{Blocks, BlocksMut, RUN_SLOTS};
pub use embedded::Embedded;
pub(crate) use embedded::embed_rows;
pub use view::View;

pub struct Store {
    pub(super) space: Space,
    pub(crate) blocks: Blocks,
    /// The user's row for each slot. Those that have no place in the space come last, ascending.
    pub(crate) rows: Array<u32>,
    /// The number of slots before those.
    pub(super) len: usize,
    /// The user's points in row order, if `blocks` holds an embedded copy of them.
    pub(super) originals: Option<Blocks>,
    /// If not, the arrays are a file's and may hold anything.
    pub(crate) verified: bool,
    /// The slot of each row, on first need. It is boxed so that a search sees no cell in the store.
    pub(super) slots: Box<OnceLock<Vec<u32>>>,
}

impl Store {
    /// `positions` says which of `points` each slot of `blocks` holds.
    pub(crate) fn new(
        points: &Embedded,
        mut blocks: BlocksMut,
        mut positions: Vec<u32>,
    ) -> Result<Self> {
        let (space, len, outside) = (points.space.clone(), points.len(), &points.outside);
        blocks.copy_rest(points.view(), len);
        let norms = Array::new(points.view().select_norms(&positions)?);
        if !outside.is_empty() {
            let inside = rows_inside(len + outside.len(), outside)?;
            positions.iter_mut().for_each(|position| *position = inside[*position as usize]);
            extend(&mut positions, outside.iter().copied())?;
        }
        let originals = points.originals.map(|all| copy(all, &points.interrupt)).transpose()?;
        let (blocks, rows) = (blocks.finish().with_norms(&space, norms), Array::new(positions));
        Ok(Self { space, blocks, rows, len, originals, verified: true, slots: Box::default() })
    }

    #[inline(always)]
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The number of slots that a search goes through.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The number of the user's rows.
    #[inline(always)]
    pub fn total_rows(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub(crate) fn outside_rows(&self) -> &[u32] {
        &self.rows[self.len..]
    }

    /// The type of the user's points.
    pub fn scalar_type(&self) -> ScalarType {
        self.user_points().scalar
    }

    /// The user's points: by row if there are `originals`, and otherwise by slot.
    pub(crate) fn user_points(&self) -> View<'_> {
        self.originals.as_ref().unwrap_or(&self.blocks).view()
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        let originals = self.originals.as_ref().map_or(0, Blocks::memory_bytes);
        self.blocks.memory_bytes() + size_of_val(&*self.rows) + originals
    }

    /// The user's points in row order, borrowed if they are stored so.
    pub(crate) fn points<T: Scalar>(&self) -> Result<Points<'_, T>> {
        let (points, len) = (self.user_points(), self.total_rows());
        let is_in_order = self.originals.is_some() || (points.width == 1 && self.rows.is_sorted());
        if is_in_order && points.scalar == T::TYPE {
            let values = bytemuck::cast_slice(points.bytes);
            return Points::new(&values[..len * points.dimension], points.dimension);
        }
        points.select(&if is_in_order { (0..len as u32).try_vec()? } else { slots_of(&self.rows)? })
    }

    /// The point at `slot`, which is at `sum` from a query.
    #[inline(always)]
    pub(crate) fn neighbor(&self, sum: f64, slot: u32) -> Neighbor<f64> {
        Neighbor { row: self.rows[slot as usize], distance: self.space.report(sum) }
    }

    /// The row at `slot`.
    #[inline]
    pub fn row(&self, slot: usize) -> u32 {
        self.rows[slot]
    }

    /// Copies out the user's point at `slot`, once [`Store::check_rows`] has passed.
    pub(crate) fn read_original(&self, slot: usize, out: &mut [f64]) {
        let place = if self.originals.is_some() { self.row(slot) as usize } else { slot };
        self.user_points().read_stored(place, out);
    }

    /// The user's point at `row`.
    pub(crate) fn point<T: Scalar>(&self, row: usize) -> Option<Vec<T>> {
        let place = if self.originals.is_some() { Some(row) } else { self.slot(row) };
        let place = place.filter(|_| row < self.total_rows())?;
        let mut point = vec![T::zeroed(); self.space.columns()];
        self.user_points().read_stored(place, &mut point);
        Some(point)
    }

    fn slot(&self, row: usize) -> Option<usize> {
        match &self.slots.get_or_init(|| slots_of(&self.rows).unwrap_or_default())[..] {
            // There was no room for them.
            [] => self.rows.iter().position(|&own| own as usize == row),
            slots => slots.get(row).map(|&slot| slot as usize),
        }
    }

    /// An error unless each row has one slot, which only a file can fail.
    pub fn check_rows(&self) -> Result<()> {
        check_rows(&self.rows)
    }

    /// Whether a sound store could have `found` these, where it is known how many there must be.
    /// Anything else would trip up the caller.
    #[inline(always)]
    pub(crate) fn could_answer(&self, found: &[Neighbor<f64>], len: Option<usize>) -> bool {
        let is_stored = |neighbor: &Neighbor<f64>| (neighbor.row as usize) < self.total_rows();
        len.is_none_or(|len| found.len() == len) && (self.verified || found.iter().all(is_stored))
    }
}

fn copy(points: View, interrupt: &Interrupt) -> Result<Blocks> {
    let (mut copy, task) = (Aligned::zeroed(points.bytes.len(), 1)?, 16 * TASK_VALUES);
    let tasks = copy.par_chunks_mut(task).zip(points.bytes.par_chunks(task));
    tasks.try_for_each(|(copy, bytes)| interrupt.check().map(|()| copy.copy_from_slice(bytes)))?;
    Ok(Blocks::new(Array::new(copy), points.scalar, points.dimension, 1))
}

/// The numbers below `rows` that are not among those `outside`.
pub(crate) fn rows_inside(rows: usize, outside: &[u32]) -> Result<Vec<u32>> {
    (0..rows as u32).filter(|row| outside.binary_search(row).is_err()).try_vec()
}

/// The slot of each row, from the row of each slot.
pub(super) fn slots_of(rows: &[u32]) -> Result<Vec<u32>> {
    let mut slots: Vec<u32> = zeroed_vec(rows.len(), 1)?;
    for (slot, &row) in (0..).zip(rows) {
        *slots.get_mut(row as usize).ok_or_else(|| Error::damaged("a row is out of range"))? = slot;
    }
    Ok(slots)
}

/// An error unless `rows` are the numbers below their count, each once.
pub(super) fn check_rows(rows: &[u32]) -> Result<()> {
    let mut seen: Vec<u64> = zeroed_vec(rows.len().div_ceil(64), 1)?;
    for &row in rows.iter().filter(|&&row| (row as usize) < rows.len()) {
        seen[row as usize / 64] |= 1 << (row % 64);
    }
    let distinct: usize = seen.iter().map(|word| word.count_ones() as usize).sum();
    Error::check_sound(distinct == rows.len(), "a row number is repeated or out of range")
}

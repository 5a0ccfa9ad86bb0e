//! A request's filter, as an engine applies it: to a run of slots at a time.

use knn_core::Result;
use knn_core::memory::zeroed_vec;
use knn_core::simd::{LANES, set_bits};
use rayon::prelude::*;

use super::RUN;
use super::Store;
use crate::request::Filter;
use crate::threads::TASK_VALUES;

pub struct Allowed<'a> {
    filter: Filter<'a>,
    /// A bit for each slot, if the filter was asked about them all in advance.
    by_block: Option<Vec<u16>>,
}

impl<'a> Allowed<'a> {
    /// For searches that will be offered about so many points in all.
    pub(crate) fn new(filter: Filter<'a>, store: &Store, offered: usize) -> Result<Self> {
        if offered <= store.len() {
            return Ok(Self { filter, by_block: None });
        }
        let bit = |&row| u16::from(filter.allows(row, store.total_rows()));
        let mut by_block = zeroed_vec(store.len().div_ceil(LANES) + RUN, 1)?;
        let blocks = store.rows[..store.len()].par_chunks(LANES).zip(&mut by_block);
        blocks.with_min_len(TASK_VALUES / LANES).for_each(|(rows, block)| {
            *block = rows.iter().rfold(0, |bits, row| bits << 1 | bit(row));
        });
        Ok(Self { filter, by_block: Some(by_block) })
    }

    /// How many slots are allowed, if the filter was asked about them all.
    pub(crate) fn count(&self) -> Option<usize> {
        Some(self.by_block.as_ref()?.iter().map(|block| block.count_ones() as usize).sum())
    }

    /// Which those are.
    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> {
        let blocks = self.by_block.iter().flatten().enumerate();
        blocks.flat_map(|(i, &block)| set_bits(u64::from(block)).map(move |at| i * LANES + at))
    }

    /// Those of `wanted` that are allowed. Its bits are the slots from `first_block` on.
    #[inline]
    pub(crate) fn among(&self, store: &Store, first_block: usize, wanted: u64) -> u64 {
        if let Some(blocks) = &self.by_block {
            let run = &blocks[first_block..][..RUN];
            return wanted & run.iter().rfold(0, |bits, &block| bits << LANES | u64::from(block));
        }
        let (rows, points) = (&store.rows[first_block * LANES..], store.total_rows());
        set_bits(wanted)
            .fold(0, |bits, at| bits | u64::from(self.filter.allows(rows[at], points)) << at)
    }
}

//! A run of points during a build, and what can be asked about it.

use std::ops::Range;

use fearless_simd::Simd;
use knn_core::memory::Buffer;
use knn_core::simd::{LANES, Lanes};
use knn_core::{Float, Result};
use knn_metrics::kernel::Fold;
use knn_metrics::space::Space;
use knn_metrics::with_fold;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::collect::rows::RowSums;
use crate::store::{Embedded, View};

/// The points of one subtree, numbered from 0 in row order.
pub struct Cell<'a, F: Float> {
    pub(super) points: &'a Embedded<'a>,
    /// Narrow points travel with the build, one slice an axis. Wide ones stay in `points`.
    pub(super) columns: &'a [&'a mut [F]],
    pub(super) positions: &'a [u32],
    /// The part of `columns` and `positions` that is this cell.
    pub(super) range: Range<usize>,
    /// The slot of the first of `positions`.
    pub(super) base: usize,
}

impl<'a, F: Float> Cell<'a, F> {
    #[inline(always)]
    pub fn space(&self) -> &'a Space {
        self.points.space()
    }

    #[inline(always)]
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.range.len()
    }

    #[inline(always)]
    pub fn first_slot(&self) -> usize {
        self.base + self.range.start
    }

    /// An error if the build is to stop.
    #[inline(always)]
    pub fn check_interrupt(&self) -> Result<()> {
        self.points.interrupt.check()
    }

    /// The cell of some of these points.
    #[inline(always)]
    pub fn part(&self, range: Range<usize>) -> Self {
        Self { range: self.range.start + range.start..self.range.start + range.end, ..*self }
    }

    /// Random numbers that depend on the seed and the cell, not on which thread builds it.
    pub fn rng(&self, seed: u64) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(
            seed ^ ((self.first_slot() as u64) << 32 | self.len() as u64),
        )
    }

    /// All the points of the build, by position.
    #[inline(always)]
    pub fn points(&self) -> View<'a> {
        self.points.view()
    }

    /// The position of every `stride`th point.
    #[inline(always)]
    pub fn positions(&self, stride: usize) -> impl ExactSizeIterator<Item = usize> + use<'a, F> {
        self.positions[self.range.clone()].iter().step_by(stride).map(|&position| position as usize)
    }

    /// Copies out one of the cell's points.
    #[inline(always)]
    pub fn read_point(&self, i: usize, out: &mut [F]) {
        self.points().read(self.positions[self.range.start + i] as usize, out);
    }

    #[inline(always)]
    pub fn read_axis(&self, axis: usize, out: &mut [F]) {
        match self.columns.get(axis) {
            Some(column) => out.copy_from_slice(&column[self.range.clone()]),
            None => self.points().read_axis(axis, &self.positions[self.range.clone()], out),
        }
    }

    /// Writes how far apart a sample of pairs of points lie on each axis, in total.
    #[inline(always)]
    pub fn spreads<S: Simd>(&self, simd: S, spreads: &mut [F]) {
        // More pairs cost build time, and no longer give a better tree.
        let blocks = (self.len() / (8 * LANES)).clamp(4, 16);
        if self.columns.is_empty() || self.len() <= LANES {
            let (points, sample) =
                (self.points(), || self.positions(self.len().div_ceil(blocks * LANES)));
            let mut buffers = [Buffer::new(spreads.len()), Buffer::new(spreads.len())];
            spreads.fill(F::ZERO);
            for (a, b) in sample().zip(sample().skip(1)) {
                let [first, second] = &mut buffers;
                let (a, b): (&[F], &[F]) = (points.point(a, first), points.point(b, second));
                spreads
                    .iter_mut()
                    .zip(a.iter().zip(b))
                    .for_each(|(sum, (&a, &b))| *sum += (a - b).abs());
            }
            return;
        }
        let stride = (self.len() - LANES) / (blocks - 1);
        for (column, spread) in self.columns.iter().zip(spreads) {
            let values = &column[self.range.clone()];
            let mut previous = Lanes::load(simd, &values[(blocks - 1) * stride..]);
            let mut sums = Lanes::splat(simd, F::ZERO);
            for block in 0..blocks {
                let lanes = Lanes::load(simd, &values[block * stride..]);
                (sums, previous) = (sums + (lanes - previous).abs(), lanes);
            }
            *spread = sums.reduce_sum();
        }
    }

    /// Writes the box around the points.
    #[inline(always)]
    pub fn extent<S: Simd>(&self, simd: S, low: &mut [F], high: &mut [F]) {
        if self.columns.is_empty() || self.len() < LANES {
            return self.points().extent(self.positions(1), low, high);
        }
        for (column, (low, high)) in self.columns.iter().zip(low.iter_mut().zip(high)) {
            let values = &column[self.range.clone()];
            let mut lows = Lanes::load(simd, &values[values.len() - LANES..]);
            let mut highs = lows;
            for block in values.as_chunks::<LANES>().0 {
                let lanes = Lanes::load(simd, block);
                (lows, highs) = (lows.min(lanes), highs.max(lanes));
            }
            (*low, *high) = (lows.reduce_min(), highs.reduce_max());
        }
    }
}

impl Cell<'_, f64> {
    /// Writes the length from `origin` to each point.
    #[inline(always)]
    pub fn lengths_from<S: Simd>(&self, simd: S, origin: &[f64], out: &mut [f64]) -> Result<()> {
        let space = self.space();
        match space.kernel() {
            Some(kernel) if !self.columns.is_empty() && self.len() >= LANES => {
                with_fold!(kernel, K => self.fold_columns::<K, S>(simd, origin, out));
            }
            Some(_) if !self.columns.is_empty() => {
                let mut buffer = Buffer::new(origin.len());
                for (out, position) in out.iter_mut().zip(self.positions(1)) {
                    *out = space.sum(simd, origin, self.points().point(position, &mut buffer))?;
                }
            }
            _ => {
                let (limit, points) = (f64::INFINITY, self.points());
                let rows = RowSums {
                    space,
                    query: origin,
                    points,
                    limit,
                    limit_of_estimates: f32::INFINITY,
                };
                for (positions, out) in
                    self.positions[self.range.clone()].chunks(LANES).zip(out.chunks_mut(LANES))
                {
                    self.check_interrupt()?;
                    rows.write(positions, out)?;
                }
            }
        }
        out.iter_mut().for_each(|sum| *sum = space.length(*sum));
        Ok(())
    }

    #[inline(always)]
    fn fold_columns<K: Fold, S: Simd>(&self, simd: S, origin: &[f64], sums: &mut [f64]) {
        for start in (0..self.len()).step_by(LANES) {
            let start = start.min(self.len() - LANES);
            let mut lanes = Lanes::splat(simd, 0.0);
            for (&value, column) in origin.iter().zip(self.columns) {
                let values = Lanes::load(simd, &column[self.range.start + start..]);
                lanes = K::step(simd, lanes, Lanes::splat(simd, value) - values);
            }
            lanes.store(&mut sums[start..]);
        }
    }
}

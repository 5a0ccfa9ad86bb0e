//! The user's points, checked and embedded: what every index is built from.

use knn_core::convert::convert;
use knn_core::interrupt::Interrupt;
use knn_core::memory::{extend, push, reserved_vec, zeroed_vec};
use knn_core::range::largest_magnitude;
use knn_core::{AnyPoints, Error, Float, Points, Result, instruction_set, vectorized, with_points};
use knn_metrics::space::{Norm, Normalizer, Space};
use knn_metrics::{BuiltinMetric, Metric};
use rayon::prelude::*;

use super::{View, rows_inside};
use crate::threads::TASK_VALUES;

/// Embedded points, row after row. A point's number here is its *position*.
pub struct Embedded<'a> {
    pub(crate) space: Space,
    /// Where there are `norms` these are the user's values, and the rows outside the space come last.
    values: AnyPoints<'a>,
    norms: Vec<Norm>,
    len: usize,
    /// The rows that have no place in the space, ascending. Positions skip them.
    pub(crate) outside: Vec<u32>,
    /// The user's rows, if `values` is an embedded copy of them.
    pub(crate) originals: Option<View<'a>>,
    /// What each thread of a build checks.
    pub(crate) interrupt: Interrupt,
}

impl<'a> Embedded<'a> {
    pub fn new<F: Float>(points: &'a AnyPoints, metric: impl Metric<F>) -> Result<Self> {
        Self::in_space(points, Space::new(metric, points.dimension())?)
    }

    pub(crate) fn in_space(points: &'a AnyPoints, space: Space) -> Result<Self> {
        instruction_set()?;
        match points.len() {
            0 => Err(Error::NoPoints),
            rows if rows > u32::MAX as usize => Err(Error::TooManyRows { rows }),
            _ if space.normalizes_on_read() => Self::with_norms(points, space),
            _ if space.transforms() => Self::copy_of(points, space),
            _ => Self::checked(points, space),
        }
    }

    /// Points that need no embedding.
    fn checked(points: &'a AnyPoints, space: Space) -> Result<Self> {
        let (interrupt, task_rows) =
            (Interrupt::current(), (4 * TASK_VALUES).div_ceil(space.columns()));
        let checks = (0..points.len().div_ceil(task_rows)).into_par_iter().map(|task| {
            let first = task * task_rows;
            let rows = points.slice(first..points.len().min(first + task_rows));
            interrupt
                .check()
                .and_then(|()| with_points!(&rows, rows => space.check(rows.values(), first)))
        });
        space.check_scale(in_order(checks)?.into_iter().fold(0.0, f64::max))?;
        Ok(Self::of(space, points.view(), Vec::new()))
    }

    /// Points that are scaled to length 1 as they are read.
    fn with_norms(points: &'a AnyPoints, space: Space) -> Result<Self> {
        let mut norms = zeroed_vec(points.len(), 1)?;
        let outside = transform(points, &space, &mut norms, 1, |rows, first, norms, outside| {
            let (rows, mut norms) = (rows.chunks_exact(space.columns()), norms.iter_mut());
            vectorized!(_ => {
                for (row, point) in (first..).zip(rows) {
                    match Normalizer::of(point, space.centres_rows()) {
                        Some(found) => norms.next().into_iter().for_each(|norm| *norm = found.norm),
                        None => push(outside, row as u32)?,
                    }
                }
                Ok(())
            })
        })?;
        let mut values = points.view();
        if !outside.is_empty() {
            let mut order = rows_inside(points.len(), &outside)?;
            extend(&mut order, outside.iter().copied())?;
            values = view_of(points).select_any(&order)?;
        }
        Ok(Self { len: norms.len(), outside, ..Self::of(space, values, norms) })
    }

    /// Points that are embedded once, into a copy.
    fn copy_of(points: &'a AnyPoints, space: Space) -> Result<Self> {
        let dimension = space.dimension();
        let mut values = zeroed_vec(points.len(), dimension)?;
        let outside =
            transform(points, &space, &mut values, dimension, |rows, first, out, outside| {
                embed_rows(&space, rows, first, out, outside)
            })?;
        if let Some(BuiltinMetric::Mahalanobis(_)) = space.builtin_metric() {
            space.check_scale(largest_magnitude(&values, dimension, 0, f64::MAX)?)?;
        }
        let values = Points::from_vec(values, dimension)?.into();
        Ok(Self {
            outside,
            originals: Some(view_of(points)),
            ..Self::of(space, values, Vec::new())
        })
    }

    /// Points that have been checked, and that are all inside the space.
    fn of(space: Space, values: AnyPoints<'a>, norms: Vec<Norm>) -> Self {
        let (len, interrupt) = (values.len(), Interrupt::current());
        Self { space, values, norms, len, outside: Vec::new(), originals: None, interrupt }
    }

    /// A copy of the embedded `points` at `slots`.
    pub fn select(space: &Space, points: View, slots: &[u32]) -> Result<Embedded<'static>> {
        Ok(Embedded::of(space.clone(), points.select_any(slots)?, points.select_norms(slots)?))
    }

    #[inline(always)]
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The number of positions, which is 0 if every row is outside the space.
    #[allow(clippy::len_without_is_empty)]
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of points that a store keeps in its blocks.
    pub(crate) fn stored_len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        View { norms: &self.norms, is_centred: self.space.centres_rows(), ..view_of(&self.values) }
    }
}

#[inline]
fn view_of<'a>(points: &'a AnyPoints) -> View<'a> {
    View::plain(points.bytes(), points.scalar_type(), points.dimension(), 1)
}

/// The results of `tasks`, or the error of the earliest that failed.
fn in_order<T: Send>(tasks: impl IndexedParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut results = reserved_vec(tasks.len())?;
    tasks.collect_into_vec(&mut results);
    results.into_iter().collect()
}

/// Checks `points`, and leaves `width` of `out` for each row that has a place in the space. It
/// returns the other rows. `each` gets some rows in `f64`, and works as [`embed_rows`] does.
fn transform<T: Copy + Send>(
    points: &AnyPoints,
    space: &Space,
    out: &mut Vec<T>,
    width: usize,
    each: impl Fn(&[f64], usize, &mut [T], &mut Vec<u32>) -> Result<()> + Sync,
) -> Result<Vec<u32>> {
    // Embedding a value costs several times what reading it does.
    let (task_rows, interrupt) =
        ((TASK_VALUES / 8).div_ceil(space.columns()), Interrupt::current());
    let tasks = out.par_chunks_mut(task_rows * width).enumerate().map(|(task, out)| {
        interrupt.check()?;
        let (first, count, mut outside) = (task * task_rows, out.len() / width, Vec::new());
        let mut rows = zeroed_vec::<f64>(count, space.columns())?;
        with_points!(points.slice(first..first + count), given => convert(given.values(), &mut rows));
        space.check(&rows, first)?;
        each(&rows, first, out, &mut outside).map(|()| outside)
    });
    let mut outside = Vec::new();
    for (task, task_outside) in in_order(tasks)?.into_iter().enumerate() {
        if !outside.is_empty() {
            let start = task * task_rows * width;
            let end = out.len().min(start + task_rows * width);
            out.copy_within(start..end, start - outside.len() * width);
        }
        extend(&mut outside, task_outside)?;
    }
    out.truncate((points.len() - outside.len()) * width);
    Ok(outside)
}

/// Embeds checked `rows`, numbered from `first_row`, one after another into `out`. Those that have
/// no place in the space are left out, and their numbers added to `outside`.
pub(crate) fn embed_rows(
    space: &Space,
    rows: &[f64],
    first_row: usize,
    out: &mut [f64],
    outside: &mut Vec<u32>,
) -> Result<()> {
    vectorized!(_ => {
        let mut filled = 0;
        for (row, point) in (first_row..).zip(rows.chunks_exact(space.columns())) {
            if space.embed(row, point, &mut out[filled..][..space.dimension()])? {
                filled += space.dimension();
            } else {
                push(outside, row as u32)?;
            }
        }
        Ok(())
    })
}

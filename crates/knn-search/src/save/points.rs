//! The points in a file. They are stored once, as the engine that wrote them had them.

use bytemuck::cast_slice;
use knn_core::memory::{Array, TryVec};
use knn_core::{AnyPoints, Error, FileFault, Result, ScalarType, with_scalar};
use knn_file::{Reader, Section, Writer};
use knn_metrics::space::Space;
use rayon::prelude::*;

use crate::store::{Blocks, Store, View, check_rows, slots_of};
use crate::threads::TASK_VALUES;

/// The number of distances that are saved with an opaque metric, to check the one that loads it.
const PROBES: usize = 8;

pub(super) fn write<'a>(store: &'a Store, file: &mut Writer<'a>) -> Result<()> {
    let (space, points) = (store.space(), store.user_points());
    file.record("block width", points.width as u32);
    file.array("points", points.bytes);
    if store.originals.is_some() {
        file.array("layout/points", store.blocks.bytes());
        file.array("layout/rows", &store.rows[..store.len()]);
        file.array("layout/outside", store.outside_rows());
        return Ok(());
    }
    file.array("rows", &store.rows);
    if space.normalizes_on_read() {
        file.array("layout/norms", points.norms);
    }
    if space.is_opaque() {
        file.record("own metric probes", probe(space, points, store.len())?);
    }
    Ok(())
}

/// The distances between evenly spaced slots of `len` points.
fn probe(space: &Space, points: View, len: usize) -> Result<Vec<f64>> {
    let point = |i: usize| points.to_vec(i * (len - 1) / PROBES);
    (0..PROBES).map(|i| space.opaque_sum(&point(i), &point(i + 1), f64::INFINITY)).collect()
}

/// The user's points, in any order and in blocks of any width.
pub(super) struct Lasting {
    pub(super) space: Space,
    pub(super) scalar: ScalarType,
    len: usize,
    width: usize,
    bytes: Section<u8>,
    /// Absent if they are in row order.
    rows: Option<Section<u32>>,
}

impl Lasting {
    pub(super) fn read(space: Space, scalar: ScalarType, file: &mut Reader) -> Result<Self> {
        let (len, width) =
            (file.contents().index.rows, file.record::<u32>("block width")? as usize);
        Error::check_sound((1..=u32::MAX as usize).contains(&len), "its number of rows is wrong")?;
        let bytes: Section<u8> = file.array("points")?;
        let blocks = bytes
            .len()
            .checked_div(space.columns().saturating_mul(width).saturating_mul(scalar.size()));
        Error::check_sound(
            bytes.len().is_multiple_of(scalar.size()),
            "its points end within a value",
        )?;
        Error::check_sound(blocks.is_some_and(|blocks| blocks * width >= len), "it lacks points")?;
        let rows = file.optional_table("rows", len, 1)?;
        let lasting = Self { space, scalar, len, width, bytes, rows };
        if lasting.space.is_opaque() {
            lasting.check_own_metric(&file.record::<Vec<f64>>("own metric probes")?)?;
        }
        Ok(lasting)
    }

    fn view(&self) -> View<'_> {
        View::plain(&self.bytes, self.scalar, self.space.columns(), self.width)
    }

    fn check_own_metric(&self, saved: &[f64]) -> Result<()> {
        Error::check_length("probes of its metric", PROBES, saved.len())?;
        // Another processor's `sin` or `exp` may round otherwise. The ball tree allows as much.
        let epsilon =
            if self.scalar == ScalarType::F64 { f64::EPSILON } else { f32::EPSILON.into() };
        let agree = |(a, b): (&f64, &f64)| (a - b).abs() <= epsilon.sqrt() * a.max(*b);
        let same = probe(&self.space, self.view(), self.len)?.iter().zip(saved).all(agree);
        if same { Ok(()) } else { Err(FileFault::WrongFunction { what: "metric" }.into()) }
    }

    pub(super) fn into_points(self) -> Result<(AnyPoints<'static>, Space)> {
        let slots = match &self.rows {
            Some(rows) => check_rows(rows).and_then(|()| slots_of(rows))?,
            None => (0..self.len as u32).try_vec()?,
        };
        Ok((self.view().select_any(&slots)?, self.space))
    }

    /// The store that this release would have written them from.
    pub(super) fn into_store(self, file: &mut Reader) -> Result<Store> {
        let Self { space, scalar, len: total, width, bytes, rows } = self;
        let has_copy = space.transforms() && !space.normalizes_on_read();
        let (blocks, rows, len, originals) = match rows {
            Some(rows) if !has_copy && width == Blocks::width(&space) => {
                let mut blocks = Blocks::from_bytes(&space, scalar, total, Array::new(bytes))?;
                let mut len = total;
                if space.normalizes_on_read() {
                    let norms = Array::new(file.array("layout/norms")?);
                    (len, blocks) = (norms.len(), blocks.with_norms(&space, norms));
                }
                (blocks, Array::new(rows), len, None)
            }
            None if has_copy
                && width == 1
                && bytes.len() == total * space.columns() * scalar.size() =>
            {
                let (inside, outside) = (file.array("layout/rows")?, file.array("layout/outside")?);
                let (len, embedded) = (inside.len(), Array::new(file.array("layout/points")?));
                let rows = match *outside {
                    [] => Array::new(inside),
                    _ => Array::new(inside.iter().chain(&*outside).copied().try_vec()?),
                };
                let originals = Blocks::new(Array::new(bytes), scalar, space.columns(), 1);
                (
                    Blocks::from_bytes(&space, ScalarType::F64, len, embedded)?,
                    rows,
                    len,
                    Some(originals),
                )
            }
            _ => return Err(Error::damaged("its points do not suit its layout")),
        };
        Error::check_length("row numbers", total, rows.len().max(len))?;
        Error::check_length("row numbers", total, rows.len())?;
        let verified = file.is_verified();
        let store = Store { space, blocks, rows, len, originals, verified, slots: Box::default() };
        if verified {
            verify(&store)?;
        }
        Ok(store)
    }
}

fn verify(store: &Store) -> Result<()> {
    let (space, bytes, task) = (store.space(), store.blocks.bytes(), 16 * TASK_VALUES);
    let scalar = store.blocks.scalar_type();
    let in_range =
        |bytes: &[u8]| with_scalar!(scalar, T => space.is_in_range::<T>(cast_slice(bytes)));
    // A small file is checked sooner than a thread starts.
    let (rows, in_range) = if bytes.len() <= 2 * task {
        (store.check_rows(), in_range(bytes))
    } else {
        rayon::join(|| store.check_rows(), || bytes.par_chunks(task).all(in_range))
    };
    Error::check_sound(in_range, "a point is not finite, or is too large to measure")?;
    if let Some(originals) = &store.originals {
        with_scalar!(originals.scalar_type(), T => space.check(originals.values_from::<T>(0), 0))?;
    }
    Error::check_sound(store.outside_rows().is_sorted(), "its all-zero rows are out of order")?;
    rows
}

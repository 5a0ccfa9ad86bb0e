//! The points in a file. They are stored once, as the engine that wrote them had them.

use knn_core::memory::TryVec;
use knn_core::range::check_finite;
use knn_core::{Error, FileFault, Float, Points, Result};
use knn_file::{Reader, Section, Writer};
use knn_metrics::space::Space;
use rayon::prelude::*;

use crate::store::blocks::{in_row_order, read_point};
use crate::store::{Array, Blocks, Store, check_rows};
use crate::threads::TASK_VALUES;

/// The number of distances that are saved with an opaque metric, to check the one that loads it.
const PROBES: usize = 8;

pub(super) fn write<'a, F: Float>(store: &'a Store<F>, file: &mut Writer<'a>) -> Result<()> {
    let (space, values) = (store.space(), store.blocks.values());
    if let Some(originals) = &store.originals {
        file.record("block width", 1_u32);
        file.array("points", originals);
        file.array("layout/points", values);
        file.array("layout/rows", &store.rows);
        file.array("layout/outside", store.outside_rows());
        return Ok(());
    }
    file.record("block width", Blocks::<F>::width(space) as u32);
    file.array("points", values);
    file.array("rows", &store.rows);
    if space.is_opaque() {
        file.record("own metric probes", probe(space, values, store.len(), 1)?);
    }
    Ok(())
}

/// The distances between evenly spaced slots of `len` points, which lie in blocks of `width`.
fn probe<F: Float>(space: &Space<F>, points: &[F], len: usize, width: usize) -> Result<Vec<f64>> {
    let point = |i: usize| {
        let mut point = vec![F::ZERO; space.columns()];
        read_point(points, width, i * (len - 1) / PROBES, &mut point);
        point
    };
    (0..PROBES)
        .map(|i| Ok(space.opaque_sum(&point(i), &point(i + 1), F::INFINITY)?.to_f64()))
        .collect()
}

/// The user's points, in any order and in blocks of any width.
pub(super) struct Lasting<F: Float> {
    space: Space<F>,
    len: usize,
    width: usize,
    values: Section<F>,
    /// Absent if they are in row order.
    rows: Option<Section<u32>>,
}

impl<F: Float> Lasting<F> {
    pub(super) fn read(space: Space<F>, file: &mut Reader) -> Result<Self> {
        let (len, width) =
            (file.contents().index.rows, file.record::<u32>("block width")? as usize);
        Error::check_sound((1..=u32::MAX as usize).contains(&len), "its number of rows is wrong")?;
        let values: Section<F> = file.array("points")?;
        let blocks = values.len().checked_div(space.columns().saturating_mul(width));
        Error::check_sound(blocks.is_some_and(|blocks| blocks * width >= len), "it lacks points")?;
        let rows = file.optional_table("rows", len, 1)?;
        let lasting = Self { space, len, width, values, rows };
        if lasting.space.is_opaque() {
            lasting.check_own_metric(&file.record::<Vec<f64>>("own metric probes")?)?;
        }
        Ok(lasting)
    }

    fn check_own_metric(&self, saved: &[f64]) -> Result<()> {
        Error::check_length("probes of its metric", PROBES, saved.len())?;
        // Another processor's `sin` or `exp` may round otherwise. The ball tree allows as much.
        let tolerance = F::EPSILON.sqrt().to_f64();
        let agree = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * a.max(*b);
        let same =
            probe(&self.space, &self.values, self.len, self.width)?.iter().zip(saved).all(agree);
        if same { Ok(()) } else { Err(FileFault::WrongFunction { what: "metric" }.into()) }
    }

    pub(super) fn into_points(self) -> Result<(Points<'static, F>, Space<F>)> {
        let rows = self.rows.as_ref().map_or_else(
            || (0..self.len as u32).try_vec(),
            |rows| rows.iter().copied().try_vec(),
        )?;
        check_rows(&[&rows], self.len)?;
        let values = in_row_order(&self.values, self.width, self.space.columns(), &rows)?;
        Ok((Points::from_vec(values, self.space.columns())?, self.space))
    }

    /// The store that this release would have written them from.
    pub(super) fn into_store(self, file: &mut Reader) -> Result<Store<F>> {
        let Self { space, len, width, values, rows } = self;
        let (values, rows, outside, originals) = match rows {
            Some(rows) if !space.transforms() && width == Blocks::<F>::width(&space) => {
                (values, rows, Array::new(Vec::new()), None)
            }
            None if space.transforms() && width == 1 && values.len() == len * space.columns() => {
                let (rows, outside) = (file.array("layout/rows")?, file.array("layout/outside")?);
                (file.array("layout/points")?, rows, Array::new(outside), Some(Array::new(values)))
            }
            _ => return Err(Error::damaged("its points do not suit its layout")),
        };
        Error::check_length("row numbers", len, rows.len() + outside.len())?;
        let blocks = Blocks::from_values(&space, rows.len(), Array::new(values))?;
        let verified = file.is_verified();
        let store = Store {
            space,
            blocks,
            rows: Array::new(rows),
            outside,
            originals,
            verified,
            slots: Box::default(),
        };
        if verified {
            verify(&store)?;
        }
        Ok(store)
    }
}

fn verify<F: Float>(store: &Store<F>) -> Result<()> {
    let rows = || store.check_rows();
    let in_range = |values: &[F]| store.space().is_in_range(values);
    let values = store.blocks.values();
    // A small file is checked sooner than a thread starts.
    let (rows, in_range) = if values.len() <= 4 * TASK_VALUES {
        (rows(), in_range(values))
    } else {
        rayon::join(rows, || values.par_chunks(4 * TASK_VALUES).all(in_range))
    };
    Error::check_sound(in_range, "a point is not finite, or is too large to measure")?;
    check_finite(store.originals.as_deref().unwrap_or_default(), store.space().columns(), 0)?;
    Error::check_sound(store.outside.is_sorted(), "its all-zero rows are out of order")?;
    rows
}

//! Points and queries as an accelerator reads them: a record of bytes for each.
//!
//! A record is a header, the *coarse* code of one signed byte an axis, and then a finer description.
//! For a point that is a second code, of what the first one missed. For a query it is its scaled
//! values in `f32`. docs/exactness.md derives the errors.

use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;
use knn_core::{Error, Result, vectorized};
use knn_metrics::kernel::Kernel;
use knn_metrics::space::Space;

use super::candidates::Slack;
use super::codes::MAX_DIMENSION;
use super::coding::{Coding, Products, inflation};
use super::scaling::Scaling;
use super::threshold::Rounding;
use crate::store::Store;

/// A header, and each code, takes a multiple of this many bytes.
const ALIGNMENT: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// The coarse code's [`Rounding`].
    error: f32,
    step: f32,
    square: f32,
    /// The size of one unit of a point's fine code.
    fine_step: f32,
    /// At least the distance from the scaled row to its finer description.
    fine_error: f32,
}

/// What allows for the roundings in a test.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Tolerance {
    /// These two turn a ceiling plus a query's error into a reach.
    pub factor: f32,
    pub floor: f32,
    /// Covers a sum of squares in `f32`, taken in 8 or more parts, and a few operations on its root.
    pub inflation: f32,
}

/// Writes the records for one store.
pub struct Coder {
    space: Space,
    scaling: Scaling,
}

impl Coder {
    pub fn new(store: &Store) -> Result<Self> {
        let space = store.space().clone();
        Self::check(&space)?;
        Ok(Self { scaling: Scaling::new(&space, store.blocks.view(), store.len()), space })
    }

    fn check(space: &Space) -> Result<()> {
        let cause = if space.kernel() != Some(Kernel::Squares) {
            "its metrics are Euclidean, squared Euclidean, cosine, correlation, Mahalanobis and \
             haversine"
        } else if space.dimension() > MAX_DIMENSION {
            "it takes at most 65,536 columns"
        } else {
            return Ok(());
        };
        Err(Error::Gpu { cause: cause.to_owned() })
    }

    /// The axes of a code, which zeros pad.
    pub fn width(&self) -> usize {
        self.space.dimension().next_multiple_of(ALIGNMENT)
    }

    pub fn point_bytes(&self) -> usize {
        ALIGNMENT + 2 * self.width()
    }

    pub fn query_bytes(&self) -> usize {
        ALIGNMENT + (1 + size_of::<f32>()) * self.width()
    }

    pub fn tolerance(&self) -> Tolerance {
        let Slack { factor, floor, .. } = Slack::new(&self.space, self.scaling.gain);
        Tolerance { factor, floor, inflation: inflation(self.width()) }
    }

    /// The scaled length that a limit on sums stands for.
    pub fn ceiling(&self, limit: f64) -> f32 {
        match limit {
            ..f64::MAX => (self.space.length(limit) * self.scaling.gain) as f32,
            _ => f32::INFINITY,
        }
    }

    /// Writes the records of the points at `slots`. That of a slot beyond the store is zeros.
    pub fn write_points(
        &self,
        store: &Store,
        slots: &mut dyn Iterator<Item = usize>,
        records: &mut [u8],
    ) {
        let (mut point, mut values) = (vec![0.0; self.space.dimension()], vec![0.0; self.width()]);
        vectorized!(simd => for (slot, record) in slots.zip(records.chunks_mut(self.point_bytes())) {
            if slot >= store.len() {
                record.fill(0);
                continue;
            }
            self.scaling.scale_point(store.blocks.view(), slot, &mut point, &mut values);
            let (coarse, fine) = record[ALIGNMENT..].split_at_mut(values.len());
            let rounding = encode(simd, &values, coarse);
            for (value, &code) in values.iter_mut().zip(&*coarse) {
                *value -= f32::from(code.cast_signed()) * rounding.step;
            }
            let fine = encode(simd, &values, fine);
            write_header(record, rounding, fine);
        });
    }

    /// Writes the records of embedded `queries`, over zeros.
    pub fn write_queries(&self, queries: &[f64], records: &mut [u8]) {
        let (queries, mut values) =
            (queries.chunks_exact(self.space.dimension()), vec![0.0; self.width()]);
        vectorized!(simd => for (query, record) in queries.zip(records.chunks_mut(self.query_bytes())) {
            self.scaling.scale(query, &mut values);
            let (coarse, fine) = record[ALIGNMENT..].split_at_mut(values.len());
            let rounding = encode(simd, &values, coarse);
            // Values that are too large to code could make an estimate NaN.
            if rounding.error.is_finite() {
                fine.copy_from_slice(bytemuck::cast_slice(&values));
            }
            write_header(record, rounding, Rounding::default());
        });
    }
}

#[inline(always)]
fn encode<S: Simd>(simd: S, values: &[f32], code: &mut [u8]) -> Rounding<f32> {
    let rounding = Products::encode(simd, values, false, code).rounding;
    // The processor's codes of points are shifted up by 128.
    code.iter_mut().for_each(|byte| *byte ^= 0x80);
    rounding
}

#[inline(always)]
fn write_header(record: &mut [u8], coarse: Rounding<f32>, fine: Rounding<f32>) {
    let Rounding { error, step, square } = coarse;
    // Scaling a row, and taking its codes away, each round by an epsilon or so of its length.
    let fine_error = fine.error + 4.0 * f32::EPSILON * (square.sqrt() + error);
    let header = Header { error, step, square, fine_step: fine.step, fine_error };
    record[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
}

#[cfg(test)]
mod tests {
    use knn_core::AnyPoints;
    use knn_metrics::Euclidean;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::engine::Engine;
    use crate::scan::Scan;
    use crate::store::Embedded;

    /// For each row that `value` makes: its distance from its two codes, and its two errors.
    fn misses(columns: usize, value: impl Fn(f64, usize) -> f64) -> Vec<[f64; 3]> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(columns as u64);
        let each = |at| value(random.random_range(-1.0..1.0), at / columns);
        let values = Vec::from_iter((0..200 * columns).map(each));
        let points = AnyPoints::new(&values, columns).unwrap();
        let scan = Scan::build(&Embedded::new::<f64>(&points, Euclidean).unwrap()).unwrap();
        let coder = Coder::new(scan.store()).unwrap();
        let mut records = vec![0; 200 * coder.point_bytes()];
        coder.write_points(scan.store(), &mut (0..200), &mut records);
        let miss = |(row, record): (&[f64], &[u8])| {
            let header: Header = bytemuck::pod_read_unaligned(&record[..size_of::<Header>()]);
            let code = |at: usize| f64::from(record[ALIGNMENT + at].cast_signed());
            let gap = |axis: usize| {
                (row[axis] - coder.scaling.origin[axis]) * coder.scaling.gain
                    - code(axis) * f64::from(header.step)
                    - code(coder.width() + axis) * f64::from(header.fine_step)
            };
            let miss = (0..columns).map(|axis| gap(axis).powi(2)).sum::<f64>().sqrt();
            [miss, header.fine_error.into(), header.error.into()]
        };
        values.chunks(columns).zip(records.chunks(coder.point_bytes())).map(miss).collect()
    }

    #[test]
    fn the_fine_error_covers_what_both_codes_miss() {
        let kinds: [fn(f64, usize) -> f64; 5] = [
            |x, _| x,
            |x, _| 1e9 + x,
            |x, _| (3.0 * x).round(),
            |x, row| x * 10_f64.powi(row as i32 % 9),
            |x, row| if row == 7 { 1e100 * x } else { x },
        ];
        for (kind, columns) in kinds.iter().flat_map(|kind| [1, 3, 64, 300].map(|n| (kind, n))) {
            for [miss, fine_error, _] in misses(columns, kind) {
                assert!(miss <= fine_error, "{miss} > {fine_error} in {columns} columns");
            }
        }
    }

    #[test]
    fn the_second_code_is_far_finer() {
        assert!(misses(128, |x, _| x).iter().all(|[_, fine, coarse]| 100.0 * fine < *coarse));
    }
}

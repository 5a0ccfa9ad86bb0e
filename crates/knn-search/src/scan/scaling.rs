//! Moves and scales points to where one byte an axis describes them best.

use fearless_simd::Simd;
use knn_core::{Scalar, ScalarType, vectorized};
use knn_metrics::kernel::{Kernel, NARROW};

use super::coding::Coding;
use super::threshold::{Rounding, Threshold};
use crate::store::{Embedded, View};

/// Enough rows to find the usual range. A poor scaling costs only speed.
const SAMPLE: usize = 256;

/// `(point - origin) * gain`
pub(super) struct Scaling {
    pub(super) origin: Vec<f64>,
    pub(super) gain: f64,
    /// If the stored bytes serve as their own codes, what is added to make them unsigned.
    pub(super) byte_offset: Option<u8>,
}

/// [`Scaling::byte_offset`] for `points`.
pub(super) fn byte_offset(points: View) -> Option<u8> {
    match points.scalar {
        // Narrow points lie axis by axis, and centring a row leaves no whole numbers.
        _ if points.dimension <= NARROW || points.is_centred => None,
        ScalarType::U8 => Some(0),
        ScalarType::I8 => Some(128),
        ScalarType::F64 | ScalarType::F32 | ScalarType::F16 => None,
    }
}

impl Scaling {
    pub(super) fn new(points: &Embedded) -> Self {
        let (view, sample) = (points.view(), typical_rows(points));
        let is_squared = points.space().kernel() == Some(Kernel::Squares);
        let (mut origin, byte_offset) = (vec![0.0; view.dimension], byte_offset(view));
        if is_squared {
            view.mean(sample.iter().copied(), &mut origin);
        }
        if let Some(offset) = byte_offset {
            // The points must stay whole numbers, or multiples of one step for each row.
            match (is_squared, view.norms) {
                (true, []) => origin.iter_mut().for_each(|value| *value = value.round()),
                (true, _) => origin.fill(0.0),
                (false, _) => origin.fill(-f64::from(offset)),
            }
            return Self { origin, gain: 1.0, byte_offset };
        }
        let (mut low, mut high) = (origin.clone(), origin.clone());
        view.extent(sample.into_iter(), &mut low, &mut high);
        let width = low.iter().zip(&high).map(|(low, high)| high - low).fold(0.0, f64::max);
        let gain = Some(255.0 / width).filter(|gain| gain.is_finite()).unwrap_or(1.0);
        if !is_squared {
            // Narrower axes sit in the middle of the grid, a whole number of steps in.
            for ((origin, low), high) in origin.iter_mut().zip(low).zip(high) {
                *origin = low - ((255.0 - (high - low) * gain) / 2.0).trunc() / gain;
            }
        }
        Self { origin, gain, byte_offset }
    }

    /// Codes `query` into `bytes`. `values` is as long, and zero past the query's length.
    #[inline(always)]
    pub(super) fn encode_query<C: Coding, S: Simd>(
        &self,
        simd: S,
        query: &[f64],
        values: &mut [f32],
        bytes: &mut [u8],
    ) -> Threshold {
        self.scale(query, values);
        let mut threshold = C::encode(simd, values, true, bytes);
        if let Some(offset) = self.byte_offset {
            let zeros = self.origin.iter().map(|&origin| origin as i32 + i32::from(offset));
            threshold.bias = C::bias(bytes, zeros);
        }
        threshold
    }

    /// Codes the point at `position` in the same way. `point` is room for it.
    #[inline(always)]
    pub(super) fn encode_point<C: Coding, S: Simd>(
        &self,
        simd: S,
        (points, position): (View, usize),
        (point, values): (&mut [f64], &mut [f32]),
        bytes: &mut [u8],
    ) -> Rounding<f32> {
        if self.byte_offset.is_none() {
            match (points.scalar, points.norms) {
                (ScalarType::F32, []) => self.scale(points.stored::<f32>(position), values),
                _ => self.scale(points.point(position, point), values),
            }
            return C::encode(simd, values, false, bytes).rounding;
        }
        points.read_stored(position, point);
        self.scale(point, values);
        let step = points.norms.get(position).map_or(1.0, |norm| norm.length.recip() as f32);
        C::rounding_of_whole(simd, values, step)
    }

    #[inline(always)]
    fn scale(&self, point: &[impl Scalar], values: &mut [f32]) {
        for (value, (&x, &origin)) in values.iter_mut().zip(point.iter().zip(&self.origin)) {
            *value = ((x.as_f64() - origin) * self.gain) as f32;
        }
    }
}

/// An even sample of the positions, without those so far out that they would stretch the range.
fn typical_rows(points: &Embedded) -> Vec<usize> {
    let (view, space) = (points.view(), points.space());
    let rows = Vec::from_iter((0..points.len()).step_by(points.len().div_ceil(SAMPLE)));
    let (mut a, mut b) = (vec![0.0; view.dimension], vec![0.0; view.dimension]);
    // The distance to the next sampled row, unlike that to the mean, is not dragged by an outlier.
    let gap = |(&row, &next): (&usize, &usize)| {
        let (a, b) = (view.point(row, &mut a), view.point(next, &mut b));
        vectorized!(simd => space.sum(simd, a, b)).map_or(0.0, |sum| space.length(sum))
    };
    let gaps: Vec<f64> = rows.iter().zip(rows.iter().cycle().skip(1)).map(gap).collect();
    let usual = *gaps.clone().select_nth_unstable_by(gaps.len() * 3 / 4, f64::total_cmp).1;
    rows.into_iter().zip(gaps).filter(|&(_, gap)| gap <= 4.0 * usual).map(|(row, _)| row).collect()
}

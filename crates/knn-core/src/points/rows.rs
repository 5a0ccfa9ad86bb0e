//! Slices, arrays and vectors of rows as points.

use crate::memory::{TryVec, reserved_vec};
use crate::{Error, Float, IntoPoints, Points, Result};

impl<'a, F: Float, const D: usize> IntoPoints<'a, F> for &'a [[F; D]] {
    fn into_points(self) -> Result<Points<'a, F>> {
        Points::new(self.as_flattened(), D)
    }
}

impl<'a, F: Float> IntoPoints<'a, F> for &'a [Vec<F>] {
    fn into_points(self) -> Result<Points<'a, F>> {
        concatenate(self)
    }
}

impl<'a, F: Float> IntoPoints<'a, F> for &'a [&[F]] {
    fn into_points(self) -> Result<Points<'a, F>> {
        concatenate(self)
    }
}

macro_rules! tuples_are_points {
    ($(($($name:ident: $type:ty),+)),+) => {$(
        impl<'a, F: Float> IntoPoints<'a, F> for &'a [($($type),+)] {
            fn into_points(self) -> Result<Points<'a, F>> {
                let values = self.iter().flat_map(|&($($name),+)| [$($name),+]).try_vec()?;
                Points::from_vec(values, [$(stringify!($name)),+].len())
            }
        }
    )+};
}

tuples_are_points!((x: F, y: F), (x: F, y: F, z: F), (x: F, y: F, z: F, w: F));

impl<'a, F: Float, Row> IntoPoints<'a, F> for &'a Vec<Row>
where
    &'a [Row]: IntoPoints<'a, F>,
{
    fn into_points(self) -> Result<Points<'a, F>> {
        self.as_slice().into_points()
    }
}

impl<'a, F: Float, Row, const N: usize> IntoPoints<'a, F> for &'a [Row; N]
where
    &'a [Row]: IntoPoints<'a, F>,
{
    fn into_points(self) -> Result<Points<'a, F>> {
        self.as_slice().into_points()
    }
}

fn concatenate<'a, F: Float>(rows: &[impl AsRef<[F]>]) -> Result<Points<'a, F>> {
    // With no rows to say, any width will do: an empty batch is not checked for its width.
    let expected = rows.first().map_or(1, |row| row.as_ref().len());
    let lengths = rows.iter().map(|row| row.as_ref().len());
    if let Some((row, found)) = lengths.enumerate().find(|&(_, found)| found != expected) {
        return Err(Error::RaggedRows { row, expected, found });
    }
    let mut values = reserved_vec(rows.len().saturating_mul(expected))?;
    rows.iter().for_each(|row| values.extend_from_slice(row.as_ref()));
    Points::from_vec(values, expected)
}

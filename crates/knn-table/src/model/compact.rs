//! Keeping points in the small type that their file had them in.

use std::collections::BTreeMap;

use knn_core::convert::convert_one;
use knn_core::{AnyPoints, Points, Result, Scalar, ScalarType, with_scalar};
use knn_read::Declared;

use crate::{Encoder, Table};

/// The `points` that `encoder` made of `table`, in the type of their columns where that loses nothing.
pub(super) fn compact(
    points: Points<'static, f64>,
    table: &Table,
    encoder: &Encoder,
) -> Result<AnyPoints<'static>> {
    let by_name: BTreeMap<_, _> =
        table.columns.iter().map(|column| (column.name(), column.declared)).collect();
    let types = encoder.coordinates().into_iter().map(|(name, _)| match by_name.get(name) {
        Some(&Declared::Compact(scalar)) => scalar,
        _ => ScalarType::F64,
    });
    with_scalar!(types.reduce(holding_both).unwrap_or(ScalarType::F64), T => narrowed::<T>(points))
}

fn holding_both(a: ScalarType, b: ScalarType) -> ScalarType {
    match (a, b) {
        _ if a == b => a,
        (ScalarType::F64, _) | (_, ScalarType::F64) => ScalarType::F64,
        _ => ScalarType::F32,
    }
}

/// The value that fills a gap, for one, may need more digits than `T` has.
fn narrowed<T: Scalar>(points: Points<'static, f64>) -> Result<AnyPoints<'static>> {
    let fits = |&value: &f64| convert_one::<f64, T>(value).as_f64() == value;
    let is_exact = T::TYPE != ScalarType::F64 && points.values().iter().all(fits);
    let points = AnyPoints::from(points);
    if is_exact { points.converted::<T>().map(AnyPoints::from) } else { Ok(points) }
}

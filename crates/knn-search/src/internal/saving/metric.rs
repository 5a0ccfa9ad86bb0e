//! The metric in a file.

use knn_file::internal::{Reader, Writer};
use knn_metrics::internal::{Geometry, Space};
use knn_metrics::{Error, FileFault, Float, Haversine, Mahalanobis, Minkowski, Result};

pub(super) fn name<F: Float>(space: &Space<F>) -> &'static str {
    space.geometry().map_or("own", Geometry::name)
}

pub(super) fn write<'a, F: Float>(space: &'a Space<F>, file: &mut Writer<'a>) {
    match space.geometry() {
        Some(Geometry::Minkowski(metric)) => file.record("minkowski p", metric.p()),
        Some(Geometry::Haversine(metric)) => file.record("haversine units", metric.units()),
        Some(Geometry::Mahalanobis(metric)) => {
            let (mean, factor) = metric.whitening();
            file.array("mahalanobis mean", mean);
            file.array("mahalanobis factor", factor);
        }
        _ => {}
    }
}

pub(super) fn read<F: Float>(file: &mut Reader) -> Result<Space<F>> {
    let summary = file.contents().index.clone();
    Error::check_sound(summary.columns <= u32::MAX as usize, "it has too many columns")?;
    let geometry = match (summary.metric.as_str(), file.own_metric()?) {
        ("own", Some(metric)) if metric.geometry().is_none() => {
            return Space::new(metric, summary.columns);
        }
        ("own", None) => {
            let (what, remedy) = ("metric", "SavedFile::with_metric");
            return Err(FileFault::NeedsFunction { what, remedy }.into());
        }
        (_, Some(_)) => return Err(FileFault::WrongFunction { what: "metric" }.into()),
        ("minkowski", _) => Geometry::Minkowski(Minkowski::new(file.record("minkowski p")?)?),
        ("haversine", _) => {
            let (degrees, radius) = file.record("haversine units")?;
            let units = if degrees { Haversine::EARTH_KM } else { Haversine::UNIT_SPHERE };
            Geometry::Haversine(units.with_radius(radius)?)
        }
        ("mahalanobis", _) => {
            let (mean, factor) =
                (file.array("mahalanobis mean")?, file.array("mahalanobis factor")?);
            Geometry::Mahalanobis(Mahalanobis::from_whitening(&mean, &factor)?)
        }
        (name, _) => Geometry::plain(name)
            .ok_or_else(|| FileFault::Unknown { what: format!("the metric {name:?}") })?,
    };
    Space::builtin(geometry, summary.columns)
}

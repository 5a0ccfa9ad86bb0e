//! What every model has in a file.

use knn_core::memory::Array;
use knn_core::{Error, FileFault, Float, Result};
use knn_file::{Reader, Save, Writer};
use knn_index::{Index, Search};

use crate::base::Base;
use crate::extent::Size;
use crate::weights::check_factor;
use crate::{Extent, Scaler, Scaling, Weights};

/// The array that has the user's row for each row of the index.
pub const TRAINING_ROWS: &str = "training rows";

impl<F: Float> Base<F> {
    pub(super) fn describe<'a>(&'a self, extent: impl Extent, file: &mut Writer<'a>) -> Result<()> {
        self.index.describe(file)?;
        match extent.size() {
            Size::K(k) => file.record("k", k),
            Size::Radius(radius) => file.record("radius", radius),
        }
        file.record("weights", self.weights.to_string());
        if let Weights::GaussianOf(width) = self.weights {
            file.record("gaussian width", width);
        }
        file.optional("feature names", self.feature_names.as_ref());
        self.scaler.iter().for_each(|scaler| scaler.describe(file));
        self.sample_weights.iter().for_each(|weights| file.array("sample weights", weights));
        self.training_rows.iter().for_each(|rows| file.array(TRAINING_ROWS, rows));
        Ok(())
    }

    /// `own` are the weights that the user gave for the file.
    pub(super) fn restore<E: Extent>(file: &mut Reader, own: Option<Weights>) -> Result<(Self, E)> {
        let weights = restore_weights(file, own)?;
        let index = Index::restore_within(file)?;
        let (rows, columns) = (index.len(), index.dimension());
        let extent = E::of(if E::IS_RADIUS {
            file.record("radius")?
        } else {
            file.record::<u64>("k")? as f64
        });
        extent.size().check(rows)?;
        let feature_names: Option<Vec<String>> = file.optional("feature names")?;
        feature_names
            .iter()
            .try_for_each(|names| Error::check_length("feature names", columns, names.len()))?;
        let sample_weights = file.optional_table("sample weights", rows, 1)?.map(Array::new);
        for &weight in sample_weights.as_deref().unwrap_or_default() {
            check_factor("a sample weight", weight)?;
        }
        let training_rows = file.optional_table(TRAINING_ROWS, rows, 1)?.map(Array::new);
        let scaler = Scaler::restore(file, columns)?;
        Ok((
            Self {
                index_in_f64: index.to_f64(),
                index,
                scaler,
                weights,
                sample_weights,
                training_rows,
                feature_names,
            },
            extent,
        ))
    }
}

fn restore_weights(file: &mut Reader, own: Option<Weights>) -> Result<Weights> {
    let what = "weight function";
    let weights = match (file.record::<String>("weights")?.as_str(), own) {
        ("own", Some(own @ Weights::Own(_))) => own,
        (_, Some(_)) => return Err(FileFault::WrongFunction { what }.into()),
        ("own", _) => {
            return Err(FileFault::NeedsFunction { what, remedy: "from_file_with_weights" }.into());
        }
        ("uniform", _) => Weights::Uniform,
        ("distance", _) => Weights::Distance,
        ("gaussian", _) => {
            file.optional("gaussian width")?.map_or(Weights::Gaussian, Weights::GaussianOf)
        }
        (other, _) => return Err(unknown("weights", other)),
    };
    weights.check().map(|()| weights)
}

#[doc(hidden)]
impl Scaler {
    pub fn describe<'a>(&'a self, file: &mut Writer<'a>) {
        file.record("scaling", self.scaling.to_string());
        file.array("scaling centres", &self.centres);
        file.array("scaling scales", &self.scales);
    }

    pub fn restore(file: &mut Reader, columns: usize) -> Result<Option<Self>> {
        let Some(name) = file.optional::<String>("scaling")? else { return Ok(None) };
        let scaling = Scaling::ALL.into_iter().find(|scaling| scaling.to_string() == name);
        let scaling = scaling.ok_or_else(|| unknown("scaling", &name))?;
        let centres: Vec<f64> = file.table("scaling centres", 1, columns)?.to_vec();
        let scales: Vec<f64> = file.table("scaling scales", 1, columns)?.to_vec();
        let sound =
            |(centre, scale): (&f64, &f64)| centre.is_finite() && scale.is_finite() && *scale > 0.0;
        Error::check_sound(centres.iter().zip(&scales).all(sound), "its scaling is not finite")?;
        Ok(Some(Self { scaling, centres, scales }))
    }
}

fn unknown(option: &str, name: &str) -> Error {
    FileFault::Unknown { what: format!("the {option} {name:?}") }.into()
}

//! Loading a file without knowing what it holds.

use knn_core::{Float, Result};
use knn_file::{Kind, Load, Reader, Save, SavedFile, Writer};
use knn_index::Index;

use super::by_kind;
use crate::{
    Classifier, Extent, Label, RadiusClassifier, RadiusRegressor, Regressor, TrainingSet, Weights,
};

/// Whatever a file holds: in `f32` if its points are of that type, and otherwise in `f64`.
///
/// ```
/// use knn_models::{AnyLoaded, Classifier, Label, Load, Loaded, Save};
///
/// let bytes = Classifier::params().k(1).fit(&[[1.0], [9.0]], &["small", "large"])?.to_bytes()?;
/// let AnyLoaded::F64(Loaded::Classifier(model)) = AnyLoaded::from_bytes(&bytes)? else { panic!() };
/// assert_eq!(model.predict(&[2.0])?, Label::from("small"));
/// # Ok::<(), knn_models::Error>(())
/// ```
#[derive(Debug)]
#[allow(missing_docs, reason = "each holds the type of that name")]
pub enum AnyLoaded {
    F32(Loaded<f32>),
    F64(Loaded<f64>),
}

/// Whatever a file holds. A `Loaded<f64>` opens points of any type.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each holds the type of that name")]
pub enum Loaded<F: Float> {
    Index(Index<F>),
    Classifier(Classifier<F, Label>),
    Regressor(Regressor<F>),
    RadiusClassifier(RadiusClassifier<F, Label>),
    RadiusRegressor(RadiusRegressor<F>),
}

impl<F: Float> Loaded<F> {
    /// The index, or the model's.
    pub fn index(&self) -> &Index<F> {
        by_kind!(self, model => model.index(), index => index)
    }
}

/// Each of these gives nothing for a kind that lacks it.
#[doc(hidden)]
impl Loaded<f64> {
    pub fn training_set(&self) -> TrainingSet<'_> {
        by_kind!(self,
            model => model.base.training_set(),
            index => TrainingSet { index, scaler: None, rows: None }
        )
    }

    pub fn k(&self) -> Option<usize> {
        by_kind!(self, model => model.extent.k(), _ => None)
    }

    pub fn radius(&self) -> Option<f64> {
        by_kind!(self, model => model.extent.radius(), _ => None)
    }

    pub fn weights(&self) -> Option<&Weights> {
        by_kind!(self, model => Some(model.weights()), _ => None)
    }

    pub fn feature_names(&self) -> Option<&[String]> {
        by_kind!(self, model => model.feature_names(), _ => None)
    }

    pub fn classes(&self) -> &[Label] {
        by_kind!(self, model => model.classes(), _ => &[], _ => &[])
    }

    pub fn class_weights(&self) -> &[f64] {
        by_kind!(self, model => model.class_weights(), _ => &[], _ => &[])
    }

    /// Loads a file, with the `weights` that it needs if it was saved with a function.
    pub fn from_file_with_weights(file: SavedFile, weights: Option<Weights>) -> Result<Self> {
        Reader::load(file, |file| Self::restore_with(file, weights))
    }
}

impl<F: Float> Loaded<F> {
    fn restore_with(file: &mut Reader, weights: Option<Weights>) -> Result<Self> {
        match file.contents().kind {
            Kind::Classifier => Classifier::restore_with(file, weights).map(Self::Classifier),
            Kind::Regressor => Regressor::restore_with(file, weights).map(Self::Regressor),
            Kind::RadiusClassifier => {
                Classifier::restore_with(file, weights).map(Self::RadiusClassifier)
            }
            Kind::RadiusRegressor => {
                Regressor::restore_with(file, weights).map(Self::RadiusRegressor)
            }
            _ => Load::restore(file).map(Self::Index),
        }
    }
}

impl<F: Float> Load for Loaded<F> {
    fn restore(file: &mut Reader) -> Result<Self> {
        Self::restore_with(file, None)
    }
}

impl<F: Float> Save for Loaded<F> {
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        by_kind!(self, model => model.describe(file), index => index.describe(file))
    }
}

impl Load for AnyLoaded {
    fn restore(file: &mut Reader) -> Result<Self> {
        match file.contents().index.float.as_str() {
            "f32" => Load::restore(file).map(Self::F32),
            _ => Load::restore(file).map(Self::F64),
        }
    }
}

//! Loading a file without knowing what it holds.

use knn_core::{Float, Result};
use knn_file::{Kind, Load, Reader};
use knn_index::Index;

use super::Label;
use crate::{Classifier, RadiusClassifier, RadiusRegressor, Regressor};

/// Whatever a file holds, of either float type.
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

/// Whatever a file of one float type holds.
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
        match self {
            Self::Index(index) => index,
            Self::Classifier(model) => model.index(),
            Self::Regressor(model) => model.index(),
            Self::RadiusClassifier(model) => model.index(),
            Self::RadiusRegressor(model) => model.index(),
        }
    }
}

impl<F: Float> Load for Loaded<F> {
    fn restore(file: &mut Reader) -> Result<Self> {
        match file.contents().kind {
            Kind::Classifier => Load::restore(file).map(Self::Classifier),
            Kind::Regressor => Load::restore(file).map(Self::Regressor),
            Kind::RadiusClassifier => Load::restore(file).map(Self::RadiusClassifier),
            Kind::RadiusRegressor => Load::restore(file).map(Self::RadiusRegressor),
            _ => Load::restore(file).map(Self::Index),
        }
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

//! An index or a model whose kind and float type are known only at run time.

mod loaded;
mod predict;

pub use loaded::{AnyLoaded, Loaded};
pub use predict::Values;

/// Evaluates one of three expressions, with a name bound to the classifier, regressor or index.
macro_rules! by_kind {
    ($loaded:expr, $model:pat => $either:expr, $index:pat => $other:expr) => {
        by_kind!($loaded, $model => $either, $model => $either, $index => $other)
    };
    ($loaded:expr, $classifier:pat => $vote:expr, $regressor:pat => $average:expr, $index:pat => $other:expr) => {
        match $loaded {
            Loaded::Classifier($classifier) => $vote,
            Loaded::RadiusClassifier($classifier) => $vote,
            Loaded::Regressor($regressor) => $average,
            Loaded::RadiusRegressor($regressor) => $average,
            Loaded::Index($index) => $other,
        }
    };
}
use by_kind;

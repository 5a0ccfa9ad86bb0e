//! An index or a model whose kind and float type are known only at run time.

mod loaded;
mod predict;

pub use loaded::{AnyLoaded, Loaded};
pub use predict::{Values, rounded};

/// Evaluates an expression with a name bound to the [`Loaded`] in an [`AnyLoaded`].
#[doc(hidden)]
#[macro_export]
macro_rules! with_loaded {
    ($any:expr, $loaded:ident => $body:expr) => {
        match $any {
            $crate::AnyLoaded::F32($loaded) => $body,
            $crate::AnyLoaded::F64($loaded) => $body,
        }
    };
}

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

//! Models in files. docs/file-format.md lists their records and arrays.

mod base;
mod classifier;
mod label;
mod regressor;

pub use base::TRAINING_ROWS;
pub use label::Label;

/// Implements loading for a model that has `restore_with`.
macro_rules! loadable {
    ([$($generics:tt)*] $model:ty) => {
        impl<$($generics)*> knn_file::Load for $model {
            fn restore(file: &mut knn_file::Reader) -> Result<Self> {
                Self::restore_with(file, None)
            }
        }

        impl<$($generics)*> $model {
            /// Loads a model that was saved with a weight function of your own.
            pub fn from_file_with_weights(file: $crate::SavedFile, weights: Weights) -> Result<Self> {
                knn_file::Reader::load(file, |file| Self::restore_with(file, Some(weights)))
            }
        }
    };
}
use loadable;

//! To serde, an index or a model is the bytes of its file. So it keeps its checksums and its lasting
//! format, and no text format can round its points.

use serde::{Deserialize, Deserializer, Serializer, de, ser};
use serde_bytes::ByteBuf;

use crate::{Load, Save, SavedFile};

/// Serialises `value` as the bytes of its file.
pub fn serialize<S: Serializer>(value: &impl Save, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&value.to_bytes().map_err(ser::Error::custom)?)
}

/// The reverse of [`serialize`].
pub fn deserialize<'de, T: Load, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::from_file(SavedFile::deserialize(deserializer)?).map_err(de::Error::custom)
}

/// Takes what any index or model was serialised as, for one that needs a function of your own.
impl<'de> Deserialize<'de> for SavedFile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(&ByteBuf::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

/// Implements serde's traits for a type that implements [`Save`] and [`Load`].
#[doc(hidden)]
#[macro_export]
macro_rules! serde_as_file {
    ([$($generics:tt)*] $saved:ty) => {
        const _: () = {
            use std::result::Result;
            use $crate::serde::{Deserialize, Deserializer, Serialize, Serializer};

            impl<$($generics)*> Serialize for $saved where Self: $crate::Save {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    $crate::serialize(self, serializer)
                }
            }

            impl<'de, $($generics)*> Deserialize<'de> for $saved where Self: $crate::Load {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    $crate::deserialize(deserializer)
                }
            }
        };
    };
}

//! A class's label as a file holds it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A class's label as a file holds it. A `Classifier<F, Label>` loads whichever kind a file has.
///
/// A classifier can be saved if its labels convert into this, and loaded as any type that this
/// converts into. Integers, `bool`, `char` and text do. For a type of your own, implement
/// `From<Yours> for Label` and `TryFrom<Label> for Yours`. Classes keep the order they were saved in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Label {
    /// Any integer, or a `bool` as 0 or 1.
    Integer(i128),
    /// A string or a `char`.
    Text(String),
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

macro_rules! convert {
    ($type:ty, $variant:ident, |$value:ident| $saved:expr, $loaded:expr) => {
        impl From<$type> for Label {
            fn from($value: $type) -> Self {
                Self::$variant($saved)
            }
        }

        impl TryFrom<Label> for $type {
            type Error = Label;

            fn try_from(label: Label) -> Result<Self, Label> {
                let converted = if let Label::$variant($value) = &label { $loaded } else { None };
                converted.ok_or(label)
            }
        }
    };
}

macro_rules! convert_integers {
    ($($type:ty)*) => {$(
        convert!($type, Integer, |number| number as i128, Self::try_from(*number).ok());
    )*};
}

convert_integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
convert!(bool, Integer, |flag| flag.into(), (0..=1).contains(flag).then_some(*flag == 1));
convert!(char, Text, |text| text.into(), text.parse().ok());
convert!(String, Text, |text| text, Some(text.clone()));

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

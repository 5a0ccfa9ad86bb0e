//! The types that coordinates are stored in.

use std::fmt;

use bytemuck::Pod;
use half::f16;

/// A type that an index stores coordinates in: `f64`, `f32`, [`f16`](struct@f16), `i8` or `u8`.
///
/// The type decides only the memory that points take. Their distances are computed in `f64`.
pub trait Scalar: Pod + PartialEq + fmt::Debug + Send + Sync + sealed::Sealed {
    /// Which of them this is.
    const TYPE: ScalarType;

    /// The same value, exactly.
    #[doc(hidden)]
    fn as_f64(self) -> f64;

    /// Exact if this type holds the value.
    #[doc(hidden)]
    fn narrow(value: f64) -> Self;
}

mod sealed {
    pub trait Sealed {}
}

/// A [`Scalar`] type, as a value. It displays as Rust's name for the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the type of that name")]
pub enum ScalarType {
    F64,
    F32,
    F16,
    I8,
    U8,
}

/// Evaluates an expression with a type name bound to the [`Scalar`] of a [`ScalarType`].
#[doc(hidden)]
#[macro_export]
macro_rules! with_scalar {
    ($type:expr, $name:ident => $body:expr) => {
        $crate::with_scalar!($type, $name => $body; F64 f64, F32 f32, F16 $crate::f16, I8 i8, U8 u8)
    };
    ($type:expr, $name:ident => $body:expr; $($variant:ident $scalar:ty),+) => {
        match $type {
            $($crate::ScalarType::$variant => {
                type $name = $scalar;
                $body
            })+
        }
    };
}

impl ScalarType {
    /// The type that displays as `name`.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::F64, Self::F32, Self::F16, Self::I8, Self::U8];
        all.into_iter().find(|scalar| scalar.to_string() == name)
    }

    /// The bytes that one value takes.
    #[inline]
    pub fn size(self) -> usize {
        with_scalar!(self, T => size_of::<T>())
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["f64", "f32", "f16", "i8", "u8"][*self as usize])
    }
}

macro_rules! impl_scalar {
    ($($variant:ident $scalar:ty, |$value:ident| $narrowed:expr;)+) => {$(
        impl sealed::Sealed for $scalar {}

        impl Scalar for $scalar {
            const TYPE: ScalarType = ScalarType::$variant;

            #[inline(always)]
            fn as_f64(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn narrow($value: f64) -> Self {
                $narrowed
            }
        }
    )+};
}

impl_scalar! {
    F64 f64, |value| value;
    F32 f32, |value| value as f32;
    F16 f16, |value| f16::from_f32(value as f32);
    I8 i8, |value| value as i8;
    U8 u8, |value| value as u8;
}

//! What the other knn crates save themselves through. It is not part of the stable interface.

mod reader;
mod replace;
#[cfg(feature = "serde")]
mod serde_form;
mod writer;

pub use reader::{Reader, Section};
pub use replace::replace;
pub use serde;
#[cfg(feature = "serde")]
pub use serde_form::{deserialize, serialize};
pub use writer::Writer;

//! Decodes bytes to text, and splits text into rows of cells.

pub(crate) mod decode;
pub(crate) mod split;

//! What a search returns, and where a batch puts it.

pub(crate) mod graph;
pub(crate) mod merge;
pub(crate) mod neighbors;
pub(crate) mod sink;

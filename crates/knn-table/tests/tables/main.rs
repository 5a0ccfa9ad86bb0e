//! The crate as its users call it, on small files that the tests write.

mod bad_rows;
mod batches;
mod binary_forms;
mod categories;
mod conflicts;
mod encoding;
mod line_forms;
mod refusals;
mod spellings;
mod support;
mod targets;
mod text_forms;

//! The crate as its users call it, on small files that the tests write.

mod batches;
mod binary_forms;
mod encoding;
mod guesses;
mod refusals;
mod spellings;
mod support;
mod targets;
mod text_forms;

//! The crate as its users call it. Tests that also encode what they read are in `knn-table`.

mod guesses;
mod refusals;
mod rows;
mod support;

//! The whole library's tests, in one binary so that the kernels are compiled once.

mod auto;
mod batches;
mod filter_bounds;
mod inputs;
mod memory;
mod model_pitfalls;
mod plain_loop;
mod published;
mod same_bits;
mod search_pitfalls;
mod support;
mod tree_shape;

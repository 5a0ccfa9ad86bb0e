//! The whole library's tests, in one binary so that the kernels are compiled once.

mod auto;
mod batches;
mod dbscan;
mod filter_bounds;
mod inputs;
mod memory;
mod model_options;
mod model_pitfalls;
mod plain_loop;
mod published;
mod requests;
mod same_bits;
mod saving;
mod scikit_learn;
mod search_pitfalls;
mod stored_types;
mod support;
mod tree_shape;
mod tuning;

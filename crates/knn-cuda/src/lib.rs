#![doc = include_str!("../README.md")]

mod buffer;
mod error;
mod gpu;
mod kernels;
mod order;
mod prefilter;
mod search;
mod shard;

pub use prefilter::CudaPrefilter;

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

fn tune(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod categories;
mod encode;
#[cfg(feature = "model")]
mod model;
mod target;

pub use encode::{EncodeOptions, Encoded, Encoder};
pub use knn_read::{
    BadRows, Column, DateOrder, Decimal, Error, Kind, Note, Precedent, Problem, Quotes,
    ReadOptions, Reader, Reason, Result, Separator, Table, csv_safe, limits, terminal_safe,
};
pub use target::{Target, TargetValues, Task};
#[cfg(feature = "model")]
pub use {
    knn_file::{Load, Save},
    knn_models::Label,
    model::*,
};

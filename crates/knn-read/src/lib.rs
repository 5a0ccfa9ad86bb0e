#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod column;
mod error;
mod escape;
mod flaw;
mod format;
mod guess;
mod kind;
pub mod limits;
mod note;
mod options;
mod quotes;
mod reader;
mod separator;
mod source;
mod table;
mod text;

// `knn-table` builds on these. They are not part of the stable interface.
#[doc(hidden)]
pub mod bad_rows;
#[doc(hidden)]
pub mod cells;
#[doc(hidden)]
pub mod spelling;
#[doc(hidden)]
pub mod style;
#[doc(hidden)]
pub mod values;
#[doc(hidden)]
pub use {column::Declared, escape::quoted, kind::FEW_VALUES};

pub use column::Column;
pub use error::{Error, Problem, Result};
pub use escape::{csv_safe, terminal_safe};
pub use kind::Kind;
pub use note::{Note, Reason};
pub use options::{BadRows, Precedent, ReadOptions};
pub use quotes::Quotes;
pub use reader::Reader;
pub use separator::Separator;
pub use spelling::{DateOrder, Decimal};
pub use table::Table;

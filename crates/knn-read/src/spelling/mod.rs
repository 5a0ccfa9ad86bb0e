//! How people write numbers, dates, gaps and names.

pub(crate) mod amount;
mod cell_kind;
pub mod compass;
pub mod date;
pub(crate) mod duration;
pub mod gap;
pub mod name;
pub(crate) mod notation;
pub(crate) mod number;
pub mod unit;

pub use cell_kind::CellKind;
pub use date::DateOrder;
pub use number::Decimal;

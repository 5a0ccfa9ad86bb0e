//! Allocations that grow with the data. One that cannot fit is an error, and not an abort.

mod aligned;
mod array;
mod buffer;
mod fallible;
mod huge_pages;
#[cfg(target_os = "linux")]
mod overcommit;
mod room;
mod vectors;

pub use aligned::{Aligned, with_temporary};
pub use array::Array;
pub use buffer::Buffer;
pub use fallible::{TryVec, extend, filled, push, reserve, reserve_total, resize};
pub use huge_pages::HUGE_PAGE;
pub use room::{can_map, check_fits};
pub use vectors::{reserved_vec, zeroed_vec};

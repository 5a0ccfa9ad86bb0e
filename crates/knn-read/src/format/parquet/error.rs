//! Turns the `parquet` crate's errors and panics into ours.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Problem, Result};

/// The crate panics on some damaged pages. A source that has failed is never used again.
pub(super) fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| unreadable("a page is damaged"))?
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Problem::unreadable("Parquet", cause)
}

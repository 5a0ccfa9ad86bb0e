//! Turns the `parquet` crate's errors and panics into ours.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Problem, Result};

/// Turns a panic into an error, because the `parquet` crate panics on some damaged pages. This is
/// unwind-safe because a source that has failed is never used again.
pub(super) fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| unreadable("a page is damaged"))?
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Problem::unreadable("Parquet", cause)
}

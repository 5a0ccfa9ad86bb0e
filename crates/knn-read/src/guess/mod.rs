//! Guesses how a table was written. An option overrides each guess.

pub(crate) mod decimal;
mod first_rows;
mod header;
pub(crate) mod layout;
pub(crate) mod quotes;
pub(crate) mod separator;
mod title;
pub(crate) mod totals;

//! Guesses how a table was written. An option overrides each guess.

pub(crate) mod decimal;
mod header;
pub(crate) mod layout;
pub(crate) mod quotes;
mod sample;
pub(crate) mod separator;
mod title;
pub(crate) mod totals;

//! How cells are quoted.

use std::str::FromStr;

use crate::Problem;

/// How cells of text are quoted. It parses from its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quotes {
    /// A quote inside quotes is doubled. This is also the default, but only the default is checked
    /// for stray quotes.
    Double,
    /// A quote inside quotes follows a backslash, as Spark writes it.
    Backslash,
    /// Quotes are text like any other.
    None,
}

impl FromStr for Quotes {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        match text {
            "double" => Ok(Self::Double),
            "backslash" => Ok(Self::Backslash),
            "none" => Ok(Self::None),
            _ => Err(Problem::option("--quotes", text, "double, backslash or none")),
        }
    }
}

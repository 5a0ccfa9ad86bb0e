//! What stands between cells.

use std::borrow::Cow;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Problem;

/// What stands between cells. It parses from its name in lower case, or from the character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Separator {
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// `|`
    Bar,
    /// One tab, so that two in a row enclose a gap.
    Tab,
    /// A run of tabs.
    Tabs,
    /// A run of spaces and tabs.
    Spaces,
}

impl FromStr for Separator {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        match text {
            "comma" | "," => Ok(Self::Comma),
            "semicolon" | ";" => Ok(Self::Semicolon),
            "bar" | "|" => Ok(Self::Bar),
            "tab" | "\t" | "\\t" => Ok(Self::Tab),
            "tabs" => Ok(Self::Tabs),
            "spaces" | "space" | " " => Ok(Self::Spaces),
            _ => Err(Problem::option(
                "--separator",
                text,
                "comma, semicolon, bar, tab, tabs or spaces",
            )),
        }
    }
}

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Bar => b'|',
            Self::Tab | Self::Tabs => b'\t',
            Self::Spaces => b' ',
        }
    }

    pub(crate) fn comes_in_runs(self) -> bool {
        matches!(self, Self::Tabs | Self::Spaces)
    }

    /// Replaces tabs with spaces where both separate cells, so that splitting looks for one byte.
    /// The length stays the same.
    pub(crate) fn prepare(self, text: &str) -> Cow<'_, str> {
        if self == Self::Spaces && text.contains('\t') {
            text.replace('\t', " ").into()
        } else {
            text.into()
        }
    }
}

//! The conventions of a file, which a model remembers so that it reads its queries alike.

use serde::{Deserialize, Serialize};

use crate::{Decimal, Separator};

/// The conventions in which a file was written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Style {
    pub has_header: bool,
    pub separator: Option<Separator>,
    pub decimal: Option<Decimal>,
}

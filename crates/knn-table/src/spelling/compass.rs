//! Latitudes and longitudes that end in a point of the compass.

use super::name;
use super::number::{self, Marks};

/// Only a column's name tells north and west from newtons and watts.
pub(crate) fn is_for(column: &str) -> bool {
    let names = ["lat", "latitude", "lon", "long", "lng", "longitude"];
    name::words(column).iter().any(|word| names.contains(&word.as_str()))
}

/// The degrees in `74.01 W` or `40.71°N`, which are negative to the south and the west.
pub(crate) fn parse(text: &str, marks: Marks) -> Option<f64> {
    let degrees = text.strip_suffix(['N', 'S', 'E', 'W'])?.trim_end_matches([' ', '°']);
    let sign = if text.ends_with(['S', 'W']) { -1.0 } else { 1.0 };
    Some(sign * number::parse(degrees, marks).ok()?.abs())
}

//! Latitudes and longitudes: their columns' names, and degrees that end in a point of the compass.

use super::amount::Amount;
use super::name;
use super::number::Marks;

/// Whether a column is named as a latitude or a longitude. Only the name tells `N` and `W` from
/// newtons and watts.
pub(crate) fn is_for(column: &str) -> bool {
    let names = ["lat", "latitude", "lon", "long", "lng", "longitude"];
    name::words(column).iter().any(|word| names.contains(&word.as_str()))
}

/// The degrees in `74.01 W` or `40.71°N`, which are negative to the south and the west.
pub(crate) fn parse(text: &str, marks: Marks) -> Option<f64> {
    let amount = Amount::split(text)?;
    let sign = match amount.suffix.trim_start_matches([' ', '°']) {
        "N" | "E" => 1.0,
        "S" | "W" => -1.0,
        _ => return None,
    };
    Some(sign * amount.value(0, marks).ok()?.abs())
}

/// Whether the names of two columns say that longitude comes first.
pub fn are_reversed(first: &str, second: &str) -> bool {
    let (first, second) = (first.to_lowercase(), second.to_lowercase());
    (first.contains("lon") || first.contains("lng")) && second.contains("lat")
}

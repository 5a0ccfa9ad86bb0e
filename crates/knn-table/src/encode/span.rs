//! From coordinates back to the column that they came from.

use std::ops::Range;

use knn_read::spelling::date;

use super::feature::Feature;

/// One column's part of a point.
pub(crate) struct Span<'a> {
    pub(crate) column: &'a str,
    pub(crate) coordinates: Range<usize>,
    pub(super) feature: &'a Feature,
}

impl Span<'_> {
    /// The column's value in `point`, as a person would write it.
    pub(crate) fn spell(&self, point: &[f64]) -> String {
        let own = &point[self.coordinates.clone()];
        match self.feature {
            Feature::Dates(..) => date::spell(own[0]),
            Feature::Categories(levels) | Feature::Words(levels) => {
                let marked = own.iter().position(|&indicator| indicator != 0.0);
                marked.map_or("a new category", |place| &levels.names[place]).to_owned()
            }
            // Rounding to twelve digits removes the error from scaling and then unscaling.
            _ => format!("{:.11e}", own[0]).parse().unwrap_or(own[0]).to_string(),
        }
    }
}

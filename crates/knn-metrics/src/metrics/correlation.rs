//! Correlation distance, as cosine distance between centred rows.

/// One minus Pearson's correlation between the coordinates of two points, from 0 to 2.
///
/// A row whose values are all the same is at distance 1 from everything, itself included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Correlation;

//! Cosine distance, as Euclidean distance between unit vectors.

/// One minus the cosine of the angle between two points, from 0 to 2.
///
/// It is computed as half the squared distance between the rows scaled to length 1, which keeps
/// small angles accurate and lets both trees search exactly. An all-zero row has no direction: it
/// is at distance 1 from everything, itself included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cosine;

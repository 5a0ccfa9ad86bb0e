//! The reasons for one prediction.

/// A prediction, and the neighbours that made it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation<P, T> {
    /// What `predict` gives.
    pub prediction: P,
    /// Nearest first.
    pub neighbors: Vec<Influence<T>>,
}

/// One neighbour's part in a prediction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Influence<T> {
    /// Its row in the training data, counting from 0.
    pub row: u32,
    /// Its distance from the query, after scaling.
    pub distance: f64,
    /// Its share of all the weight, sample and class weights included.
    pub weight: f64,
    /// Its label or value.
    pub target: T,
}

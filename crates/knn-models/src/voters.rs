//! The votes of the training rows, and counting them for a batch of queries.

use knn_core::Result;
use knn_core::memory::{Array, filled, zeroed_vec};
use knn_index::Neighbor;

use crate::TieBreak;
use crate::neighborhoods::Neighborhoods;
use crate::outputs::Rows;
use crate::tally::Tally;

/// How the training rows vote on one output.
#[derive(Debug)]
pub(crate) struct Voters {
    /// Each row's position in the classes.
    pub(crate) class_of_row: Array<u32>,
    pub(crate) class_weights: Vec<f64>,
    pub(crate) tie_break: TieBreak,
}

impl Voters {
    pub(crate) fn tally(&self) -> Tally {
        Tally::new(self.class_weights.len(), self.tie_break)
    }

    /// Adds the votes of the next nearest `neighbors` to `tally`.
    #[inline]
    pub(crate) fn vote(&self, neighbors: &[Neighbor<f64>], weights: &[f64], tally: &mut Tally) {
        let (class_of_row, class_weights) = (&*self.class_of_row, &*self.class_weights);
        tally.add(neighbors.iter().zip(weights).map(|(neighbor, weight)| {
            let class = class_of_row[neighbor.row as usize];
            (class, weight * class_weights[class as usize])
        }));
    }
}

/// What a model decided for a batch, query after query.
pub struct Decisions {
    /// A classifier's winner for each output, as a position in its classes. No fallback is applied.
    pub winners: Vec<Option<u32>>,
    /// The share of each class of each output, or a regressor's value for each output.
    pub values: Vec<f64>,
}

impl Decisions {
    pub(crate) fn of_values(values: Vec<f64>) -> Self {
        Self { winners: Vec::new(), values }
    }
}

pub(crate) fn vote_batch(
    outputs: &[Voters],
    neighborhoods: Neighborhoods,
    with_shares: bool,
) -> Result<Decisions> {
    let (len, classes) =
        (neighborhoods.queries(), outputs.iter().map(|voters| voters.class_weights.len()));
    let width = if with_shares { classes.sum() } else { 0 };
    let (mut winners, mut shares) = (filled(None, len * outputs.len())?, zeroed_vec(len, width)?);
    let mut tallies: Vec<_> = outputs.iter().map(Voters::tally).collect();
    let rows = (Rows(&mut winners, outputs.len()), Rows(&mut shares, width));
    neighborhoods.for_each(rows, move |neighbors, weights, winners, mut shares| {
        for ((voters, tally), winner) in outputs.iter().zip(&mut tallies).zip(winners) {
            tally.start(neighbors.len())?;
            voters.vote(neighbors, weights, tally);
            *winner = tally.winner();
            if let Some(shares) = shares.split_off_mut(..voters.class_weights.len()) {
                tally.write_shares(shares);
            }
        }
        Ok(())
    })?;
    Ok(Decisions { winners, values: shares })
}

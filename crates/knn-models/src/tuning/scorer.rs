//! Judges the predictions of one split as its neighbours are added.

use std::sync::Arc;

use knn_core::Result;
use knn_index::Neighbor;

use crate::Average;
use crate::average::Averager;
use crate::scores::Spread;
use crate::tally::Tally;
use crate::voters::Voters;

/// Every score is a function of the sum of one term for each held-out row.
pub(super) trait Scorer: Clone + Send {
    /// Starts a new prediction, from up to so many `neighbors`.
    fn start(&mut self, neighbors: usize) -> Result<()>;

    /// Adds the next nearest neighbours, whose rows are places among the training rows.
    fn add(&mut self, neighbors: &[Neighbor<f64>], weights: &[f64]);

    /// The term of the prediction so far, for the row at this place among those held out.
    fn term(&mut self, held_out: usize) -> f64;

    fn score(&self, sum: f64) -> f64;
}

#[derive(Clone)]
pub(super) struct LabelScorer {
    voters: Arc<Voters>,
    truth: Arc<Vec<u32>>,
    /// What a right prediction of each class adds to the score, and what all would add.
    class_weights: Arc<[f64]>,
    full_marks: f64,
    tally: Tally,
}

/// How the classes count towards accuracy.
#[derive(Clone, Copy)]
pub(super) enum ClassWeighting {
    Equal,
    Balanced,
    ClassWeight,
}

impl LabelScorer {
    pub(super) fn new(voters: Voters, truth: Vec<u32>, scheme: ClassWeighting) -> Self {
        let mut counts = vec![0_usize; voters.class_weights.len()];
        truth.iter().for_each(|&class| counts[class as usize] += 1);
        let class_weights: Arc<[f64]> = match scheme {
            ClassWeighting::Equal => counts.iter().map(|_| 1.0).collect(),
            ClassWeighting::Balanced => {
                counts.iter().map(|&count| (count as f64).recip()).collect()
            }
            ClassWeighting::ClassWeight => voters.class_weights[..].into(),
        };
        let full_marks = match scheme {
            ClassWeighting::Balanced => counts.iter().filter(|&&count| count > 0).count() as f64,
            _ => truth.iter().map(|&class| class_weights[class as usize]).sum(),
        };
        let tally = voters.tally();
        Self { voters: Arc::new(voters), truth: truth.into(), class_weights, full_marks, tally }
    }
}

impl Scorer for LabelScorer {
    #[inline]
    fn start(&mut self, neighbors: usize) -> Result<()> {
        self.tally.start(neighbors)
    }

    #[inline]
    fn add(&mut self, neighbors: &[Neighbor<f64>], weights: &[f64]) {
        self.voters.vote(neighbors, weights, &mut self.tally);
    }

    #[inline]
    fn term(&mut self, held_out: usize) -> f64 {
        let truth = self.truth[held_out];
        f64::from(self.tally.winner() == Some(truth)) * self.class_weights[truth as usize]
    }

    fn score(&self, sum: f64) -> f64 {
        sum / self.full_marks
    }
}

#[derive(Clone)]
pub(super) struct ValueScorer {
    targets: Arc<Vec<f64>>,
    truth: Arc<Vec<f64>>,
    spread: Spread,
    averager: Averager,
}

impl ValueScorer {
    pub(super) fn new(average: Average, targets: Vec<f64>, truth: Vec<f64>) -> Self {
        let (targets, truth) = (Arc::new(targets), Arc::new(truth));
        Self { spread: Spread::of(&truth), targets, truth, averager: Averager::new(average) }
    }
}

impl Scorer for ValueScorer {
    #[inline]
    fn start(&mut self, neighbors: usize) -> Result<()> {
        self.averager.start(neighbors)
    }

    #[inline]
    fn add(&mut self, neighbors: &[Neighbor<f64>], weights: &[f64]) {
        let targets = neighbors.iter().map(|neighbor| self.targets[neighbor.row as usize]);
        self.averager.add(targets.zip(weights.iter().copied()));
    }

    #[inline]
    fn term(&mut self, held_out: usize) -> f64 {
        self.averager
            .value()
            .map_or(f64::INFINITY, |guess| self.spread.missed(self.truth[held_out], guess))
    }

    fn score(&self, sum: f64) -> f64 {
        self.spread.r2(sum)
    }
}

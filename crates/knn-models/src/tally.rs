//! Counting votes: the one source of labels and probabilities.

/// Which class wins when several have the most votes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TieBreak {
    /// The one with the nearest member, so that renaming classes changes nothing.
    #[default]
    Nearest,
    /// The one whose label sorts first, as in scikit-learn.
    LowestLabel,
}

/// Counts one query's votes in a time that depends on k, not on the number of classes.
#[derive(Clone)]
pub(crate) struct Tally {
    /// By class. All zero between counts.
    votes: Vec<f64>,
    tie_break: TieBreak,
}

impl Tally {
    pub(crate) fn new(classes: usize, tie_break: TieBreak) -> Self {
        Self { votes: vec![0.0; classes], tie_break }
    }

    /// Returns the winner among `ballots`, each a class and a weight, nearest first. Calls `share`
    /// with each class that has votes, and its part of them all.
    pub(crate) fn count(
        &mut self,
        ballots: impl Iterator<Item = (usize, f64)> + Clone,
        mut share: impl FnMut(usize, f64),
    ) -> usize {
        let mut total = 0.0;
        for (class, weight) in ballots.clone() {
            self.votes[class] += weight;
            total += weight;
        }
        let (mut winner, mut most) = (0, 0.0);
        for (class, _) in ballots {
            let votes = std::mem::take(&mut self.votes[class]);
            if votes > 0.0 {
                share(class, votes / total);
            }
            let wins_tie = self.tie_break == TieBreak::LowestLabel && class < winner;
            if votes > most || votes == most && wins_tie {
                (winner, most) = (class, votes);
            }
        }
        winner
    }
}

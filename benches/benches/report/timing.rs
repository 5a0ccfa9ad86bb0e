//! Times every index on one case.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use knn::Float;
use knn::prelude::*;
use knn_benches::Case;

/// Rounds go on for this long, and each index keeps its fastest.
const PATIENCE: Duration = Duration::from_millis(600);
const FEWEST_ROUNDS: usize = 12;

/// An index that is this many times slower than the best is timed in only one round of four.
const HOPELESS: f64 = 4.0;

/// Seconds for build plus batch query.
pub(crate) struct Outcome {
    pub(crate) name: String,
    pub(crate) indexes: Vec<(Algorithm, f64)>,
    /// What `auto` chose, and its time with the choosing.
    pub(crate) auto: (Algorithm, f64),
}

impl Outcome {
    /// The indexes, fastest first.
    pub(crate) fn ranking(&self) -> Vec<(Algorithm, f64)> {
        let mut ranking = self.indexes.clone();
        ranking.sort_by(|a, b| a.1.total_cmp(&b.1));
        ranking
    }

    pub(crate) fn auto_over_best(&self) -> f64 {
        self.auto.1 / self.ranking()[0].1
    }
}

pub(crate) fn compare<F: Float>(case: &Case<F>) -> Result<Outcome> {
    let mut fastest: Vec<_> =
        case.algorithms().map(|algorithm| (algorithm, f64::INFINITY)).collect();
    let (started, mut rounds, mut expected) = (Instant::now(), 0, None);
    // Taking turns lets a noisy moment fall on every index alike.
    while rounds < FEWEST_ROUNDS || started.elapsed() < PATIENCE {
        let best = fastest.iter().map(|entry| entry.1).fold(f64::INFINITY, f64::min);
        for (algorithm, (built, seconds)) in case.algorithms().zip(&mut fastest) {
            if rounds % 4 != 0 && *seconds > HOPELESS * best {
                continue;
            }
            let start = Instant::now();
            let index = case.build(algorithm).context(case.name.clone())?;
            let found = index.nearest_batch(&case.queries, case.k).context(case.name.clone())?;
            (*built, *seconds) = (index.algorithm(), seconds.min(start.elapsed().as_secs_f64()));
            ensure!(
                *expected.get_or_insert_with(|| found.clone()) == found,
                "{}: the indexes disagree",
                case.name
            );
        }
        rounds += 1;
    }
    let auto = fastest.pop().context("auto comes last")?;
    Ok(Outcome { name: case.name.clone(), indexes: fastest, auto })
}

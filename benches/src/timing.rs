//! Timing on a noisy machine.

use std::time::{Duration, Instant};

/// The seconds that `work` takes, in the fastest of the runs that fill 0.4 s, and of at least 3.
pub fn fastest<T, E>(mut work: impl FnMut() -> Result<T, E>) -> Result<f64, E> {
    let (started, mut runs, mut best) = (Instant::now(), 0, Duration::MAX);
    while runs < 3 || started.elapsed() < Duration::from_millis(400) {
        let start = Instant::now();
        std::hint::black_box(work()?);
        (best, runs) = (best.min(start.elapsed()), runs + 1);
    }
    Ok(best.as_secs_f64())
}

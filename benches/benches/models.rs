//! Our half of `beside_scikit_learn.py`, which runs it with a folder and a radius.

use std::path::Path;

use anyhow::Result;
use knn::prelude::*;
use knn_benches::{fastest, read_points};

fn main() -> Result<()> {
    let [_, folder, radius, ..] = &std::env::args().collect::<Vec<_>>()[..] else {
        println!("Run `python benches/beside_scikit_learn.py --help`.");
        return Ok(());
    };
    let read = |name| read_points::<f64>(&Path::new(folder).join(name));
    let labels: Vec<_> = read("labels.npy")?.values().iter().map(|&label| label as i64).collect();
    let (points, radius) = (read("points.npy")?, radius.parse()?);

    let params = Classifier::params().tie_break(TieBreak::LowestLabel);
    let tuning = params.clone().tune().validation(Validation::Folds(5)).most_rows(usize::MAX);
    let choose = || tuning.run(&points, &labels);
    println!("choose {} {}", fastest(choose)?, choose()?.best.score);

    let cluster = || Dbscan::new(radius).cluster(&points);
    println!("cluster {} {}", fastest(cluster)?, cluster()?.count);

    let index = || {
        Index::with_algorithm(
            &points,
            Euclidean,
            Hints { k: None, radius: Some(radius), queries: Some(labels.len()) },
        )
    };
    let within = || index()?.within_batch(&points, radius);
    println!("within {} {}", fastest(within)?, within()?.iter().map(<[_]>::len).sum::<usize>());

    let count = || index()?.count_batch(&points, Request::within(radius));
    println!("count {} {}", fastest(count)?, count()?.iter().sum::<usize>());

    let classifier = params.fit(&points, &labels)?;
    let targets: Vec<_> = labels.iter().map(|&label| label as f64).collect();
    let regressor = Regressor::params().fit(&points, &targets)?;
    let mut times = [f64::INFINITY; 3];
    for _ in 0..5 {
        times[0] = times[0].min(fastest(|| classifier.index().nearest_batch(&points, 5))?);
        times[1] = times[1].min(fastest(|| classifier.predict_batch(&points))?);
        times[2] = times[2].min(fastest(|| regressor.predict_batch(&points))?);
    }
    println!("classify {} {}\nregress {} {1}", times[1], times[0], times[2]);
    Ok(())
}

//! Prints what each of the ball tree's four optimisations does to build plus query time.

use std::sync::Arc;

use anyhow::Result;
use knn::datasets::generate::Shape;
use knn::prelude::*;
use knn_benches::fastest;

const POINTS: usize = 40_000;
const K: usize = 10;

/// Euclidean distance as a user would write it, which is measured a pair at a time.
struct Own;

impl Metric<f32> for Own {
    fn distance(&self, a: &[f32], b: &[f32]) -> knn::Result<f32> {
        Ok(a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt())
    }

    fn obeys_triangle_inequality(&self) -> bool {
        true
    }
}

type Switch = fn(BallTreeParams, bool) -> BallTreeParams;

const SWITCHES: [(&str, Switch); 4] = [
    ("rebalance", BallTreeParams::rebalance),
    ("choose_leaf_size", BallTreeParams::choose_leaf_size),
    ("merge_overlapping", BallTreeParams::merge_overlapping),
    ("nearest_first", BallTreeParams::nearest_first),
];

fn main() -> Result<()> {
    println!(
        "Time with each option on, over the time with it off. The others are at their defaults.\n"
    );
    println!(
        "| Data | Metric | Overlap | Default, ms | {} |",
        SWITCHES.map(|(name, _)| name).join(" | ")
    );
    println!("| --- | --- |{}", " ---: |".repeat(SWITCHES.len() + 2));
    let generate = |shape: Shape, columns| shape.generate::<f32>(POINTS + POINTS / 10, columns, 0);
    let heavy_tails =
        generate(Shape::Gaussian, 3)?.values().iter().map(|x| x * (3.0 * x.abs()).exp()).collect();
    let metrics: [(_, Arc<dyn Metric<f32>>); 2] =
        [("built in", Arc::new(Euclidean)), ("own", Arc::new(Own))];
    for (name, all) in [
        ("Uniform, 2", generate(Shape::Uniform, 2)?),
        ("Heavy tails, 3", Points::from_vec(heavy_tails, 3)?),
        ("Gaussian, 6", generate(Shape::Gaussian, 6)?),
        ("Gaussian, 16", generate(Shape::Gaussian, 16)?),
        ("100 clusters, 24", generate(Shape::Clusters { count: 100 }, 24)?),
        ("A 4-surface, 64", generate(Shape::Surface { dimension: 4 }, 64)?),
    ] {
        let (points, queries) = all.values().split_at(POINTS * all.dimension());
        let (points, queries) =
            (Points::new(points, all.dimension())?, Points::new(queries, all.dimension())?);
        for (metric_name, metric) in &metrics {
            let time = |params: BallTreeParams| {
                fastest(|| params.build(&points, metric.clone())?.nearest_batch(&queries, K))
            };
            let usual = BallTreeParams::new();
            let overlap = usual.build(&points, metric.clone())?.stats()?.overlap.share();
            print!("| {name} | {metric_name} | {overlap:.2} | {:.1} |", time(usual)? * 1e3);
            for (_, switch) in SWITCHES {
                print!(" {:.2} |", time(switch(usual, true))? / time(switch(usual, false))?);
            }
            println!();
        }
    }
    Ok(())
}

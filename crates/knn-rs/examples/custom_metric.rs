//! Searches a ball tree under a metric of the program's own.

use knn::prelude::*;

/// Straight-line distance on a unit square whose opposite edges are joined.
struct Torus;

impl Metric<f64> for Torus {
    fn distance(&self, a: &[f64], b: &[f64]) -> knn::Result<f64> {
        let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs() % 1.0);
        Ok(gaps.map(|gap| gap.min(1.0 - gap).powi(2)).sum::<f64>().sqrt())
    }

    fn obeys_triangle_inequality(&self) -> bool {
        true
    }
}

fn main() -> knn::Result<()> {
    let tree = BallTree::new(&[[0.3, 0.5], [0.6, 0.5], [0.95, 0.5]], Torus)?;
    let nearest = tree.nearest(&[0.05, 0.5], 1)?[0];
    println!("row {} is nearest, {:.2} away across the edge", nearest.row, nearest.distance);
    Ok(())
}

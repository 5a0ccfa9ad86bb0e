//! The Rust column of `width/`, which runs it with a folder of data and a job. It prints seconds.

use std::path::Path;

use anyhow::{Result, bail};
use knn::Float;
use knn::prelude::*;
use knn::table::{FitOptions, MetricName, Plane, ReadOptions, Table, Task};
use knn_benches::{fastest, read_points};

fn main() -> Result<()> {
    let [_, folder, job, float, metric, extent, ..] = &std::env::args().collect::<Vec<_>>()[..]
    else {
        println!("Run `python benches/width --help`.");
        return Ok(());
    };
    let time = if float == "float32" { time::<f32> } else { time::<f64> };
    println!("{}", time(Path::new(folder), job, metric.parse()?, extent.parse()?)?);
    Ok(())
}

/// `extent` is a radius for the jobs that take one, and k for the others.
fn time<F: Float>(folder: &Path, job: &str, metric: MetricName, extent: f64) -> Result<f64> {
    let read = |name| read_points::<F>(&folder.join(name));
    let (points, queries) = (read("points.npy")?, read("queries.npy")?);
    let labels: Vec<_> = read("labels.npy")?.values().iter().map(|x| x.to_f64() as i64).collect();
    let (metric, k, radius) = (metric.fitted_to(&points)?, extent as usize, F::from_f64(extent));
    let index = |hints: Hints| Index::with_algorithm(&points, metric.clone(), hints);
    let for_k = Hints { k: Some(k), queries: Some(queries.len()), radius: None };
    let for_radius = Hints { k: None, radius: Some(extent), ..for_k };
    let lasting = || index(Hints { queries: None, ..for_k });
    let classifier = Classifier::params().k(k);
    Ok(match job {
        "nearest" => fastest(|| index(for_k)?.nearest_batch(&queries, k)),
        "within" => fastest(|| index(for_radius)?.within_batch(&queries, radius)),
        "one query" => {
            let index = lasting()?;
            fastest(|| index.nearest_batch(&queries, k))
        }
        "filter" => {
            let (index, mask) = (lasting()?, Vec::from_iter(labels.iter().map(|&x| x == 0)));
            fastest(|| index.find_batch(&queries, Request::nearest(k).mask(&mask)))
        }
        "load" | "map" => {
            let path = folder.join("rust.knn");
            lasting()?.save(&path)?;
            let load = if job == "map" { Index::<F>::load_mapped } else { Index::load };
            fastest(|| load(&path)?.nearest_batch(&queries, k))
        }
        "classify" => fastest(|| classifier.fit(&points, &labels)?.predict_batch(&queries)),
        "cluster" => fastest(|| Dbscan::new(radius).cluster(&points)),
        "plot" => return plot(folder, k),
        _ => bail!("there is no job {job:?}"),
    }?)
}

fn plot(folder: &Path, k: usize) -> Result<f64> {
    let table = Table::read(folder.join("labelled.npy"), &ReadOptions::default())?;
    let options = FitOptions {
        k: Some(k),
        scaling: Some(Scaling::None),
        task: Some(Task::Classify),
        ..FitOptions::default()
    };
    fastest(|| -> Result<_> {
        Ok(knn::plot::draw_plane(&Plane::fit(&table, ["1", "2"], &options)?, None, false)?.png())
    })
}

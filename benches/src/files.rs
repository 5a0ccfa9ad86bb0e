//! Points and cases from the user's files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use knn::table::{EncodeOptions, Encoder, MetricName, ReadOptions, Table};
use knn::{Float, Points};

use crate::{AnyCase, Case};

/// The numbers of any table that the command reads.
pub fn read_points<F: Float>(path: &Path) -> Result<Points<'static, F>> {
    let table = Table::read(path, &ReadOptions::default())?;
    let numbers = EncodeOptions { numbers_only: true, ..EncodeOptions::default() };
    let encoder = Encoder::fit(&table, &Vec::from_iter(0..table.len()), &numbers)?;
    rounded(&encoder.encode(&table)?.points)
}

fn rounded<F: Float>(points: &Points<f64>) -> Result<Points<'static, F>> {
    let values = points.values().iter().map(|&value| F::from_f64(value));
    Ok(Points::from_vec(values.collect(), points.dimension())?)
}

/// A case for each table in the folder that `KNN_BENCH_DATA` names, or `None` if it names none.
///
/// `KNN_BENCH_K` and `KNN_BENCH_METRIC` say what to search for. Other files, such as labels, are
/// passed over with a note.
pub fn user_cases() -> Result<Option<impl Iterator<Item = AnyCase>>> {
    let Some(folder) = env::var_os("KNN_BENCH_DATA").map(PathBuf::from) else { return Ok(None) };
    let k = env::var("KNN_BENCH_K").map_or(Ok(10), |k| k.parse()).context("KNN_BENCH_K")?;
    let metric = env::var("KNN_BENCH_METRIC").unwrap_or("euclidean".into());
    let metric = metric.parse().context("KNN_BENCH_METRIC")?;
    // Cargo runs a benchmark in its crate, but the user's path is relative to their shell.
    let folder = env::var_os("PWD").map_or(folder.clone(), |shell| Path::new(&shell).join(&folder));
    let entries =
        fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    ensure!(!paths.is_empty(), "{} holds no files", folder.display());
    paths.sort();
    let case = move |path: PathBuf| {
        case(&path, k, metric).inspect_err(|error| eprintln!("skipping {path:?}: {error:#}")).ok()
    };
    Ok(Some(paths.into_iter().filter_map(case)))
}

/// It is in `f32` if that loses nothing.
fn case(path: &Path, k: usize, metric: MetricName) -> Result<AnyCase> {
    let all = read_points::<f64>(path)?;
    ensure!(all.dimension() > 1, "it has only one column of numbers");
    // Every eleventh row is a query, so that sorted files are searched all over.
    let (queries, points): (Vec<_>, Vec<_>) = (0..all.len()).partition(|row| row % 11 == 0);
    ensure!(k <= points.len(), "it has {} rows, too few for k = {k}", all.len());
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = format!("{} {}x{}", name.escape_debug(), points.len(), all.dimension());
    let all = all.select(&[&points[..], &queries].concat())?;
    Ok(if all.values().iter().all(|&value| f64::from(value as f32) == value) {
        AnyCase::F32(Case::holding_out(name, &rounded(&all)?, queries.len(), k, metric)?)
    } else {
        AnyCase::F64(Case::holding_out(name, &all, queries.len(), k, metric)?)
    })
}

//! `knn demo`: the method's published results, computed afresh on each index.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use knn::plot::{draw_choice_of_k, draw_plane};
use knn::prelude::*;
use knn::table::{FitOptions, Plane, ReadOptions, Reader, TableModel};

/// Compute the published iris, diabetes and ten-point results on every index, and draw them
#[derive(Args)]
#[command(after_help = "Example:\n  knn demo --out pictures")]
pub(crate) struct DemoCommand {
    /// The folder to write the pictures in
    #[arg(long, value_name = "DIR", default_value = "knn-demo")]
    out: PathBuf,
}

impl DemoCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        ensure!(!json, "the demo is for reading: leave out --json");
        let out = &mut std::io::stdout().lock();
        iris(out)?;
        diabetes(out)?;
        ten_points(out)?;
        pictures(&self.out, out)
    }
}

fn iris(out: &mut impl Write) -> Result<()> {
    let (train, test) = datasets::iris().split(0.25, 0)?;
    writeln!(out, "Iris: {} training and {} test rows", train.points.len(), test.points.len())?;
    for algorithm in Algorithm::each_index() {
        let model = Classifier::params().algorithm(algorithm).fit(&train.points, &train.targets)?;
        let accuracy = model.score(&test.points, &test.targets)?;
        writeln!(out, "  {algorithm:5}  k = 5   accuracy {accuracy:.12}")?;
    }
    Ok(())
}

fn diabetes(out: &mut impl Write) -> Result<()> {
    let (train, test) = datasets::diabetes_scaled().split(0.25, 0)?;
    writeln!(
        out,
        "\nDiabetes: {} training and {} test rows",
        train.points.len(),
        test.points.len()
    )?;
    for k in [5, 30] {
        for algorithm in Algorithm::each_index() {
            let params = Regressor::params().k(k).algorithm(algorithm);
            let r2 =
                params.fit(&train.points, &train.targets)?.score(&test.points, &test.targets)?;
            writeln!(out, "  {algorithm:5}  k = {k:<2}  R² {r2:.12}")?;
        }
    }
    writeln!(out, "  with k from 1 to 50, chosen by leave-one-out on the training rows:")?;
    for algorithm in Algorithm::each_index() {
        let tuning = Regressor::params().algorithm(algorithm).tune().ks(1..=50);
        let model =
            tuning.run(&train.points, &train.targets)?.params.fit(&train.points, &train.targets)?;
        let r2 = model.score(&test.points, &test.targets)?;
        writeln!(out, "  {algorithm:5}  k = {:<2}  R² {r2:.12}", model.k())?;
    }
    Ok(())
}

fn ten_points(out: &mut impl Write) -> Result<()> {
    const K: usize = 6;
    let (data, query) = datasets::ten_points();
    writeln!(out, "\nTen points: the query is {query:?}")?;
    for algorithm in Algorithm::each_index() {
        let model =
            Classifier::params().k(K).algorithm(algorithm).fit(&data.points, &data.targets)?;
        let knn::Prediction { label, probabilities } = model.predict_proba(&query)?;
        let votes: Vec<_> =
            probabilities.iter().map(|share| format!("{:.0}", share * K as f64)).collect();
        writeln!(out, "  {algorithm:5}  k = {K}   class {label}, by {} votes", votes.join(" to "))?;
        let neighbors = model.index().nearest(&query, data.points.len())?;
        for half in neighbors.chunks(5) {
            let cells: Vec<_> =
                half.iter().map(|n| format!("{}: {:.8}", n.row, n.distance)).collect();
            writeln!(out, "         {}", cells.join("  "))?;
        }
    }
    Ok(())
}

fn pictures(folder: &Path, out: &mut impl Write) -> Result<()> {
    let read = |name, text: &str| {
        Reader::new(name, text.as_bytes(), &ReadOptions::default())?.into_table()
    };
    let (iris, diabetes) =
        (read("iris", datasets::IRIS_CSV)?, read("diabetes", datasets::DIABETES_CSV)?);
    let with = |k, scaling| FitOptions { k, scaling: Some(scaling), ..FitOptions::default() };
    let petals = Plane::fit(
        &iris,
        ["petal length (cm)", "petal width (cm)"],
        &with(Some(5), Scaling::None),
    )?;
    let ten = Plane::fit(
        &read("ten points", datasets::TEN_POINTS_CSV)?,
        ["x", "y"],
        &with(Some(6), Scaling::None),
    )?;
    let blood = Plane::fit(&diabetes, ["bmi", "s5"], &with(Some(30), Scaling::Standard))?;
    let every_k =
        TableModel::fit(&diabetes, &FitOptions { weights: None, ..with(None, Scaling::Standard) })?;

    std::fs::create_dir_all(folder).map_err(|error| anyhow!("{}: {error}", folder.display()))?;
    writeln!(out, "\nPictures, each as .svg and .png")?;
    for (name, picture) in [
        ("iris-regions", draw_plane(&petals, None, false)?),
        ("ten-points", draw_plane(&ten, Some(datasets::ten_points().1), true)?),
        ("diabetes-surface", draw_plane(&blood, None, false)?),
        ("diabetes-k", draw_choice_of_k(&every_k)?),
    ] {
        let path = folder.join(name);
        ["svg", "png"].into_iter().try_for_each(|kind| picture.save(path.with_extension(kind)))?;
        writeln!(out, "  {}", knn::table::terminal_safe(&path.to_string_lossy()))?;
    }
    Ok(())
}

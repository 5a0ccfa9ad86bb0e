//! `knn demo`: the method's published results, computed afresh on each index.

use std::io::Write;

use anyhow::Result;
use knn::prelude::*;

pub(crate) fn run(out: &mut impl Write) -> Result<()> {
    iris(out)?;
    diabetes(out)?;
    ten_points(out)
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

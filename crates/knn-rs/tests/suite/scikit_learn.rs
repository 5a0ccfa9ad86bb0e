//! Agreement with scikit-learn, on the fixtures of scripts/scikit_learn_fixtures.py.

use std::sync::{Arc, LazyLock};

use knn::prelude::*;
use knn::{Confusion, Extent, Folds, Params, accuracy, balanced_accuracy, mae, r2, rmse};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::support::*;

static FIXTURES: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("scikit_learn.json")).unwrap());

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn all_rows() -> Table<f64> {
    Points::from_vec(read(&FIXTURES["rows"]), 3).unwrap()
}

/// The two outputs of the training rows.
fn targets<T: DeserializeOwned + Clone>(name: &str) -> [Vec<T>; 2] {
    read::<[Vec<T>; 2]>(&FIXTURES[name]).map(|all| all[..80].to_vec())
}

fn metric(case: &Value) -> AnyMetric<f64> {
    match case["metric"].as_str().unwrap() {
        "euclidean" => Arc::new(Euclidean),
        "manhattan" => Arc::new(Manhattan),
        _ => Arc::new(Cosine),
    }
}

fn configure<Task, E>(
    params: Params<f64, Task, E>,
    case: &Value,
    algorithm: Algorithm,
) -> Params<f64, Task, E> {
    let weights = [Weights::Uniform, Weights::Distance, Weights::GaussianOf(2.0)];
    let weights =
        weights.into_iter().find(|weights| case["weights"] == weights.to_string()).unwrap();
    let scaling =
        Scaling::ALL.into_iter().find(|scaling| case["scaling"] == scaling.to_string()).unwrap();
    params.weights(weights).scaling(scaling).metric(metric(case)).algorithm(algorithm)
}

fn agrees<E: Extent>(
    classifier: Params<f64, knn::Classification<u8>, E>,
    regressor: Params<f64, knn::Regression, E>,
    case: &Value,
) where
    E::Answer<u8>: Into<Option<u8>>,
    E::Answer<f64>: Into<Option<f64>>,
{
    let (points, queries) = hold_out(&all_rows(), 12);
    for algorithm in algorithms() {
        let params =
            configure(classifier.clone(), case, algorithm).tie_break(TieBreak::LowestLabel);
        let model = params.fit_outputs(&points, &targets("labels")).unwrap();
        for (output, found) in
            model.predict_proba_outputs(&queries).unwrap().into_iter().enumerate()
        {
            assert_close(
                &found.probabilities,
                &read::<Vec<_>>(&case["probabilities"][output]),
                1e-10,
            );
            let labels: Vec<_> = found.labels.into_iter().filter_map(Into::into).collect();
            assert_eq!(labels, read::<Vec<u8>>(&case["labels"][output]));
        }
        let model = configure(regressor.clone(), case, algorithm)
            .fit_outputs(&points, &targets("values"))
            .unwrap();
        for (output, found) in model.predict_outputs(&queries).unwrap().into_iter().enumerate() {
            let found: Vec<_> = found.into_iter().filter_map(Into::into).collect();
            assert_close(&found, &read::<Vec<_>>(&case["values"][output]), 1e-10);
        }
    }
}

#[test]
fn predictions_and_probabilities() {
    let cases = FIXTURES["models"].as_array().unwrap();
    assert_eq!(cases.len(), 15);
    for case in cases {
        let (classifier, regressor) = (Classifier::params(), Regressor::params());
        match (read(&case["n_neighbors"]), read(&case["radius"])) {
            (Some(k), None) => agrees(classifier.k(k), regressor.k(k), case),
            (_, radius) => {
                agrees(classifier.radius(radius.unwrap()), regressor.radius(radius.unwrap()), case)
            }
        }
    }
}

#[test]
fn scores() {
    let close = |name: &str, found: &[f64]| {
        assert_close(found, &read::<Vec<_>>(&FIXTURES["scores"][name]), 1e-12)
    };
    let [truth, guess]: [Vec<u8>; 2] = read(&FIXTURES["labels"]);
    let overall = [accuracy(&truth, &guess).unwrap(), balanced_accuracy(&truth, &guess).unwrap()];
    assert_close(
        &overall,
        &["accuracy", "balanced"].map(|name| read(&FIXTURES["scores"][name])),
        1e-12,
    );
    let confusion = Confusion::new(&truth, &guess).unwrap();
    close(
        "confusion",
        &Vec::from_iter((0..9).map(|at| confusion.count(&(at / 3), &(at % 3)) as f64)),
    );
    let classes = confusion.classes().iter();
    close(
        "by_class",
        &Vec::from_iter(
            classes.flat_map(|c| [c.precision().unwrap(), c.recall().unwrap(), c.f1()]),
        ),
    );
    close("macro", &[confusion.macro_precision(), confusion.macro_recall(), confusion.macro_f1()]);
    let [truth, guess]: [Vec<f64>; 2] = read(&FIXTURES["values"]);
    close("r2_mae_rmse", &[r2, mae, rmse].map(|score| score(&truth, &guess).unwrap()));
}

#[test]
fn folds_and_the_curve_of_a_grid_search() {
    let ((points, _), [labels, _], [values, _]) =
        (hold_out(&all_rows(), 12), targets::<u8>("labels"), targets("values"));
    let classifier =
        Classifier::params().tie_break(TieBreak::LowestLabel).tune().ks(1..=12).seed(7);
    let regressor = Regressor::params().tune().ks(1..=12).seed(7);
    for (name, folds, trials) in [
        (
            "stratified",
            Folds::stratified(&labels, 3, 7),
            classifier.validation(Validation::Folds(3)).run(&points, &labels).unwrap().trials,
        ),
        (
            "shuffled",
            Folds::shuffled(80, 3, 7),
            regressor.validation(Validation::Folds(3)).run(&points, &values).unwrap().trials,
        ),
    ] {
        let tests: Vec<_> = folds.unwrap().splits().map(|split| split.test).collect();
        assert_eq!(tests, read::<Vec<Vec<usize>>>(&FIXTURES[name]["tests"]));
        let curve: Vec<_> = trials.iter().map(|trial| trial.score).collect();
        assert_close(&curve, &read::<Vec<_>>(&FIXTURES[name]["curve"]), 1e-12);
    }
}

#[test]
fn clusters() {
    for case in FIXTURES["dbscan"].as_array().unwrap() {
        for algorithm in algorithms() {
            let dbscan = Dbscan::new(read(&case["eps"])).min_points(read(&case["min_points"]));
            let found =
                dbscan.metric(metric(case)).algorithm(algorithm).cluster(all_rows()).unwrap();
            let labels: Vec<_> =
                found.labels.iter().map(|label| label.map_or(-1, i64::from)).collect();
            assert_eq!(labels, read::<Vec<i64>>(&case["labels"]));
            let cores: Vec<_> = (0..labels.len()).filter(|&row| found.is_core[row]).collect();
            assert!(found.count > 1 && cores == read::<Vec<usize>>(&case["cores"]));
        }
    }
}

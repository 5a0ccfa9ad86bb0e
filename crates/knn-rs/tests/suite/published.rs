//! The method's published results, on every index.

use knn::datasets::Split;
use knn::prelude::*;
use serde_json::Value;

use crate::support::*;

fn expected(case: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("expected.json")).unwrap()[case].take()
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn counts(value: &Value) -> Vec<usize> {
    numbers(value).into_iter().map(|number| number as usize).collect()
}

#[test]
fn the_split_is_scikit_learns() {
    for (case, rows) in [("iris", 150), ("diabetes", 442)] {
        assert_eq!(Split::new(rows, 0.25, 0).unwrap().test, counts(&expected(case)["test_rows"]));
    }
}

#[test]
fn iris() {
    let expected = expected("iris");
    let (train, test) = datasets::iris().split(0.25, 0).unwrap();
    for algorithm in algorithms() {
        let model =
            Classifier::params().algorithm(algorithm).fit(&train.points, &train.targets).unwrap();
        assert_eq!(model.predict_batch(&test.points).unwrap(), counts(&expected["k5_predictions"]));
        assert_eq!(model.score(&test.points, &test.targets).unwrap(), expected["k5_accuracy"]);
    }
}

#[test]
fn diabetes() {
    let expected = expected("diabetes");
    let (train, test) = datasets::diabetes_scaled().split(0.25, 0).unwrap();
    let best_k = expected["leave_one_out_k"].as_u64().unwrap() as usize;
    for algorithm in algorithms() {
        let fit = |k| {
            Regressor::params()
                .k(k)
                .algorithm(algorithm)
                .fit(&train.points, &train.targets)
                .unwrap()
        };
        assert_eq!(
            fit(5).predict_batch(&test.points).unwrap(),
            numbers(&expected["k5_predictions"])
        );
        for (k, name) in [(5, "k5_r2"), (30, "k30_r2"), (best_k, "leave_one_out_k_r2")] {
            let r2 = fit(k).score(&test.points, &test.targets).unwrap();
            assert_close(&[r2], &[expected[name].as_f64().unwrap()], 1e-14);
        }
    }
}

#[test]
fn ten_points() {
    let expected = expected("ten_points");
    let (data, query) = datasets::ten_points();
    assert_eq!(query[..], numbers(&expected["query"]));
    for algorithm in algorithms() {
        let model = Classifier::params()
            .k(6)
            .algorithm(algorithm)
            .fit(&data.points, &data.targets)
            .unwrap();
        let mut found = model.index().nearest(&query, 10).unwrap();
        assert_eq!(
            found.iter().map(|n| n.row as usize).collect::<Vec<_>>(),
            counts(&expected["order"])
        );
        found.sort_by_key(|neighbor| neighbor.row);
        let distances: Vec<_> = found.iter().map(|neighbor| neighbor.distance).collect();
        assert_close(&distances, &numbers(&expected["distances"]), 1e-8);

        let prediction = model.predict_proba(&query).unwrap();
        let votes: Vec<_> = prediction.probabilities.iter().map(|share| share * 6.0).collect();
        assert_close(&votes, &numbers(&expected["k6_votes"]), 1e-12);
        assert_eq!(prediction.label, expected["k6_prediction"]);
    }
}

#[test]
fn leave_one_out_chooses_k_for_diabetes() {
    let expected = expected("diabetes");
    let (train, test) = datasets::diabetes_scaled().split(0.25, 0).unwrap();
    for algorithm in algorithms() {
        let tuning = Regressor::params().algorithm(algorithm).tune().ks(1..=50);
        let choice = tuning.run(&train.points, &train.targets).unwrap();
        assert_eq!(choice.best.k, expected["leave_one_out_k"]);
        let model = choice.params.fit(&train.points, &train.targets).unwrap();
        let r2 = model.score(&test.points, &test.targets).unwrap();
        assert_close(&[r2], &[expected["leave_one_out_k_r2"].as_f64().unwrap()], 1e-12);
    }
}

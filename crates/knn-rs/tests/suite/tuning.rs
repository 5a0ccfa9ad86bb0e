//! The curve from one search equals refitting for each setting.

use std::sync::Arc;

use knn::datasets::generate::Shape;
use knn::prelude::*;
use knn::{Folds, Split, Trial, balanced_accuracy, r2};
use rand::RngExt;

use crate::support::*;

const KS: [usize; 5] = [1, 2, 3, 8, 21];

fn weightings() -> [Weights; 5] {
    let by_rank = Weights::from_slice_fn(|all| {
        let len = all.len();
        all.iter_mut().enumerate().for_each(|(rank, weight)| *weight = (len - rank) as f64);
    });
    [Weights::Uniform, Weights::Distance, Weights::Gaussian, Weights::GaussianOf(0.7), by_rank]
}

fn metrics() -> [AnyMetric<f64>; 2] {
    [Arc::new(Euclidean), Arc::new(Manhattan)]
}

/// Points with many ties, a noisy value for each, and its class.
fn data(len: usize) -> (Table<f64>, Vec<f64>, Vec<i32>) {
    let random = &mut random(1);
    let points = table::<f64>(len, 3, |_, column| {
        f64::from(random.random_range(0..5)) * [1.0, 7.0, 0.5][column]
    });
    let values: Vec<_> =
        points.rows().map(|row| row[0] + row[2] + random.random::<f64>()).collect();
    let labels = values.iter().map(|value| (value / 1.7) as i32).collect();
    (points, values, labels)
}

fn pick_rows<T: Copy>(all: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| all[row]).collect()
}

#[test]
fn the_curve_over_folds_equals_refitting() {
    let (points, values, labels) = data(150);
    let sample_weights: Vec<_> = (0..150).map(|row| 1.0 + f64::from(row % 3)).collect();
    let scalings = [Scaling::None, Scaling::Standard];
    let rows_of =
        |split: &Split| [&split.train, &split.test].map(|rows| points.select(rows).unwrap());

    let classifier = Classifier::params().balanced().sample_weights(&sample_weights);
    let tuning = classifier
        .clone()
        .tune()
        .ks(KS)
        .weights(weightings())
        .scalings(scalings)
        .metrics(metrics());
    let tuning = tuning.validation(Validation::Folds(3)).seed(4);
    let plain = tuning.run(&points, &labels).unwrap();
    let balanced = tuning.by_balanced_accuracy().run(&points, &labels).unwrap();
    assert_eq!((plain.trials.len(), plain.rows_scored, plain.rows), (100, 150, 150));
    for (trial, balanced) in plain.trials.iter().zip(&balanced.trials) {
        for (i, split) in Folds::stratified(&labels, 3, 4).unwrap().splits().enumerate() {
            let ([train, test], truth) = (rows_of(&split), pick_rows(&labels, &split.test));
            let params = apply(classifier.clone(), trial)
                .sample_weights(&pick_rows(&sample_weights, &split.train));
            let model = params.fit(&train, &pick_rows(&labels, &split.train)).unwrap();
            assert_eq!(model.score(&test, &truth).unwrap(), trial.split_scores[i], "{trial:?}");
            let refitted = balanced_accuracy(&truth, &model.predict_batch(&test).unwrap()).unwrap();
            assert_close(&[refitted], &[balanced.split_scores[i]], 1e-14);
        }
    }

    for average in [Average::Mean, Average::Median] {
        let regressor = Regressor::params().average(average);
        let tuning = regressor
            .clone()
            .tune()
            .ks(KS)
            .weights(weightings())
            .scalings(scalings)
            .metrics(metrics());
        let choice = tuning.validation(Validation::Folds(3)).run(&points, &values).unwrap();
        for trial in &choice.trials {
            for (split, &score) in
                Folds::shuffled(150, 3, 0).unwrap().splits().zip(&trial.split_scores)
            {
                let [train, test] = rows_of(&split);
                let model = apply(regressor.clone(), trial)
                    .fit(&train, &pick_rows(&values, &split.train))
                    .unwrap();
                assert_eq!(
                    model.score(&test, &pick_rows(&values, &split.test)).unwrap(),
                    score,
                    "{trial:?}"
                );
            }
            assert!(trial.score <= choice.best.score);
        }
        let chosen = choice.params.fit(&points, &values).unwrap();
        let best = apply(regressor, &choice.best).fit(&points, &values).unwrap();
        assert_eq!(chosen.predict_batch(&points).unwrap(), best.predict_batch(&points).unwrap());
    }
}

fn apply<Task>(params: knn::Params<f64, Task>, trial: &Trial) -> knn::Params<f64, Task> {
    params
        .k(trial.k)
        .weights(trial.weights.clone())
        .scaling(trial.scaling)
        .metric(metrics()[trial.metric].clone())
}

#[test]
fn the_curve_of_leave_one_out_equals_refitting_without_each_row() {
    let (points, values, _) = data(60);
    for algorithm in algorithms() {
        let params = Regressor::params().algorithm(algorithm);
        for trial in
            params.clone().tune().ks(KS).weights(weightings()).run(&points, &values).unwrap().trials
        {
            let predict = |Split { train, test }| {
                let model = apply(params.clone(), &trial)
                    .fit(points.select(&train)?, &pick_rows(&values, &train))?;
                model.predict(points.get(test[0]).unwrap())
            };
            let predicted: knn::Result<Vec<_>> =
                Folds::leave_one_out(60).unwrap().splits().map(predict).collect();
            assert_eq!(r2(&values, &predicted.unwrap()).unwrap(), trial.score, "{trial:?}");
        }
    }
}

#[test]
fn rows_of_weight_zero_take_no_part() {
    let (points, _, labels) = data(90);
    let (weights, kept) =
        (Vec::from_iter((0..90).map(|row| f64::from(row % 2))), Vec::from_iter((1..90).step_by(2)));
    for validation in [Validation::LeaveOneOut, Validation::Folds(3)] {
        let tune = |params: knn::Params<f64, knn::Classification<i32>>| {
            params.tune().validation(validation.clone())
        };
        let weighted =
            tune(Classifier::params().sample_weights(&weights)).run(&points, &labels).unwrap();
        let without = tune(Classifier::params())
            .run(points.select(&kept).unwrap(), &pick_rows(&labels, &kept));
        assert_eq!(weighted.trials, without.unwrap().trials);
    }
}

#[test]
fn large_data_is_sampled_by_the_seed_and_says_so() {
    let points = Shape::Uniform.generate::<f32>(50_000, 2, 0).unwrap();
    let values: Vec<_> = points.rows().map(|row| f64::from(row[0])).collect();
    let on = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Regressor::params().tune().seed(seed).run(&points, &values).unwrap())
    };
    let choice = on(1, 0);
    assert!(
        choice
            .to_string()
            .ends_with("on a sample of 20000 of the 50000 rows, the best of 30 trials")
    );
    assert!(choice.trials == on(5, 0).trials && choice.trials != on(1, 1).trials);
}

#[test]
fn choices_that_cannot_be_tried_are_refused() {
    let (points, tuning) = ([[0.0], [1.0], [2.0]], Regressor::params().tune());
    let refused =
        |tuning: knn::Tuning<f64, knn::Regression>| refusal(tuning.run(&points, &[0.0; 3]));
    assert_eq!(tuning.run(&points, &[0.0, 1.0, 2.0]).unwrap().trials.len(), 2);
    assert!(refused(tuning.clone().ks([3])).starts_with("k is 3"));
    assert!(refused(tuning.clone().ks([])).contains("empty"));
    assert!(refused(tuning.clone().most_rows(0)).contains("rows to score"));
    assert!(refused(tuning.clone().validation(Validation::Folds(4))).contains("4 for 3 rows"));
    assert!(refused(tuning.clone().validation(Validation::Folds(3))).contains("2 for R²"));
    let beyond = Split { train: vec![0, 1], test: vec![3] };
    assert!(refused(tuning.validation(Validation::Splits(vec![beyond]))).contains("split is 3"));
}

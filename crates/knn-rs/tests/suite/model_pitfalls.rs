//! Votes, means and scores, where they commonly go wrong.

use knn::datasets::generate::Shape;
use knn::prelude::*;
use knn::{accuracy, r2};

use crate::support::*;

#[test]
fn exact_matches_share_all_the_weight() {
    let points = [[0.0], [0.0], [1.0]];
    for algorithm in algorithms() {
        let params = Regressor::params().k(3).weights(Weights::Distance).algorithm(algorithm);
        assert_eq!(
            params.fit(&points, &[10.0, 20.0, 99.0]).unwrap().predict(&[0.0]).unwrap(),
            15.0
        );
        let params = Classifier::params().k(3).weights(Weights::Distance).algorithm(algorithm);
        let prediction =
            params.fit(&points, &['b', 'c', 'a']).unwrap().predict_proba(&[0.0]).unwrap();
        assert_eq!((prediction.label, prediction.probabilities), ('b', vec![0.0, 0.5, 0.5]));
    }
}

#[test]
fn a_tied_vote_goes_to_the_same_class_whatever_its_name() {
    let points = [[1.0], [2.0], [3.0], [4.0], [0.5]];
    for algorithm in algorithms() {
        for [near, far, lone] in
            [["ant", "bee", "cat"], ["cat", "bee", "ant"], ["bee", "ant", "cat"]]
        {
            let params = Classifier::params().algorithm(algorithm);
            let labels = [near, far, far, near, lone];
            assert_eq!(params.fit(&points, &labels).unwrap().predict(&[0.0]).unwrap(), near);
            let lowest = params.tie_break(TieBreak::LowestLabel).fit(&points, &labels).unwrap();
            assert_eq!(lowest.predict(&[0.0]).unwrap(), near.min(far));
        }
    }
}

#[test]
fn the_label_has_the_highest_probability_singly_and_in_batches() {
    let (points, queries) = hold_out(&Shape::Uniform.generate::<f32>(5000, 2, 0).unwrap(), 3000);
    let labels: Vec<_> = (0..points.len()).map(|row| row % 7).collect();
    for weights in [Weights::Uniform, Weights::Distance] {
        for tie_break in [TieBreak::Nearest, TieBreak::LowestLabel] {
            let params = Classifier::params().k(6).weights(weights.clone()).tie_break(tie_break);
            let model = params.fit(&points, &labels).unwrap();
            let batch = model.predict_proba_batch(&queries).unwrap();
            assert_eq!(batch.labels, model.predict_batch(&queries).unwrap());
            for ((query, &label), shares) in
                queries.rows().zip(&batch.labels).zip(batch.probabilities.chunks(7))
            {
                let single = model.predict_proba(query).unwrap();
                assert_eq!((single.label, &single.probabilities[..]), (label, shares));
                assert!(shares.iter().all(|&share| share <= shares[label]));
                assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-12);
            }
        }
    }
}

#[test]
fn distance_weights_are_inverse_distances() {
    let params = Classifier::params().k(3).weights(Weights::Distance).metric(Manhattan);
    for scale in [1.0, 1e-320] {
        let model = params.fit(&[[scale], [4.0 * scale], [4.0 * scale]], &[0, 1, 1]).unwrap();
        assert_eq!(model.predict_proba(&[0.0]).unwrap().probabilities, [2.0 / 3.0, 1.0 / 3.0]);
    }
}

#[test]
fn labels_can_be_of_the_users_own_type() {
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Name(std::rc::Rc<str>);
    let labels = ["b", "a"].map(|name| Name(name.into()));
    let model = Classifier::params().k(1).fit(&[[0.0], [1.0]], &labels).unwrap();
    assert_eq!(model.predict_batch(&[[0.1], [0.9]]).unwrap(), labels);
    assert_eq!(model.classes(), [labels[1].clone(), labels[0].clone()]);
}

#[test]
fn huge_targets_do_not_overflow() {
    let model = Regressor::params().k(2).fit(&[[0.0], [1.0]], &[f64::MAX, f64::MAX]).unwrap();
    assert_eq!(model.predict(&[0.0]).unwrap(), f64::MAX);
    for scale in [1e300, 1e-300] {
        let score =
            r2(&[0.0, 2.0 * scale, 4.0 * scale], &[scale, 2.0 * scale, 3.0 * scale]).unwrap();
        assert!((score - 0.75).abs() < 1e-12);
    }
}

#[test]
fn r2_of_a_constant_truth_is_one_or_zero() {
    assert_eq!(r2(&[0.1; 3], &[0.1; 3]).unwrap(), 1.0);
    assert_eq!(r2(&[0.1; 3], &[0.1, 0.1, 0.2]).unwrap(), 0.0);
}

#[test]
fn bad_training_data_is_refused_by_name() {
    let points = [[0.0], [1.0]];
    let classifier = Classifier::params().k(1);
    assert_eq!(
        refusal(classifier.fit(&points, &[1])),
        "expected 2 targets, one for each row, but found 1"
    );
    assert!(refusal(classifier.k(3).fit(&points, &[1, 2])).starts_with("k is 3"));
    assert!(refusal(Regressor::params().k(0).fit(&points, &[1.0, 2.0])).starts_with("k is 0"));
    assert!(
        refusal(Regressor::params().k(1).fit(&points, &[1.0, f64::NAN])).contains("row 1 is NaN")
    );
    assert!(refusal(accuracy(&[1, 2], &[1])).contains("found 2"));
    assert!(refusal(r2(&[], &[])).contains("no points"));
}

#[test]
fn with_no_neighbor_in_the_radius_there_is_no_prediction_but_the_fallback() {
    let (points, queries) = ([[0.0], [1.0], [9.0]], [[0.4], [5.0]]);
    for algorithm in algorithms() {
        let params = Classifier::params().radius(1.0).algorithm(algorithm);
        let proba = |params: &knn::Params<f64, knn::Classification<char>, knn::Radius>| {
            let model = params.fit(&points, &['a', 'a', 'b']).unwrap();
            let (batch, one) = (
                model.predict_proba_batch(&queries).unwrap(),
                model.predict_proba(&[5.0]).unwrap(),
            );
            assert_eq!(
                (one.label, &one.probabilities[..]),
                (batch.labels[1], &batch.probabilities[2..])
            );
            (batch.labels, batch.probabilities)
        };
        assert_eq!(proba(&params), (vec![Some('a'), None], vec![1.0, 0.0, 0.0, 0.0]));
        assert_eq!(
            proba(&params.clone().fallback('b')),
            (vec![Some('a'), Some('b')], vec![1.0, 0.0, 0.0, 1.0])
        );
        assert_eq!(
            proba(&params.fallback('?')),
            (vec![Some('a'), Some('?')], vec![1.0, 0.0, 0.0, 0.0])
        );

        let params = Regressor::params().radius(1.0).algorithm(algorithm);
        let model = params.fit(&points, &[2.0, 4.0, 9.0]).unwrap();
        assert_eq!(model.predict_batch(&queries).unwrap(), [Some(3.0), None]);
        assert_eq!(model.explain(&[5.0]).unwrap().neighbors, []);
        let model = params.fallback(-1.0).fit(&points, &[2.0, 4.0, 9.0]).unwrap();
        assert_eq!(model.predict(&[5.0]).unwrap(), Some(-1.0));
    }
}

#[test]
fn scaling_is_learned_from_the_training_part_only() {
    // The first column tells the class. Were the held-out outlier in it to set its range, the second
    // column would decide, and wrongly.
    let points = [[0.0, 0.0], [1.0, 1.0], [0.0, 0.6], [1.0, 0.4], [1e6, 1.0]];
    let split = knn::Split { train: vec![0, 1], test: vec![2, 3, 4] };
    let params = Classifier::params().scaling(Scaling::MinMax);
    let tuning = params.tune().ks([1]).validation(Validation::Splits(vec![split]));
    assert_eq!(tuning.run(&points, &[0, 1, 0, 1, 1]).unwrap().best.score, 1.0);
}

//! Weights, averages, scaling and explanations, on cases small enough to work by hand.

use knn::prelude::*;
use knn::{Confusion, Scaler, mae, rmse};

use crate::support::*;

const LINE: [[f64; 1]; 4] = [[1.0], [2.0], [3.0], [4.0]];

fn shares(weights: Weights, query: f64) -> knn::Result<Vec<f64>> {
    let model = Regressor::params().k(4).weights(weights).fit(&LINE, &[0.0; 4])?;
    assert_eq!(
        model.predict(&[query]).ok(),
        model.predict_batch(&[[query]]).ok().map(|all| all[0])
    );
    Ok(model.explain(&[query])?.neighbors.iter().map(|neighbor| neighbor.weight).collect())
}

#[test]
fn gaussian_weights_follow_the_bell_and_never_all_vanish() {
    let bell = [1.0, 2.0, 3.0, 4.0].map(|d: f64| (-d * d / 8.0).exp());
    let expected = bell.map(|weight| weight / bell.iter().sum::<f64>());
    assert_close(&shares(Weights::GaussianOf(2.0), 0.0).unwrap(), &expected, 1e-15);
    assert_close(&shares(Weights::Gaussian, 0.0).unwrap(), &expected, 1e-15);
    assert_eq!(shares(Weights::GaussianOf(1e-300), -1e9).unwrap(), [1.0, 0.0, 0.0, 0.0]);
    let same =
        Regressor::params().k(2).weights(Weights::Gaussian).fit(&[[1.0], [1.0]], &[2.0, 4.0]);
    assert_eq!(same.unwrap().predict(&[1.0]).unwrap(), 3.0);
    assert!(refusal(shares(Weights::GaussianOf(0.0), 0.0)).contains("width is 0"));
}

#[test]
fn a_weight_function_of_ones_own_is_checked() {
    assert_close(
        &shares(Weights::from_fn(|d| 5.0 - d), 0.0).unwrap(),
        &[0.4, 0.3, 0.2, 0.1],
        1e-15,
    );
    assert_eq!(shares(Weights::from_fn(|d| 1.0 / (d * d)), 2.0).unwrap(), [1.0, 0.0, 0.0, 0.0]);
    let by_rank = Weights::from_slice_fn(|all| all.copy_from_slice(&[2.0, 1.0, 1.0, 0.0]));
    assert_eq!(shares(by_rank, 0.0).unwrap(), [0.5, 0.25, 0.25, 0.0]);
    for (weight, cause) in [(-1.0, "weight is -1"), (f64::NAN, "weight is NaN"), (0.0, "is 0")] {
        assert!(refusal(shares(Weights::from_fn(move |_| weight), 0.0)).contains(cause));
    }
}

#[test]
fn a_row_of_weight_zero_is_dropped_and_the_others_keep_their_numbers() {
    let params =
        Classifier::params().k(3).sample_weights(&[0.0, 1.0, 1.0, 6.0]).scaling(Scaling::MinMax);
    let model = params.fit(&[[f64::NAN], [2.0], [3.0], [4.0]], &['x', 'a', 'a', 'b']).unwrap();
    assert_eq!((model.classes(), model.training_rows()), (&['a', 'b'][..], Some(&[1, 2, 3][..])));
    let explanation = model.explain(&[1.0]).unwrap();
    let reasons: Vec<_> =
        explanation.neighbors.iter().map(|n| (n.row, n.distance, n.weight, n.target)).collect();
    assert_eq!(reasons, [(1, 0.5, 0.125, 'a'), (2, 1.0, 0.125, 'a'), (3, 1.5, 0.75, 'b')]);
    assert_eq!(explanation.prediction, 'b');

    let fit = |weights, points| {
        refusal(Regressor::params().k(2).sample_weights(weights).fit(points, &[0.0; 4]))
    };
    assert!(
        fit(&[0.0, 1.0, 1.0, 1.0], &[[0.0], [0.0], [f64::NAN], [0.0]])
            .starts_with("row 2, column 0")
    );
    assert!(fit(&[0.0, 0.0, 0.0, 1.0], &LINE).starts_with("k is 2"));
    assert!(fit(&[0.0; 4], &LINE).starts_with("every sample weight is zero"));
    assert!(fit(&[1.0, -1.0, 1.0, 1.0], &LINE).starts_with("a sample weight is -1"));
    assert!(fit(&[1.0], &LINE).starts_with("expected 4 sample weights"));
}

#[test]
fn class_weights_multiply_the_votes() {
    let (params, labels) = (Classifier::params().k(4), ['a', 'a', 'a', 'b']);
    let proba = |params: knn::Params<f64, knn::Classification<char>>| {
        params
            .fit(&LINE, &labels)
            .and_then(|model| model.predict_proba(&[0.0]))
            .map(|p| p.probabilities)
    };
    assert_eq!(proba(params.clone().class_weights([('b', 9.0)])).unwrap(), [0.25, 0.75]);
    assert_close(&proba(params.clone().balanced()).unwrap(), &[0.5, 0.5], 1e-15);
    assert_close(
        &proba(params.clone().balanced().sample_weights(&[1.0, 2.0, 3.0, 50.0])).unwrap(),
        &[0.5, 0.5],
        1e-15,
    );
    assert!(
        refusal(proba(params.clone().class_weights([('c', 1.0)]))).contains("no training label")
    );
    assert!(refusal(proba(params.class_weights([('a', 0.0)]))).starts_with("a class weight is 0"));
}

#[test]
fn the_median_ignores_an_outlier_and_follows_the_weights() {
    let median = |k, weights: &[f64]| {
        let params = Regressor::params().k(k).average(Average::Median).sample_weights(weights);
        params.fit(&LINE, &[30.0, 1e9, 10.0, 20.0]).unwrap().predict(&[0.0]).unwrap()
    };
    assert_eq!(
        [median(1, &[1.0; 4]), median(3, &[1.0; 4]), median(4, &[0.1; 4])],
        [30.0, 30.0, 25.0]
    );
    assert_eq!([median(4, &[1.0, 1.0, 4.0, 1.0]), median(4, &[1.0, 1.0, 3.0, 1.0])], [10.0, 15.0]);
}

#[test]
fn a_model_of_several_outputs_points_to_the_methods_for_them() {
    let model =
        Regressor::params().k(1).fit_outputs(&LINE, &[[1.0, 2.0, 3.0, 4.0], [5.0; 4]]).unwrap();
    assert_eq!(model.predict_outputs(&[[2.1]]).unwrap(), [[2.0], [5.0]]);
    assert!(refusal(model.predict(&[2.1])).contains("predict_outputs"));
    let ragged = Classifier::params().k(1).fit_outputs(&LINE, &[vec![1; 4], vec![1; 3]]);
    assert_eq!(refusal(ragged), "expected 4 targets in each output, but found 3");
}

#[test]
fn scaling_copes_with_constant_and_extreme_columns() {
    let points = [[0.1, 1e300, 1e-300, 0.0], [0.1, -1e300, -1e-300, 1.0]];
    for (scaling, high) in
        [(Scaling::Standard, 1.0), (Scaling::MinMax, 1.0), (Scaling::Robust, 1.0)]
    {
        let scaler = Scaler::fit(&points, scaling).unwrap().except(&[3]).unwrap();
        assert_close(
            &scaler.transform(&points).unwrap().values()[..4],
            &[0.0, high, high, 0.0],
            1e-12,
        );
        assert!(
            refusal(scaler.transform(&[[0.0, 0.0, 1e99, 0.0]]))
                .starts_with("row 0, column 2 is 1e99")
        );
        assert!(refusal(scaler.transform(&[[f64::NAN; 4]])).starts_with("row 0, column 0 is NaN"));
    }
    assert_eq!(Scaler::fit(&[[0.3], [0.1 + 0.2]], Scaling::Standard).unwrap().scales(), [1.0]);
    let params = Regressor::params().k(1).metric(Haversine::EARTH_KM).scaling(Scaling::Standard);
    assert!(refusal(params.fit(&[[0.0, 0.0]], &[0.0])).starts_with("the scaling is standard"));
}

#[test]
fn scores_have_no_sentinels_and_no_overflow() {
    let confusion = Confusion::new(&[1, 1, 2], &[1, 3, 1]).unwrap();
    let scores: Vec<_> =
        confusion.classes().iter().map(|c| (c.precision(), c.recall(), c.f1())).collect();
    assert_eq!(
        scores,
        [(Some(0.5), Some(0.5), 0.5), (None, Some(0.0), 0.0), (Some(0.0), None, 0.0)]
    );
    assert_eq!((confusion.count(&1, &3), confusion.count(&9, &1)), (1, 0));
    for size in [3e300, 3e-300] {
        assert_eq!([mae, rmse].map(|score| score(&[size, 0.0], &[0.0, size]).unwrap()), [size; 2]);
    }
}

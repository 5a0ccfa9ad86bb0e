//! Points of every stored type give the bits of the same values in `f64`.

use std::sync::Arc;

use knn::prelude::*;
use knn::{AnyLoaded, Loaded, Scalar, ScalarType, f16};
use rand::RngExt;
use rstest::rstest;

use crate::support::*;

const QUERIES: usize = 7;

/// `values` as the type `T` holds them, and those again in `f64`.
fn stored_as<T: Scalar>(values: &Table<f64>) -> (Points<'static, T>, Table<f64>) {
    let narrow = Vec::from_iter(values.values().iter().map(|&value| T::narrow(value)));
    let wide = narrow.iter().map(|value| value.as_f64()).collect();
    let columns = values.dimension();
    (Points::from_vec(narrow, columns).unwrap(), Points::from_vec(wide, columns).unwrap())
}

/// Checks indexes of `points` in the type `T` against the plain loop in `f64`. The queries stay finer.
fn assert_as_in_f64<T: Scalar>(
    (points, queries): &(Table<f64>, Table<f64>),
    name: MetricName,
    algorithms: impl IntoIterator<Item = Algorithm>,
    case: &str,
) {
    let (narrow, wide) = stored_as::<T>(points);
    let (narrow_queries, wide_queries) = stored_as::<T>(&hold_out(&wide, wide.len().min(3)).1);
    let queries = [queries.values(), wide_queries.values()].concat();
    let queries = Points::from_vec(queries, wide.dimension()).unwrap();
    let metric = name.fitted_to(if name == MetricName::Mahalanobis { &queries } else { &wide });
    let truths: Vec<_> = queries.rows().map(|query| plain_loop(&wide, &metric, query)).collect();
    let (ks, narrow) = ([1, 12, 150].map(|k| wide.len().min(k)), AnyPoints::from(narrow));
    for algorithm in algorithms.into_iter().filter(|&algorithm| name.suits(algorithm)) {
        let case = format!("{case}, {name:?}, {}, {algorithm:?}", T::TYPE);
        let built = Index::with_algorithm(&narrow, Arc::clone(&metric), algorithm).unwrap();
        let file = SavedFile::from_bytes(&built.to_bytes().unwrap()).unwrap();
        let file = if name == MetricName::Own { file.with_metric::<f64>(OwnMetric) } else { file };
        let index = Index::<f64>::from_file(file).unwrap();
        assert_eq!((index.scalar_type(), &index.points().unwrap()), (T::TYPE, &wide), "{case}");
        assert_index_exact(&index, &queries, &truths, &ks, &case);
        assert_eq!(
            built.nearest_batch(AnyPoints::from(narrow_queries.view()), ks[1]).unwrap(),
            index.nearest_batch(&wide_queries, ks[1]).unwrap(),
            "{case}"
        );
    }
}

/// Calls a generic function for each type below `f64`.
macro_rules! each_small_type {
    ($check:ident($($argument:expr),*)) => {
        $check::<f32>($($argument),*);
        $check::<f16>($($argument),*);
        $check::<i8>($($argument),*);
        $check::<u8>($($argument),*);
    };
}

fn agrees<T: Scalar>(name: MetricName) {
    // Either side of the change from narrow to wide, and of a vector of 64 bytes.
    const DIMENSIONS: [usize; 8] = [2, 3, 9, 32, 33, 64, 65, 131];
    for seed in 0..rounds().div_ceil(2) * DIMENSIONS.len() {
        let (random, columns) =
            (&mut random(seed as u64 + 100 * T::TYPE as u64), DIMENSIONS[seed % 8]);
        let is_slow = matches!(name, MetricName::Mahalanobis | MetricName::Minkowski(_));
        let len = pick(random, &[2, 70, 400, if is_slow { 200 } else { 1500 }]);
        let all = name.awkward_rows::<f64>(random, len + QUERIES, columns);
        // Stretched, most rows still differ once they are whole numbers.
        let stretch = if name == MetricName::Haversine { 1.0 } else { pick(random, &[1.0, 30.0]) };
        let value = |row, column: usize| (all.get(row).unwrap()[column] * stretch).clamp(-6e4, 6e4);
        let case = hold_out(&table(all.len(), all.dimension(), value), QUERIES);
        let algorithms = [Algorithm::BruteForce].into_iter().chain(random_trees(random));
        assert_as_in_f64::<T>(&case, name, algorithms, &format!("seed {seed}, {len} × {columns}"));
    }
}

#[rstest]
fn every_type_agrees_with_a_plain_loop_in_f64(
    #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)] metric: usize,
) {
    each_small_type!(agrees(MetricName::ALL[metric]));
}

const METRICS: [MetricName; 5] = [
    MetricName::Euclidean,
    MetricName::Manhattan,
    MetricName::Chebyshev,
    MetricName::Cosine,
    MetricName::Correlation,
];

/// `value` is given a random number from -1 to 1, the column, and whether the row is a query.
fn assert_strain<T: Scalar>(widths: &[usize], value: impl Fn(f64, usize, bool) -> f64) {
    const POINTS: usize = 1200;
    for &columns in widths {
        let random = &mut random(columns as u64);
        let each = |row, column| value(random.random_range(-1.0..1.0), column, row >= POINTS);
        let case = hold_out(&table(POINTS + QUERIES, columns, each), QUERIES);
        for name in METRICS {
            assert_as_in_f64::<T>(
                &case,
                name,
                Algorithm::each_index(),
                &format!("{columns} columns"),
            );
        }
    }
}

#[rstest]
// Each query lies almost half way between two floats, on every axis.
#[case::rounded_queries(|x: f64, _, is_query| 12e6 + (3.0 * x).round() + if is_query { 0.499 } else { 0.0 })]
#[case::one_large_column(|x: f64, column, is_query| if column == 0 { 1.7e9 + if is_query { 864e3 } else { 0.0 } } else { x })]
#[case::sums_that_round_apart(|x: f64, _, is_query| if is_query { 0.0 } else { x.signum() * (0.1 + 3e-8 * x) })]
#[case::overflowing_gaps(|x: f64, _, _| 3.4e38 * x)]
#[case::overflowing_squares(|x: f64, _, _| 3e19 * x)]
#[case::subnormal_squares(|x: f64, _, _| 1e-22 * x)]
#[case::subnormal_values(|x: f64, _, _| 1e-43 * x)]
#[case::queries_beyond_f32(|x: f64, _, is_query| x * if is_query { 1e39 } else { 1e38 })]
fn no_estimate_in_f32_rules_out_a_true_neighbor(#[case] value: fn(f64, usize, bool) -> f64) {
    assert_strain::<f32>(&[3, 6, 40], value);
}

#[test]
fn no_estimate_of_a_unit_vector_rules_out_a_true_neighbor() {
    // Multiples of one row have unit vectors that differ only by their rounding.
    let multiples =
        |row: usize, column: usize| (1.0 + row as f64 / 7.0) * (1.0 + column as f64 / 3.0);
    let case = hold_out(&table(500 + QUERIES, 40, multiples), QUERIES);
    for name in [MetricName::Cosine, MetricName::Correlation] {
        assert_as_in_f64::<f64>(&case, name, Algorithm::each_index(), "multiples");
    }
}

#[rstest]
#[case::extremes(|x: f64, _, _| 300.0 * x.signum())]
#[case::zeros_and_ones(|x: f64, _, _| f64::from(x > 0.9))]
#[case::near_the_top(|x: f64, _, _| 125.0 + 2.0 * x)]
#[case::far_from_the_mean(|x: f64, _, _| if x > 0.97 { 255.0 } else { -128.0 })]
#[case::far_queries(|x: f64, _, is_query| x * if is_query { 1e5 } else { 127.0 })]
#[case::queries_between_bytes(|x: f64, _, is_query| (4.0 * x).round() + if is_query { 0.499 } else { 0.0 })]
fn bytes_that_are_their_own_codes_rule_out_no_true_neighbor(
    #[case] value: fn(f64, usize, bool) -> f64,
) {
    assert_strain::<u8>(&[33, 130], value);
    assert_strain::<i8>(&[33, 130], value);
}

#[test]
fn sums_of_bytes_fit_at_the_widest_filtered_dimension() {
    let random = &mut random(0);
    let value = |row, _| if random.random_bool(0.999) == (row % 50 == 1) { 255.0 } else { 0.0 };
    let case = hold_out(&table(152, 1 << 16, value), 2);
    for name in [MetricName::Euclidean, MetricName::Cosine] {
        assert_as_in_f64::<u8>(&case, name, [Algorithm::BruteForce], "widest");
    }
}

fn stays_small<T: Scalar>() {
    let random = &mut random(0);
    let (points, _) = stored_as::<T>(&table(3000, 384, |_, _| random.random_range(0.0..100.0)));
    let most = [1.4, 1.4, 1.7, 1.2, 1.2][T::TYPE as usize] * size_of_val(points.values()) as f64;
    for name in [MetricName::Euclidean, MetricName::Cosine] {
        let metric = name.fitted_to::<f64>(&table(1, 384, |_, _| 1.0));
        let index = Index::new(AnyPoints::from(points.view()), metric).unwrap();
        let (held, saved) = (index.memory_bytes(), index.to_bytes().unwrap().len());
        assert!(held.max(saved) as f64 <= most, "{}, {name:?}: {held} and {saved}", T::TYPE);
    }
}

#[test]
fn wide_points_take_little_more_than_their_own_size() {
    each_small_type!(stays_small());
}

#[test]
fn an_f32_index_orders_by_the_f64_distance_and_rounds_what_it_reports() {
    let points: Vec<_> = (0..20).rev().map(|value| [1.7e9, value as f32]).collect();
    let query = [1.7e9 + 864_000.0, 0.0];
    for index in indexes(&points, Euclidean) {
        let found = index.nearest(&query, 3).unwrap();
        assert_eq!(rows(&found), [19, 18, 17]);
        assert!(found.iter().all(|near| near.distance == 864_000.0));
        assert_eq!(Euclidean.distance(&query, &points[17]).unwrap(), 864_000.0);
        // Every point is reported at that distance, and so is within it.
        assert_eq!(index.count(&query, Request::within(864_000.0)).unwrap(), 20);
        assert_eq!(
            index.to_f64().count(&query.map(f64::from), Request::within(864_000.0)).unwrap(),
            1
        );
    }
}

#[test]
fn a_query_that_rounds_to_a_stored_value_does_not_match_it() {
    for index in indexes(&[[7.0_f32, 7.0], [0.1, 5.0]], Hamming) {
        let found = index.to_f64().nearest(&[0.1, 9.0], 1).unwrap();
        assert_eq!(found, [Neighbor { row: 0, distance: 1.0 }], "{index:?}");
    }
}

#[test]
fn a_distance_too_large_for_f32_is_an_error_only_there() {
    for index in indexes(&[[f32::MAX], [-f32::MAX]], Euclidean) {
        let query = [[f32::MAX]];
        assert_eq!(rows(&index.within(&query[0], f32::MAX).unwrap()), [0]);
        let messages = [
            refusal(index.nearest(&query[0], 2)),
            refusal(index.nearest_batch(&query, 2)),
            refusal(index.within_batch(&query, f32::INFINITY)),
            refusal(Euclidean.distance(&query[0], &[-f32::MAX])),
        ];
        assert!(
            messages.iter().all(|message| message.contains("too large for an f32")),
            "{messages:?}"
        );
        let far = index.to_f64().nearest(&[f32::MAX.into()], 2).unwrap()[1];
        assert_eq!(far.distance, 2.0 * f64::from(f32::MAX));
    }
}

#[test]
fn a_model_keeps_its_points_type_and_opens_in_f64() {
    let (values, targets) = ([0_u8, 3, 9], [10.0, 40.0, 100.0]);
    let params = Regressor::params().k(2).weights(Weights::Distance);
    let model = params.fit(AnyPoints::new(&values, 1).unwrap(), &targets).unwrap();
    let AnyLoaded::F64(Loaded::Regressor(model)) =
        AnyLoaded::from_bytes(&model.to_bytes().unwrap()).unwrap()
    else {
        panic!("a model of bytes takes queries in f64");
    };
    let wide = params.fit(&values.map(|value| [f64::from(value)]), &targets).unwrap();
    assert_eq!(model.index().scalar_type(), ScalarType::U8);
    assert_eq!(model.predict(&[0.1]).unwrap(), wide.predict(&[0.1]).unwrap());

    let params = Regressor::<f32>::params().k(2).weights(Weights::Distance);
    let narrow = params.fit(&values.map(|value| [f32::from(value)]), &targets).unwrap();
    assert_eq!(narrow.predict(&[0.1]).unwrap(), wide.predict(&[0.1_f32.into()]).unwrap());
}

#[test]
fn an_f32_model_that_scales_answers_alike_when_it_is_opened_in_f64() {
    let (points, targets) = ([[0.1_f32], [0.7], [1.3]], [1.0, 2.0, 4.0]);
    let params = Regressor::params().k(3).weights(Weights::Distance).scaling(Scaling::Standard);
    let model = params.fit(&points, &targets).unwrap();
    let opened = Regressor::<f64>::from_bytes(&model.to_bytes().unwrap()).unwrap();
    for query in [0.1, 0.3, 1.3] {
        assert_eq!(opened.predict(&[query.into()]).unwrap(), model.predict(&[query]).unwrap());
    }
}

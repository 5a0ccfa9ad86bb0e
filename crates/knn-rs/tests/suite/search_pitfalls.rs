//! Small inputs that searches commonly get wrong, with the right answers.

use knn::datasets::generate::Shape;
use knn::prelude::*;
use knn::{Error, Float};

use crate::support::*;

fn pairs<F: Float>(neighbors: &[Neighbor<F>]) -> Vec<(u32, f64)> {
    neighbors.iter().map(|neighbor| (neighbor.row, neighbor.distance.to_f64())).collect()
}

/// The message with which every kind of index refuses to be built.
fn refused_by_all<F: Float>(points: &Points<F>, metric: impl Metric<F> + Clone) -> String {
    let build = |kind| refusal(Index::with_algorithm(points, metric.clone(), kind));
    let messages: Vec<_> = algorithms().map(build).collect();
    assert!(messages.iter().all(|message| *message == messages[0]), "{messages:?}");
    messages[0].clone()
}

#[test]
fn timestamps_keep_their_small_differences() {
    for index in indexes(&[[1.7e9 + 3.0], [1.7e9 + 2.0], [1.7e9 + 1.0]], Euclidean) {
        assert_eq!(pairs(&index.nearest(&[1.7e9], 3).unwrap()), [(2, 1.0), (1, 2.0), (0, 3.0)]);
    }
}

#[test]
fn f32_offsets_do_not_cancel() {
    // With 3,000 rows, of which all but three are far away, the filter takes part.
    for (columns, len) in [(2, 3), (64, 3), (64, 3000)] {
        let at = |x: f64, column: usize| [x, 20000.0, 0.0][column.min(2)];
        let x = |row: usize| if row < 3 { 20003.0 - row as f64 } else { -(row as f64) };
        let points = table::<f32>(len, columns, |row, column| at(x(row), column));
        let queries = table(1000, columns, |_, column| at(20000.0, column));
        for index in indexes(&points, Euclidean) {
            let alone = index.nearest(queries.get(0).unwrap(), 3).unwrap();
            assert_eq!(pairs(&alone), [(2, 1.0), (1, 2.0), (0, 3.0)]);
            assert!(index.nearest_batch(&queries, 3).unwrap().iter().all(|found| found == alone));
        }
    }
}

#[test]
fn a_stored_row_is_at_exactly_zero() {
    for columns in [1, 2, 3, 16, 33, 784] {
        let points = Shape::Gaussian.generate::<f32>(200, columns, 1).unwrap();
        for name in [MetricName::Euclidean, MetricName::Manhattan, MetricName::Cosine] {
            for index in indexes(&points, name.fitted_to(&points)) {
                let found = index.nearest_batch(&points, 1).unwrap();
                assert!(found.iter().all(|found| found[0].distance.to_bits() == 0));
            }
        }
    }
}

#[test]
fn ties_go_to_the_lowest_rows() {
    let grid = table::<f64>(100, 2, |row, column| [row / 10, row % 10][column] as f64);
    for index in indexes(&grid, Euclidean) {
        assert_eq!(rows(&index.nearest(&[4.5, 4.5], 2).unwrap()), [44, 45]);
    }
}

#[test]
fn order_is_judged_on_the_reported_distance() {
    // Row 0's sum of squares is one bit larger than row 1's, and both have the same root.
    let points = [[1.0, f64::EPSILON.sqrt()], [1.0, 0.0]];
    for index in indexes(&points, Euclidean) {
        assert_eq!(pairs(&index.nearest(&[0.0, 0.0], 1).unwrap()), [(0, 1.0)]);
    }
}

#[test]
fn extreme_scales_are_right_or_refused() {
    for scale in [1e200, 1e-200] {
        let points = table::<f64>(3, 1, |row, _| [3.0, 1.0, 2.0][row] * scale);
        assert!(refused_by_all(&points, Euclidean).contains("rescale"));
        let unit_variance = Mahalanobis::new(&[0.0], &[[1.0]]).unwrap();
        assert!(refused_by_all(&points, unit_variance).contains("rescale"));
        for name in [MetricName::Manhattan, MetricName::Chebyshev, MetricName::Minkowski(3.0)] {
            for index in indexes(&points, name.fitted_to(&points)) {
                assert_eq!(rows(&index.nearest(&[0.0], 2).unwrap()), [1, 2]);
            }
        }
    }
    for scale in [1e30, 1e-30] {
        for index in indexes(&[[3.0 * scale], [scale], [2.0 * scale]], Euclidean) {
            assert_eq!(pairs(&index.nearest(&[0.0_f32], 1).unwrap()), [(1, scale.into())]);
        }
    }
}

#[test]
fn a_query_that_would_overflow_is_refused() {
    for index in indexes(&[[1.0], [2.0]], Euclidean) {
        assert!(refusal(index.nearest(&[1e200], 1)).contains("rescale"));
    }
}

#[test]
fn a_few_tiny_values_are_accepted_and_count_as_zero() {
    for index in indexes(&[[1.0], [2e-200], [1e-200]], Euclidean) {
        assert_eq!(pairs(&index.nearest(&[0.0], 3).unwrap()), [(1, 0.0), (2, 0.0), (0, 1.0)]);
    }
}

#[test]
fn bad_requests_give_both_numbers() {
    for index in indexes(&[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]], Euclidean) {
        for k in [0, 4, usize::MAX] {
            let message = format!("k is {k}, but must be between 1 and the number of points, 3");
            assert_eq!(refusal(index.nearest(&[0.0, 0.0], k)), message);
            assert_eq!(refusal(index.nearest_batch(&[[0.0, 0.0]], k)), message);
        }
        assert_eq!(refusal(index.nearest(&[0.0; 4], 1)), "expected 2 columns, but found 4");
        assert_eq!(refusal(index.nearest(&[], 1)), "expected 2 columns, but found 0");
        assert_eq!(
            refusal(index.nearest_batch(&[[0.0], [1.0]], 1)),
            "expected 2 columns, but found 1"
        );
    }
}

#[test]
fn no_points_and_no_columns_are_refused() {
    assert!(refused_by_all(&Points::<f64>::new(&[], 3).unwrap(), Euclidean).contains("no points"));
    assert!(matches!(Index::<f64>::new(&[[]; 3], Euclidean), Err(Error::NoColumns)));
}

#[test]
fn values_that_are_not_finite_are_named() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        // Far enough in to lie in a later task, and with a second fault after it.
        let value = |row, column| {
            if [(70_001, 2), (99_000, 0)].contains(&(row, column)) { bad } else { 1.0 }
        };
        let faulty = table::<f32>(100_000, 5, value);
        let message = format!("row 70001, column 2 is {bad}: values must be finite");
        for name in [MetricName::Euclidean, MetricName::Cosine, MetricName::Hamming] {
            let metric = name.fitted_to(&faulty);
            assert_eq!(refused_by_all(&faulty, metric.clone()), message);
            for index in indexes(&[[1.0; 5]], metric) {
                assert_eq!(refusal(index.nearest_batch(&faulty, 1)), message);
                let alone = refusal(index.nearest(faulty.get(70_001).unwrap(), 1));
                assert!(alone.starts_with("row 0, column 2"));
            }
        }
    }
}

#[test]
fn under_cosine_a_zero_row_is_at_one_from_everything() {
    for index in indexes(&[[-1.0, 0.0], [0.0, 0.0], [2.0, 0.0]], Cosine) {
        assert_eq!(pairs(&index.nearest(&[5.0, 0.0], 3).unwrap()), [(2, 0.0), (1, 1.0), (0, 2.0)]);
        assert_eq!(pairs(&index.nearest(&[0.0, 0.0], 3).unwrap()), [(0, 1.0), (1, 1.0), (2, 1.0)]);
    }
}

#[test]
fn haversine_spans_the_date_line_and_the_poles() {
    let places = [[48.8566, 2.3522], [0.0, 179.5], [0.0, -170.0], [89.5, 10.0], [85.0, -170.0]];
    let degree = 6371.0088_f64.to_radians();
    for index in indexes(&places, Haversine::EARTH_KM) {
        let nearest = |query: [f64; 2]| pairs(&index.nearest(&query, 1).unwrap())[0];
        for (query, row, kilometres) in [
            ([51.5074, -0.1278], 0, 343.6),
            ([0.0, -179.5], 1, degree),
            ([89.5, -170.0], 3, degree),
            ([90.0, 123.0], 3, degree / 2.0),
        ] {
            assert_eq!(nearest(query).0, row);
            assert!((nearest(query).1 - kilometres).abs() < 0.05);
        }
        assert!(refusal(index.nearest(&[91.0, 0.0], 1)).contains("latitude"));
    }
}

#[test]
fn haversine_refuses_impossible_places() {
    let swapped = Points::new(&[0.0, 0.0, 139.7, 35.7], 2).unwrap();
    assert!(refused_by_all(&swapped, Haversine::EARTH_KM).starts_with("row 1, column 0 is 139.7"));
    let degrees = Points::new(&[51.5, -0.1], 2).unwrap();
    assert!(refused_by_all(&degrees, Haversine::UNIT_SPHERE).contains("radians"));
    let wide = Points::new(&[0.0; 3], 3).unwrap();
    assert_eq!(refused_by_all(&wide, Haversine::EARTH_KM), "expected 2 columns, but found 3");
}

#[test]
fn pairings_that_cannot_be_exact_are_refused() {
    struct Unpromising;
    impl Metric<f64> for Unpromising {
        fn distance(&self, a: &[f64], b: &[f64]) -> knn::Result<f64> {
            Ok((a[0] - b[0]).powi(2))
        }
    }
    let points = Shape::Uniform.generate::<f64>(5000, 2, 0).unwrap();
    let half = Minkowski::new(0.5).unwrap();
    assert!(matches!(KdTree::new(&points, half), Err(Error::InexactPairing { .. })));
    assert!(matches!(BallTree::new(&points, half), Err(Error::InexactPairing { .. })));
    assert!(matches!(KdTree::new(&points, OwnMetric), Err(Error::InexactPairing { .. })));
    assert!(matches!(BallTree::new(&points, Unpromising), Err(Error::InexactPairing { .. })));
    assert_eq!(Index::new(&points, half).unwrap().algorithm(), Algorithm::BruteForce);
    assert_eq!(Index::new(&points, Unpromising).unwrap().algorithm(), Algorithm::BruteForce);
}

#[test]
fn minkowski_of_order_1000_neither_overflows_nor_underflows() {
    for scale in [1e-30, 1.0, 1e30] {
        let points = table::<f32>(3, 2, |row, column| {
            [[3.0, 1.0], [2.0, 2.0], [1.0, 2.0]][row][column] * scale
        });
        for index in indexes(&points, Minkowski::new(1000.0).unwrap()) {
            let found = pairs(&index.nearest(&[0.0, 0.0], 3).unwrap());
            for (found, expected) in
                found.iter().zip([(2, 2.0), (1, 2.0 * 2_f64.powf(0.001)), (0, 3.0)])
            {
                assert_eq!(found.0, expected.0);
                assert!((found.1 / scale - expected.1).abs() < 1e-6);
            }
        }
    }
}

#[test]
fn an_index_shares_no_memory_with_the_callers_array() {
    let points = [[0.0], [5.0]];
    for index in indexes(&points, Euclidean) {
        let stored = index.points().unwrap();
        assert_eq!(stored.values(), [0.0, 5.0]);
        assert!(!points.as_flattened().as_ptr_range().contains(&stored.values().as_ptr()));
    }
}

#[test]
fn a_clone_outlives_its_index_and_gives_its_metric() {
    for index in indexes(&[[0.0, 0.0], [3.0, 4.0]], Manhattan) {
        let clone = index.clone();
        drop(index);
        assert_eq!(rows(&clone.nearest(&[3.0, 3.0], 2).unwrap()), [1, 0]);
        assert_eq!(clone.metric().builtin(), Some(knn::BuiltinMetric::Manhattan));
        assert_eq!(clone.metric().distance(&[0.0, 0.0], &[1.0, 2.0]).unwrap(), 3.0);
        assert!(clone.metric().distance(&[0.0], &[1.0, 2.0]).is_err());
    }
    let own = Index::new(&[[0.0, 0.0]], OwnMetric).unwrap();
    assert_eq!(own.metric().builtin(), None);
    assert_eq!(own.metric().distance(&[0.0, 0.0], &[1.0, 2.0]).unwrap(), 2.0);
}

#[test]
fn a_metrics_failure_reaches_the_caller() {
    /// Fails, or returns `answer`, for a query of 7.
    #[derive(Clone)]
    struct Faulty(Option<f64>);
    impl Metric<f64> for Faulty {
        fn distance(&self, a: &[f64], b: &[f64]) -> knn::Result<f64> {
            if a[0] == 7.0 {
                self.0.ok_or(Error::Metric("unlucky".into()))
            } else {
                Ok((a[0] - b[0]).abs())
            }
        }
        fn obeys_triangle_inequality(&self) -> bool {
            true
        }
    }
    let points = Shape::Uniform.generate::<f64>(3000, 1, 0).unwrap();
    for (answer, cause) in [(None, "unlucky"), (Some(f64::NAN), "NaN"), (Some(-1.0), "-1")] {
        for algorithm in [Algorithm::BruteForce, BallTreeParams::new().into()] {
            let index = Index::with_algorithm(&points, Faulty(answer), algorithm).unwrap();
            assert!(refusal(index.nearest(&[7.0], 3)).contains(cause));
            assert!(refusal(index.nearest_batch(&[[1.0], [7.0]], 3)).contains(cause));
        }
        assert!(refusal(BallTree::new(&[[7.0]; 100], Faulty(answer))).contains(cause));
    }
}

#[test]
fn a_radius_is_inclusive() {
    for index in indexes(&[[3.0, 4.0]], Euclidean) {
        assert_eq!(pairs(&index.within(&[0.0, 0.0], 5.0).unwrap()), [(0, 5.0)]);
        assert_eq!(index.count(&[0.0, 0.0], Request::within(5.0)).unwrap(), 1);
        assert_eq!(index.within(&[0.0, 0.0], 5.0_f64.next_down()).unwrap(), []);
        assert_eq!(index.within(&[3.0, 4.0], 0.0).unwrap().len(), 1);
        assert_eq!(index.within(&[1e100, 0.0], f64::INFINITY).unwrap().len(), 1);
    }
}

#[test]
fn a_reported_distance_as_a_radius_finds_its_neighbor() {
    // The square of √3, rounded, is below 3.
    for index in indexes(&[[1.0, 1.0, 1.0], [2.0, 2.0, 2.0]], Euclidean) {
        let radius: f64 = index.nearest(&[0.0; 3], 1).unwrap()[0].distance;
        assert!(radius * radius < 3.0);
        assert_eq!(rows(&index.within(&[0.0; 3], radius).unwrap()), [0]);
    }
}

#[test]
fn a_point_is_left_out_by_its_row_and_not_by_its_place() {
    for index in indexes(&[[0.0], [0.0], [0.0], [5.0]], Euclidean) {
        let others = index.find_others(Request::nearest(2)).unwrap();
        assert_eq!(others.iter().map(rows).collect::<Vec<_>>(), [[1, 2], [0, 2], [0, 1], [0, 1]]);
        assert_eq!(rows(&index.find_others(Request::nearest(1)).unwrap()[2]), [0]);
    }
}

#[test]
fn a_negative_or_nan_radius_is_refused() {
    for index in indexes(&[[0.0]], Euclidean) {
        for radius in [-1.0, f64::NAN] {
            let message = format!("the radius is {radius}, but must be 0 or more");
            assert_eq!(refusal(index.within(&[0.0], radius)), message);
            assert_eq!(
                refusal(index.count_batch(&[[0.0]], Request::within_each(&[radius]))),
                message
            );
        }
    }
}

#[test]
fn a_distance_that_rounds_below_zero_is_zero() {
    struct Lowered(f64);

    impl Metric<f64> for Lowered {
        fn distance(&self, a: &[f64], b: &[f64]) -> knn::Result<f64> {
            Ok((a[0] - b[0]).abs() - self.0)
        }
    }

    let nearest = |by| BruteForce::new(&[[3.0], [5.0]], Lowered(by))?.nearest(&[5.0], 1);
    assert_eq!(nearest(1e-7).unwrap(), [Neighbor { row: 1, distance: 0.0 }]);
    assert!(refusal(nearest(0.01)).contains("returned -0.01"));
}

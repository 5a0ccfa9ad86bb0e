//! Trees stay shallow and prune well on degenerate data. Work is counted, never timed.

use knn::datasets::generate::Shape;
use knn::prelude::*;
use rand::RngExt;
use rstest::rstest;

use crate::support::*;

/// For each tree, its depth and the mean number of points measured to find a stored row's 5
/// nearest.
fn depth_and_work(points: &Points<f64>) -> [(usize, usize); 2] {
    let kd = KdTree::new(points, Euclidean).unwrap();
    let ball = BallTree::new(points, Euclidean).unwrap();
    let probes = || points.rows().step_by(points.len() / 50);
    let scratch = &mut Default::default();
    let kd_work: usize = probes().map(|row| kd.count_work(row, 5, scratch).unwrap().points).sum();
    let ball_work: usize =
        probes().map(|row| ball.count_work(row, 5, scratch).unwrap().points).sum();
    [(kd.depth(), kd_work / 50), (ball.depth(), ball_work / 50)]
}

#[test]
fn a_million_identical_points_are_one_leaf() {
    let points = table::<f64>(1_000_000, 3, |_, _| 2.5);
    assert_eq!(depth_and_work(&points), [(0, 5), (0, 5)]);
    for index in indexes(&points, Euclidean) {
        assert_eq!(rows(&index.nearest(&[0.0; 3], 4).unwrap()), [0, 1, 2, 3]);
    }
}

#[rstest]
#[case::constant_column(|_, column, noise| if column == 0 { 1.0 } else { noise })]
#[case::sorted(|row, _, _| row as f64)]
#[case::powers_of_two(|row, _, _| 2_f64.powi(row as i32 % 500))]
#[case::mostly_one_point(|row, _, noise| if row % 20 == 1 { noise } else { 0.5 })]
#[case::few_distinct_points(|_, _, noise: f64| (noise * 3.0).floor())]
fn degenerate_data_costs_no_more_than_random_data(#[case] value: fn(usize, usize, f64) -> f64) {
    const LEN: usize = 50_000;
    let random = &mut random(0);
    let degenerate =
        depth_and_work(&table(LEN, 3, |row, column| value(row, column, random.random())));
    let ordinary = depth_and_work(&Shape::Uniform.generate(LEN, 3, 0).unwrap());
    for ((depth, work), (ordinary_depth, ordinary_work)) in degenerate.into_iter().zip(ordinary) {
        assert!(depth <= 3 * ordinary_depth, "depth {depth} against {ordinary_depth}");
        assert!(work <= 2 * ordinary_work, "work {work} against {ordinary_work}");
    }
}

#[test]
fn one_hot_rows_do_not_make_a_chain() {
    let [(kd_depth, _), (ball_depth, _)] =
        depth_and_work(&table(600, 600, |row, column| f64::from(row == column)));
    assert!(kd_depth <= 70 && ball_depth <= 10, "{kd_depth} and {ball_depth}");
}

#[test]
fn leaf_size_and_max_depth_stop_the_splitting() {
    let points = Shape::Uniform.generate::<f32>(1024, 2, 0).unwrap();
    let kd = |params: KdTreeParams| params.build(&points, Euclidean).unwrap().depth();
    let ball = |params: BallTreeParams| params.build(&points, Euclidean).unwrap().depth();
    assert_eq!([1, 8, 1024].map(|size| kd(KdTreeParams::new().leaf_size(size))), [10, 7, 0]);
    assert_eq!(kd(KdTreeParams::new().leaf_size(1).max_depth(3)), 3);
    assert_eq!(ball(BallTreeParams::new().leaf_size(1).max_depth(3)), 3);
    assert_eq!(ball(BallTreeParams::new().leaf_size(1024)), 0);
    let message = refusal(KdTreeParams::new().leaf_size(0).build(&points, Euclidean));
    assert_eq!(message, "leaf_size is 0, but must be at least 1");
}

#[test]
fn the_axis_rule_is_followed() {
    // All the spread that matters is on the last axis, which only one rule prefers.
    let random = &mut random(0);
    let points = table::<f64>(20_000, 4, |_, column| {
        random.random::<f64>() * if column == 3 { 1e4 } else { 1.0 }
    });
    let work = |axis| {
        let tree = KdTreeParams::new().axis(axis).build(&points, Euclidean).unwrap();
        let count = |row| tree.count_work(row, 5, &mut Default::default()).unwrap().points;
        points.rows().take(100).map(count).sum::<usize>()
    };
    let random = |seed| work(SplitAxis::Random { seed });
    assert!(2 * work(SplitAxis::WidestSpread) < work(SplitAxis::Cyclic).min(random(1)));
    assert_eq!(random(1), random(1));
    assert_ne!(random(1), random(2));
}

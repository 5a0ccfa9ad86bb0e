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
    let probes = points.select(&Vec::from_iter((0..50).map(|i| i * (points.len() / 50)))).unwrap();
    [(kd.stats(), kd.query_stats(&probes, 5)), (ball.stats(), ball.query_stats(&probes, 5))]
        .map(|(shape, work)| (shape.unwrap().depth, work.unwrap().distances as usize))
}

#[test]
fn a_million_identical_points_are_one_leaf() {
    let points = table::<f64>(1_000_000, 3, |_, _| 2.5);
    assert_eq!(depth_and_work(&points), [(0, 5), (0, 5)]);
    for index in indexes(&points, Euclidean) {
        assert_eq!(rows(&index.nearest(&[0.0; 3], 4).unwrap()), [0, 1, 2, 3]);
        assert_eq!(index.count(&[2.5; 3], Request::within(0.0)).unwrap(), 1_000_000);
    }
    // Were each measured, this would take hours.
    let counts =
        KdTree::new(&points, Euclidean).unwrap().count_batch(&points, Request::within(0.0));
    assert!(counts.unwrap().iter().all(|&count| count == 1_000_000));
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
    let kd =
        |params: KdTreeParams| params.build(&points, Euclidean).unwrap().stats().unwrap().depth;
    let ball =
        |params: BallTreeParams| params.build(&points, Euclidean).unwrap().stats().unwrap().depth;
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
        tree.query_stats(Points::new(&points.values()[..400], 4).unwrap(), 5).unwrap().distances
    };
    let random = |seed| work(SplitAxis::Random { seed });
    assert!(2.0 * work(SplitAxis::WidestSpread) < work(SplitAxis::Cyclic).min(random(1)));
    assert_eq!(random(1), random(1));
    assert_ne!(random(1), random(2));
}

#[test]
fn stats_give_depth_balance_and_overlap() {
    // Two pairs of points, whose boxes and balls are 7 apart.
    let points = [[0.0], [2.0], [9.0], [11.0]];
    for algorithm in [
        Algorithm::from(KdTreeParams::new().leaf_size(2)),
        BallTreeParams::new().leaf_size(2).into(),
    ] {
        let stats = Index::with_algorithm(&points, Euclidean, algorithm)
            .unwrap()
            .tree_stats()
            .unwrap()
            .unwrap();
        assert_eq!((stats.depth, stats.leaves, stats.largest_leaf, stats.balance), (1, 2, 2, 1.0));
        assert_eq!((stats.overlap.pairs, stats.overlap.overlapping), (1, 0));
        assert_close(&[stats.overlap.mean_gap], &[7.0], 1e-9);
    }
    let overlap = |columns| {
        let points = Shape::Gaussian.generate::<f32>(4000, columns, 0).unwrap();
        BallTree::new(points, Euclidean).unwrap().stats().unwrap().overlap.share()
    };
    assert!(overlap(1) < 0.3 && overlap(40) == 1.0);
}

#[test]
fn each_optimisation_of_the_ball_tree_does_what_it_says() {
    let usual = BallTreeParams::new().leaf_size(16);
    let stats = |params: BallTreeParams, points: &Points<f64>| {
        params.build(points, Euclidean).unwrap().stats().unwrap()
    };
    let powers = table(500, 1, |row, _| 2_f64.powi(row as i32));
    let (kept, lopsided) = (stats(usual, &powers), stats(usual.rebalance(false), &powers));
    assert!(
        kept.depth < 12
            && kept.balance > 0.8
            && (64..80).contains(&lopsided.depth)
            && lopsided.balance < 0.3
    );

    let [line, cloud] = [1, 40].map(|columns| Shape::Uniform.generate(8000, columns, 0).unwrap());
    let merged = |points| {
        let leaves = |merge| stats(usual.leaf_size(128).merge_overlapping(merge), points).leaves;
        leaves(true) as f64 / leaves(false) as f64
    };
    assert!(merged(&line) > 0.95 && merged(&cloud) < 0.5, "{} {}", merged(&line), merged(&cloud));

    let chosen = |points| stats(usual.choose_leaf_size(true), points).largest_leaf;
    assert!(chosen(&line) < chosen(&cloud));

    let plane = Shape::Uniform.generate::<f64>(8000, 2, 0).unwrap();
    let work = |params: BallTreeParams| {
        params.build(&plane, Euclidean).unwrap().query_stats(&plane, 5).unwrap().distances
    };
    assert!(3.0 * work(usual) < work(usual.nearest_first(false)));
}

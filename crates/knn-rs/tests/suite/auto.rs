//! `auto` picks the clear winner, and always the same one.

use knn::datasets::generate::Shape;
use knn::prelude::*;
use rstest::rstest;

use crate::support::*;

#[rstest]
#[case::low_dimension(Shape::Uniform, 50_000, 3, "kd")]
#[case::high_dimension(Shape::Gaussian, 20_000, 64, "brute")]
#[case::filled_out_24_dimensions(Shape::Gaussian, 200_000, 24, "brute")]
#[case::near_a_surface_in_24_dimensions(Shape::Surface { dimension: 5 }, 200_000, 24, "kd")]
fn the_choice_follows_the_data(
    #[case] shape: Shape,
    #[case] len: usize,
    #[case] columns: usize,
    #[case] expected: &str,
) {
    let points = shape.generate::<f32>(len, columns, 0).unwrap();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let index = pool.install(|| Index::new(&points, Euclidean)).unwrap();
        assert_eq!(index.algorithm().to_string(), expected);
    }
}

#[test]
fn one_query_does_not_repay_a_tree() {
    let points = Shape::Uniform.generate::<f32>(50_000, 3, 0).unwrap();
    let hints = Hints { queries: Some(1), ..Hints::default() };
    assert_eq!(
        Index::with_algorithm(&points, Euclidean, hints).unwrap().algorithm(),
        Algorithm::BruteForce
    );
}

#[test]
fn a_true_metric_of_the_users_own_gets_the_ball_tree() {
    let points = Shape::Uniform.generate::<f32>(20_000, 2, 0).unwrap();
    assert_eq!(Index::new(&points, OwnMetric).unwrap().algorithm().to_string(), "ball");
}

#[test]
fn any_hints_are_accepted() {
    let points = Shape::Gaussian.generate::<f32>(3000, 10, 0).unwrap();
    for (k, queries) in [(0, 0), (usize::MAX, usize::MAX), (0, usize::MAX)] {
        let hints = Hints { k: Some(k), queries: Some(queries), ..Hints::default() };
        assert_eq!(Index::with_algorithm(&points, Euclidean, hints).unwrap().len(), 3000);
    }
}

#[test]
fn algorithms_parse_from_their_names() {
    for algorithm in algorithms() {
        assert_eq!(algorithm.to_string().parse::<Algorithm>().unwrap(), algorithm);
    }
    assert!(refusal("octree".parse::<Algorithm>()).contains("\"octree\""));
}

#[test]
fn a_radius_counts_as_the_neighbors_that_it_holds() {
    let points = Shape::Gaussian.generate::<f32>(20_000, 8, 0).unwrap();
    let chosen = |radius| {
        let hints = Hints { radius: Some(radius), queries: Some(20_000), k: None };
        Index::with_algorithm(&points, Euclidean, hints).unwrap().algorithm().to_string()
    };
    assert_eq!([chosen(0.1), chosen(2.0)], ["kd", "brute"]);
}

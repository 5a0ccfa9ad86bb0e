//! Batches large enough to be cut into parts, on trees large enough to be built in parallel.

use knn::RowSink;
use knn::datasets::generate::Shape;
use knn::prelude::*;
use knn_search::engine::HasEngine;

use crate::support::*;

#[test]
fn each_answer_lands_in_its_querys_row() {
    for (columns, name) in
        [(2, MetricName::Cosine), (3, MetricName::Euclidean), (8, MetricName::Manhattan)]
    {
        let all = Shape::Clusters { count: 9 }.generate::<f32>(60_000, columns, 0).unwrap();
        let (points, queries) = hold_out(&all, 20_000);
        let metric = name.fitted_to(&points);
        let batches: Vec<_> = indexes(&points, metric.clone())
            .iter()
            .map(|index| index.nearest_batch(&queries, 3).unwrap())
            .collect();
        assert!(batches.iter().all(|batch| *batch == batches[0]));
        for (i, query) in queries.rows().enumerate().step_by(1999) {
            assert_eq!(batches[0][i], plain_loop(&points, &metric, query)[..3]);
        }
    }
}

#[test]
fn threads_that_share_a_few_queries_find_what_one_thread_does() {
    // Few distinct values, so that ties fall across the slices.
    let all = Shape::Uniform.generate::<f32>(400_003, 32, 0).unwrap();
    let values: Vec<_> = all.values().iter().map(|value| (value * 2.0).floor()).collect();
    let (points, queries) = hold_out(&Points::new(&values, 32).unwrap(), 3);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let last_slice = |row: u32| row > 399_000;
    for name in [MetricName::Euclidean, MetricName::Chebyshev] {
        let index = BruteForce::new(&points, name.fitted_to(&points)).unwrap();
        assert_eq!(index.engine().most_slices(), 3);
        for request in [
            Request::nearest(1),
            Request::nearest(200_000),
            Request::within(2.5),
            Request::nearest(9).filter(&last_slice),
        ] {
            let shared = pool.install(|| index.find_batch(&queries, request)).unwrap();
            for (i, query) in queries.rows().enumerate() {
                assert!(shared[i] == index.find(query, request).unwrap());
            }
        }
    }
}

#[test]
fn a_batch_under_a_strict_filter_finds_what_each_query_does_alone() {
    for (seed, name) in MetricName::ALL.into_iter().enumerate() {
        let all = name.awkward_rows::<f32>(&mut random(seed as u64), 1600, [2, 6, 40][seed % 3]);
        let ((points, queries), metric) = (hold_out(&all, 100), name.fitted_to(&all));
        let (allows, left_out) = (|row: u32| row % 31 == 7, [38; 100]);
        let radius =
            plain_loop(&points, &metric, &queries.values()[..all.dimension()])[500].distance;
        for algorithm in Algorithm::each_index().filter(|&algorithm| name.suits(algorithm)) {
            let index = Index::with_algorithm(&points, metric.clone(), algorithm).unwrap();
            for request in [Request::nearest(5), Request::nearest(99), Request::within(radius)] {
                let request = request.filter(&allows);
                let batch = index.find_batch(&queries, request.leaving_out(&left_out)).unwrap();
                for (found, query) in batch.iter().zip(queries.rows()).step_by(7) {
                    let alone = index.find(query, request.leaving_out(&left_out[..1])).unwrap();
                    assert_eq!(bits(found), bits(&alone), "{name:?}, {algorithm:?}");
                }
            }
        }
    }
}

#[test]
fn an_empty_batch_has_no_answers() {
    for index in indexes(&[[1.0, 2.0]], Cosine).into_iter().chain(indexes(&[[1.0, 2.0]], Euclidean))
    {
        let found = index.nearest_batch(Points::new(&[], 2).unwrap(), 1).unwrap();
        assert!(found.is_empty() && found.get(0).is_none());
        assert!(index.nearest_batch(&Vec::<Vec<f64>>::new(), 1).unwrap().is_empty());
    }
}

#[test]
fn a_sink_of_the_wrong_size_is_refused() {
    let index = Index::new(&[[0.0]], Euclidean).unwrap();
    let mut nearest = [0; 3];
    let sink = RowSink::new(&mut nearest, 1, |found: &[Neighbor<f64>], row| row[0] = found[0].row);
    let message = refusal(index.find_into(&[[0.0], [1.0]], Request::nearest(1), sink));
    assert_eq!(message, "expected 2 rows in the sink, but found 3");
}

#[test]
fn threads_can_share_indexes_and_models() {
    fn shared<T: Send + Sync>() {}
    shared::<(Index<f32>, Classifier<f64, String>, Regressor<f32>)>();

    let points = Shape::Gaussian.generate::<f32>(3000, 20, 0).unwrap();
    for index in indexes(&points, Euclidean) {
        let search = || index.nearest_batch(&points, 2).unwrap();
        let (first, second) = rayon::join(search, search);
        assert_eq!(first, second);
    }
}

#[test]
fn a_trait_object_runs_batches() {
    let tree: std::sync::Arc<dyn Search<f64>> =
        std::sync::Arc::new(KdTree::new(&[[0.0], [5.0]], Euclidean).unwrap());
    assert_eq!(tree.nearest_batch(&[[4.0]], 1).unwrap()[0][0].row, 1);
}

#[test]
fn queries_that_share_many_wide_survivors_are_exact() {
    // The clusters are so far apart that the byte filter passes the whole of a query's own.
    let noise = Shape::Gaussian.generate::<f64>(940, 700, 0).unwrap();
    let value = |row, column: usize| noise.values()[row * 700 + column] + (row % 3 * 1000) as f64;
    let data = hold_out(&table::<f64>(940, 700, value), 40);
    for name in [MetricName::Euclidean, MetricName::Manhattan] {
        assert_exact(
            &data,
            &name.fitted_to(&data.0),
            [Algorithm::BruteForce],
            &[1, 10],
            "clusters",
        );
    }
}

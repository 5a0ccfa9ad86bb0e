//! What searches allocate, counted on the searching thread.

use allocation_counter::measure;
use knn::RowSink;
use knn::datasets::generate::Shape;
use knn::prelude::*;

use crate::support::*;

#[test]
fn a_reused_buffer_allocates_nothing() {
    for (columns, name) in
        [(3, MetricName::Euclidean), (3, MetricName::Cosine), (64, MetricName::Euclidean)]
    {
        let (points, queries) =
            hold_out(&Shape::Uniform.generate::<f32>(20_200, columns, 0).unwrap(), 200);
        for index in indexes(&points, name.fitted_to(&points)) {
            for k in [1, 10] {
                let mut buffer = QueryBuffer::new();
                let mut search_all = || {
                    for query in queries.rows() {
                        assert_eq!(index.nearest_with(query, k, &mut buffer).unwrap().len(), k);
                    }
                };
                search_all();
                assert_eq!(measure(search_all).count_total, 0, "{index:?}, k {k}");
            }
        }
    }
}

#[test]
fn a_batch_needs_a_fixed_amount_beside_its_output() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let points = Shape::Uniform.generate::<f32>(2000, 6, 0).unwrap();
    let queries = Shape::Uniform.generate::<f32>(100_000, 6, 1).unwrap();
    for index in indexes(&points, Cosine) {
        let peak = |count: usize| {
            let queries = Points::new(&queries.values()[..count * 6], 6).unwrap();
            let mut nearest = vec![0; count];
            let sink =
                RowSink::new(&mut nearest, 1, |found: &[Neighbor<f32>], row| row[0] = found[0].row);
            pool.install(|| measure(|| index.nearest_into(queries, 5, sink).unwrap()).bytes_max)
        };
        let (small, large) = (peak(5000), peak(100_000));
        assert!(small > 0 && large < 2 * small, "{index:?}: {small} and {large} bytes");
    }
}

#[test]
fn memory_bytes_is_what_an_index_holds() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for columns in [3, 128] {
        let points = Shape::Gaussian.generate::<f32>(20_000, columns, 0).unwrap();
        for algorithm in algorithms() {
            let mut index = None;
            let build = || index = Index::with_algorithm(&points, Euclidean, algorithm).ok();
            let held = pool.install(|| measure(build)).bytes_current as usize;
            assert!(held.abs_diff(index.unwrap().memory_bytes()) < 8192, "{algorithm}: {held}");
        }
    }
}

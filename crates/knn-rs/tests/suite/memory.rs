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
                        let request = Request::within(0.1).filter(&|row| row % 2 == 0);
                        index.find_with(query, request, &mut buffer).unwrap();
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
            pool.install(|| {
                measure(|| index.find_into(queries, Request::nearest(5), sink).unwrap()).bytes_max
            })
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

#[test]
fn counting_and_dbscan_need_linear_memory_when_the_radius_takes_in_everything() {
    const LEN: usize = 6000;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let points = Shape::Uniform.generate::<f32>(LEN, 6, 0).unwrap();
    for index in indexes(&points, Euclidean) {
        let work = || {
            let counts = index.count_batch(&points, Request::within(1.6)).unwrap();
            assert!(counts.iter().sum::<usize>() > LEN * LEN * 9 / 10);
            assert_eq!(Dbscan::new(1.6).cluster_index(&index).unwrap().count, 1);
        };
        let peak = pool.install(|| measure(work)).bytes_max as usize;
        assert!(peak < 150 * LEN, "{index:?}: {peak} bytes");
    }
}

#[test]
fn a_radius_model_keeps_the_neighbours_of_only_a_few_queries() {
    const LEN: usize = 100_000;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let points = Shape::Uniform.generate::<f32>(LEN, 3, 0).unwrap();
    let queries = Points::new(&points.values()[..3 * 60], 3).unwrap();
    for algorithm in algorithms() {
        let params = Regressor::params().radius(2.0).algorithm(algorithm);
        let model = params.fit(&points, &vec![7.0; LEN]).unwrap();
        let predict = || assert_eq!(model.predict_batch(&queries).unwrap(), [Some(7.0); 60]);
        let peak = pool.install(|| measure(predict)).bytes_max as usize;
        assert!(peak < 240 * LEN, "{algorithm}: {peak} bytes");

        let model = params.fit(Points::new(&points.values()[..3 * 3000], 3).unwrap(), &[7.0; 3000]);
        let model = model.unwrap();
        let predict = || assert_eq!(model.predict_others().unwrap(), [Some(7.0); 3000]);
        let peak = pool.install(|| measure(predict)).bytes_max as usize;
        assert!(peak < 3000 * 3000, "{algorithm}: {peak} bytes");
    }
}

#[test]
fn a_radius_whose_answers_cannot_fit_is_refused_before_they_are_gathered() {
    // So many pairs are beyond the address space, however much the system overcommits.
    const LEN: usize = 1 << 22;
    let points = Shape::Uniform.generate::<f64>(LEN, 1, 0).unwrap();
    let index =
        Index::with_algorithm(&points, Euclidean, Algorithm::KdTree(Default::default())).unwrap();
    let error = index.find_batch(&points, Request::within(2.0)).err().unwrap();
    assert_eq!(error.to_string(), format!("not enough memory for {} bytes", LEN * LEN * 16));

    // The first query is among those counted, and an estimate from it would refuse the batch.
    let mut radii = vec![0.0; LEN];
    radii[0] = 2.0;
    let found = index.find_others(Request::within_each(&radii)).unwrap();
    assert_eq!((found[0].len(), found[1].len()), (LEN - 1, 0));
}

//! The GPU gives the processor's answers, on inputs large enough for all its rounds and shards.
//!
//! With one, run `KNN_TEST_DEVICE=cuda cargo test --test suite -- --include-ignored`. That also adds
//! the GPU to the indexes that the other tests compare with a plain loop.

use knn::datasets::generate::Shape;
use knn::prelude::*;
use knn::{CudaParams, Device, Error};
use rand::RngExt;
use rstest::rstest;

use crate::support::*;

const FIRST: CudaParams = CudaParams { ordinal: 0, memory_limit: None };
/// No machine has this one.
const ABSENT: CudaParams = CudaParams { ordinal: 999, ..FIRST };

#[test]
fn devices_parse_and_display() {
    for name in ["cpu", "cuda", "cuda:3"] {
        assert_eq!(name.to_uppercase().parse::<Device>().unwrap().to_string(), name);
    }
    assert_eq!("cuda:0".parse::<Device>().unwrap(), Device::Cuda(FIRST));
    for name in ["gpu", "cuda:", "cuda:-1", "cpu:0"] {
        assert!(refusal(name.parse::<Device>()).contains("must be cpu, cuda"), "{name}");
    }
}

#[test]
fn asking_for_a_gpu_that_is_not_there_is_an_error() {
    let built = Index::with_algorithm(&[[1.0]], Euclidean, Algorithm::Cuda(ABSENT));
    assert!(matches!(built, Err(Error::Gpu { .. })), "{built:?}");
    for index in indexes(&[[1.0]], Euclidean) {
        let file = SavedFile::from_bytes(&index.to_bytes().unwrap()).unwrap();
        let loaded = Index::<f64>::from_file(file.with_device(Device::Cuda(ABSENT)));
        assert!(matches!(loaded, Err(Error::Gpu { .. })), "{loaded:?}");
    }
}

#[test]
fn what_a_gpu_cannot_do_is_refused_on_any_machine() {
    let manhattan = Index::with_algorithm(&[[1.0]], Manhattan, Algorithm::Cuda(FIRST));
    assert!(refusal(manhattan).contains("its metrics are Euclidean"));
    let wide = Index::with_algorithm(&[vec![1.0; 65_537]], Euclidean, Algorithm::Cuda(FIRST));
    assert!(refusal(wide).contains("65,536 columns"));
    let tree = Algorithm::from(KdTreeParams::new());
    assert!(refusal(tree.on(Device::Cuda(FIRST))).contains("no trees"));
    let bytes = KdTree::new(&[[1.0]], Euclidean).unwrap().to_bytes().unwrap();
    let file = SavedFile::from_bytes(&bytes).unwrap().with_device(Device::Cuda(FIRST));
    assert!(refusal(KdTree::<f64>::from_file(file)).contains("as an Index"));
}

/// Compares each kind of request on the GPU with brute force on the processor.
fn assert_as_on_the_processor(all: &Table<f64>, metric: AnyMetric<f64>, params: CudaParams) {
    // Over one batch, and not whole tiles. Some queries are stored points.
    let (points, queries) = hold_out(all, 600);
    let stored = &points.values()[..37 * all.dimension()];
    let queries = Points::from_vec([queries.values(), stored].concat(), all.dimension()).unwrap();
    let [cpu, gpu] = [Algorithm::BruteForce, Algorithm::Cuda(params)]
        .map(|kind| Index::with_algorithm(&points, metric.clone(), kind).unwrap());
    assert_eq!(gpu.algorithm(), Algorithm::Cuda(params));
    let fiftieth = cpu.nearest_batch(&queries, 50).unwrap();
    let radii = Vec::from_iter(fiftieth.iter().map(|found| found[49].distance));
    let (most, few) = (|row: u32| !row.is_multiple_of(3), |row: u32| row % 997 == 5);
    let requests = [1, 10, 100, 1000].map(Request::nearest).into_iter().chain([
        Request::within_each(&radii),
        Request::within_each(&radii).at_most(7),
        Request::nearest(10).filter(&most),
        Request::nearest(10).filter(&few),
    ]);
    for (number, request) in requests.enumerate() {
        let [expected, found] = [&cpu, &gpu].map(|own| own.find_batch(&queries, request).unwrap());
        let same = |query: usize| bits(&found[query]) == bits(&expected[query]);
        assert_eq!((0..queries.len()).find(|&query| !same(query)), None, "request {number}");
    }
    let [expected, counts] =
        [&cpu, &gpu].map(|own| own.count_batch(&queries, Request::within_each(&radii)).unwrap());
    assert_eq!(counts, expected);
    // More than the GPU keeps for a query.
    let query = queries.get(0).unwrap();
    assert_eq!(gpu.nearest(query, 9000).unwrap(), cpu.nearest(query, 9000).unwrap());
}

/// Each case is given a random number from -1 to 1, the row and the column.
#[rstest]
#[case::plain(|x: f64, _, _| x)]
#[case::large_offset(|x: f64, _, _| 1e12 + x)]
#[case::one_large_column(|x: f64, _, column| if column == 0 { 1e7 * x } else { x })]
#[case::sorted_rows(|x: f64, row, _| row as f64 / 1e3 + x)]
#[case::ties(|x: f64, _, _| x.round())]
#[case::a_few_of_each(|_, row: usize, column: usize| ((row / 5 * 7919 + column * 31) as f64).sin())]
#[case::a_mass_of_duplicates(|x: f64, row, _| if row % 4 == 0 { 0.5 } else { x })]
#[case::rows_too_large_to_code(|x: f64, row, _| if row % 211 == 3 { 1e60 * x } else { x })]
#[case::rows_of_every_size(|x: f64, row, _| x * 10_f64.powi(row as i32 % 41 - 20))]
#[ignore = "needs a GPU"]
fn answers_are_the_processors(#[case] value: fn(f64, usize, usize) -> f64) {
    for (rows, columns) in [(50_001, 7), (40_000, 100), (12_345, 770)] {
        let random = &mut random(columns as u64);
        let all = table(rows, columns, |row, at| value(random.random_range(-1.0..1.0), row, at));
        for name in [MetricName::Euclidean, MetricName::Cosine] {
            assert_as_on_the_processor(&all, name.fitted_to(&all), FIRST);
        }
    }
}

#[rstest]
#[case::all_resident(None)]
#[case::partly_streamed(Some(10 << 20))]
#[case::all_streamed(Some(0))]
#[ignore = "needs a GPU"]
fn answers_are_the_same_over_many_shards(#[case] memory_limit: Option<usize>) {
    let all = Shape::Clusters { count: 30 }.generate(700_000, 40, 1).unwrap();
    let metric = MetricName::Euclidean.fitted_to(&all);
    assert_as_on_the_processor(&all, metric, CudaParams { memory_limit, ..FIRST });
}

#[test]
#[ignore = "needs a GPU"]
fn the_widest_points_overflow_no_product() {
    let all = table(
        300,
        65_536,
        |row, at| if (at * row) % 1009 < 2 || row % 2 == 0 { 1.0 } else { -1.0 },
    );
    let case: (Table<f64>, _) = hold_out(&all, 4);
    let metric = MetricName::Euclidean.fitted_to(&all);
    assert_exact(&case, &metric, [Algorithm::Cuda(FIRST)], &[3], "widest");
}

#[test]
#[ignore = "needs a GPU"]
fn models_and_files_move_between_devices() {
    let (train, test) = datasets::iris().split(0.25, 0).unwrap();
    let fit = |kind| Classifier::params().algorithm(kind).fit(&train.points, &train.targets);
    let [tree, gpu] = [KdTreeParams::new().into(), Algorithm::Cuda(FIRST)].map(|a| fit(a).unwrap());
    let expected = tree.predict_batch(&test.points).unwrap();
    for (model, device) in [(&tree, Device::Cuda(FIRST)), (&gpu, Device::Cpu)] {
        assert_eq!(model.predict_batch(&test.points).unwrap(), expected);
        let file = SavedFile::from_bytes(&model.to_bytes().unwrap()).unwrap().with_device(device);
        let moved = Classifier::<f64, usize>::from_file(file).unwrap();
        assert_eq!(moved.index().algorithm().device(), device);
        assert_eq!(moved.predict_batch(&test.points).unwrap(), expected);
    }
    let [cpu, gpu] = [Algorithm::BruteForce, Algorithm::Cuda(FIRST)]
        .map(|kind| Dbscan::new(0.5).algorithm(kind).cluster(&train.points).unwrap());
    assert_eq!(gpu, cpu);
}

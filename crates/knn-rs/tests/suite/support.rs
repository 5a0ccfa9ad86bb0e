//! The plain loop that every index must agree with, and the inputs that try it.

use std::sync::Arc;

use knn::datasets::generate::Shape;
use knn::prelude::*;
use knn::{Float, IntoPoints};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::requests::assert_requests;

pub(crate) type Random = Xoshiro256PlusPlus;
pub(crate) type Table<F> = Points<'static, F>;
pub(crate) type AnyMetric<F> = Arc<dyn Metric<F>>;

pub(crate) fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub(crate) fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}

/// A table whose value at each row and column comes from `value`.
pub(crate) fn table<F: Float>(
    rows: usize,
    columns: usize,
    mut value: impl FnMut(usize, usize) -> f64,
) -> Table<F> {
    let values = (0..rows * columns).map(|at| F::from_f64(value(at / columns, at % columns)));
    Points::from_vec(values.collect(), columns).unwrap()
}

/// The points, and the last `queries` rows apart from them.
pub(crate) fn hold_out<F: Float>(all: &Points<F>, queries: usize) -> (Table<F>, Table<F>) {
    let (points, queries) = all.values().split_at((all.len() - queries) * all.dimension());
    [points, queries]
        .map(|values| Points::from_vec(values.to_vec(), all.dimension()).unwrap())
        .into()
}

/// Each kind of index, and `auto`.
pub(crate) fn algorithms() -> impl Iterator<Item = Algorithm> {
    Algorithm::each_index().chain([Algorithm::default()])
}

/// One index of each kind, and one that `auto` chose.
pub(crate) fn indexes<'a, F: Float>(
    points: impl IntoPoints<'a, F>,
    metric: impl Metric<F> + Clone,
) -> Vec<Index<F>> {
    let points = points.into_points().unwrap();
    algorithms().map(|kind| Index::with_algorithm(&points, metric.clone(), kind).unwrap()).collect()
}

/// Every point, by its distance from `query` in `f64` and then by row.
pub(crate) fn plain_loop<F: Float>(
    points: &Points<F>,
    metric: &dyn Metric<F>,
    query: &[F],
) -> Vec<Neighbor<F>> {
    let widen = |point: &[F]| Vec::from_iter(point.iter().map(|value| value.to_f64()));
    let (builtin, wide_query) = (metric.builtin(), widen(query));
    let measure = |point| match &builtin {
        Some(builtin) => builtin.distance(&wide_query, &widen(point)).unwrap(),
        None => metric.distance(query, point).unwrap().to_f64(),
    };
    let mut all: Vec<_> = (0..).zip(points.rows().map(measure)).collect();
    all.sort_by(|a, b| a.1.total_cmp(&b.1));
    all.into_iter()
        .map(|(row, distance)| Neighbor { row, distance: F::from_f64(distance) })
        .collect()
}

/// Rows, and the bits of their distances.
pub(crate) fn bits<F: Float>(neighbors: &[Neighbor<F>]) -> Vec<(u32, u64)> {
    neighbors.iter().map(|neighbor| (neighbor.row, neighbor.distance.to_f64().to_bits())).collect()
}

pub(crate) fn rows<F>(neighbors: &[Neighbor<F>]) -> Vec<u32> {
    neighbors.iter().map(|neighbor| neighbor.row).collect()
}

/// Checks each of `algorithms`, singly and in a batch, against the plain loop.
pub(crate) fn assert_exact<F: Float>(
    (points, queries): &(Table<F>, Table<F>),
    metric: &AnyMetric<F>,
    algorithms: impl IntoIterator<Item = Algorithm>,
    ks: &[usize],
    case: &str,
) {
    let truths: Vec<_> = queries.rows().map(|query| plain_loop(points, metric, query)).collect();
    for algorithm in algorithms {
        let index = Index::with_algorithm(points, Arc::clone(metric), algorithm).unwrap();
        assert_index_exact(&index, queries, &truths, ks, &format!("{case}, {algorithm:?}"));
    }
}

/// The same for one index. `truths` has every point for each query.
pub(crate) fn assert_index_exact<F: Float>(
    index: &Index<F>,
    queries: &Points<F>,
    truths: &[Vec<Neighbor<F>>],
    ks: &[usize],
    case: &str,
) {
    let mut buffer = QueryBuffer::new();
    for k in [ks[0], ks[ks.len() / 2], ks[ks.len() - 1]].into_iter().take(ks.len()) {
        assert_requests(index, queries, truths, k, case);
    }
    for &k in ks {
        let batch = index.nearest_batch(queries, k).unwrap();
        assert_eq!(batch.len(), truths.len());
        for (i, (query, truth)) in queries.rows().zip(truths).enumerate() {
            let single = index.nearest_with(query, k, &mut buffer).unwrap();
            assert_eq!(bits(single), bits(&truth[..k]), "{case}, k {k}, query {i}");
            assert_eq!(bits(&batch[i]), bits(single), "{case}, k {k}, query {i}");
        }
    }
}

/// Manhattan distance with weights on the axes, as a user would write it.
#[derive(Clone)]
pub(crate) struct OwnMetric;

impl<F: Float> Metric<F> for OwnMetric {
    fn distance(&self, a: &[F], b: &[F]) -> knn::Result<F> {
        let gaps = a.iter().zip(b).zip([1.0, 0.5, 3.0].iter().cycle());
        Ok(gaps.map(|((&a, &b), &weight)| (a - b).abs() * F::from_f64(weight)).sum())
    }

    fn obeys_triangle_inequality(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MetricName {
    Euclidean,
    Manhattan,
    Cosine,
    Chebyshev,
    Minkowski(f64),
    Hamming,
    Haversine,
    Mahalanobis,
    Own,
    SquaredEuclidean,
    Correlation,
}

impl MetricName {
    pub(crate) const ALL: [Self; 13] = [
        Self::Euclidean,
        Self::Manhattan,
        Self::Cosine,
        Self::Chebyshev,
        Self::Minkowski(0.5),
        Self::Minkowski(3.0),
        Self::Minkowski(1000.0),
        Self::Hamming,
        Self::Haversine,
        Self::Mahalanobis,
        Self::Own,
        Self::SquaredEuclidean,
        Self::Correlation,
    ];

    pub(crate) fn fitted_to<F: Float>(self, points: &Points<F>) -> AnyMetric<F> {
        match self {
            Self::Euclidean => Arc::new(Euclidean),
            Self::Manhattan => Arc::new(Manhattan),
            Self::Cosine => Arc::new(Cosine),
            Self::Chebyshev => Arc::new(Chebyshev),
            Self::Minkowski(p) => Arc::new(Minkowski::new(p).unwrap()),
            Self::Hamming => Arc::new(Hamming),
            Self::Haversine => Arc::new(Haversine::EARTH_KM),
            Self::Mahalanobis => Arc::new(Mahalanobis::estimate(points).unwrap()),
            Self::SquaredEuclidean => Arc::new(SquaredEuclidean),
            Self::Correlation => Arc::new(Correlation),
            Self::Own => Arc::new(OwnMetric),
        }
    }

    pub(crate) fn suits(self, algorithm: Algorithm) -> bool {
        match (self, algorithm) {
            (Self::Own, Algorithm::KdTree(_)) => false,
            (Self::Minkowski(p), Algorithm::KdTree(_) | Algorithm::BallTree(_)) => p >= 1.0,
            _ => true,
        }
    }

    /// Awkward rows that this metric accepts.
    pub(crate) fn awkward_rows<F: Float>(
        self,
        random: &mut Random,
        rows: usize,
        columns: usize,
    ) -> Table<F> {
        if self != Self::Haversine {
            return awkward_rows(random, rows, columns);
        }
        // Whole multiples of 30 degrees land on the poles and the date line, and tie.
        let step: f64 = pick(random, &[30.0, 1.0, 1e-5]);
        table(rows, 2, |_, column| {
            let limit = [90.0, 180.0][column];
            (random.random_range(-limit..=limit) / step).round() * step
        })
    }
}

/// Rows of one of several kinds that break careless searches.
fn awkward_rows<F: Float>(random: &mut Random, rows: usize, columns: usize) -> Table<F> {
    let shape = pick(
        random,
        &[Shape::Gaussian, Shape::Clusters { count: 4 }, Shape::Surface { dimension: 2 }],
    );
    let smooth = shape.generate::<f64>(rows, columns, random.random()).unwrap();
    let smooth = |row: usize, column: usize| smooth.values()[row * columns + column];
    let offset = 0.001 / F::EPSILON.to_f64();
    match random.random_range(0..8) {
        // Exact ties, and all-zero rows.
        0 => table(rows, columns, |_, _| f64::from(random.random_range(-1..=1))),
        // Ties but for rounding, which a square root then merges.
        1 => table(rows, columns, |_, _| f64::from(random.random_range(1..12)) / 10.0),
        2 => table(rows, columns, |row, column| smooth(row % 7, column)),
        3 => table(rows, columns, |row, column| offset + smooth(row, column)),
        4 => table(rows, columns, |row, column| {
            smooth(row, column) * 30_f64.powi(column as i32 % 5 - 2)
        }),
        5 => table(rows, columns, |row, column| {
            smooth(row, column) * f64::from(random.random_bool(0.15))
        }),
        _ => table(rows, columns, smooth),
    }
}

/// A tree of each kind with options drawn at random.
pub(crate) fn random_trees(random: &mut Random) -> [Algorithm; 2] {
    let leaf_size = pick(random, &[1, 2, 5, 16, 31, 64, 100, 1000]);
    let max_depth = pick(random, &[0, 3, usize::MAX, usize::MAX, usize::MAX]);
    let seed = random.random();
    let axis =
        pick(random, &[SplitAxis::WidestSpread, SplitAxis::Cyclic, SplitAxis::Random { seed }]);
    let [rebalance, choose, merge, nearest_first] = [(); 4].map(|()| random.random());
    let ball = BallTreeParams::new().leaf_size(leaf_size).max_depth(max_depth).seed(seed);
    let ball = ball.rebalance(rebalance).choose_leaf_size(choose).merge_overlapping(merge);
    [
        KdTreeParams::new().leaf_size(leaf_size).max_depth(max_depth).axis(axis).into(),
        ball.nearest_first(nearest_first).into(),
    ]
}

/// The message of the error that `result` must be.
pub(crate) fn refusal<T: std::fmt::Debug>(result: knn::Result<T>) -> String {
    result.unwrap_err().to_string()
}

pub(crate) fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{found:?}");
}

/// Set `KNN_TEST_ROUNDS` for a longer search than the usual two rounds.
pub(crate) fn rounds() -> usize {
    std::env::var("KNN_TEST_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap())
}

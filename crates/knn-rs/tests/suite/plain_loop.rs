//! The property suite: on seeded awkward inputs, every index finds what a plain loop finds.

use knn::Float;
use knn::prelude::*;
use rand::RngExt;
use rstest::rstest;

use crate::support::*;

/// Either side of each edge in the layout: a vector, and the change from narrow to wide.
const DIMENSIONS: [usize; 14] = [1, 2, 3, 4, 5, 7, 15, 16, 17, 32, 33, 47, 101, 131];

fn agrees<F: Float>(name: MetricName) {
    for seed in 0..rounds() * DIMENSIONS.len() {
        let random = &mut random(seed as u64);
        let columns = DIMENSIONS[seed % DIMENSIONS.len()];
        // Large enough for the filter and for three levels of nodes, where the loop can afford it.
        let slow =
            columns > 16 && matches!(name, MetricName::Mahalanobis | MetricName::Minkowski(_));
        let large = if slow { 300 } else { 2500 };
        let len = random.random_range(1..=pick(&mut random.clone(), &[3, 70, 400, large, large]));
        let all = name.awkward_rows::<F>(random, len + 9, columns);
        let (points, _) = hold_out(&all, 9);
        // The queries overlap the points by up to four rows.
        let (_, queries) = hold_out(&all, 9 + len.min(4));
        let ks = [1, 2, 10, 16, 17, 40, random.random_range(1..=len), len].map(|k| k.min(len));
        let all_kinds = algorithms().chain(random_trees(random));
        let suited = all_kinds.filter(|&algorithm| name.suits(algorithm));
        let case = format!("{name:?}, seed {seed}, {len} × {columns}");
        assert_exact(&(points, queries), &name.fitted_to(&all), suited, &ks, &case);
    }
}

#[rstest]
fn every_index_agrees_with_a_plain_loop(
    #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)] metric: usize,
) {
    agrees::<f32>(MetricName::ALL[metric]);
    agrees::<f64>(MetricName::ALL[metric]);
}

#[test]
fn every_k_from_one_to_n_agrees() {
    for (seed, columns) in (0..6).zip([2, 3, 6, 40].into_iter().cycle()) {
        let all = MetricName::Euclidean.awkward_rows::<f32>(&mut random(seed), 604, columns);
        let ks: Vec<_> = (1..=600).collect();
        let metric = MetricName::Euclidean.fitted_to(&all);
        assert_exact(&hold_out(&all, 4), &metric, Algorithm::each_index(), &ks, "every k");
    }
}

#[test]
fn cosine_merges_zero_rows_wherever_they_fall() {
    for (len, share) in [(5, 1.0), (60, 0.9), (9000, 0.3)] {
        let random = &mut random(len as u64);
        let zero: Vec<_> = (0..len + 30).map(|_| random.random_bool(share)).collect();
        let value =
            |row: usize, _| if zero[row] { 0.0 } else { f64::from(random.random_range(-2..=2)) };
        let (points, _) = hold_out(&table::<f64>(len + 30, 3, value), 30);
        let queries =
            table(30, 3, |row, column| (row % 3 * (column + row % 2)) as f64 - (row % 2) as f64);
        let metric = MetricName::Cosine.fitted_to(&points);
        assert_exact(&(points, queries), &metric, algorithms(), &[1, 3, len / 2, len], "zero rows");
    }
}

#[test]
fn masses_of_ties_give_way_to_nearer_points_that_come_late() {
    for (columns, name) in [
        (3, MetricName::Euclidean),
        (8, MetricName::Euclidean),
        (40, MetricName::Manhattan),
        (8, MetricName::Chebyshev),
    ] {
        let random = &mut random(columns as u64);
        // Long runs of one point, each run at most a rounding nearer to the origin than the last.
        let nudge = |row: usize| (row / 1500) as f64 * f64::from(f32::EPSILON);
        let value = |row, column| {
            if random.random_bool(0.0005) {
                0.0
            } else if column == 0 {
                1.0 - nudge(row)
            } else {
                1.0
            }
        };
        let case =
            (table::<f32>(9000, columns, value), table(3, columns, |row, _| row as f64 / 2.0));
        assert_exact(&case, &name.fitted_to(&case.0), algorithms(), &[1, 3, 30, 100], "ties");
    }
}

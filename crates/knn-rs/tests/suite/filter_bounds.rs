//! Inputs that strain the byte filter's bound. Brute force must stay exact on each.

use std::sync::Arc;

use knn::Float;
use knn::prelude::*;
use rand::RngExt;
use rstest::rstest;

use crate::support::*;

const POINTS: usize = 2200;
/// Two full tiles of queries and one over.
const QUERIES: usize = 13;

#[derive(Clone, Copy, Debug)]
enum Strain {
    /// Every value lies almost half a step from its code, so that the errors add up in line.
    WorstRounding,
    /// Values of the largest code, whose products come nearest to overflowing.
    SaturatedCodes,
    /// The same on just the axes whose products AVX2 adds in 16 bits.
    SaturatedFours,
    HugeOutliers,
    /// Rows too large to be coded at all.
    Uncodable,
    OneHugeColumn,
    MostlyDuplicates,
    /// Neighbours closer together than one step of the code, far from the centre.
    TightFarClusters,
    /// Every point is almost equally far from the queries.
    ThinShell,
    FarQueries,
    /// Each point is nearer than the last, so the limit keeps falling.
    Approaching,
    NearOverflow,
    NearUnderflow,
    /// Rows whose differences vanish when squared, among ordinary ones.
    TinyAmongOrdinary,
}

fn strained<F: Float>(strain: Strain, columns: usize) -> Table<F> {
    let random = &mut random(columns as u64);
    let largest = F::MAX.to_f64().sqrt() / 1000.0;
    let least = F::MIN_POSITIVE.to_f64().sqrt();
    table(POINTS + QUERIES, columns, |row, column| {
        let noise: f64 = random.random_range(-1.0..1.0);
        let is_query = row >= POINTS;
        let sign = |bits: usize| if bits.count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
        match strain {
            Strain::WorstRounding if column == 0 => 127.5 * sign(row),
            Strain::WorstRounding => (2.0 * noise).round() + 0.499 * sign(row / 2),
            Strain::SaturatedCodes if random.random_bool(0.05) => noise,
            Strain::SaturatedCodes => sign(row),
            Strain::SaturatedFours if column % 4 > 1 => 0.01 * noise,
            Strain::SaturatedFours => sign(row + column / 8) * (1.0 + 0.03 * noise),
            Strain::HugeOutliers if row % 500 == 0 => 1e9 * noise,
            Strain::Uncodable if row % 100 == 5 => largest * noise,
            Strain::OneHugeColumn if column == 1 => 1e6 * (3.0 * noise).round(),
            Strain::MostlyDuplicates if row % 20 != 7 => (column + row % 2) as f64,
            Strain::TightFarClusters => 1e3 * sign(row % 4 + column) + 0.01 * noise,
            Strain::ThinShell if is_query => 1e-7 * noise,
            Strain::ThinShell => noise.signum() * (1.0 + 1e-6 * noise),
            Strain::FarQueries if is_query => 1e5 * noise,
            Strain::Approaching => (POINTS as f64 - row as f64) + 0.1 * noise,
            Strain::NearOverflow => largest * noise,
            Strain::NearUnderflow => 4.0 * least / F::EPSILON.to_f64() * noise,
            Strain::TinyAmongOrdinary if row % 300 != 1 => 1e-3 * least * noise,
            _ => noise,
        }
    })
}

fn stays_exact<F: Float>(strain: Strain) {
    let metrics: [AnyMetric<F>; 3] = [Arc::new(Euclidean), Arc::new(Manhattan), Arc::new(Cosine)];
    for columns in [5, 24, 70, 259] {
        let case = hold_out(&strained::<F>(strain, columns), QUERIES);
        for (number, metric) in metrics.iter().enumerate() {
            let name = format!("{strain:?}, {columns} columns, metric {number}");
            // The trees' bounds meet the same extremes here.
            assert_exact(&case, metric, Algorithm::each_index(), &[1, 12, 150], &name);
        }
    }
}

#[rstest]
fn no_bound_rules_out_a_true_neighbor(
    #[values(
        Strain::WorstRounding,
        Strain::SaturatedCodes,
        Strain::SaturatedFours,
        Strain::HugeOutliers,
        Strain::Uncodable,
        Strain::OneHugeColumn,
        Strain::MostlyDuplicates,
        Strain::TightFarClusters,
        Strain::ThinShell,
        Strain::FarQueries,
        Strain::Approaching,
        Strain::NearOverflow,
        Strain::NearUnderflow,
        Strain::TinyAmongOrdinary
    )]
    strain: Strain,
) {
    stays_exact::<f32>(strain);
    stays_exact::<f64>(strain);
}

#[test]
fn no_order_makes_minkowskis_bound_rule_out_a_true_neighbor() {
    let rows = table::<f64>(202, 300, |row, _| [1.0 + 1e-9, 1.0, 0.0][row.saturating_sub(199)]);
    let case = hold_out(&rows, 1);
    for p in [1.5, 1e3, 1e5, 2.2e8, 1e300] {
        let metric = MetricName::Minkowski(p).fitted_to(&rows);
        assert_exact(&case, &metric, [Algorithm::BruteForce], &[1], &format!("order {p}"));
    }
}

#[test]
fn minkowskis_bound_holds_under_a_subnormal_limit() {
    // So many ties lower the limit to just under their own distance. Row 200 is nearer still.
    let rows = table::<f64>(202, 20, |row, _| [1e-315, 1e-320, 0.0][row.saturating_sub(199)]);
    let metric = MetricName::Minkowski(3.0).fitted_to(&rows);
    assert_exact(&hold_out(&rows, 1), &metric, [Algorithm::BruteForce], &[1, 2], "subnormal");
}

#[test]
fn sums_of_products_fit_at_the_widest_filtered_dimension() {
    let random = &mut random(0);
    let signs = table::<f32>(152, 1 << 16, |row, _| {
        if random.random_bool(0.999) == (row % 2 == 0) { 1.0 } else { -1.0 }
    });
    let case = hold_out(&signs, 2);
    for name in [MetricName::Euclidean, MetricName::Manhattan] {
        assert_exact(&case, &name.fitted_to(&signs), [Algorithm::BruteForce], &[2], "widest");
    }
}

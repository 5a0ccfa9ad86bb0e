//! Each metric's scalar distance, against the textbook formula in higher precision.

use knn_metrics::nalgebra::{DMatrix, DVector};
use knn_metrics::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// A sum with twice the digits of an f64, by carrying each addition's rounding error.
fn precise_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (sum, carry) = terms.fold((0.0_f64, 0.0), |(sum, carry), term| {
        let total = sum + term;
        let part = total - sum;
        (total, carry + (sum - (total - part)) + (term - part))
    });
    sum + carry
}

/// A dot product that carries each multiplication's rounding error too.
fn precise_dot(a: &[f64], b: &[f64]) -> f64 {
    precise_sum(a.iter().zip(b).flat_map(|(a, b)| [a * b, a.mul_add(*b, -(a * b))]))
}

fn agrees_with_the_formulas<F: Float>() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for columns in (1..=70).chain([127, 128, 129, 1000]) {
        let mut point =
            || (0..columns).map(|_| F::from_f64(random.random_range(-9.0..9.0))).collect();
        let (a, mut b): (Vec<F>, Vec<F>) = (point(), point());
        b[columns / 2] = a[columns / 2];
        let [x, y] =
            [&a, &b].map(|point| point.iter().map(|value| value.to_f64()).collect::<Vec<_>>());
        let gaps: Vec<_> = x.iter().zip(&y).map(|(x, y)| (x - y).abs()).collect();
        let norm = |p: f64| precise_sum(gaps.iter().map(|gap| gap.powf(p))).powf(p.recip());
        let cosine = precise_dot(&x, &y) / (precise_dot(&x, &x) * precise_dot(&y, &y)).sqrt();
        let cases: [(&dyn Metric<F>, f64); 10] = [
            (&SquaredEuclidean, precise_dot(&gaps, &gaps)),
            (&Euclidean, precise_dot(&gaps, &gaps).sqrt()),
            (&Manhattan, precise_sum(gaps.iter().copied())),
            (&Chebyshev, gaps.iter().copied().fold(0.0, f64::max)),
            (&Hamming, (columns - 1) as f64 / columns as f64),
            (&Cosine, 1.0 - cosine),
            (&Minkowski::new(0.5).unwrap(), norm(0.5)),
            (&Minkowski::new(2.5).unwrap(), norm(2.5)),
            (&Minkowski::new(3.0).unwrap(), norm(3.0)),
            (&Minkowski::new(4.0).unwrap(), norm(4.0)),
        ];
        let tolerance = (8.0 + (columns as f64).sqrt()) * F::EPSILON.to_f64();
        for (number, (metric, expected)) in cases.into_iter().enumerate() {
            let found = metric.distance(&a, &b).unwrap();
            let error = (found.to_f64() - expected).abs() / expected.max(1.0);
            assert!(
                error <= tolerance,
                "metric {number}, {columns} columns: {found} for {expected}"
            );
            assert_eq!(metric.distance(&b, &a).unwrap(), found);
            assert_eq!(metric.distance(&a, &a).unwrap(), F::ZERO);
        }
    }
}

#[test]
fn distances_agree_with_the_formulas() {
    agrees_with_the_formulas::<f32>();
    agrees_with_the_formulas::<f64>();
}

#[test]
fn correlation_is_the_cosine_of_centred_rows_at_any_scale() {
    let (a, b) = ([1.0, 2.0, 3.0, 6.0], [2.0, 1.0, 5.0, 4.0]);
    let expected = 1.0 - 7.0 / 140.0_f64.sqrt();
    for (scale, shift) in [(1.0, 0.0), (1e-300, 0.0), (1.0, 1e15), (f64::MAX / 3.0, -3.5)] {
        let found = Correlation.distance(&a.map(|x| (x + shift) * scale), &b).unwrap();
        assert!((found - expected).abs() < 1e-15, "{found} at {scale}");
    }
    assert_eq!(Correlation.distance(&[0.1; 3], &[0.1; 3]).unwrap(), 1.0);
}

#[test]
fn haversine_agrees_with_the_formula() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for _ in 0..1000 {
        let mut place = || [random.random_range(-1.5..1.5), random.random_range(-3.1..3.1)];
        let (a, b): ([f64; 2], [f64; 2]) = (place(), place());
        let half = |axis: usize| ((a[axis] - b[axis]) / 2.0).sin().powi(2);
        let angle = 2.0 * (half(0) + a[0].cos() * b[0].cos() * half(1)).sqrt().asin();
        assert!((Haversine::UNIT_SPHERE.distance(&a, &b).unwrap() - angle).abs() < 1e-13);
        let miles = Haversine::EARTH_KM.with_radius(3958.8).unwrap();
        let found = miles.distance(&a.map(f64::to_degrees), &b.map(f64::to_degrees)).unwrap();
        assert!((found - 3958.8 * angle).abs() < 1e-9);
    }
    let pole = [std::f32::consts::FRAC_PI_2, 0.0];
    assert_eq!(
        Haversine::UNIT_SPHERE.distance(&pole, &pole.map(|x| -x)).unwrap(),
        std::f32::consts::PI
    );
    assert!(Haversine::EARTH_KM.with_radius(-1.0).is_err());
}

#[test]
fn cosine_keeps_small_angles_and_takes_any_scale() {
    let small: f64 = Cosine.distance(&[1.0, 0.0], &[1.0, 1e-10]).unwrap();
    assert!((small / 5e-21 - 1.0).abs() < 1e-12);
    for scale in [1e-320, 1e-200, 1e200, f64::MAX] {
        assert_eq!(Cosine.distance(&[scale, 0.0], &[0.0, scale]).unwrap(), 1.0);
        assert_eq!(Cosine.distance(&[scale, 0.0], &[2.0, 0.0]).unwrap(), 0.0);
    }
}

#[test]
fn minkowski_of_a_named_order_is_that_metric() {
    let (a, b) = ([0.1_f32, 0.7, -3.3], [1.9, 0.2, 4.4]);
    let named: [&dyn Metric<f32>; 3] = [&Manhattan, &Euclidean, &Chebyshev];
    for (p, metric) in [1.0, 2.0, f64::INFINITY].into_iter().zip(named) {
        assert_eq!(
            Minkowski::new(p).unwrap().distance(&a, &b).unwrap(),
            metric.distance(&a, &b).unwrap()
        );
    }
    assert!([0.0, -1.0, f64::NAN].into_iter().all(|p| Minkowski::new(p).is_err()));
    let overflow = Minkowski::new(1e-3).unwrap().distance(&a, &b).unwrap_err();
    assert!(overflow.to_string().starts_with("p is 0.001"));
}

/// Rows whose columns are correlated, on very different scales, and far from 0.
fn correlated_rows() -> Vec<[f64; 3]> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let row = |[a, b, c]: [f64; 3]| [1e4 + a, 1e6 * (a + b), 1e-6 * (b - c)];
    (0..200).map(|_| row(random.random())).collect()
}

#[test]
fn mahalanobis_agrees_with_the_inverse_covariance() {
    let rows = correlated_rows();
    let matrix = DMatrix::from_row_slice(rows.len(), 3, rows.as_flattened());
    let mean = matrix.row_mean();
    let centred = matrix.map_with_location(|_, column, value| value - mean[column]);
    let covariance = centred.transpose() * &centred / (rows.len() - 1) as f64;
    let given = Mahalanobis::new(mean.as_slice(), Points::from_matrix_rows(&covariance).unwrap());
    let factor = covariance.cholesky().unwrap();
    for metric in [Mahalanobis::estimate(&rows).unwrap(), given.unwrap()] {
        for pair in rows.windows(2) {
            let gap = DVector::from_fn(3, |axis, _| pair[0][axis] - pair[1][axis]);
            let expected = gap.dot(&factor.solve(&gap)).sqrt();
            assert!((metric.distance(&pair[0], &pair[1]).unwrap() - expected).abs() < 1e-9);
        }
    }
}

#[test]
fn mahalanobis_drops_constant_and_repeated_columns() {
    let rows = correlated_rows();
    let padded: Vec<_> = rows.iter().map(|&[a, b, c]| [a, 0.1, b, c, 3.0 * b]).collect();
    let (plain, wide) =
        (Mahalanobis::estimate(&rows).unwrap(), Mahalanobis::estimate(&padded).unwrap());
    let expected = plain.distance(&rows[0], &rows[1]).unwrap();
    assert!((wide.distance(&padded[0], &padded[1]).unwrap() - expected).abs() < 1e-9);
    let flat = Mahalanobis::estimate(&[[2.0, 3.0]; 4]).unwrap();
    assert_eq!(flat.distance(&[2.0, 3.0], &[5.0, 5.0]).unwrap(), 0.0);
}

#[test]
fn what_is_not_a_covariance_is_refused() {
    let refusal =
        |matrix: [[f64; 2]; 2]| Mahalanobis::new(&[0.0; 2], &matrix).unwrap_err().to_string();
    assert!(refusal([[1.0, 0.5], [0.0, 1.0]]).contains("symmetric"));
    assert!(refusal([[1.0, 2.0], [2.0, 1.0]]).contains("semi-definite"));
    assert!(refusal([[-1.0, 0.0], [0.0, 1.0]]).contains("semi-definite"));
    assert!(refusal([[0.0, 1.0], [1.0, 1.0]]).contains("semi-definite"));
    assert!(refusal([[1.0, 0.0], [f64::NAN, 1.0]]).contains("row 1, column 0"));
    assert!(Mahalanobis::new(&[0.0; 2], &[[1.0, 0.0]]).is_err());
    assert!(Mahalanobis::estimate(&[[1.0, 2.0]]).is_err());
    for scale in [1e200, 1e-200] {
        assert!(
            Mahalanobis::estimate(&[[scale], [-scale]])
                .unwrap_err()
                .to_string()
                .contains("rescale")
        );
    }
}

#[test]
fn bad_pairs_are_errors() {
    assert!(matches!(
        Euclidean.distance(&[1.0, 2.0], &[1.0]),
        Err(Error::WrongWidth { expected: 2, found: 1 })
    ));
    assert!(matches!(Metric::<f32>::distance(&Cosine, &[], &[]), Err(Error::NoColumns)));
    assert!(matches!(
        Manhattan.distance(&[1.0], &[f64::NAN]),
        Err(Error::NotFinite { row: 1, column: 0, .. })
    ));
    assert!(matches!(Manhattan.distance(&[f64::MAX], &[f64::MIN]), Err(Error::TooLarge { .. })));
}

//! The embedded tables, the split and the generators.

use knn_datasets::generate::Shape;
use knn_datasets::{Split, diabetes, diabetes_scaled, iris};

#[test]
fn iris_has_its_names_and_classes() {
    let iris = iris();
    assert_eq!((iris.points.len(), iris.feature_names[3]), (150, "petal width (cm)"));
    assert_eq!(iris.class_names, ["setosa", "versicolor", "virginica"]);
    assert!(iris.targets.iter().enumerate().all(|(row, &class)| class == row / 50));
    assert_eq!(iris.points.get(0).unwrap(), [5.1, 3.5, 1.4, 0.2]);
}

#[test]
fn diabetes_comes_raw_and_scaled() {
    let (raw, scaled) = (diabetes(), diabetes_scaled());
    assert_eq!((raw.points.len(), raw.feature_names.len(), raw.targets[0]), (442, 10, 151.0));
    assert_eq!(raw.points.values()[..3], [59.0, 2.0, 32.1]);
    assert_eq!(scaled.targets, raw.targets);
    for column in 0..10 {
        let cells = || scaled.points.rows().map(|row| row[column]);
        assert!(cells().sum::<f64>().abs() < 1e-12);
        assert!((cells().map(|value| value * value).sum::<f64>() - 1.0).abs() < 1e-12);
    }
}

#[test]
fn the_split_is_numpys_permutation_for_any_seed() {
    // `numpy.random.RandomState(42).permutation(10)`
    let split = Split::new(10, 0.25, 42).unwrap();
    assert_eq!((split.test, split.train), (vec![8, 1, 5], vec![0, 7, 2, 9, 4, 3, 6]));
}

#[test]
fn a_split_with_an_empty_part_is_refused() {
    for (rows, fraction) in [(10, 0.0), (10, 0.95), (10, -1.0), (10, f64::NAN), (1, 0.5), (0, 0.5)]
    {
        assert!(
            Split::new(rows, fraction, 0).unwrap_err().to_string().starts_with("test_fraction")
        );
    }
}

#[test]
fn generators_are_seeded_and_only_add_to_the_end() {
    for shape in [
        Shape::Uniform,
        Shape::Gaussian,
        Shape::Clusters { count: 3 },
        Shape::Surface { dimension: 2 },
    ] {
        let generate = |rows, seed| shape.generate::<f64>(rows, 4, seed).unwrap();
        assert!(generate(20, 1).values().starts_with(generate(10, 1).values()));
        assert_ne!(generate(10, 1), generate(10, 2));
    }
    let normal = Shape::Gaussian.generate::<f64>(10_000, 1, 0).unwrap();
    let variance = normal.values().iter().map(|value| value * value).sum::<f64>() / 1e4;
    assert!((variance - 1.0).abs() < 0.05);
    assert!(Shape::Uniform.generate::<f32>(usize::MAX, 2, 0).is_err());
}

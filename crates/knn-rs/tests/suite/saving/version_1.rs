//! Files of format version 1 open in every release. Never write them again.

use knn::prelude::*;
use knn::{Float, Label};

use super::forge::Forged;
use crate::support::*;

macro_rules! saved {
    ($name:literal) => {
        &include_bytes!(concat!("version_1/", $name, ".knn"))[..]
    };
}

/// The points of every file. The queries are the next rows.
fn points<F: Float>(len: usize, columns: usize) -> Table<F> {
    table(len, columns, |row, column| {
        (row * row * (column + 3) % 89 * row.min(1)) as f64 / 4.0 - row.min(7) as f64
    })
}

fn assert_holds<F: Float>(file: SavedFile, (len, columns): (usize, usize), metric: impl Metric<F>) {
    let (index, (points, queries)) =
        (Index::<F>::from_file(file).unwrap(), hold_out(&points(len + 9, columns), 9));
    assert_eq!(index.points().unwrap(), points);
    for query in queries.rows() {
        assert_eq!(
            bits(&index.nearest(query, 3).unwrap()),
            bits(&plain_loop(&points, &metric, query)[..3])
        );
    }
}

fn whitening() -> Mahalanobis {
    Mahalanobis::new(&[1.0, 2.0], &[[4.0, 0.0], [0.0, 0.25]]).unwrap()
}

#[test]
fn indexes_open() {
    let open = |bytes| SavedFile::from_bytes(bytes).unwrap();
    assert_holds::<f32>(open(saved!("kd")), (70, 3), Euclidean);
    assert_holds::<f32>(open(saved!("brute_filtered")), (140, 33), Euclidean);
    assert_holds::<f64>(open(saved!("brute_hamming")), (20, 2), Hamming);
    assert_holds::<f64>(open(saved!("ball_cosine")), (30, 3), Cosine);
    assert_holds::<f64>(open(saved!("ball_own")).with_metric::<f64>(OwnMetric), (20, 2), OwnMetric);
    assert_holds::<f64>(open(saved!("kd_haversine")), (20, 2), Haversine::EARTH_KM);
    assert_holds::<f32>(open(saved!("kd_mahalanobis")), (20, 2), whitening());
    assert_holds::<f32>(open(saved!("kd_minkowski")), (20, 2), Minkowski::new(3.0).unwrap());
    let params = KdTree::<f32>::from_bytes(saved!("kd")).unwrap().params();
    assert_eq!(
        params,
        KdTreeParams::new().leaf_size(2).max_depth(9).axis(SplitAxis::Random { seed: 5 })
    );
}

/// Its points are in reverse order and in blocks of 5, and its layout is one that no release has.
#[test]
fn a_file_of_an_unknown_layout_is_rebuilt() {
    assert_eq!(Forged::from(saved!("unknown_layout")).layout, "fans 7");
    assert_holds::<f32>(
        SavedFile::from_bytes(saved!("unknown_layout")).unwrap(),
        (13, 3),
        Manhattan,
    );
}

#[test]
fn models_open() {
    let model = Classifier::<f64, String>::from_bytes(saved!("classifier")).unwrap();
    assert_eq!(
        (model.k(), model.tie_break(), model.feature_names().unwrap()),
        (2, TieBreak::LowestLabel, &["size".to_owned()][..])
    );
    let explanation = model.explain(&[3.0]).unwrap();
    let reasons: Vec<_> =
        explanation.neighbors.iter().map(|n| (n.row, n.distance, n.weight)).collect();
    assert_eq!(
        (&explanation.prediction[..], &reasons[..]),
        ("é", &[(2, 0.25, 0.2), (1, 0.75, 0.8)][..])
    );

    let model = RadiusClassifier::<f32, Label>::from_bytes(saved!("radius_classifier")).unwrap();
    let expected = [[-7, 0], [3, 0]].map(|labels| labels.map(|label| Some(Label::from(label))));
    assert_eq!(model.predict_outputs(&[[0.5], [50.0]]).unwrap(), expected);

    let model = Regressor::<f32>::from_bytes(saved!("regressor")).unwrap();
    assert_eq!(
        (model.weights(), model.predict(&[0.0]).unwrap()),
        (&Weights::GaussianOf(100.0), 20.0)
    );

    let file = SavedFile::from_bytes(saved!("radius_regressor")).unwrap();
    let model =
        RadiusRegressor::<f64>::from_file_with_weights(file, Weights::from_fn(|distance| distance))
            .unwrap();
    assert_eq!(model.predict_batch(&[[1.0], [50.0]]).unwrap(), [Some(40.0), Some(-1.0)]);
}

import pickle

import numpy as np
import pytest
import sklearn.cluster
import sklearn.neighbors
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, LeaveOneOut
from sklearn.pipeline import make_pipeline

import knn_rs
from knn_rs import (
    DBSCAN,
    KNeighborsClassifier,
    KNeighborsClassifierCV,
    KNeighborsRegressor,
    KNeighborsRegressorCV,
    KNeighborsTransformer,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
    RadiusNeighborsTransformer,
)
from samples import CODES, NAMES, POINTS, QUERIES, VALUES, WEIGHTS, inverse_square

TARGETS = {
    "Classifier": [NAMES, CODES * 2.0, CODES > 0, np.c_[CODES, CODES > 1]],
    "Regressor": [VALUES, CODES, np.float32(VALUES), VALUES[:, None], np.c_[VALUES, CODES]],
}
CASES = [
    (extent + task, y)
    for extent in ("KNeighbors", "RadiusNeighbors")
    for task in TARGETS
    for y in TARGETS[task]
]
MODELS = [
    (KNeighborsClassifier(), NAMES),
    (KNeighborsRegressor(weights="distance"), VALUES),
    (RadiusNeighborsClassifier(weights=inverse_square), NAMES),
    (RadiusNeighborsRegressor(), VALUES),
]


def answers(model, queries, **options):
    return (model.predict_proba if is_classifier(model) else model.predict)(queries, **options)


@pytest.mark.parametrize("queries", [QUERIES, None])
@pytest.mark.parametrize("weights", ["uniform", "distance", inverse_square])
@pytest.mark.parametrize(("name", "y"), CASES)
def test_predictions_are_scikit_learns(name, y, weights, queries):
    ours, theirs = (
        getattr(package, name)(weights=weights).fit(POINTS, y)
        for package in (knn_rs, sklearn.neighbors)
    )
    found, expected = ours.predict(queries), theirs.predict(queries)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    if is_classifier(ours):
        np.testing.assert_array_equal(found, expected)
        found, expected = (np.hstack(model.predict_proba(queries)) for model in (ours, theirs))
    np.testing.assert_allclose(found, expected, atol=1e-6 if y.dtype == np.float32 else 1e-12)


@pytest.mark.parametrize(("model", "y"), MODELS)
@pytest.mark.parametrize("sample_weight", [None, WEIGHTS])
def test_precomputed_distances_give_the_same_answers(model, y, sample_weight):
    expected = answers(clone(model).fit(POINTS, y, sample_weight), QUERIES)
    model = clone(model).set_params(metric="precomputed")
    model.fit(cdist(POINTS, POINTS), y, sample_weight)
    np.testing.assert_allclose(answers(model, cdist(QUERIES, POINTS)), expected)
    graph = RadiusNeighborsTransformer(radius=1.2).fit(POINTS)
    model.fit(graph.transform(POINTS).tocoo(), y, sample_weight)
    np.testing.assert_allclose(answers(model, graph.transform(QUERIES).tocsc()), expected)


@pytest.mark.parametrize(("model", "y"), MODELS)
def test_a_model_of_precomputed_distances_is_checked_when_fitted_and_pickles(model, y):
    model, distances = clone(model).set_params(metric="precomputed"), cdist(POINTS, POINTS)
    with pytest.raises(ValueError, match="a sample weight is -1"):
        model.fit(distances, y, -np.ones(len(y)))
    expected = answers(model.fit(distances, y, WEIGHTS), distances)
    np.testing.assert_array_equal(answers(pickle.loads(pickle.dumps(model)), distances), expected)


def test_a_graph_with_too_few_neighbours_is_refused():
    model = KNeighborsRegressor(metric="precomputed")
    pipeline = make_pipeline(KNeighborsTransformer(n_neighbors=2), model).fit(POINTS, VALUES)
    with pytest.raises(ValueError, match="row 0 of the precomputed graph has only 3"):
        pipeline.predict(QUERIES)


@pytest.mark.parametrize(("model", "y"), MODELS)
def test_a_mask_or_a_weight_of_zero_is_like_removing_the_row(model, y):
    kept = WEIGHTS > 0
    expected = answers(clone(model).fit(POINTS[kept], y[kept]), QUERIES)
    np.testing.assert_array_equal(
        answers(clone(model).fit(POINTS, y), QUERIES, mask=kept), expected
    )
    np.testing.assert_array_equal(answers(clone(model).fit(POINTS, y, kept), QUERIES), expected)


def test_rows_keep_their_numbers_when_some_are_dropped():
    model = KNeighborsRegressor(1).fit([[0], [1], [2], [3]], [0, 10, 20, 30], [0, 1, 0, 1])
    assert model.kneighbors([[0]], 2)[1].tolist() == [[1, 3]]
    assert model.predict([[0]], mask=[True, False, True, True]) == [30]
    with pytest.raises(ValueError, match="dropped"):
        model.predict(None)


@pytest.mark.parametrize(
    "model",
    [
        KNeighborsClassifier(class_weight="balanced"),
        RadiusNeighborsClassifier(),
        KNeighborsClassifierCV(),
    ],
)
def test_a_class_with_no_weight_keeps_its_column(model, tmp_path):
    kept = NAMES != "high"
    without = clone(model).fit(POINTS[kept], NAMES[kept])
    if hasattr(model, "cv"):
        model = clone(model).set_params(n_neighbors=without.n_neighbors_)
    model.fit(POINTS, NAMES, sample_weight=kept).save(tmp_path / "model.knn")
    for copy in (model, knn_rs.load(tmp_path / "model.knn")):
        assert copy.classes_.tolist() == ["high", "low", "middle"]
        expected = np.c_[np.zeros(len(QUERIES)), without.predict_proba(QUERIES)]
        np.testing.assert_array_equal(copy.predict_proba(QUERIES), expected)
        np.testing.assert_array_equal(copy.predict(QUERIES), without.predict(QUERIES))


def test_sample_and_class_weights_multiply_votes():
    points, labels = [[0], [1], [2]], ["a", "a", "b"]

    def share_of_b(sample_weight=None, **options):
        model = KNeighborsClassifier(3, **options).fit(points, labels, sample_weight)
        return model.predict_proba([[0]])[0, 1]

    assert share_of_b([1, 1, 6]) == share_of_b(class_weight={"b": 6}) == 0.75
    assert share_of_b(class_weight="balanced") == 0.5
    with pytest.raises(ValueError, match="class_weight is for"):
        share_of_b(class_weight={"B": 6})
    with pytest.raises(ValueError, match="weights above 0"):
        share_of_b(class_weight={"b": "6"})
    with pytest.raises(ValueError, match="sample weight is -1"):
        share_of_b([1, 1, -1])
    model = KNeighborsClassifier(3, class_weight=[{1: 6}, {}]).fit(points, [[0, 0], [0, 0], [1, 1]])
    assert model.predict([[0]]).tolist() == [[1, 0]]


@pytest.mark.parametrize(("options", "winner"), [({}, "a"), ({"tie_break": "nearest"}, "b")])
def test_a_tied_vote(options, winner):
    assert KNeighborsClassifier(2, **options).fit([[0], [3]], ["b", "a"]).predict([[1]]) == [winner]


def test_exact_matches_share_all_the_weight():
    model = KNeighborsRegressor(3, weights="distance").fit([[0], [0], [1]], [10, 20, 99])
    assert model.predict([[0]]) == [15]


@pytest.mark.parametrize(
    ("weights", "cause"),
    [(np.negative, "0 or more"), (np.zeros_like, "above 0"), (np.sum, "shape")],
)
def test_bad_weights_name_their_fault(weights, cause):
    with pytest.raises(ValueError, match=cause):
        KNeighborsRegressor(weights=weights).fit(POINTS, VALUES).predict(QUERIES)


def test_k_and_weights_may_change_after_fitting():
    model = KNeighborsRegressor(999).fit(POINTS, VALUES)
    expected = KNeighborsRegressor(3, weights="distance").fit(POINTS, VALUES).predict(QUERIES)
    model.set_params(n_neighbors=3, weights="distance")
    np.testing.assert_array_equal(model.predict(QUERIES), expected)


def test_an_empty_radius():
    points, far = [[0], [1], [2]], [[99]]
    with pytest.warns(UserWarning, match="NaN"):
        assert np.isnan(RadiusNeighborsRegressor().fit(points, [1, 2, 3]).predict(far))
    model = RadiusNeighborsClassifier()
    with pytest.raises(ValueError, match="no neighbours"):
        model.fit(points, list("abb")).predict(far)
    model.set_params(outlier_label="most_frequent").fit(points, list("abb"))
    assert (model.predict(far), model.predict_proba(far).tolist()) == (["b"], [[0, 1]])
    model.set_params(outlier_label="unknown").fit(points, list("abb"))
    with pytest.warns(UserWarning, match="no class"):
        assert model.predict(far) == ["unknown"]
    with pytest.warns(UserWarning, match="no class"):
        assert not model.predict_proba(far).any()


@pytest.mark.filterwarnings("ignore:the outlier label")
@pytest.mark.parametrize(("label", "dtype"), [(np.nan, float), (np.array(7), int), (-1, np.int8)])
def test_an_outlier_label_is_predicted_as_it_is(label, dtype):
    model = RadiusNeighborsClassifier(outlier_label=label).fit([[0], [1]], np.array([0, 1], dtype))
    np.testing.assert_array_equal(model.predict([[99]]), np.array([label], dtype), strict=True)


@pytest.mark.parametrize("label", [-1, 0.5, np.nan, 10**30, "a", [[1]]])
def test_an_outlier_label_that_the_classes_type_cannot_hold_is_refused(label):
    with pytest.raises(TypeError, match="outlier_label"):
        RadiusNeighborsClassifier(outlier_label=label).fit([[0], [1]], np.uint8([0, 1]))


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(
    ("chooser", "plain", "y"),
    [
        (KNeighborsClassifierCV, sklearn.neighbors.KNeighborsClassifier, NAMES),
        (KNeighborsRegressorCV, sklearn.neighbors.KNeighborsRegressor, VALUES),
    ],
)
def test_choosing_k_agrees_with_a_grid_search(chooser, plain, y, weights):
    ks = range(1, 20, 3)
    ours = chooser(ks, weights=weights).fit(POINTS, y)
    grid = GridSearchCV(plain(weights=weights), {"n_neighbors": ks}).fit(POINTS, y)
    for key, scores in ours.cv_results_.items():
        np.testing.assert_allclose(scores, grid.cv_results_[key].astype(float))
    assert ours.n_neighbors_ == grid.best_params_["n_neighbors"]
    assert ours.score(POINTS, y) == pytest.approx(grid.score(POINTS, y))


def test_class_weights_count_in_the_choice_of_k():
    model = KNeighborsClassifierCV(cv=None, class_weight={"low": 3}).fit(POINTS, NAMES)
    weighted = model.score(None, NAMES, np.where(NAMES == "low", 3, 1))
    assert model.best_score_ == pytest.approx(weighted)


@pytest.mark.parametrize("cv", [None, LeaveOneOut()])
def test_leaving_one_out(cv):
    model = KNeighborsClassifierCV(cv=cv).fit(POINTS, NAMES)
    assert model.best_score_ == model.score(None, NAMES)


@pytest.mark.parametrize("sample_weight", [None, WEIGHTS])
@pytest.mark.parametrize(
    ("metric", "data"),
    [
        ("euclidean", POINTS),
        ("precomputed", cdist(POINTS, POINTS)),
        ("precomputed", cdist(POINTS, POINTS) + np.diag(CODES * 0.3)),
        ("precomputed", csr_matrix(cdist(POINTS, POINTS) + np.diag(CODES * 0.3))),
        ("precomputed", knn_rs.kneighbors_graph(POINTS, 4, mode="distance")),
    ],
)
def test_clusters_are_scikit_learns(metric, data, sample_weight):
    ours, theirs = (
        kind(0.4, metric=metric).fit(data, sample_weight=sample_weight)
        for kind in (DBSCAN, sklearn.cluster.DBSCAN)
    )
    assert {-1, 0, 1} <= set(ours.labels_)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_, strict=True)
    np.testing.assert_array_equal(ours.core_sample_indices_, theirs.core_sample_indices_)
    assert abs(ours.components_ - theirs.components_).max() == 0

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError

from knn_rs import DBSCAN, KDTree, NearestNeighbors
from samples import POINTS, QUERIES


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def misaligned(array):
    raw = np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)
    return raw.reshape(array.shape)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        misaligned,
        read_only,
        pd.DataFrame,
        sparse.csr_matrix,
        sparse.coo_array,
        lambda a: a.astype(object),
        lambda a: a.astype(">f8"),
        lambda a: a.astype(np.int16),
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    ],
)
def test_any_layout_gives_the_same_answer(convert):
    points, queries = np.round(POINTS * 100), np.round(QUERIES * 100)
    expected = NearestNeighbors().fit(points).kneighbors(queries)
    found = NearestNeighbors().fit(convert(points)).kneighbors(convert(queries))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "canberra"])
@pytest.mark.parametrize("dtype", ["f4", ">f4", "f2", "i1", "u1"])
def test_small_types_stay_small_and_give_the_answers_of_float64(dtype, metric):
    random = np.random.default_rng(0)
    points, finer = (random.random((2000, 200)) * 100).astype(dtype), random.random((9, 200)) * 100
    small, wide = (
        NearestNeighbors(metric=metric, algorithm="brute").fit(rows)
        for rows in (points, np.float64(points))
    )
    saved = pickle.dumps(small)
    assert len(saved) < (1.75 if dtype == "f2" else 1.4) * points.nbytes
    for queries in finer, finer.astype(dtype), np.float32(finer):
        expected = wide.kneighbors(np.float64(queries))
        np.testing.assert_array_equal(pickle.loads(saved).kneighbors(queries), expected)
    np.testing.assert_array_equal(small._fit_X, points)


def test_a_copy_of_bytes_comes_back_in_a_type_whose_sums_do_not_wrap():
    points = np.uint8([[1], [2]])
    assert (KDTree(points).data - 3).tolist() == [[-2], [-1]]
    assert (DBSCAN(1, min_samples=1).fit(points).components_ - 3).tolist() == [[-2], [-1]]


def test_a_half_that_is_not_finite_is_named():
    points = np.zeros((30, 2), np.float16)
    points[17, 1] = np.inf
    with pytest.raises(ValueError, match="row 17, column 1 is inf"):
        NearestNeighbors().fit(points)


def test_options_of_a_search():
    model = NearestNeighbors(n_neighbors=1, metric="hamming").fit([[0, 0], [1, 1], [0, 1]])
    assert model.kneighbors([[0, 1]], 3, return_distance=False).tolist() == [[2, 0, 1]]
    assert (model.n_samples_fit_, model.n_features_in_) == (3, 2)


def test_changing_the_array_after_fitting_changes_nothing():
    points = np.array([[0.0], [5.0]])
    model = NearestNeighbors(n_neighbors=1).fit(points)
    points[:] = points[::-1]
    assert model.kneighbors([[1.0]])[1].tolist() == [[0]]


@pytest.mark.parametrize(
    ("options", "points", "queries", "cause"),
    [
        ({}, [[0, 1], [2, np.nan]], [[0, 0]], "row 1, column 1 is NaN"),
        ({}, [[0, 1]], [[0, 0]], "n_neighbors is 5, .* only 1 rows"),
        ({"n_neighbors": 1}, [[0, 1]], [[0]], "1 features, but .* expecting 2"),
        ({"n_neighbors": 0}, [[0]], [[0]], "n_neighbors is 0"),
        ({"n_neighbors": 1.5}, [[0]], [[0]], "n_neighbors is 1.5"),
        ({}, [0, 1], [[0]], "2D array"),
        ({}, [[1j]], [[0]], "Complex"),
        ({}, np.empty((0, 2)), [[0]], "0 sample"),
        ({"metric": "taxi"}, [[0]], [[0]], "taxi"),
        ({"metric": 3}, [[0]], [[0]], "name of a metric"),
        ({"p": "2"}, [[0]], [[0]], "p is '2'"),
        ({"n_jobs": 0}, [[0]], [[0]], "n_jobs is 0"),
        ({"n_neighbors": 1}, [[0]], [[np.inf]], "row 0, column 0 is inf"),
        ({}, [["a"]], [[0]], "string"),
        ({}, sparse.eye(20_000), [[0]], "dense up to 1 GiB"),
        ({"metric": "nan_euclidean"}, [[0]], [[0]], "not supported"),
        ({"metric": "seuclidean"}, [[0]], [[0]], "needs V"),
        ({"metric_params": {"w": [1, 2]}}, [[0]], [[0]], "w in metric_params has the shape"),
        ({"metric_params": {"w": [-1]}}, [[0]], [[0]], "negative"),
        ({"metric_params": {"V": [1]}}, [[0]], [[0]], "takes no"),
        ({"metric": "mahalanobis", "metric_params": {"VI": [[-1]]}}, [[0]], [[0]], "indefinite"),
        ({"metric": lambda a, b: -1, "n_neighbors": 1}, [[0]], [[0]], "returned -1"),
        ({"algorithm": "octree"}, [[0]], [[0]], "octree"),
        ({"metric": "haversine"}, [[51.5, 0]], [[0, 0]], "latitude"),
        ({"p": 0.5, "algorithm": "kd_tree"}, [[0]], [[0]], "triangle inequality"),
    ],
)
@pytest.mark.filterwarnings("ignore:p is 0.5")
def test_bad_input_names_its_cause(options, points, queries, cause):
    with pytest.raises(ValueError, match=cause):
        NearestNeighbors(**options).fit(points).kneighbors(queries)


def test_columns_in_another_order_are_refused():
    frame = pd.DataFrame({"a": [0.0, 1.0], "b": [5.0, 3.0]})
    model = NearestNeighbors(n_neighbors=1).fit(frame)
    assert model.kneighbors(frame)[1].tolist() == [[0], [1]]
    with pytest.raises(ValueError, match="same order"):
        model.kneighbors(frame[["b", "a"]])


def test_searching_before_fitting_is_an_error():
    with pytest.raises(NotFittedError):
        NearestNeighbors().kneighbors([[0]])


def test_mapped_and_boolean_arrays(tmp_path):
    np.save(tmp_path / "points.npy", POINTS > 0)
    mapped = np.load(tmp_path / "points.npy", mmap_mode="r")
    expected = NearestNeighbors().fit((POINTS > 0) * 1.0).kneighbors()
    np.testing.assert_array_equal(NearestNeighbors().fit(mapped).kneighbors(), expected)


def test_a_fit_that_fails_leaves_the_estimator_as_it_was():
    model = NearestNeighbors()
    with pytest.raises(ValueError, match="NaN"):
        model.fit([[np.nan]])
    with pytest.raises(NotFittedError):
        model.kneighbors()
    expected = model.fit(POINTS).kneighbors(QUERIES)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(pd.DataFrame({"a": [np.nan]}))
    assert model.n_features_in_ == 4 and not hasattr(model, "feature_names_in_")
    np.testing.assert_array_equal(model.kneighbors(QUERIES), expected)


@pytest.mark.parametrize("convert", [pd.Series, pd.Index, pd.array, lambda _: range(3)])
def test_radii_may_be_any_sequence(convert):
    model, radii = NearestNeighbors().fit([[0], [1], [2]]), convert([0.0, 1.0, 2.0])
    assert list(map(len, model.radius_neighbors([[0]] * 3, radii)[1])) == [1, 2, 3]
    assert model.radius_neighbors_graph([[0]] * 3, radii).nnz == 6


@pytest.mark.parametrize("algorithm", ["brute", "ball_tree"])
@pytest.mark.parametrize("below", [2e-16, 3e-7])
def test_a_function_may_round_to_just_below_zero(algorithm, below):
    model = NearestNeighbors(metric=lambda a, b: np.abs(a - b).sum() - below, algorithm=algorithm)
    distances, rows = model.fit(POINTS[:99]).kneighbors(POINTS[:9], 1)
    assert (distances.tolist(), rows.ravel().tolist()) == ([[0]] * 9, list(range(9)))


@pytest.mark.parametrize("degrees", [False, True])
def test_a_pole_may_have_been_rounded_to_float32(degrees):
    poles = np.float64(np.radians(np.float32([[90, 0], [-90, 0]])))
    poles = np.degrees(poles) if degrees else poles
    model = NearestNeighbors(metric="haversine", metric_params={"degrees": degrees}).fit(poles)
    np.testing.assert_allclose(model.kneighbors(poles, 2)[0], [[0, np.pi]] * 2)
    with pytest.raises(ValueError, match="latitude"):
        model.kneighbors(poles * 1.000001, 1)

import doctest
import multiprocessing
import os

import numpy as np
import pandas as pd
import pytest

from knn_rs import NearestNeighbors, NotFittedError, _neighbors

ALGORITHMS = ["auto", "brute", "kd_tree", "ball_tree"]
RANDOM = np.random.default_rng(0)
POINTS, QUERIES = RANDOM.uniform(-1, 1, (3000, 6)), RANDOM.uniform(-1, 1, (40, 6))


def norm(order):
    return lambda q, x: np.linalg.norm(q - x, order, axis=-1)


def cosine(q, x):
    return 1 - (q * x).sum(-1) / np.linalg.norm(q, axis=-1) / np.linalg.norm(x, axis=-1)


def haversine(q, x):
    halves = np.sin((q - x) / 2) ** 2
    ring = np.cos(q[..., 0]) * np.cos(x[..., 0])
    return 2 * np.arcsin(np.sqrt(halves[..., 0] + ring * halves[..., 1]))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("options", "formula", "columns"),
    [
        ({}, norm(2), 6),
        ({"metric": "l2"}, norm(2), 6),
        ({"metric": "manhattan"}, norm(1), 6),
        ({"metric": "chebyshev"}, norm(np.inf), 6),
        ({"p": 3}, norm(3), 6),
        ({"metric": "cosine"}, cosine, 6),
        ({"metric": "haversine"}, haversine, 2),
    ],
)
def test_agrees_with_numpy(algorithm, options, formula, columns):
    points, queries = POINTS[:, :columns], QUERIES[:, :columns]
    model = NearestNeighbors(7, algorithm=algorithm, **options).fit(points)
    distances, rows = model.kneighbors(queries)
    every = formula(queries[:, None], points[None])
    assert (distances.dtype, rows.dtype) == (np.float64, np.int64)
    np.testing.assert_array_equal(rows, every.argsort(kind="stable")[:, :7])
    np.testing.assert_allclose(distances, np.sort(every)[:, :7], rtol=1e-9)


def misaligned(array):
    raw = np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)
    return raw.reshape(array.shape)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        misaligned,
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


def test_float32_points_stay_float32():
    distances, _ = NearestNeighbors(1).fit(np.float32([[0, 0]])).kneighbors([[1, 1]])
    assert distances[0, 0] == np.sqrt(np.float32(2))


def test_options_of_a_search():
    model = NearestNeighbors(1, metric="hamming").fit([[0, 0], [1, 1], [0, 1]])
    assert model.kneighbors([[0, 1]], 3, return_distance=False).tolist() == [[2, 0, 1]]
    assert model.kneighbors(np.empty((0, 2)))[1].shape == (0, 1)
    assert (model.n_samples_fit_, model.n_features_in_) == (3, 2)


def test_changing_the_array_after_fitting_changes_nothing():
    points = np.array([[0.0], [5.0]])
    model = NearestNeighbors(1).fit(points)
    points[:] = points[::-1]
    assert model.kneighbors([[1.0]])[1].tolist() == [[0]]


@pytest.mark.parametrize(
    ("options", "points", "queries", "cause"),
    [
        ({}, [[0, 1], [2, np.nan]], [[0, 0]], "row 1, column 1 is NaN"),
        ({}, [[0, 1]], [[0, 0]], "n_neighbors is 5, .* from 1 to 1$"),
        ({"n_neighbors": 1}, [[0, 1]], [[0]], "expected 2 columns, but found 1"),
        ({"n_neighbors": 0}, [[0]], [[0]], "n_neighbors is 0"),
        ({"n_neighbors": 1.5}, [[0]], [[0]], "n_neighbors is 1.5"),
        ({}, [0, 1], [[0]], "2D array"),
        ({}, [[1j]], [[0]], "complex"),
        ({}, np.empty((0, 2)), [[0]], "no points"),
        ({"metric": "taxi"}, [[0]], [[0]], "taxi"),
        ({"metric": max}, [[0]], [[0]], "name of a metric"),
        ({"p": None}, [[0]], [[0]], "p is None"),
        ({"algorithm": "octree"}, [[0]], [[0]], "octree"),
        ({"metric": "haversine"}, [[51.5, 0]], [[0, 0]], "latitude"),
        ({"p": 0.5, "algorithm": "kd_tree"}, [[0]], [[0]], "triangle inequality"),
    ],
)
def test_bad_input_names_its_cause(options, points, queries, cause):
    with pytest.raises(ValueError, match=cause):
        NearestNeighbors(**options).fit(points).kneighbors(queries)


def test_columns_in_another_order_are_refused():
    frame = pd.DataFrame({"a": [0.0, 1.0], "b": [5.0, 3.0]})
    model = NearestNeighbors(1).fit(frame)
    assert model.kneighbors(frame)[1].tolist() == [[0], [1]]
    with pytest.raises(ValueError, match="columns are"):
        model.kneighbors(frame[["b", "a"]])


def test_searching_before_fitting_is_an_error():
    with pytest.raises(NotFittedError):
        NearestNeighbors().kneighbors([[0]])


def search_everything():
    points = np.tile(POINTS, (20, 1))
    return NearestNeighbors().fit(points).kneighbors(POINTS)[1]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_search():
    expected = search_everything()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(search_everything).get(timeout=120)
    np.testing.assert_array_equal(found, expected)


def test_the_docstring_examples_run():
    result = doctest.testmod(_neighbors)
    assert result.attempted and not result.failed

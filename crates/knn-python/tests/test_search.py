import numpy as np
import pytest
import sklearn.neighbors
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

import knn_rs
from knn_rs import BallTree, KDTree, NearestNeighbors
from samples import POINTS, QUERIES, scaled_gap

EVERY = cdist(QUERIES, POINTS)
COVARIANCE = np.cov(POINTS.T) + 0.1


def assert_finds_the_nearest(model, queries, every):
    distances, rows = model.kneighbors(queries, 7)
    assert (distances.dtype, rows.dtype) == (np.float64, np.int64)
    np.testing.assert_array_equal(rows, every.argsort(kind="stable")[:, :7])
    np.testing.assert_allclose(distances, np.sort(every)[:, :7], rtol=1e-9)


@pytest.mark.parametrize("algorithm", ["auto", "brute", "kd_tree", "ball_tree"])
@pytest.mark.parametrize(
    ("options", "name", "keywords"),
    [
        ({}, "euclidean", {}),
        ({"metric": "l2"}, "euclidean", {}),
        ({"metric": "cityblock"}, "cityblock", {}),
        ({"metric": "infinity"}, "chebyshev", {}),
        ({"p": 3}, "minkowski", {"p": 3}),
        ({"p": None, "metric_params": {"p": 3}}, "minkowski", {"p": 3}),
        ({"metric": "cosine"}, "cosine", {}),
        (
            {"metric": "mahalanobis", "metric_params": {"V": COVARIANCE}},
            "mahalanobis",
            {"VI": np.linalg.inv(COVARIANCE)},
        ),
    ],
)
def test_every_index_agrees_with_scipy(algorithm, options, name, keywords):
    model = NearestNeighbors(algorithm=algorithm, **options).fit(POINTS)
    assert_finds_the_nearest(model, QUERIES, cdist(QUERIES, POINTS, name, **keywords))


@pytest.mark.parametrize(
    ("metric", "params"),
    [
        ("braycurtis", {}),
        ("canberra", {}),
        ("correlation", {}),
        ("sqeuclidean", {}),
        ("seuclidean", {"V": [1, 2, 3, 4]}),
        ("mahalanobis", {"VI": COVARIANCE}),
        ("mahalanobis", {"VI": np.outer([1, 2, 0, 3], [1, 2, 0, 3]) + np.diag([0, 5, 0, 0])}),
        ("minkowski", {"p": 3, "w": [1, 0, 3, 4]}),
        ("minkowski", {"p": 0.5}),
        (scaled_gap, {"scale": 2}),
    ],
)
@pytest.mark.filterwarnings("ignore:p is 0.5")
def test_other_metrics_agree_with_scipy(metric, params):
    points, queries = POINTS + 1, QUERIES + 1
    model = NearestNeighbors(metric=metric, p=None, metric_params=params).fit(points)
    assert_finds_the_nearest(model, queries, cdist(queries, points, metric, **params))


@pytest.mark.parametrize(
    "metric", ["hamming", "jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]
)
def test_ties_between_boolean_rows_go_to_the_lowest(metric):
    points, queries = POINTS > 0, QUERIES[(QUERIES > 0).any(axis=1)] > 0
    model = NearestNeighbors(metric=metric).fit(points)
    assert_finds_the_nearest(model, queries, cdist(queries, points, metric))


def test_haversine_is_in_radians_unless_told_otherwise():
    model = NearestNeighbors(metric="haversine").fit(POINTS[:, :2])
    every = haversine_distances(QUERIES[:, :2], POINTS[:, :2])
    assert_finds_the_nearest(model, QUERIES[:, :2], every)
    model.set_params(metric_params={"degrees": True, "radius": 6371.0088})
    to_paris, _ = model.fit([[48.8566, 2.3522]]).kneighbors([[51.5074, -0.1278]], 1)
    assert to_paris.round(1) == 343.6


def test_a_metrics_own_exception_comes_through():
    with pytest.raises(ZeroDivisionError):
        NearestNeighbors(metric=lambda a, b: 1 / 0).fit(POINTS).kneighbors(QUERIES)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_a_point_is_left_out_but_not_its_duplicates(metric):
    points = np.array([[0], [0], [0], [5]])
    model = NearestNeighbors(metric=metric)
    model.fit(cdist(points, points) if metric == "precomputed" else points)
    assert model.kneighbors(None, 2)[1].tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]
    assert list(map(list, model.radius_neighbors(None, 0)[1])) == [[1, 2], [0, 2], [0, 1], []]
    with pytest.raises(ValueError, match="only 3 other rows"):
        model.kneighbors(None, 4)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_masks_and_a_radius_for_each_query(metric):
    fitted, queries = (
        (cdist(POINTS, POINTS), EVERY) if metric == "precomputed" else (POINTS, QUERIES)
    )
    model, mask = NearestNeighbors(metric=metric).fit(fitted), POINTS[:, 0] > 0
    allowed = np.where(mask, EVERY, np.inf).argsort()
    distances, rows = model.kneighbors(queries, mask=mask)
    np.testing.assert_array_equal(rows, allowed[:, :5])
    found = model.radius_neighbors(queries, distances[:, -1], mask=mask)
    np.testing.assert_array_equal([np.stack(found[0]), np.stack(found[1])], [distances, rows])
    with pytest.raises(ValueError, match="only 2 rows"):
        model.kneighbors(queries, mask=np.arange(len(POINTS)) < 2)
    with pytest.raises(ValueError, match="one boolean for each"):
        model.kneighbors(queries, mask=[0, 1])
    with pytest.raises(ValueError, match="radii, one for each query"):
        model.radius_neighbors(queries, [1, 2])
    with pytest.raises(ValueError, match="radius is -1"):
        model.radius_neighbors(queries, [-1])


@pytest.mark.parametrize("include_self", [False, True, "auto"])
@pytest.mark.parametrize("mode", ["connectivity", "distance"])
@pytest.mark.parametrize(
    ("name", "size"), [("kneighbors_graph", 4), ("radius_neighbors_graph", 0.4)]
)
def test_graphs_are_scikit_learns(name, size, mode, include_self):
    ours, theirs = (
        getattr(package, name)(POINTS, size, mode=mode, include_self=include_self)
        for package in (knn_rs, sklearn.neighbors)
    )
    assert (type(ours), ours.dtype, ours.nnz) == (type(theirs), theirs.dtype, theirs.nnz)
    np.testing.assert_allclose(ours.toarray(), theirs.toarray())


@pytest.mark.parametrize("kind", [KDTree, BallTree])
def test_trees(kind):
    tree, every = kind(POINTS, metric="minkowski", p=1), cdist(QUERIES, POINTS, "cityblock")
    rows = tree.query(QUERIES.reshape(5, 6, 4), k=3, return_distance=False)
    np.testing.assert_array_equal(rows, every.argsort()[:, :3].reshape(5, 6, 3))
    rows, distances = tree.query_radius(QUERIES, 1, return_distance=True)
    np.testing.assert_allclose(distances[0], every[0, rows[0]])
    counts = tree.query_radius(QUERIES, 1, count_only=True)
    assert counts.tolist() == list(map(len, rows)) == (every <= 1).sum(axis=1).tolist()
    assert tree.two_point_correlation(QUERIES, [1, 99]).tolist() == [counts.sum(), every.size]
    np.testing.assert_array_equal(tree.data, POINTS)
    assert_finds_the_nearest(NearestNeighbors().fit(tree), QUERIES, EVERY)
    with pytest.raises(NotImplementedError, match="KernelDensity"):
        tree.kernel_density(QUERIES, 1)


@pytest.mark.parametrize(
    ("kind", "metric"),
    [(kind, metric) for kind in (KDTree, BallTree) for metric in kind.valid_metrics],
)
def test_a_tree_takes_each_of_its_metrics(kind, metric):
    params = {"seuclidean": {"V": [1, 2]}, "mahalanobis": {"V": np.eye(2)}}.get(metric, {})
    brute = NearestNeighbors(
        algorithm="brute", metric=scaled_gap if metric == "pyfunc" else metric, metric_params=params
    ).fit(POINTS[:, :2])
    keywords = {"func": scaled_gap} if metric == "pyfunc" else params
    tree = kind(POINTS[:, :2], metric=metric, **keywords)
    np.testing.assert_array_equal(tree.query(QUERIES[:, :2], 5), brute.kneighbors(QUERIES[:, :2]))


def test_the_trees_take_the_metrics_that_the_manual_gives_every_index():
    every = {"sqeuclidean", "cosine", "correlation", "hamming", "haversine", "mahalanobis"}
    assert every <= set(KDTree.valid_metrics) < set(BallTree.valid_metrics)


@pytest.mark.parametrize(
    ("options", "points"),
    [
        ({"metric": "canberra"}, [[1.5e308], [1e308]]),
        ({"metric": "braycurtis"}, [[1.5e308], [1e308]]),
        ({"p": 1, "metric_params": {"w": [1e300]}}, [[3e10], [1e10]]),
    ],
)
def test_a_distance_that_overflows_is_an_error(options, points):
    with pytest.raises(ValueError, match="rescale the data"):
        NearestNeighbors(**options).fit(points).kneighbors(points, 2)

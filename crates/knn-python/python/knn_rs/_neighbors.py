"""Unsupervised nearest-neighbour search."""

from __future__ import annotations

from sklearn import neighbors

from knn_rs._searches import KNeighborsSearch, RadiusSearch
from knn_rs._types import (
    Algorithm,
    Data,
    Metric,
    MetricParams,
)


class NearestNeighbors(KNeighborsSearch, RadiusSearch, neighbors.NearestNeighbors):  # type: ignore[misc]
    """Finds the exact nearest neighbours of points, or all within a radius.

    Parameters
    ----------
    n_neighbors : int, default=5
        The number of neighbours that `kneighbors` finds by default.
    radius : float, default=1.0
        The distance within which `radius_neighbors` finds them by default.
    algorithm : {"auto", "brute", "kd_tree", "ball_tree"}, default="auto"
        The index. It changes the speed, never the answer.
    leaf_size : int, default=30
        Accepted and unused: each tree has the leaves that suit its kernels.
    metric : str or callable, default="minkowski"
        "minkowski", "euclidean", "manhattan", "chebyshev", "cosine", "hamming", "haversine",
        "mahalanobis", "seuclidean", "sqeuclidean", "braycurtis", "canberra", "correlation",
        "jaccard" or another of SciPy's for booleans, an alias, or a function of two rows. Under
        "precomputed", `X` holds the distances to the fitted rows, as a matrix or a sparse graph.
    p : float, default=2
        The order of the Minkowski metric.
    metric_params : dict, default=None
        `w` for "minkowski", `V` for "seuclidean", `V` or `VI` for "mahalanobis", `degrees` and
        `radius` for "haversine", or a function's keyword arguments.
    n_jobs : int, default=None
        The number of threads. None and -1 mean every core, within `OMP_NUM_THREADS`.

    Attributes
    ----------
    effective_metric_ : str or callable
        The metric, where "minkowski" of order 1, 2 or infinity goes by its own name.
    effective_metric_params_ : dict
        Its parameters.
    n_samples_fit_, n_features_in_ : int
        The shape of the fitted data.
    feature_names_in_ : ndarray of str
        The names of its columns, if it had any.

    Examples
    --------
    >>> from knn_rs import NearestNeighbors
    >>> NearestNeighbors(n_neighbors=2).fit([[0, 0], [3, 4], [9, 9]]).kneighbors([[0, 0]])
    (array([[0., 5.]]), array([[0, 1]]))
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 5,
        radius: float = 1.0,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: MetricParams = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs)
        self.n_neighbors = n_neighbors
        self.radius = radius

    def _extent(self) -> tuple[int | None, float | None]:
        # Whoever sets only the radius means to search by it.
        is_for_radius = self.radius not in (1, None) and self.n_neighbors in (5, None)
        return (None, self.radius) if is_for_radius else (self.n_neighbors, None)

    def fit(self, X: Data, y: object = None) -> NearestNeighbors:
        """Indexes a copy of the rows of `X`. `y` is ignored.

        float32, float16, int8 and uint8 are stored as they are. Distances are computed in float64.
        """
        self._fit_index(X)
        return self

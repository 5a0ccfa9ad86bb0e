"""scikit-learn's two trees, which are searched directly rather than fitted."""

from typing import Any, ClassVar, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from knn_rs import _native
from knn_rs._arrays import as_points, as_vector
from knn_rs._metrics import ALIASES, KEYS, SCANNED_FOR_BALL_TREE
from knn_rs._neighbors import NearestNeighbors
from knn_rs._results import ragged
from knn_rs._types import (
    Algorithm,
    Data,
    Floats,
    Metric,
    Points,
    Ragged,
    Rows,
)

_BALLS_ONLY = ["canberra", "jaccard", "sokalmichener", *SCANNED_FOR_BALL_TREE, "pyfunc"]
_KD_METRICS = [
    name for name in (*KEYS, *ALIASES) if name not in (*_BALLS_ONLY, "yule", "precomputed")
]


class Tree:
    _algorithm: ClassVar[Algorithm]
    valid_metrics: ClassVar[list[str]]

    def __init__(
        self,
        X: Data,
        leaf_size: int = 40,
        metric: Metric = "minkowski",
        sample_weight: ArrayLike | None = None,
        **kwargs: Any,
    ) -> None:
        if not callable(metric) and metric not in self.valid_metrics:
            raise ValueError(
                f"{type(self).__name__} does not support the metric {metric!r}: use one of "
                f"{', '.join(self.valid_metrics)}"
            )
        self.sample_weight = sample_weight
        self._search = NearestNeighbors(
            algorithm=self._algorithm,
            leaf_size=leaf_size,
            metric=kwargs.pop("func", None) if metric == "pyfunc" else metric,
            p=None,
            metric_params=kwargs,
        ).fit(as_points(X))

    @property
    def data(self) -> Points:
        """A copy of the points."""
        return _native.points(self._search._model)

    _fit_X = data

    def query(
        self,
        X: Data,
        k: int = 1,
        return_distance: bool = True,
        dualtree: bool = False,
        breadth_first: bool = False,
        sort_results: bool = True,
    ) -> tuple[Floats, Rows] | Rows:
        """The distances and row numbers of the `k` nearest points to each of `X`, nearest first.

        The last axis of `X` holds the coordinates. The last three options change nothing.
        """
        queries, shape = self._queries(X)
        distances, rows = self._search.kneighbors(queries, k)
        rows = rows.reshape(*shape, k)
        return (distances.reshape(*shape, k), rows) if return_distance else rows

    def query_radius(
        self,
        X: Data,
        r: ArrayLike,
        return_distance: bool = False,
        count_only: bool = False,
        sort_results: bool = False,
    ) -> tuple[Ragged, Ragged] | Ragged | Rows:
        """The row numbers, then if wanted the distances, of the points within `r` of each query.

        `r` is one radius, or one for each query. Neighbours always come nearest first.
        `count_only` gives their number, and keeps none.
        """
        if count_only and return_distance:
            raise ValueError("count_only has no distances to return")
        if sort_results and not return_distance:
            raise ValueError("sort_results needs return_distance=True")
        (queries, shape), radii = self._queries(X), as_vector(r)
        if radii.shape not in ((1,), shape):
            raise ValueError(f"r has the shape {radii.shape}, but the queries have {shape}")
        search = (self._search._model, queries, (None, radii.ravel(), None), None)
        if count_only:
            return _native.count(*search).reshape(shape)
        offsets, rows, distances = _native.within(*search)
        found = ragged(offsets, rows).reshape(shape)
        return (found, ragged(offsets, distances).reshape(shape)) if return_distance else found

    def two_point_correlation(self, X: Data, r: ArrayLike, dualtree: bool = False) -> Rows:
        """For each radius in `r`, the number of pairs of a query and a point that are within it."""
        (queries, _), radii = self._queries(X), as_vector(r)
        if radii.ndim != 1:
            raise ValueError(f"r has the shape {radii.shape}, but must have one dimension")
        counts = (self.query_radius(queries, radius, count_only=True) for radius in radii)
        return np.fromiter(map(np.sum, counts), np.int64)

    def kernel_density(self, *args: object, **kwargs: object) -> NoReturn:
        """Not supported: use `sklearn.neighbors.KernelDensity`."""
        raise NotImplementedError(
            "kernel density is not supported: use sklearn.neighbors.KernelDensity"
        )

    def _queries(self, X: Data) -> tuple[Points, tuple[int, ...]]:
        """The queries as rows, and the shape that they were in."""
        shape = np.shape(X)
        rows = np.reshape(X, (-1, shape[-1])) if len(shape) > 2 else X
        return as_points(rows), shape[:-1]


class KDTree(Tree):
    """A KD-tree over a copy of the rows of `X`.

    `metric` is one of `valid_metrics`, and keyword arguments such as `p` are its parameters.
    `leaf_size` and `sample_weight` are accepted and unused.

    Examples
    --------
    >>> from knn_rs import KDTree
    >>> KDTree([[0, 0], [3, 4], [9, 9]]).query([[3, 3]], k=1)
    (array([[1.]]), array([[1]]))
    """

    _algorithm = "kd_tree"
    valid_metrics = _KD_METRICS


class BallTree(Tree):
    """A ball tree over a copy of the rows of `X`.

    It is like `KDTree`, with more metrics. A function must obey the triangle inequality.

    Examples
    --------
    >>> from knn_rs import BallTree
    >>> BallTree([[0, 0], [3, 4], [9, 9]]).query_radius([[0, 0]], 5, count_only=True)
    array([2])
    """

    _algorithm = "ball_tree"
    valid_metrics = _KD_METRICS + _BALLS_ONLY

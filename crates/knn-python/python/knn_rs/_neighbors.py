"""Unsupervised nearest-neighbour search."""

from __future__ import annotations

from numbers import Integral, Real
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_rs import _native
from knn_rs._arrays import as_points, column_names

Distances = NDArray[np.float64]
Rows = NDArray[np.int64]

_ALGORITHMS = {"auto": "auto", "brute": "brute", "kd_tree": "kd", "ball_tree": "ball"}


class NotFittedError(ValueError, AttributeError):
    """A search was asked for before `fit`."""


class NearestNeighbors:
    """Finds the exact nearest neighbours of points, on every core.

    Parameters
    ----------
    n_neighbors : int, default=5
        The number of neighbours that `kneighbors` finds by default.
    algorithm : {"auto", "brute", "kd_tree", "ball_tree"}, default="auto"
        The index. It changes the speed, never the answer.
    metric : str, default="minkowski"
        "minkowski", "euclidean" ("l2"), "manhattan" ("l1", "cityblock"), "chebyshev", "cosine",
        "hamming", or "haversine" for latitude and longitude in radians.
    p : float, default=2
        The order of the Minkowski metric.

    Examples
    --------
    >>> from knn_rs import NearestNeighbors
    >>> NearestNeighbors(n_neighbors=2).fit([[0, 0], [3, 4], [9, 9]]).kneighbors([[0, 0]])
    (array([[0., 5.]]), array([[0, 1]]))
    """

    n_samples_fit_: int
    n_features_in_: int
    _index: _native.Index
    _dtype: np.dtype[np.floating[Any]]
    _columns: list[str] | None

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        algorithm: str = "auto",
        metric: str = "minkowski",
        p: float = 2,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.algorithm = algorithm
        self.metric = metric
        self.p = p

    def fit(self, X: ArrayLike, y: object = None) -> NearestNeighbors:
        """Indexes a copy of the rows of `X`. float32 stays float32; `y` is ignored."""
        if self.algorithm not in _ALGORITHMS:
            raise ValueError(
                f"algorithm is {self.algorithm!r}, but must be one of {', '.join(_ALGORITHMS)}"
            )
        if not isinstance(self.metric, str):
            raise ValueError(f"metric is {self.metric!r}, but must be the name of a metric")
        p = self.p if self.metric == "minkowski" else 2
        if not isinstance(p, Real):
            raise ValueError(f"p is {p!r}, but must be a number")
        points = as_points(X)
        algorithm, k = _ALGORITHMS[self.algorithm], _checked_count(self.n_neighbors)
        self._index = _native.Index(points, self.metric, float(p), algorithm, k)
        self._dtype, self._columns = points.dtype, column_names(X)
        self.n_samples_fit_, self.n_features_in_ = points.shape
        return self

    @overload
    def kneighbors(
        self, X: ArrayLike, n_neighbors: int | None = ..., return_distance: Literal[True] = ...
    ) -> tuple[Distances, Rows]: ...

    @overload
    def kneighbors(
        self, X: ArrayLike, n_neighbors: int | None = ..., *, return_distance: Literal[False]
    ) -> Rows: ...

    def kneighbors(
        self, X: ArrayLike, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Distances, Rows] | Rows:
        """The distances and row numbers of the nearest fitted points, one row for each of `X`.

        Neighbours come nearest first, and lowest row first among equal distances. If the fitted
        points are float32, the queries are rounded to float32 too.
        """
        if not hasattr(self, "_index"):
            raise NotFittedError("this NearestNeighbors is not fitted yet: call fit first")
        columns = column_names(X)
        if columns and self._columns and columns != self._columns:
            raise ValueError(f"the columns are {columns}, but those fitted were {self._columns}")
        wanted = self.n_neighbors if n_neighbors is None else n_neighbors
        k = _checked_count(wanted, self.n_samples_fit_)
        distances, rows = self._index.nearest(as_points(X, self._dtype), k)
        return (distances, rows) if return_distance else rows


def _checked_count(n_neighbors: object, most: int = 2**32 - 1) -> int:
    if not isinstance(n_neighbors, Integral) or not 1 <= int(n_neighbors) <= most:
        raise ValueError(
            f"n_neighbors is {n_neighbors!r}, but must be a whole number from 1 to {most}"
        )
    return int(n_neighbors)

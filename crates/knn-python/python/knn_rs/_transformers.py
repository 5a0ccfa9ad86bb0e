"""Transformers from points to the sparse graph of their neighbours."""

from typing import TypeVar

from sklearn import neighbors

from knn_rs._base import NeighborsBase
from knn_rs._searches import KNeighborsSearch, RadiusSearch
from knn_rs._types import (
    Algorithm,
    Data,
    Metric,
    MetricParams,
    Mode,
    Sparse,
)

Fitted = TypeVar("Fitted", bound="Transformer")


class Transformer(NeighborsBase):
    def fit(self: Fitted, X: Data, y: object = None) -> Fitted:
        """Indexes a copy of the rows of `X`, which become the graph's columns. `y` is ignored."""
        self._fit_index(X)
        return self

    @property
    def _n_features_out(self) -> int:
        return self.n_samples_fit_


class KNeighborsTransformer(KNeighborsSearch, Transformer, neighbors.KNeighborsTransformer):  # type: ignore[misc]
    """Turns points into the graph of their k nearest, for estimators with `metric="precomputed"`.

    Parameters
    ----------
    mode : {"distance", "connectivity"}, default="distance"
        Whether the graph holds distances or ones.
    n_neighbors : int, default=5
        The neighbours of each row. A graph of distances has one more, as a fitted row finds itself.
    algorithm, leaf_size, metric, p, metric_params, n_jobs
        As in `NearestNeighbors`, whose attributes it has too.

    Examples
    --------
    >>> from knn_rs import KNeighborsTransformer
    >>> KNeighborsTransformer(n_neighbors=1).fit([[0], [2], [7]]).transform([[3]]).toarray()
    array([[3., 1., 0.]])
    """

    def __init__(
        self,
        *,
        mode: Mode = "distance",
        n_neighbors: int = 5,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: MetricParams = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs)
        self.mode, self.n_neighbors = mode, n_neighbors

    def transform(self, X: Data) -> Sparse:
        """A CSR matrix with a row for each of `X`, and a column for each fitted row."""
        return self.kneighbors_graph(X, self.n_neighbors + (self.mode == "distance"), self.mode)


class RadiusNeighborsTransformer(RadiusSearch, Transformer, neighbors.RadiusNeighborsTransformer):  # type: ignore[misc]
    """Turns points into the graph of all their neighbours within a radius.

    Parameters
    ----------
    mode : {"distance", "connectivity"}, default="distance"
        Whether the graph holds distances or ones.
    radius : float, default=1.0
        The distance, inclusive, within which rows are neighbours.
    algorithm, leaf_size, metric, p, metric_params, n_jobs
        As in `NearestNeighbors`, whose attributes it has too.

    Examples
    --------
    >>> from knn_rs import RadiusNeighborsTransformer
    >>> RadiusNeighborsTransformer(radius=2).fit([[0], [2], [7]]).transform([[3]]).toarray()
    array([[0., 1., 0.]])
    """

    def __init__(
        self,
        *,
        mode: Mode = "distance",
        radius: float = 1.0,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: MetricParams = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs)
        self.mode, self.radius = mode, radius

    def transform(self, X: Data) -> Sparse:
        """A CSR matrix with a row for each of `X`, and a column for each fitted row."""
        return self.radius_neighbors_graph(X, mode=self.mode)

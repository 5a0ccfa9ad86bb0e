"""The graph of a set of points' own neighbours, in one call."""

from typing import Any, Literal

import numpy as np

from knn_rs._base import NeighborsBase
from knn_rs._neighbors import NearestNeighbors
from knn_rs._parameters import Rule
from knn_rs._types import (
    Data,
    Metric,
    MetricParams,
    Mode,
    Sparse,
)

IncludeSelf = bool | Literal["auto"]

_INCLUDE_SELF = Rule(lambda v: isinstance(v, (bool, np.bool_)) or v == "auto", "a bool or 'auto'")


def kneighbors_graph(
    X: Data,
    n_neighbors: int,
    *,
    mode: Mode = "connectivity",
    metric: Metric = "minkowski",
    p: float | None = 2,
    metric_params: MetricParams = None,
    include_self: IncludeSelf = False,
    n_jobs: int | None = None,
) -> Sparse:
    """Each row's k nearest among the rows of `X`, as a square CSR matrix.

    `X` may be a fitted estimator. `include_self` lets a row find itself; "auto" does so for a graph
    of ones only. The other parameters are those of `KNeighborsTransformer`.

    Examples
    --------
    >>> from knn_rs import kneighbors_graph
    >>> kneighbors_graph([[0], [2], [7]], 1, mode="distance").toarray()
    array([[0., 2., 0.],
           [2., 0., 0.],
           [0., 5., 0.]])
    """
    measure = {"metric": metric, "p": p, "metric_params": metric_params}
    search = _fitted(X, measure, n_neighbors=n_neighbors, n_jobs=n_jobs)
    return search.kneighbors_graph(_queries(search, include_self, mode), n_neighbors, mode)


def radius_neighbors_graph(
    X: Data,
    radius: float,
    *,
    mode: Mode = "connectivity",
    metric: Metric = "minkowski",
    p: float | None = 2,
    metric_params: MetricParams = None,
    include_self: IncludeSelf = False,
    n_jobs: int | None = None,
) -> Sparse:
    """Each row's neighbours within `radius` among the rows of `X`, as a square CSR matrix.

    The other parameters are those of `kneighbors_graph`.

    Examples
    --------
    >>> from knn_rs import radius_neighbors_graph
    >>> radius_neighbors_graph([[0], [2], [7]], 2).nnz
    2
    """
    measure = {"metric": metric, "p": p, "metric_params": metric_params}
    search = _fitted(X, measure, radius=radius, n_jobs=n_jobs)
    return search.radius_neighbors_graph(_queries(search, include_self, mode), radius, mode)


def _fitted(X: Data, measure: dict[str, Any], **others: Any) -> Any:
    if not isinstance(X, NeighborsBase):
        return NearestNeighbors(**measure, **others).fit(X)
    for name, value in measure.items():
        if value != getattr(X, name):
            raise ValueError(f"{name} is {value!r}, but the estimator's is {getattr(X, name)!r}")
    return X._fitted()


def _queries(search: NeighborsBase, include_self: IncludeSelf, mode: Mode) -> Data | None:
    _INCLUDE_SELF.check("include_self", include_self)
    includes = mode == "connectivity" if include_self == "auto" else include_self
    return search._fit_X if includes else None

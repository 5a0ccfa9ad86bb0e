"""Clustering by density."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn import cluster

from knn_rs import _native
from knn_rs._arrays import (
    as_points,
    as_sample_weights,
    as_square_distances,
    as_vector,
    native_distances,
)
from knn_rs._estimator import Estimator
from knn_rs._metrics import effective_metric
from knn_rs._types import (
    Algorithm,
    Data,
    Metric,
    MetricParams,
    Rows,
)


class DBSCAN(Estimator, cluster.DBSCAN):  # type: ignore[misc]
    """Finds clusters of any shape, and noise, in memory that is linear in the points.

    Parameters
    ----------
    eps : float, default=0.5
        The radius of a neighbourhood, inclusive.
    min_samples : int, default=5
        The points, or their total weight, that a core has in its neighbourhood, itself included.
        Under "precomputed" it is included if its value on the diagonal is within `eps`.
    metric, metric_params, algorithm, leaf_size, p, n_jobs
        As in `NearestNeighbors`.

    Attributes
    ----------
    labels_ : ndarray
        Each row's cluster, or -1 for noise. Clusters are numbered by their first core.
    core_sample_indices_ : ndarray
        The rows that are cores.
    components_ : ndarray or sparse matrix
        A copy of those rows.

    Examples
    --------
    >>> from knn_rs import DBSCAN
    >>> DBSCAN(1, min_samples=2).fit_predict([[0], [1], [2], [50], [90], [91]]).tolist()
    [0, 0, 0, -1, 1, 1]
    """

    labels_: Rows
    core_sample_indices_: Rows
    components_: Data

    def __init__(
        self,
        eps: float = 0.5,
        *,
        min_samples: int = 5,
        metric: Metric = "euclidean",
        metric_params: MetricParams = None,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        p: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs)
        self.eps, self.min_samples = eps, min_samples

    def fit(self, X: Data, y: object = None, sample_weight: ArrayLike | None = None) -> DBSCAN:
        """Clusters the rows of `X`. Each counts as `sample_weight` points. `y` is ignored."""
        self._validate_params()
        is_precomputed = self.metric == "precomputed"
        data = as_square_distances(X) if is_precomputed else as_points(X)
        density = (self.eps, self.min_samples, as_sample_weights(sample_weight, data.shape[0]))
        if is_precomputed:
            wanted = (None, as_vector(self.eps), None)
            graph = _native.select(native_distances(data), data.shape[0], wanted, True, self.n_jobs)
            labels, is_core = _native.cluster_graph(graph, data.diagonal() <= self.eps, density)
        else:
            metric = effective_metric(self.metric, self.p, self.metric_params)
            labels, is_core = _native.cluster(data, self._indexing(metric, data), density)
        with self._refitting() as new:
            new._note_columns(X, data.shape[1])
            new.labels_, new.core_sample_indices_ = labels, np.flatnonzero(is_core)
            cores = (X.tocsr() if issparse(X) else data)[new.core_sample_indices_]
            # Sums of the smaller types would wrap around or overflow.
            is_small = not issparse(X) and data.itemsize < 4
            new.components_ = cores.astype(np.float64) if is_small else cores
        return self

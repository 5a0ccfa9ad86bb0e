"""Regression by the average of the neighbours."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import neighbors

from knn_rs import _native
from knn_rs._arrays import as_vector
from knn_rs._predictor import Predictor
from knn_rs._searches import KNeighborsSearch, RadiusSearch
from knn_rs._types import (
    Algorithm,
    Data,
    Floats,
    Metric,
    MetricParams,
    Points,
    Weights,
)


class Regressor(Predictor):
    _has_numeric_targets = True

    _target_shape: tuple[int, ...]
    _has_float32_targets: bool

    def predict(self, X: Data | None, *, mask: ArrayLike | None = None) -> Points:
        """The prediction for each row of `X`, shaped as a row of the fitted `y` was.

        With `X=None`, each fitted row is predicted from the rest. `mask` has a boolean for each
        fitted row, and only the true ones count.
        """
        self = self._fitted()
        values = self._decide(X, mask, shares=False)[1]
        self._warn_of_gaps(values)
        values = values.reshape(-1, *self._target_shape)
        # scikit-learn's plain mean keeps the type of the targets, and its weighted mean does not.
        if self._has_float32_targets and self._scheme() == "uniform":
            return values.astype(np.float32)
        return values

    def _warn_of_gaps(self, values: Floats) -> None:
        """Only a radius can leave a query with no neighbours."""

    def _targets(self, y: NDArray[Any]) -> Floats:
        """A row for each output."""
        self._target_shape, self._has_float32_targets = y.shape[1:], y.dtype == np.float32
        return as_vector(y.reshape(len(y), -1).T)

    def _fit_model(self, points: Points, y: NDArray[Any], weights: Floats | None) -> None:
        self._fit_targets(points, self._targets(y), weights)

    def _notes(self) -> dict[str, Any]:
        targets = {"target_shape": self._target_shape, "float32_targets": self._has_float32_targets}
        return super()._notes() | targets

    def _restore(self, model: _native.Model, columns: int, facts: dict[str, Any]) -> None:
        super()._restore(model, columns, facts)
        usual_shape = [facts["outputs"]] if facts["outputs"] > 1 else []
        self._target_shape = tuple(facts.get("target_shape", usual_shape))
        self._has_float32_targets = facts.get("float32_targets", False)


class KNeighborsRegressor(KNeighborsSearch, Regressor, neighbors.KNeighborsRegressor):  # type: ignore[misc]
    """Predicts the mean target of the k nearest fitted rows.

    Parameters
    ----------
    n_neighbors, weights
        As in `KNeighborsClassifier`.
    algorithm, leaf_size, metric, p, metric_params, n_jobs
        As in `NearestNeighbors`, whose attributes it has too.

    Examples
    --------
    >>> from knn_rs import KNeighborsRegressor
    >>> model = KNeighborsRegressor(2, weights="distance").fit([[0], [3], [9]], [10, 40, 100])
    >>> model.predict([[1]])
    array([20.])
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Weights = "uniform",
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: MetricParams = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs)
        self.n_neighbors, self.weights = n_neighbors, weights


class RadiusNeighborsRegressor(RadiusSearch, Regressor, neighbors.RadiusNeighborsRegressor):  # type: ignore[misc]
    """Predicts the mean target of all the fitted rows within a radius.

    Where there are none it predicts NaN, and warns.

    Parameters
    ----------
    radius, weights
        As in `RadiusNeighborsClassifier`.
    algorithm, leaf_size, metric, p, metric_params, n_jobs
        As in `NearestNeighbors`, whose attributes it has too.

    Examples
    --------
    >>> from knn_rs import RadiusNeighborsRegressor
    >>> RadiusNeighborsRegressor(2).fit([[0], [3], [9]], [10, 40, 100]).predict([[1]])
    array([25.])
    """

    def __init__(
        self,
        radius: float = 1.0,
        *,
        weights: Weights = "uniform",
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: MetricParams = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs)
        self.radius, self.weights = radius, weights

    def _warn_of_gaps(self, values: Floats) -> None:
        if np.isnan(values).any():
            message = "some queries have no neighbours within the radius, and are predicted as NaN"
            warnings.warn(message, stacklevel=3)

"""An estimator that keeps its points and searches them."""

import os
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError

from knn_rs import _native
from knn_rs._arrays import (
    as_distances,
    as_mask,
    as_points,
    as_square_distances,
    as_vector,
    native_distances,
)
from knn_rs._estimator import Estimator, Same
from knn_rs._metrics import effective_metric
from knn_rs._notes import to_json
from knn_rs._parameters import COUNT, RADIUS, checked_parameters
from knn_rs._records import Indexing
from knn_rs._types import Data, Floats, Graph, Mask, Metric, Points, Rows, Wanted


class NeighborsBase(Estimator, ABC):
    effective_metric_: Metric
    effective_metric_params_: dict[str, Any]
    n_samples_fit_: int

    _model: _native.Model
    _fitted_parameters: dict[str, Any]
    _distances: Data | None
    """Under `precomputed`, what was fitted. There is then no `_model`."""
    _kept: Mask | None
    """The rows that remain, if some had a weight of 0."""
    _is_scaled: bool
    """Whether the model scales its queries, as one that was fitted outside Python may."""

    def __sklearn_is_fitted__(self) -> bool:
        return "n_samples_fit_" in vars(self)

    def __dir__(self) -> list[str]:
        # Whoever lists the attributes goes on to read them, and `_fit_X` copies the points.
        return [name for name in object.__dir__(self) if name != "_fit_X" and hasattr(self, name)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the fitted estimator to a file that `knn_rs.load`, Rust and the command read.

        The file is replaced atomically. A callable metric or weight function is not in it, and has
        to be given to `load`.
        """
        self = self._fitted()
        if self._distances is not None:
            raise ValueError("a file holds points, but 'precomputed' has none: use pickle instead")
        if to_json(checked_parameters(self, self._rules)) != to_json(self._fitted_parameters):
            raise ValueError("the parameters have changed since fit: fit again before saving")
        _native.save(self._model, path, to_json(self._notes()), self._feature_names())

    def _notes(self) -> dict[str, Any]:
        """What `_restore` needs beyond the file's model."""
        return {
            "estimator": type(self).__name__,
            "params": self._fitted_parameters,
            "n_samples_fit": self.n_samples_fit_,
            "feature_names": self._feature_names(),
        }

    def _restore(self, model: _native.Model, columns: int, facts: dict[str, Any]) -> None:
        """Takes a loaded model. `facts` are its summary, and its notes if it has any."""
        self._reset()
        kept = facts["training_rows"]
        self.n_features_in_ = columns
        rows = facts["rows"] if kept is None else int(kept.max()) + 1
        self.n_samples_fit_ = facts.get("n_samples_fit", rows)
        if kept is not None and len(kept) < self.n_samples_fit_:
            self._kept = np.isin(np.arange(self.n_samples_fit_), kept)
        if facts.get("feature_names"):
            self.feature_names_in_ = np.array(facts["feature_names"], object)
        self._model, self._is_scaled = model, facts["is_scaled"]

    def _reset(self) -> None:
        self._fitted_parameters = checked_parameters(self, self._rules)
        self.effective_metric_, self.effective_metric_params_ = effective_metric(
            self.metric, self.p, self.metric_params
        )
        self.__dict__.pop("_model", None)
        self._distances, self._kept, self._is_scaled = None, None, False

    def _start_fit(self, X: Data) -> Data:
        """Sets all that depends on `X` alone, and returns the points to index or the distances."""
        # As in scikit-learn, a fitted estimator or a tree stands for its points.
        X = getattr(X, "_fit_X", X)
        self._reset()
        if self.metric != "precomputed":
            given = as_points(X)
        elif self.algorithm in ("auto", "brute"):
            self._distances = given = as_square_distances(X, copy=True)
        else:
            raise ValueError(f"{self.algorithm} needs points, but the metric is 'precomputed'")
        self._note_columns(X, given.shape[1])
        self.n_samples_fit_ = given.shape[0]
        return given

    def _own_indexing(self, points: Points, k: int | None, radius: float | None) -> Indexing:
        metric = (self.effective_metric_, self.effective_metric_params_)
        return self._indexing(metric, points, k, radius)

    def _fit_index(self, X: Data) -> None:
        with self._refitting() as new:
            points = new._start_fit(X)
            if new._distances is None:
                new._model = _native.fit_index(points, new._own_indexing(points, *new._extent()))

    @abstractmethod
    def _extent(self) -> tuple[int | None, float | None]:
        """The k, or else the radius, that its searches will mostly have."""

    @abstractmethod
    def _wanted(self, X: Data | None, mask: ArrayLike | None) -> Wanted:
        """The search that its parameters ask for now, which `set_params` may have changed."""

    @property
    def _fit_X(self) -> Data:
        """A copy of the fitted points, under the name that scikit-learn's helpers know."""
        self = self._fitted()
        if self._distances is not None:
            return self._distances
        self._check_has_all_points()
        if self._is_scaled:
            raise ValueError("this model keeps its points only in scaled form: pass them as X")
        return _native.points(self._model)

    @property
    def _fit_method(self) -> str:
        """With `_tree`, lets a class of scikit-learn's that is fitted to this search `_fit_X`."""
        self._fitted()
        return "brute"

    _tree = None

    def _fitted(self: Same) -> Same:
        """The estimator as it is now, which a `fit` on another thread leaves alone.

        Each public method that uses the model starts here.
        """
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")
        snapshot = object.__new__(type(self))
        snapshot.__dict__ = self.__dict__
        return snapshot

    def _check_has_all_points(self) -> None:
        if self._kept is not None:
            raise ValueError(
                "rows of sample weight 0, or with no target, were dropped: pass the points as X"
            )

    def _queries(self, X: Data) -> Points:
        queries = as_points(X)
        self._check_columns(X, queries.shape[1])
        return queries

    def _queries_or_own(self, X: Data | None) -> Points | None:
        if X is not None:
            return self._queries(X)
        self._check_has_all_points()
        return None

    def _allowed(self, mask: ArrayLike | None) -> Mask | None:
        if mask is None:
            return None if self._distances is None else self._kept
        allowed = as_mask(mask, self.n_samples_fit_)
        return allowed if self._kept is None else allowed & self._kept

    def _want_nearest(self, k: Any, mask: ArrayLike | None, among_others: bool) -> Wanted:
        COUNT.check("n_neighbors", k)
        allowed = self._allowed(mask)
        findable = self._kept if allowed is None else allowed
        rows = self.n_samples_fit_ if findable is None else int(np.count_nonzero(findable))
        if k > rows - among_others:
            raise ValueError(
                f"n_neighbors is {k}, but a query has only {max(rows - among_others, 0)} "
                f"{'other ' if among_others else ''}rows to choose from "
                f"(n_samples = {self.n_samples_fit_} were fitted)"
            )
        return int(k), None, allowed

    def _want_within(self, radius: Any, mask: ArrayLike | None) -> Wanted:
        if radius is None or np.isscalar(radius):
            RADIUS.check("radius", radius)
        return None, as_vector(radius).ravel(), self._allowed(mask)

    def _nearest(self, X: Data | None, wanted: Wanted) -> tuple[Floats, Rows]:
        if self._distances is None:
            return _native.nearest(self._model, self._queries_or_own(X), wanted, self.n_jobs)
        offsets, rows, distances = self._select(X, wanted)
        counts = np.diff(offsets)
        if (counts != wanted[0]).any():
            raise ValueError(
                f"n_neighbors is {wanted[0]}, but row {counts.argmin()} of the precomputed graph "
                f"has only {counts.min()}: lower it, or compute a graph with more neighbours"
            )
        return distances.reshape(len(counts), -1), rows.reshape(len(counts), -1)

    def _within(self, X: Data | None, wanted: Wanted) -> Graph:
        if self._distances is None:
            return _native.within(self._model, self._queries_or_own(X), wanted, self.n_jobs)
        return self._select(X, wanted)

    def _select(self, X: Data | None, wanted: Wanted) -> Graph:
        matrix: Data = self._distances if X is None else as_distances(X)
        columns = matrix.shape[1]
        if columns != self.n_samples_fit_:
            raise ValueError(
                f"X has {columns} features, but {type(self).__name__} is expecting "
                f"{self.n_samples_fit_} features as input: a distance to each fitted row"
            )
        return _native.select(native_distances(matrix), columns, wanted, X is None, self.n_jobs)

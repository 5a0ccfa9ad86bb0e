"""What classifiers and regressors share: fitting to targets, and predicting from the neighbours."""

from abc import abstractmethod
from inspect import Signature, signature
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.utils.validation import validate_data

from knn_rs import _native
from knn_rs._arrays import as_sample_weights, as_vector
from knn_rs._base import NeighborsBase
from knn_rs._parameters import WEIGHTS
from knn_rs._records import Precomputed, Training, Voting
from knn_rs._results import even_graph, ragged
from knn_rs._types import Data, Floats, Graph, Points, Rows, Wanted, Weights

Fitted = TypeVar("Fitted", bound="Predictor")


class Predictor(NeighborsBase):
    _has_numeric_targets: ClassVar[bool]

    weights: Weights
    _precomputed: Precomputed

    def fit(self: Fitted, X: Data, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Fitted:
        """Fits to a copy of the rows of `X`. `y` has a target for each, or a row of several.

        `sample_weight` multiplies each row's vote. A row of weight 0 is dropped.
        """
        with self._refitting() as new:
            new._fit_rows(X, y, sample_weight)
        return self

    # A wrapper that sees `sample_weight` sends weights of its own, as bagging does in place of
    # repeated rows. scikit-learn's classes get none, and the answers would differ from theirs.
    fit.__dict__["__signature__"] = Signature(list(signature(fit).parameters.values())[:-1])
    # Under metadata routing it gets them only after `set_fit_request(sample_weight=True)`.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"sample_weight": False}

    def _fit_rows(self, X: Data, y: ArrayLike, sample_weight: ArrayLike | None) -> None:
        targets = validate_data(self, y=y, multi_output=True, y_numeric=self._has_numeric_targets)
        if issparse(targets):
            targets = targets.toarray()
        points = self._start_fit(X)
        rows = self.n_samples_fit_
        if len(targets) != rows:
            raise ValueError(f"X has {rows} rows, but y has {len(targets)}")
        weights = as_sample_weights(sample_weight, rows)
        if weights is not None and not weights.all():
            self._kept = weights != 0
        self._fit_model(points, targets, weights)

    @abstractmethod
    def _fit_model(self, points: Points, y: NDArray[Any], weights: Floats | None) -> None:
        """Sets the attributes that depend on `y`, and ends with `_fit_targets`."""

    def _fit_targets(
        self, points: Points, targets: Voting | Floats, weights: Floats | None
    ) -> None:
        if self._distances is not None:
            self._precomputed = Precomputed(targets, weights)
            # Predicting no queries checks the targets and the weights.
            empty = np.zeros(1, np.int64), np.zeros(0, np.int64), np.zeros(0)
            _native.predict_from_graph(self._precomputed, empty, None, self._scheme(), False)
            return
        training = self._training(points, weights, *self._extent())
        if isinstance(targets, Voting):
            self._model = _native.fit_classifier(points, training, targets)
        else:
            self._model = _native.fit_regressor(points, training, targets)

    def _training(
        self, points: Points, weights: Floats | None, k: int | None, radius: float | None
    ) -> Training:
        if radius is None:
            # As in scikit-learn, too large a k is an error only once it is used.
            rows = len(points) if weights is None else int(np.count_nonzero(weights))
            k = min(k or 1, rows)
        names = self._feature_names()
        return Training(self._own_indexing(points, k, radius), self._scheme(), weights, names)

    def _notes(self) -> dict[str, Any]:
        # A file must hold a k or a radius that works.
        self._wanted((), None)
        return super()._notes()

    def _scheme(self) -> str:
        WEIGHTS.check("weights", self.weights)
        return "own" if callable(self.weights) else self.weights or "uniform"

    def _decide(self, X: Data | None, mask: ArrayLike | None, shares: bool) -> tuple[Rows, Floats]:
        """Query after query: each output's winner or -1, and the shares or the averages."""
        wanted, scheme = self._wanted(X, mask), self._scheme()
        if scheme == "own" or self._distances is not None:
            graph, own = self._graph(X, wanted)
            targets = vars(self).get("_model") or self._precomputed
            return _native.predict_from_graph(targets, graph, own, scheme, shares)
        queries = self._queries_or_own(X)
        return _native.predict(self._model, queries, wanted, scheme, shares, self.n_jobs)

    def _graph(self, X: Data | None, wanted: Wanted) -> tuple[Graph, Floats | None]:
        """The neighbours, and their weights if a function gives them. It is called once."""
        own = None
        if wanted[0] is not None:
            distances, rows = self._nearest(X, wanted)
            if callable(self.weights):
                own = _shaped_like(distances, self.weights(distances)).ravel()
            return even_graph(distances, rows), own
        offsets, rows, distances = self._within(X, wanted)
        if callable(self.weights):
            each = ragged(offsets, distances)
            pairs = zip(each, self.weights(each), strict=True)
            own = np.concatenate([_shaped_like(*pair) for pair in pairs])
        return (offsets, rows, distances), own


def _shaped_like(distances: Floats, weights: ArrayLike) -> Floats:
    if np.shape(weights) != distances.shape:
        raise ValueError(
            f"the weight function gave the shape {np.shape(weights)} for distances of the shape "
            f"{distances.shape}"
        )
    return as_vector(weights)

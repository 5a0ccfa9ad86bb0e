"""Estimators that choose their own k, scoring every candidate from one search."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn import neighbors
from sklearn.base import is_classifier
from sklearn.model_selection import LeaveOneOut, check_cv
from sklearn.utils import column_or_1d

from knn_rs import _native
from knn_rs._classifiers import Classifier
from knn_rs._parameters import COUNTS, RULES, Rule, is_whole
from knn_rs._predictor import Predictor
from knn_rs._records import Training
from knn_rs._regressors import Regressor
from knn_rs._searches import KNeighborsSearch
from knn_rs._types import (
    Algorithm,
    ClassWeight,
    Floats,
    Metric,
    MetricParams,
    Points,
    TieBreak,
    Weights,
)

# A tuple, since scikit-learn's checks allow no `range` as a default.
USUAL_KS = tuple(range(1, _native.USUAL_LARGEST_K + 1))

Splits = list[tuple[NDArray[np.uintp], NDArray[np.uintp]]]
Trials = tuple[list[int], Splits | None]
Curve = tuple[list[int], list[list[float]]]


class CrossValidated(KNeighborsSearch, Predictor):
    _rules: ClassVar[Mapping[str, Rule]] = {**RULES, "n_neighbors": COUNTS}

    n_neighbors: Any
    cv: Any
    n_neighbors_: int
    best_score_: float
    cv_results_: dict[str, NDArray[Any]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = False
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        return tags

    def _k(self) -> int:
        return self.n_neighbors_

    @abstractmethod
    def _score(self, points: Points, y: NDArray[Any], training: Training, trials: Trials) -> Curve:
        """Each k that the training parts have rows enough for, and its score on each split."""

    def _choose_k(self, points: Points, y: NDArray[Any], weights: Floats | None) -> None:
        if y.ndim > 1 or self._distances is not None or callable(self.weights):
            raise ValueError(
                f"{type(self).__name__} takes one output, no 'precomputed' distances and no weight "
                "function: use GridSearchCV for those"
            )
        given = [self.n_neighbors] if is_whole(self.n_neighbors) else self.n_neighbors
        candidates = [int(k) for k in given]
        if min(candidates) >= len(points):
            raise ValueError(
                f"n_neighbors is at least {min(candidates)}, but n_samples = {len(points)}"
            )
        training = self._training(points, weights, max(candidates), None)
        ks, curve = self._score(points, y, training, (candidates, self._splits(points, y)))
        scores = np.array(curve)
        means = scores.mean(axis=1)
        self.n_neighbors_, self.best_score_ = ks[means.argmax()], float(means.max())
        self.cv_results_ = {
            "param_n_neighbors": np.array(ks),
            **{f"split{i}_test_score": column for i, column in enumerate(scores.T)},
            "mean_test_score": means,
            "std_test_score": scores.std(axis=1),
        }

    def _splits(self, points: Points, y: NDArray[Any]) -> Splits | None:
        """None for leaving one out, which takes one index rather than one for each row."""
        if self.cv is None or isinstance(self.cv, LeaveOneOut):
            return None
        rows = np.arange(len(points), dtype=np.uintp)
        splitter = check_cv(self.cv, y, classifier=is_classifier(self))
        return [(rows[train], rows[test]) for train, test in splitter.split(points, y)]

    def _fit_model(self, points: Points, y: NDArray[Any], weights: Floats | None) -> None:
        if y.shape[1:] == (1,):
            y = column_or_1d(y, warn=True)
        self._choose_k(points, y, weights)
        super()._fit_model(points, y, weights)  # type: ignore[safe-super]

    def _notes(self) -> dict[str, Any]:
        notes = super()._notes()
        # It is saved as the plain estimator that it chose.
        del notes["estimator"]
        return notes | {"params": notes["params"] | {"n_neighbors": self.n_neighbors_}}


class KNeighborsClassifierCV(CrossValidated, Classifier, neighbors.KNeighborsClassifier):  # type: ignore[misc]
    """A `KNeighborsClassifier` that chooses k by cross-validated accuracy.

    Each split is searched once, at the largest k, and that scores every smaller k exactly as
    refitting would. The smallest of the best is then fitted to all the rows.

    Parameters
    ----------
    n_neighbors : collection of int, default=range(1, 31)
        The values to try. Those above the size of a training part are left out.
    cv : int, splitter, iterable of splits or None, default=5
        As in `GridSearchCV`, except that None leaves out each row in turn, which is fastest.
    weights, class_weight, tie_break, algorithm, leaf_size, metric, p, metric_params, n_jobs
        As in `KNeighborsClassifier`, whose attributes it has too.

    Attributes
    ----------
    n_neighbors_ : int
        The chosen k.
    best_score_ : float
        Its mean score. Sample weights count only in the votes. Class weights count in the score
        too, or else k = 1, which no weight can sway, would often win.
    cv_results_ : dict of ndarray
        For each k: `param_n_neighbors`, `split0_test_score` and so on, `mean_test_score` and
        `std_test_score`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from knn_rs import KNeighborsClassifierCV
    >>> model = KNeighborsClassifierCV().fit(*load_iris(return_X_y=True))
    >>> model.n_neighbors_, round(model.best_score_, 2)
    (6, 0.98)
    """

    def __init__(
        self,
        n_neighbors: Collection[int] = USUAL_KS,
        *,
        cv: Any = 5,
        weights: Weights = "uniform",
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: MetricParams = None,
        n_jobs: int | None = None,
        class_weight: ClassWeight = None,
        tie_break: TieBreak = "lowest_label",
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs)
        self.n_neighbors, self.cv, self.weights = n_neighbors, cv, weights
        self.class_weight, self.tie_break = class_weight, tie_break

    def _score(self, points: Points, y: NDArray[Any], training: Training, trials: Trials) -> Curve:
        return _native.score_classifiers(points, training, self._voting(y), trials)


class KNeighborsRegressorCV(CrossValidated, Regressor, neighbors.KNeighborsRegressor):  # type: ignore[misc]
    """A `KNeighborsRegressor` that chooses k by cross-validated R².

    Its parameters and attributes are those of `KNeighborsClassifierCV`, but for the classes.

    Examples
    --------
    >>> from knn_rs import KNeighborsRegressorCV
    >>> KNeighborsRegressorCV(cv=None).fit([[x] for x in range(40)], range(40)).n_neighbors_
    2
    """

    def __init__(
        self,
        n_neighbors: Collection[int] = USUAL_KS,
        *,
        cv: Any = 5,
        weights: Weights = "uniform",
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: MetricParams = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs)
        self.n_neighbors, self.cv, self.weights = n_neighbors, cv, weights

    def _score(self, points: Points, y: NDArray[Any], training: Training, trials: Trials) -> Curve:
        return _native.score_regressors(points, training, self._targets(y), trials)

"""Classification by the vote of the neighbours."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import neighbors
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.multiclass import check_classification_targets

from knn_rs import _native
from knn_rs._labels import Classes, encode, file_label, from_file
from knn_rs._predictor import Predictor
from knn_rs._records import Voting
from knn_rs._searches import KNeighborsSearch, RadiusSearch
from knn_rs._types import (
    Algorithm,
    ClassWeight,
    Data,
    Floats,
    Mask,
    Metric,
    MetricParams,
    Points,
    Rows,
    TieBreak,
    Weights,
)


class Classifier(Predictor):
    _has_numeric_targets = False

    class_weight: ClassWeight
    tie_break: TieBreak
    classes_: NDArray[Any] | Classes
    outputs_2d_: bool

    def predict(self, X: Data | None, *, mask: ArrayLike | None = None) -> NDArray[Any]:
        """The label of each row of `X`, or a row of labels if there are several outputs.

        With `X=None`, each fitted row is predicted from the rest. `mask` has a boolean for each
        fitted row, and only the true ones vote.
        """
        self = self._fitted()
        winners, _ = self._decide(X, mask, shares=False)
        if not self.outputs_2d_:
            return self._labels(0, winners)
        by_output = winners.reshape(-1, len(self.classes_)).T
        return np.stack([self._labels(*pair) for pair in enumerate(by_output)], axis=1)

    def predict_proba(
        self, X: Data | None, *, mask: ArrayLike | None = None
    ) -> Floats | list[Floats]:
        """Each class's share of the vote, in the order of `classes_`; a list for several outputs.

        `X` and `mask` are as in `predict`.
        """
        self = self._fitted()
        winners, shares = self._decide(X, mask, shares=True)
        if not self.outputs_2d_:
            return self._shares(0, winners, shares.reshape(len(winners), -1))
        winners = winners.reshape(-1, len(self.classes_))
        ends = np.cumsum([len(classes) for classes in self.classes_])
        parts = np.split(shares.reshape(len(winners), -1), ends[:-1], axis=1)
        return [self._shares(i, winners[:, i], part.copy()) for i, part in enumerate(parts)]

    def _labels(self, output: int, winners: Rows) -> NDArray[Any]:
        return self._classes()[output].take(winners)

    def _shares(self, output: int, winners: Rows, shares: Floats) -> Floats:
        return shares

    def _classes(self) -> Classes:
        return self.classes_ if isinstance(self.classes_, list) else [self.classes_]

    def _set_classes(self, classes: Classes) -> None:
        self.outputs_2d_ = len(classes) > 1
        self.classes_ = classes if self.outputs_2d_ else classes[0]

    def _voting(self, y: NDArray[Any]) -> Voting:
        if y.shape[1:] == (1,):
            message = "A column-vector y was passed when a 1d array was expected: pass y.ravel()."
            warnings.warn(message, DataConversionWarning, stacklevel=5)
        check_classification_targets(y)
        columns = y.reshape(len(y), -1)
        classes, voting = encode(columns, self.class_weight, self.tie_break)
        self._set_classes(classes)
        return voting

    def _fit_model(self, points: Points, y: NDArray[Any], weights: Floats | None) -> None:
        self._fit_targets(points, self._voting(y), weights)

    def _notes(self) -> dict[str, Any]:
        return {**super()._notes(), "label_dtype": self._classes()[0].dtype.str}

    def _restore(self, model: _native.Model, columns: int, facts: dict[str, Any]) -> None:
        super()._restore(model, columns, facts)
        dtype = facts.get("label_dtype")
        self._set_classes([from_file(labels, dtype) for labels in facts["classes"]])


class KNeighborsClassifier(KNeighborsSearch, Classifier, neighbors.KNeighborsClassifier):  # type: ignore[misc]
    """Classifies by the vote of the k nearest fitted rows.

    Parameters
    ----------
    n_neighbors : int, default=5
        The number of neighbours that vote.
    weights : {"uniform", "distance", "gaussian"} or callable, default="uniform"
        How much each counts. Under "distance" it is 1 / distance, and exact matches share all the
        weight. "gaussian" is a bell curve half as wide as the farthest neighbour is far. A
        function takes the array of all the distances, and returns weights of the same shape.
    class_weight : dict, list of dict or "balanced", default=None
        A factor above 0 on each class's votes. "balanced" gives all classes the same total.
    tie_break : {"lowest_label", "nearest"}, default="lowest_label"
        Which of the tied classes wins: the first in `classes_`, or the one with the nearest member.
    algorithm, leaf_size, metric, p, metric_params, n_jobs
        As in `NearestNeighbors`, whose attributes it has too.

    Attributes
    ----------
    classes_ : ndarray, or a list with one for each output
        The distinct labels of `y` in order, including any whose rows all have a weight of 0.
    outputs_2d_ : bool
        Whether there are several outputs.

    Examples
    --------
    >>> from knn_rs import KNeighborsClassifier
    >>> model = KNeighborsClassifier(3).fit([[3], [4], [5], [25], [30]], list("cccdd"))
    >>> model.predict([[4.5], [28]]).tolist()
    ['c', 'd']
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
        class_weight: ClassWeight = None,
        tie_break: TieBreak = "lowest_label",
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs)
        self.n_neighbors, self.weights = n_neighbors, weights
        self.class_weight, self.tie_break = class_weight, tie_break


class RadiusNeighborsClassifier(RadiusSearch, Classifier, neighbors.RadiusNeighborsClassifier):  # type: ignore[misc]
    """Classifies by the vote of all the fitted rows within a radius.

    Parameters
    ----------
    radius : float, default=1.0
        The distance, inclusive, within which rows vote.
    outlier_label : label, list of labels or "most_frequent", default=None
        What to predict where no row is within the radius. By default that is an error.
        "most_frequent" counts rows by their sample weights, and by any class weights in a dict.
    weights, class_weight, tie_break, algorithm, leaf_size, metric, p, metric_params, n_jobs
        As in `KNeighborsClassifier`, whose attributes it has too. A weight function is given an
        object array, with an array of distances for each query.

    Attributes
    ----------
    outlier_label_ : list or None
        The outlier label of each output.

    Examples
    --------
    >>> from knn_rs import RadiusNeighborsClassifier
    >>> model = RadiusNeighborsClassifier(2, outlier_label=-1).fit([[3], [4], [25]], [0, 0, 1])
    >>> model.predict([[5], [500]]).tolist()
    [0, -1]
    """

    outlier_label_: list[Any] | None

    def __init__(
        self,
        radius: float = 1.0,
        *,
        weights: Weights = "uniform",
        outlier_label: Any = None,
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
        self.radius, self.weights, self.outlier_label = radius, weights, outlier_label
        self.class_weight, self.tie_break = class_weight, tie_break

    def _fit_model(self, points: Points, y: NDArray[Any], weights: Floats | None) -> None:
        voting = self._voting(y)
        self.outlier_label_ = self._outlier_labels(voting, weights)
        # A file has one fallback for all its outputs.
        if len(fallbacks := set(map(file_label, self.outlier_label_ or ()))) == 1:
            voting = voting._replace(fallback=fallbacks.pop())
        self._fit_targets(points, voting, weights)

    def _outlier_labels(self, voting: Voting, weights: Floats | None) -> list[Any] | None:
        given, all_classes = self.outlier_label, self._classes()
        if given is None:
            return None
        if isinstance(given, np.ndarray):
            given = given.tolist()
        if isinstance(given, str) and given == "most_frequent":
            every, factors = np.concatenate(all_classes), np.ones(len(voting.labels))
            for code, factor in voting.class_weights:
                factors[code] = factor
            totals = (np.bincount(codes, weights, len(every)) * factors for codes in voting.codes)
            return [every[total.argmax()] for total in totals]
        labels = [given] * len(all_classes) if np.isscalar(given) else list(given)
        if len(labels) != len(all_classes):
            raise ValueError(
                f"outlier_label has {len(labels)} labels, but y has {len(all_classes)} outputs"
            )
        for label, classes in zip(labels, all_classes, strict=True):
            if not np.isscalar(label):
                raise TypeError(f"an output's outlier_label is {label!r}, but must be one label")
            if not _is_of_kind(label, classes):
                raise TypeError(f"the outlier_label {label!r} is not of the kind of {classes!r}")
        return labels

    def _outlier_label(self, output: int, outliers: Mask) -> Any:
        if self.outlier_label_ is None:
            raise ValueError(
                f"the queries {np.flatnonzero(outliers)} have no neighbours within the radius to "
                "give them a class: widen it, or set outlier_label"
            )
        label = self.outlier_label_[output]
        if label not in self._classes()[output].tolist():
            message = f"the outlier label {label} is no class: outliers' probabilities are all 0"
            warnings.warn(message, stacklevel=4)
        return label

    def _labels(self, output: int, winners: Rows) -> NDArray[Any]:
        labels, outliers = super()._labels(output, winners), winners < 0
        if outliers.any():
            label = self._outlier_label(output, outliers)
            if labels.dtype.kind == "U":
                labels = labels.astype(np.result_type(labels, np.asarray(label)))
            labels[outliers] = label
        return labels

    def _shares(self, output: int, winners: Rows, shares: Floats) -> Floats:
        outliers = winners < 0
        if outliers.any():
            label = self._outlier_label(output, outliers)
            shares[outliers] = self._classes()[output] == label
        return shares

    def _notes(self) -> dict[str, Any]:
        return {**super()._notes(), "outlier_labels": self.outlier_label_}

    def _restore(self, model: _native.Model, columns: int, facts: dict[str, Any]) -> None:
        super()._restore(model, columns, facts)
        shared = None if self.outlier_label is None else [self.outlier_label] * len(self._classes())
        self.outlier_label_ = facts.get("outlier_labels", shared)


def _is_of_kind(label: Any, classes: NDArray[Any]) -> bool:
    """Whether predictions can hold `label` as it is. Text is widened to fit."""
    if classes.dtype.kind in "OU":
        return classes.dtype.kind == "O" or isinstance(label, str)
    if isinstance(label, str):
        return False
    try:
        return bool(np.array_equal(np.array(label, classes.dtype), label, equal_nan=True))
    except (OverflowError, ValueError):
        return False

"""What every estimator has: a metric, an index to choose, and the columns that it was fitted to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from knn_rs._metrics import SCANNED_FOR_BALL_TREE, metric_record
from knn_rs._parameters import RULES, Rule, checked_parameters
from knn_rs._records import Indexing
from knn_rs._types import Algorithm, Data, Metric, MetricParams, Points

_ALGORITHMS = {"auto": "auto", "brute": "brute", "kd_tree": "kd", "ball_tree": "ball"}

Same = TypeVar("Same", bound="Estimator")


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Each public class lists scikit-learn's class as its last base, so that ours come first."""

    _rules: ClassVar[Mapping[str, Rule]] = RULES

    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def __init__(
        self,
        algorithm: Algorithm,
        leaf_size: int,
        metric: Metric,
        p: float | None,
        metric_params: MetricParams,
        n_jobs: int | None,
    ) -> None:
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = False
        return tags

    def _validate_params(self) -> None:
        # The inherited constraints would refuse our additions.
        checked_parameters(self, self._rules)

    @contextmanager
    def _refitting(self: Same) -> Iterator[Same]:
        """A copy to fit. If that succeeds, this estimator takes all its attributes in one step."""
        copy = object.__new__(type(self))
        copy.__dict__.update(vars(self))
        yield copy
        self.__dict__ = copy.__dict__

    def _note_columns(self, X: Data, width: int) -> None:
        self.__dict__.pop("feature_names_in_", None)
        if type(X) is not np.ndarray:
            validate_data(self, X, skip_check_array=True)
        self.n_features_in_ = width

    def _feature_names(self) -> list[str] | None:
        names = vars(self).get("feature_names_in_")
        return None if names is None else names.tolist()

    def _check_columns(self, X: Data, width: int) -> None:
        """Leaves any mismatch to scikit-learn, whose warnings and errors users know."""
        columns = getattr(X, "columns", None)
        names = None if columns is None else list(columns)
        if width != self.n_features_in_ or names != self._feature_names():
            validate_data(self, X, reset=False, skip_check_array=True)

    def _indexing(
        self,
        metric: tuple[Metric, dict[str, Any]],
        points: Points,
        k: int | None = None,
        radius: float | None = None,
    ) -> Indexing:
        record, algorithm = metric_record(*metric, points, self.algorithm), self.algorithm
        if record.name in SCANNED_FOR_BALL_TREE and algorithm == "ball_tree":
            algorithm = "brute"
        return Indexing(record, _ALGORITHMS[algorithm], k, radius, self.n_jobs)

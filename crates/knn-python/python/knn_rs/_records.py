"""What the native module is told.

Pickles hold `MetricRecord`, `Precomputed` and `Voting`, so their fields must last.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knn_rs._types import Floats


class MetricRecord(NamedTuple):
    name: str
    p: float = 2.0
    numbers: Sequence[float] = ()
    """Column weights, a matrix row after row, or the radius of a sphere."""
    centre: Sequence[float] = ()
    function: Callable[..., float] | None = None
    is_true_metric: bool = False


class Indexing(NamedTuple):
    metric: MetricRecord
    algorithm: str
    k: int | None
    radius: float | None
    jobs: int | None


class Training(NamedTuple):
    indexing: Indexing
    weights: str
    sample_weights: Floats | None
    feature_names: list[str] | None


class Voting(NamedTuple):
    codes: NDArray[np.uint32]
    """A row for each output. A code is a place in `labels`, which has every output's classes."""
    labels: list[int | str]
    class_weights: list[tuple[int, float]]
    balanced: bool
    ties_to_lowest: bool
    fallback: int | str | None = None


class Precomputed(NamedTuple):
    """All that a classifier or a regressor needs where the user gives the distances."""

    targets: Voting | Floats
    sample_weights: Floats | None

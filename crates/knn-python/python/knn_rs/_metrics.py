"""scikit-learn's names and parameters for the metrics."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from knn_rs import _native
from knn_rs._parameters import POSITIVE, ParameterError
from knn_rs._records import MetricRecord
from knn_rs._types import Floats, Metric, MetricParams, Points

ALIASES = {
    "cityblock": "manhattan",
    "infinity": "chebyshev",
    "l1": "manhattan",
    "l2": "euclidean",
    "p": "minkowski",
    "sokalmichener": "rogerstanimoto",
}

# scikit-learn's ball tree takes these, though not all obey the triangle inequality.
SCANNED_FOR_BALL_TREE = ("braycurtis", "dice", "rogerstanimoto", "russellrao", "sokalsneath")

# Each metric, and the keys of `metric_params` that it reads.
KEYS: dict[str, tuple[str, ...]] = {
    "minkowski": ("w",),
    "haversine": ("degrees", "radius"),
    "mahalanobis": ("V", "VI"),
    "seuclidean": ("V",),
    **dict.fromkeys([*_native.plain_metrics(), "precomputed"], ()),
}

_NAMED_ORDERS = {1.0: "manhattan", 2.0: "euclidean", np.inf: "chebyshev"}


def effective_metric(
    metric: Metric, p: float | None, params: MetricParams
) -> tuple[Metric, dict[str, Any]]:
    """The values of `effective_metric_` and `effective_metric_params_`."""
    params = dict(params or {})
    if "p" in params and p is not None:
        message = "p is given twice: the one in metric_params is used. Set p=None to say so."
        warnings.warn(message, SyntaxWarning, stacklevel=2)
    if metric not in ("minkowski", "p"):
        return metric, params
    order, weights = params.pop("p", p), params.pop("w", None)
    order = 2 if order is None else order
    POSITIVE.check("p", order)
    if order < 1:
        message = f"p is {order}: below 1 it is no true metric, and only brute force can search it"
        warnings.warn(message, stacklevel=2)
    if weights is None and order in _NAMED_ORDERS:
        return _NAMED_ORDERS[order], params
    return "minkowski", {**params, "p": order, "w": weights}


def metric_record(
    metric: Metric, params: dict[str, Any], points: Points, algorithm: str
) -> MetricRecord:
    """What Rust builds the effective metric from."""
    if callable(metric):
        # Only by asking for a tree does the user vouch for the triangle inequality.
        function = partial(metric, **params) if params else metric
        return MetricRecord("own", function=function, is_true_metric=algorithm == "ball_tree")
    name = ALIASES.get(metric, metric)
    if name not in KEYS:
        raise ParameterError(
            f"the metric {metric!r} is not supported: use a function, or one of {', '.join(KEYS)}"
        )
    if unknown := params.keys() - {"p", *KEYS[name]}:
        raise ParameterError(f"the metric {name!r} takes no {sorted(unknown)} in metric_params")
    if name == "minkowski":
        return _minkowski(params["p"], params["w"], points.shape[1])
    if name == "haversine":
        units = "haversine in degrees" if params.get("degrees") else "haversine"
        return MetricRecord(units, numbers=[float(params.get("radius", 1))])
    if name in ("mahalanobis", "seuclidean"):
        return _whitened(name, params, points)
    return MetricRecord(name)


def _minkowski(p: float, weights: object, columns: int) -> MetricRecord:
    if weights is None:
        return MetricRecord("minkowski", float(p))
    checked = _numbers("w", weights, (columns,))
    if (checked < 0).any():
        raise ValueError("w in metric_params has a negative weight")
    return MetricRecord("minkowski", float(p), checked.tolist())


def _whitened(name: str, params: dict[str, Any], points: Points) -> MetricRecord:
    columns = points.shape[1]
    given = [key for key in KEYS[name] if params.get(key) is not None]
    if not given:
        raise ParameterError(
            f"the metric {name!r} needs {' or '.join(KEYS[name])} in metric_params"
        )
    if name == "seuclidean":
        kind, numbers = "variances", _numbers("V", params["V"], (columns,))
    elif "VI" in given:
        kind, numbers = "precision", _numbers("VI", params["VI"], (columns, columns))
    else:
        kind, numbers = "covariance", _numbers("V", params["V"], (columns, columns))
    return MetricRecord(kind, numbers=numbers.ravel().tolist(), centre=_native.centre(points))


def _numbers(key: str, values: object, shape: tuple[int, ...]) -> Floats:
    array = np.asarray(values, np.float64)
    if array.shape != shape:
        raise ValueError(f"{key} in metric_params has the shape {array.shape}, but X needs {shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{key} in metric_params holds NaN or infinity")
    return array

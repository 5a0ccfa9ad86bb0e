"""Estimators from files, whether Python, Rust or the command wrote them."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from knn_rs import _native
from knn_rs._classifiers import KNeighborsClassifier, RadiusNeighborsClassifier
from knn_rs._metrics import effective_metric, metric_record
from knn_rs._neighbors import NearestNeighbors
from knn_rs._notes import from_json
from knn_rs._records import MetricRecord
from knn_rs._regressors import KNeighborsRegressor, RadiusNeighborsRegressor
from knn_rs._transformers import KNeighborsTransformer, RadiusNeighborsTransformer
from knn_rs._types import MetricParams

_ESTIMATORS: dict[str, Any] = {
    estimator.__name__: estimator
    for estimator in (
        KNeighborsClassifier,
        KNeighborsRegressor,
        KNeighborsTransformer,
        NearestNeighbors,
        RadiusNeighborsClassifier,
        RadiusNeighborsRegressor,
        RadiusNeighborsTransformer,
    )
}


def load(
    path: str | os.PathLike[str],
    *,
    metric: Callable[..., float] | None = None,
    weights: Callable[[Any], Any] | None = None,
    metric_params: MetricParams = None,
    mmap: bool = False,
) -> Any:
    """The fitted estimator in a file. It answers with the same bits as the one that was saved.

    The file is verified, and no code in it is run.

    Parameters
    ----------
    path : str or path
        A file from an estimator's `save`, or an index or a model from Rust or the command.
    metric, weights : callable, default=None
        The functions that it was fitted with, if any, which a file cannot hold.
    metric_params : dict, default=None
        The arguments of such a metric, where they are more than numbers, text, lists and dicts.
    mmap : bool, default=False
        Whether to search the file in place, so that processes share its pages. It must then not be
        overwritten in place, though it may be saved again.
    """
    file = _native.File(path, mmap)
    notes = from_json(file.notes) if file.notes else {}
    params = notes.get("params", {})
    for name, function, is_needed in [
        ("metric", metric, file.needs_metric and params.get("metric") is None),
        ("weights", weights, file.needs_weights),
    ]:
        if is_needed and not callable(function):
            raise ValueError(f"{path} was saved with a function for {name}: pass it as {name}=")
        if is_needed:
            params[name] = function
        elif function is not None:
            raise ValueError(f"{path} was not saved with a function for {name}")
    if metric_params is not None:
        if metric is None:
            raise ValueError("metric_params is for a function, but no metric was passed")
        params["metric_params"] = metric_params
    model = file.load(_own_metric(params, file.columns) if file.needs_metric else None)
    summary: dict[str, Any] = {"feature_names": file.column_names} | _native.summarize(model)
    if not notes:
        params = summary["params"] | _metric_params(summary, file.columns) | params
    # A subclass of ours loads as the plain estimator of its kind.
    estimator = _ESTIMATORS.get(notes.get("estimator", ""), _ESTIMATORS[summary["estimator"]])()
    # A new estimator holds just its parameters. `set_params` would outlast loading a small file.
    known = vars(estimator)
    known.update({name: value for name, value in params.items() if name in known})
    estimator._restore(model, file.columns, summary | notes)
    return estimator


def _own_metric(params: dict[str, Any], columns: int) -> MetricRecord:
    metric = effective_metric(params["metric"], params.get("p"), params.get("metric_params"))
    # A function that the file's tree was built on has been vouched for already.
    return metric_record(*metric, np.zeros((1, columns)), "ball_tree")


def _metric_params(summary: dict[str, Any], columns: int) -> dict[str, Any]:
    if "haversine_units" in summary:
        degrees, radius = summary["haversine_units"]
        return {"metric_params": {"degrees": degrees, "radius": radius}}
    if "column_weights" in summary:
        return {"metric_params": {"w": summary["column_weights"]}}
    if "whitening" in summary:
        factor = np.reshape(summary["whitening"], (-1, columns))
        return {"metric_params": {"VI": factor.T @ factor}}
    return {}

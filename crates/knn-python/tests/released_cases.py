"""The estimators in `released/`, which version 0.1.0 saved and pickled, and what to ask them.

Running this file with a release installed adds the cases that the folder lacks. The files of the
others must never be written again. The answers of "cosine", whose points are float32, are those
that the release gave for the same values in float64.
"""

import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.spatial.distance import cdist

import knn_rs
from samples import inverse_square, scaled_gap

FOLDER = Path(__file__).with_name("released")

# Arithmetic, since a random generator may change with NumPy.
_GRID = np.arange(1, 31)[:, None] ** 2 * [37, 53, 71] % 101 / 101
POINTS, QUERIES = _GRID[:24], _GRID[24:]
FRAME, QUERY_FRAME = (pd.DataFrame(rows, columns=["kg", "mm", "age"]) for rows in (POINTS, QUERIES))
VALUES, CODES = POINTS.sum(axis=1), (POINTS[:, 0] * 3).astype(int)
NAMES = np.array(["cat", "dog", "émeu"])[CODES]
WEIGHTS = np.arange(24) % 4
DISTANCES, QUERY_DISTANCES = (cdist(rows, POINTS, "cityblock") for rows in (POINTS, QUERIES))
BITS, QUERY_BITS = (np.c_[rows > 0.3, rows > 0.6, rows < 0.5] for rows in (POINTS, QUERIES))


def cases():
    """By name, a fitted estimator and its queries."""
    k = knn_rs
    graph = k.kneighbors_graph(POINTS, 4, mode="distance")
    whitened = {"metric": "mahalanobis", "metric_params": {"V": np.cov(POINTS.T)}}
    functions = {"metric": scaled_gap, "metric_params": {"scale": 2}, "weights": inverse_square}
    outliers = k.RadiusNeighborsClassifier(0.25, outlier_label="most_frequent")
    return {
        "neighbors": (k.NearestNeighbors(n_neighbors=3).fit(FRAME), QUERY_FRAME),
        "cosine": (k.NearestNeighbors(metric="cosine").fit(np.float32(POINTS)), QUERIES),
        "mahalanobis": (k.NearestNeighbors(**whitened).fit(POINTS), QUERIES),
        "classifier": (k.KNeighborsClassifier(weights="distance").fit(FRAME, NAMES), QUERY_FRAME),
        "two_outputs": (
            k.KNeighborsClassifier(class_weight="balanced").fit(POINTS, np.c_[CODES, CODES > 0]),
            QUERIES,
        ),
        "jaccard": (k.KNeighborsClassifier(3, metric="jaccard").fit(BITS, NAMES), QUERY_BITS),
        "weightless_class": (
            k.KNeighborsClassifier(3).fit(POINTS, NAMES, WEIGHTS * (CODES != 0)),
            QUERIES,
        ),
        "radius_classifier": (outliers.fit(POINTS, CODES), QUERIES),
        "classifier_cv": (k.KNeighborsClassifierCV(range(2, 6), cv=3).fit(POINTS, NAMES), QUERIES),
        "regressor": (k.KNeighborsRegressor(3).fit(FRAME, VALUES, WEIGHTS), QUERY_FRAME),
        "functions": (k.KNeighborsRegressor(**functions).fit(POINTS, VALUES), QUERIES),
        "radius_regressor": (
            k.RadiusNeighborsRegressor(0.6).fit(POINTS, np.c_[VALUES, CODES]),
            QUERIES,
        ),
        "regressor_cv": (k.KNeighborsRegressorCV(cv=None).fit(POINTS, VALUES), QUERIES),
        "transformer": (k.KNeighborsTransformer(n_neighbors=2).fit(POINTS), QUERIES),
        "radius_transformer": (k.RadiusNeighborsTransformer(radius=0.4).fit(POINTS), QUERIES),
        "precomputed": (
            k.KNeighborsClassifier(metric="precomputed").fit(DISTANCES, NAMES),
            QUERY_DISTANCES,
        ),
        "precomputed_graph": (
            k.KNeighborsRegressor(3, metric="precomputed").fit(graph, VALUES),
            QUERY_DISTANCES,
        ),
        "kd_tree": (k.KDTree(POINTS, metric="manhattan"), QUERIES),
        "ball_tree": (k.BallTree(POINTS, metric="canberra"), QUERIES),
        "dbscan": (k.DBSCAN(0.3, min_samples=3).fit(FRAME), None),
    }


def answers(model, queries):
    """What each of its methods gives, and its fitted attributes, as JSON would hold them."""
    methods = ["kneighbors", "radius_neighbors", "predict", "predict_proba", "transform", "query"]
    attributes = ["classes_", "feature_names_in_", "labels_", "components_", "n_features_in_"]
    found = {name: getattr(model, name)(queries) for name in methods if hasattr(model, name)}
    found |= {name: getattr(model, name) for name in attributes if hasattr(model, name)}
    return json.loads(json.dumps(found, default=_listed))


def _listed(array):
    return (array.toarray() if issparse(array) else array).tolist()


if __name__ == "__main__":
    warnings.simplefilter("error")
    for name, (model, queries) in cases().items():
        if not (FOLDER / f"{name}.json").exists():
            (FOLDER / f"{name}.json").write_text(json.dumps(answers(model, queries)) + "\n")
            (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps(model, protocol=4))
            if hasattr(model, "save") and model.metric != "precomputed":
                model.save(FOLDER / f"{name}.knn")
